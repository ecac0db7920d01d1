"""`setlearn dimensions`."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from setlearn_agents.cli import options
from setlearn_agents.cli.output import say, show_table
from setlearn_gym import HypothesisClass, LimitError, make_class, read_matrix
from setlearn_gym import dimensions as measure
from setlearn_gym.checks import whole_number
from setlearn_gym.dimensions import BUDGET, BudgetError
from setlearn_gym.limits import MAX_HORIZON, format_count

MAX_WIDTHS = 12
Range = tuple[int, int]


def dimensions(
    spec: Annotated[
        str,
        Argument(
            metavar="CLASS",
            help="A hypothesis class from `setlearn list`, or a CSV file of 0/1 rows.",
        ),
    ],
    n_items: options.Items = None,
    horizon: Annotated[int, Option(help="The number of rounds, T, for the bounds.")] = 1000,
    data: Annotated[
        str | None, Option(help="The bundled table on which stumps or boxes are defined.")
    ] = None,
    tree: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the shattered tree, as .png, .svg or .pdf.")
    ] = None,
    width: Annotated[
        int | None,
        Option(
            help="Also list the Apple Littlestone dimension of this width, and draw --tree at it.  "
            "[default: a complete tree]"
        ),
    ] = None,
    budget: Annotated[
        int, Option(help="The most splits that the search for each dimension may try.")
    ] = BUDGET,
    encoding: options.Encoding = None,
) -> None:
    """Show a class's dimensions, its regime, each paper's bounds, and a small game's value."""
    horizon = whole_number("horizon", horizon, limit=MAX_HORIZON)
    budget = whole_number("budget", budget)
    is_file = "." in spec or Path(spec).is_file()
    if is_file:
        rows: object = read_matrix(spec, encoding=encoding or "utf-8")
    else:
        rows = spec
    hypotheses = make_class(rows, n_items, data=data)

    finder = _Finder(hypotheses, budget)
    vc = finder.find(measure.vc)
    littlestone = finder.find(measure.littlestone)
    widths = {*range(1, min(littlestone[1] + 1, MAX_WIDTHS) + 1), littlestone[1] + 1}
    apple = {
        w: littlestone
        if w > littlestone[1]
        else finder.find(partial(measure.apple_littlestone, width=w))
        for w in sorted(widths | ({whole_number("width", width)} if width is not None else set()))
    }
    useful = min(apple, key=lambda w: apple[w][1] + 2 * math.sqrt((w - 1) * horizon))

    say(f"{hypotheses!r}: {format_count(hypotheses.size)} hypotheses\n")
    lines = [["dimension", "value"], ["VC", _span(vc)], ["Littlestone, L", _span(littlestone)]]
    lines += [[f"Apple Littlestone, AL_{w}", _span(found)] for w, found in apple.items()]
    show_table([*lines, [f"useful width at T = {horizon:,}", str(useful)]])
    say(f"\n{_regime(1 if is_file else measure.family_width(spec), is_file)}\n")
    bounds = [*_bounds(hypotheses, horizon, vc, littlestone, apple, useful)]
    bounds += _values(hypotheses, horizon)
    show_table([[f"bound at T = {horizon:,}", "source", "value"], *bounds], texts=2)

    if finder.errors:
        raise finder.errors[0]
    if tree is not None:
        from setlearn_agents.cli.tree_picture import draw_tree

        depth = (littlestone if width is None else apple[width])[0]
        say(f"\n{draw_tree(hypotheses, width, depth, budget, tree)}")


class _Finder:
    """Finds dimensions as ranges. Once one search has passed the budget, the rest get a tenth."""

    def __init__(self, hypotheses: HypothesisClass, budget: int) -> None:
        self.hypotheses = hypotheses
        self.budget = budget
        self.errors: list[BudgetError] = []

    def find(self, dimension: Callable[..., int]) -> Range:
        try:
            value = dimension(self.hypotheses, budget=self.budget // (10 if self.errors else 1))
        except BudgetError as error:
            self.errors.append(error)
            return error.lower, error.upper
        return value, value


def _span(found: Range) -> str:
    if found[0] == found[1]:
        return f"{found[0]:,}"
    return f"{found[0]:,} to {found[1]:,}"


def _regime(width: float, is_file: bool) -> str:
    if is_file:
        return "Regime: constant, as for any finite class (effective width 1): AL_1 mistakes."
    if width == 1:
        regime = "constant, Θ(1)"
    elif width == math.inf:
        regime = "linear, Θ(T)"
    else:
        regime = "square root, Θ(√T)"
    return (
        f"Regime of the family as n grows: {regime} mistakes in realizable apple tasting "
        f"(effective width {'infinite' if width == math.inf else width})."
    )


def _bounds(
    hypotheses: HypothesisClass,
    rounds: int,
    vc: Range,
    littlestone: Range,
    apple: dict[int, Range],
    useful: int,
) -> Iterator[list[str]]:
    """Upper bounds take a range's upper end, and lower bounds its lower end."""
    from setlearn_agents.algorithms import bounds

    floor = max(
        bounds.apple_realizable_floor(w, littlestone[0], al[0], rounds) for w, al in apple.items()
    )
    for what, source, value in (
        ("sets, realizable: at most", "Cohen et al., Theorem 1", littlestone[1]),
        ("sets, realizable: at most", "Theorem 2, δ = 0.05", bounds.min_consistent(vc[1], rounds)),
        ("sets, realizable: at least", "Theorem 3", min(vc[0] / 50, rounds / 5)),
        ("sets, agnostic: of the order of", "Theorem 5", bounds.april_rate(max(1, vc[1]), rounds)),
        ("apples, realizable: at most", "Raman et al., Theorem 18", apple[1][1]),
        (
            "apples, realizable: at most",
            "Lemma 11",
            bounds.conversion(apple[useful][1], useful - 1, rounds),
        ),
        ("apples, realizable: at least", "Lemma 14", floor),
        ("apples, agnostic: at most", "Theorem 15", bounds.cover(littlestone[1], rounds)),
        ("apples, agnostic: at most", "Theorem 16", bounds.exp4at(hypotheses.size, rounds)),
        (
            "apples, agnostic: at least",
            "Theorem 15",
            bounds.apple_agnostic_floor(littlestone[0], rounds),
        ),
    ):
        yield [what, source, f"{value:,.2f}" + (" (no less than T)" if value >= rounds else "")]


def _values(hypotheses: HypothesisClass, rounds: int) -> Iterator[list[str]]:
    """The minimax values that are within reach, and a bracket on the randomized one."""
    from setlearn_agents.algorithms.solver.minimax import minimax, minimax_bounds
    from setlearn_agents.output.figures import Figures

    exactly = "apples, realizable: exactly"
    with suppress(LimitError):
        yield [exactly, "minimax, deterministic", f"{minimax(hypotheses, rounds):,.2f}"]
    with suppress(LimitError):
        value = minimax(hypotheses, rounds, randomized=True)
        yield [exactly, "minimax, randomized", f"{value:,.2f}"]
    with suppress(LimitError):
        bracket = Figures(2).outwards(*minimax_bounds(hypotheses, rounds))
        yield ["apples, realizable: between", "minimax, randomized", bracket]
