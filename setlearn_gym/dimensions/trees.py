"""Shattered trees, and the exact search for the deepest one."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

from setlearn_gym.dimensions.budget import BUDGET, BudgetError, Meter, SpentError
from setlearn_gym.dimensions.counting import depth_limit, leaves

# Can these hypotheses shatter a tree of this width and depth, using only these items?
_Question = tuple[int, int, int, list[int]]
_COMPLETE = 0  # the memo's width for a tree that is as wide as it is deep
_MAX_MEMO = 2_000_000


@dataclass(frozen=True)
class ShatteredTree:
    """An Apple Littlestone tree that a class shatters. Node 0 is the root.

    Attributes:
        width: The number of ones after which a path ends. In a complete tree it equals `depth`.
        depth: The number of items after which a path ends at the latest.
        items: The item at each node.
        children: For each node, the nodes that follow the labels 0 and 1; None is a leaf.
    """

    width: int
    depth: int
    items: list[int]
    children: list[list[int | None]]

    def paths(self) -> Iterator[tuple[tuple[int, int], ...]]:
        """Every path from the root to a leaf, as (item, label) pairs. Some hypothesis fits each."""
        stack: list[tuple[int | None, tuple[tuple[int, int], ...]]] = [
            (0 if self.items else None, ())
        ]
        while stack:
            node, path = stack.pop()
            if node is None:
                yield path
            else:
                stack += [(self.children[node][y], (*path, (self.items[node], y))) for y in (1, 0)]


def dimension_name(width: int | None) -> str:
    if width is None:
        return "the Littlestone dimension"
    return f"the Apple Littlestone dimension at width {width}"


class TreeSearch:
    """The exact search for AL_w and L of version spaces, given as bit sets of distinct hypotheses.

    What one call finds is kept, and speeds up the later ones.

    Args:
        columns: For each item, the bit set of the hypotheses that say 1 on it, as
            `VersionSpaces.columns` gives them.
    """

    def __init__(self, columns: list[int]) -> None:
        self._columns = columns
        self._items = list(range(len(columns)))
        self._memo: dict[tuple[int, int], tuple[int, int]] = {}

    def dimension(self, members: int, width: int | None, budget: int = BUDGET) -> int:
        """The Apple Littlestone dimension of a version space, or its Littlestone dimension.

        Args:
            members: The version space, as a bit set of distinct hypotheses.
            width: The width w of AL_w, 1 or more; None for the Littlestone dimension.
            budget: The most work for the search, in splits of a version space by an item.

        Returns:
            The depth of the deepest tree that it shatters, or -1 if it is empty.

        Raises:
            BudgetError: If the budget runs out.
        """
        upper = min(depth_limit(members.bit_count(), width), len(self._items))
        lower = min(upper, 1)
        meter = Meter(budget, members.bit_length())
        # The count is often exact, so try it first, but not for long: climbing from below
        # leaves better bounds if the budget runs out.
        glance = Meter(budget // 10, members.bit_length())
        try:
            if lower == upper or self._answer(
                (members, width or upper, upper, self._items), glance
            ):
                return upper
            upper -= 1
        except SpentError:
            pass
        try:
            while lower < upper:
                depth = min(upper, lower + 1 + lower // 8)
                if self._answer((members, width or depth, depth, self._items), meter):
                    lower = depth
                else:
                    upper = depth - 1
        except SpentError as spent:
            raise BudgetError(dimension_name(width), lower, upper, str(spent)) from None
        return lower

    def tree(self, members: int, width: int, depth: int, budget: int) -> ShatteredTree | None:
        """Find a tree of a given width and depth that a version space shatters.

        Args:
            members: The version space, as a bit set of distinct hypotheses.
            width: The number of ones after which a path ends; `depth` for a complete tree.
            depth: The number of items after which a path ends at the latest.
            budget: The most work for the search, in splits of a version space by an item.

        Returns:
            The tree, or None if there is none.

        Raises:
            SpentError: If the budget runs out. `shattered_tree` turns it into a `LimitError`.
        """
        meter = Meter(budget, members.bit_length())
        tree = ShatteredTree(min(width, depth), depth, [], [])
        # Breadth first, so that a node's number is its place in this list.
        questions = [(members, width, depth, self._items)] if depth else []
        for members, width, depth, items in questions:
            items, choices = self._choices((members, min(width, depth), depth, items), meter)
            for item in choices:
                branches = self._branches((members, width, depth, items), item)
                if all(self._answer(branch, meter) for branch in branches):
                    break
            else:
                return None
            tree.items.append(item)
            tree.children.append([None, None])
            for label, branch in zip((1, 0), branches, strict=True):
                if branch[1] and branch[2]:
                    tree.children[-1][label] = len(questions)
                    questions.append(branch)
        return tree

    def _answer(self, question: _Question, meter: Meter) -> bool:
        """Run `_ask` on a stack of our own, since a narrow tree is deeper than Python's."""
        if len(self._memo) > _MAX_MEMO:
            self._memo.clear()
        stack = [self._ask(question, meter)]
        answer = None
        while stack:
            try:
                stack.append(self._ask(stack[-1].send(answer), meter))
                answer = None
            except StopIteration as finished:
                stack.pop()
                answer = finished.value
        return bool(answer)

    def _ask(self, question: _Question, meter: Meter) -> Generator[_Question, bool | None, bool]:
        members, width, depth, items = question
        width = min(width, depth)
        if width == 0 or depth == 1:  # any hypothesis fits a leaf, and any two differ on an item
            return members.bit_count() > width
        meter.spend(5)
        key = (members, width if width < depth else _COMPLETE)
        lower, upper = self._memo.get(key, (0, len(self._items)))
        if not lower < depth <= upper:
            return depth <= lower

        items, choices = self._choices((members, width, depth, items), meter)
        for item in choices:
            ones, zeros = self._branches((members, width, depth, items), item)
            if (yield ones) and (yield zeros):
                self._memo[key] = (depth, upper)
                return True
        self._memo[key] = (lower, depth - 1)
        return False

    def _branches(self, question: _Question, item: int) -> tuple[_Question, _Question]:
        """What is left to ask after the label 1, which is the cheaper question, and after 0."""
        members, width, depth, items = question
        ones = members & self._columns[item]
        return (ones, width - 1, depth - 1, items), (members ^ ones, width, depth - 1, items)

    def _choices(self, question: _Question, meter: Meter) -> tuple[list[int], list[int]]:
        """The items that still split the hypotheses, and those fit for the root, best first."""
        members, width, depth, items = question
        meter.spend(len(items) + 20)
        columns = self._columns
        splits = {members & columns[item]: item for item in items}
        splits.pop(0, None)
        splits.pop(members, None)
        if len(splits) < depth:
            return [], []

        size = members.bit_count()
        need_ones = leaves(depth - 1, width - 1)
        need_zeros = leaves(depth - 1, width)
        ideal = 0 if width == 1 else size * need_ones // (need_ones + need_zeros)
        fit = [
            (abs(count - ideal), item)
            for ones, item in splits.items()
            if need_ones <= (count := ones.bit_count()) <= size - need_zeros
        ]
        return list(splits.values()), [item for _, item in sorted(fit)]
