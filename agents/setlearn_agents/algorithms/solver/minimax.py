"""The value of a realizable apple game."""

import numpy as np

from setlearn_agents.algorithms.solver.budgets import Votes, solve
from setlearn_agents.algorithms.solver.randomized import randomized_value
from setlearn_gym import HypothesisClass, LimitError, make_class
from setlearn_gym.checks import Array, flag, whole_number
from setlearn_gym.hypotheses.matrix import distinct_rows
from setlearn_gym.limits import MAX_HORIZON, check_limit

MAX_HYPOTHESES = 256
MAX_CELLS = 1_000_000  # hypotheses x items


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
            randomized learner, 3 items for 7 rounds or 4 items for 6.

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


def columns_of(hypotheses: HypothesisClass) -> tuple[tuple[Votes, ...], Array]:
    """The distinct votes of the distinct hypotheses, and for each item which of those it gets."""
    advice = "use a smaller class"
    what = f"minimax keeps a budget for each hypothesis, but the size of {hypotheses!r}"
    check_limit(hypotheses.size, MAX_HYPOTHESES, what, advice)
    what = f"minimax lists {hypotheses!r}, but hypotheses x items"
    check_limit(hypotheses.size * hypotheses.n_items, MAX_CELLS, what, advice)
    rows = np.asarray(hypotheses.matrix(), dtype=bool)
    columns, places = np.unique(rows[distinct_rows(rows)].T, axis=0, return_inverse=True)
    return tuple(map(tuple, columns.astype(int).tolist())), places.ravel()
