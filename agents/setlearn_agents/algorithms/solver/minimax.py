"""The value of a realizable apple game."""

from typing import NamedTuple

import numpy as np

from setlearn_agents.algorithms.solver.bracket import lower_end, upper_end
from setlearn_agents.algorithms.solver.budgets import Votes, solve
from setlearn_agents.algorithms.solver.randomized import randomized_value
from setlearn_gym import HypothesisClass, LimitError, make_class
from setlearn_gym.checks import Array, flag, whole_number
from setlearn_gym.hypotheses.matrix import distinct_rows
from setlearn_gym.limits import MAX_HORIZON, check_limit

MAX_HYPOTHESES = 256
MAX_CELLS = 1_000_000  # hypotheses x items


class Bracket(NamedTuple):
    """Two numbers between which a value is proved to lie.

    Attributes:
        low: No learner can guarantee less.
        high: Some learner guarantees this.
    """

    low: float
    high: float


def minimax(hypotheses: object, horizon: int, randomized: bool = False) -> float:
    """The fewest mistakes that any learner can guarantee on a realizable apple stream.

    Args:
        hypotheses: A hypothesis class, its name, or a 0/1 matrix with a row for each hypothesis. A
            name alone means 32 items; for another number, use `make_class`.
        horizon: The number of rounds, T.
        randomized: Whether the learner may toss coins. The value is then an expectation, against an
            adversary who fixes the whole stream first.

    Returns:
        The minimax value of the game, which is a whole number unless `randomized`.

    Raises:
        InputError: If `hypotheses` is no class, or `horizon` is below 1.
        LimitError: If the game is too large to solve exactly: at once past 256 hypotheses, and
            otherwise after a few seconds. 16 thresholds are within reach at any horizon; for a
            randomized learner, 3 items for 7 rounds or 4 items for 6. `minimax_bounds` brackets
            that value on larger games.

    Example:
        >>> minimax(np.eye(3, dtype=int), horizon=6)
        2.0
        >>> round(minimax([[0], [1]], horizon=3, randomized=True), 6)
        0.75
    """
    known = make_class(hypotheses)
    horizon = whole_number("horizon", horizon, limit=MAX_HORIZON)
    columns, _ = columns_of(known)
    if flag("randomized", randomized):
        return randomized_value(columns, horizon)
    solved = solve(columns, horizon)
    if solved:
        return float(solved[0])
    raise LimitError(
        f"the game on {known!r} for {horizon:,} rounds is too large to solve exactly; "
        "use fewer items or rounds"
    )


def minimax_bounds(hypotheses: object, horizon: int) -> Bracket:
    """A bracket on the fewest expected mistakes that a randomized learner can guarantee.

    It holds `minimax(hypotheses, horizon, randomized=True)`, the value of realizable apple tasting,
    and reaches far larger games. `Guarded(agent, realizable=True, randomized=True)` keeps any agent
    to its upper end.

    Args:
        hypotheses: A hypothesis class, its name, or a 0/1 matrix with a row for each hypothesis. A
            name alone means 32 items; for another number, use `make_class`.
        horizon: The number of rounds, T.

    Returns:
        A named tuple `(low, high)`.

    Raises:
        InputError: If `hypotheses` is no class, or `horizon` is below 1.
        LimitError: At once past 256 hypotheses, and after a few seconds if the class has too many
            version spaces or the horizon is too long for them. 16 thresholds are within reach up
            to T = 25,000, and intervals on 16 items up to 2,500.

    Example:
        >>> low, high = minimax_bounds(make_class("thresholds", 16), horizon=50)
        >>> round(low, 3), round(high, 3)
        (6.578, 8.929)
    """
    known = make_class(hypotheses)
    horizon = whole_number("horizon", horizon, limit=MAX_HORIZON)
    graph, upper = upper_end(columns_of(known)[0], horizon)
    return Bracket(lower_end(graph, horizon), float(upper[horizon, 0]))


def columns_of(hypotheses: HypothesisClass) -> tuple[tuple[Votes, ...], Array]:
    """The distinct votes of the distinct hypotheses, and for each item which of those it gets."""
    advice = "use a smaller class"
    what = f"minimax follows each hypothesis, but the size of {hypotheses!r}"
    check_limit(hypotheses.size, MAX_HYPOTHESES, what, advice)
    what = f"minimax lists {hypotheses!r}, but hypotheses x items"
    check_limit(hypotheses.size * hypotheses.n_items, MAX_CELLS, what, advice)
    rows = np.asarray(hypotheses.matrix(), dtype=bool)
    columns, places = np.unique(rows[distinct_rows(rows)].T, axis=0, return_inverse=True)
    return tuple(map(tuple, columns.astype(int).tolist())), places.ravel()
