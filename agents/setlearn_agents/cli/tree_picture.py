"""A shattered tree as a picture."""

from pathlib import Path

from setlearn_agents.output.drawing import COLOURS, canvas, encode
from setlearn_agents.output.files import write_atomically
from setlearn_gym import HypothesisClass
from setlearn_gym.checks import choice
from setlearn_gym.dimensions import ShatteredTree, shattered_tree
from setlearn_gym.dimensions.counting import leaves

MAX_LEAVES = 128
MAX_DEPTH = 32


def draw_tree(
    hypotheses: HypothesisClass, width: int | None, depth: int, budget: int, path: Path
) -> str:
    """Draw the tree, or a shallower one if that would not be legible, and say which."""
    kind = choice("the tree's file type", path.suffix.lower(), (".png", ".svg", ".pdf"))[1:]
    shown = min(depth, MAX_DEPTH)
    while leaves(shown, width or shown) > MAX_LEAVES:
        shown -= 1
    tree = shattered_tree(hypotheses, width, shown, budget=budget)
    title = f"a shattered tree of width {tree.width} and depth {shown}"
    write_atomically(path, _picture(tree, f"{hypotheses!r}:\n{title}", kind))
    why = f" (depth {depth} would not be legible)" if shown < depth else ""
    return f"Drew {title} in {path}{why}"


def _picture(tree: ShatteredTree, title: str, kind: str) -> bytes:
    count = leaves(tree.depth, tree.width)
    with canvas(max(5, 0.3 * count + 1), 1.8 + 0.55 * tree.depth) as sheet:
        axes = sheet.add_subplot(title=title, xlim=(-1, count), ylim=(tree.depth + 0.4, -0.6))
        axes.set_axis_off()
        places = iter(range(count))
        edges = {}

        def place(node: int | None, level: int) -> float:
            """Draw a subtree, with its leaves in the next free columns, and return its root's x."""
            if node is None:
                x: float = next(places)
                axes.plot(x, level, "s", color="black", markersize=4, zorder=3)
                return x
            below = [place(child, level + 1) for child in tree.children[node]]
            x = sum(below) / 2
            for label, end in enumerate(below):
                look = "-" if label else "--"
                (edges[label],) = axes.plot(
                    [x, end], [level, level + 1], look, color=COLOURS[label]
                )
            frame = {"boxstyle": "round", "facecolor": "white", "edgecolor": "#555555"}
            axes.text(x, level, str(tree.items[node]), ha="center", va="center", size=9, bbox=frame)
            return x

        place(0 if tree.items else None, 0)
        if edges:
            labels = ["the item is labelled 0", "the item is labelled 1"]
            sheet.legend([edges[0], edges[1]], labels, loc="outside lower center", ncols=2)
        return encode(sheet, kind)
