"""The dimensions of a class: a closed form if there is one, and a search if not."""

import math
from collections.abc import Callable
from itertools import count

import numpy as np

from setlearn_gym.checks import whole_number, wrong
from setlearn_gym.dimensions.bitsets import VersionSpaces
from setlearn_gym.dimensions.budget import BUDGET, BudgetError, SpentError
from setlearn_gym.dimensions.counting import depth_limit
from setlearn_gym.dimensions.families import closed_depth, closed_vc
from setlearn_gym.dimensions.shattering import search_vc
from setlearn_gym.dimensions.trees import ShatteredTree, TreeSearch, dimension_name
from setlearn_gym.errors import LimitError
from setlearn_gym.hypotheses import HypothesisClass, Matrix, make_class
from setlearn_gym.limits import MAX_CELLS, MAX_MEMBERS, check_limit


def vc(hypotheses: object, *, budget: int = BUDGET) -> int:
    """The VC dimension of a hypothesis class.

    Args:
        hypotheses: A `HypothesisClass`, a 0/1 matrix with a row for each hypothesis, or the name of
            a family, which then has 32 items.
        budget: The most work for a search, in splits of a version space by an item. The default
            takes some seconds, and a closed form needs none.

    Returns:
        The size of the largest set of items on which the class takes every labelling.

    Raises:
        BudgetError: If the budget runs out, or the class is too large to list. It has the `lower`
            and `upper` bounds that were found.
        InputError: If `hypotheses` is not a class, or a custom class cannot be listed.

    Example:
        >>> vc([[0, 0], [0, 1], [1, 0], [1, 1]]), vc("thresholds")
        (2, 1)
    """
    known = make_class(hypotheses)
    closed = closed_vc(known)
    if closed is not None:
        return closed
    spaces = _listed(known, "the VC dimension", known.vc_bound)
    return search_vc(spaces.everyone, spaces.columns, budget)


def littlestone(hypotheses: object, *, budget: int = BUDGET) -> int:
    """The Littlestone dimension L: the mistakes that an adversary can force under full feedback.

    Args:
        hypotheses: A `HypothesisClass`, a 0/1 matrix with a row for each hypothesis, or the name of
            a family, which then has 32 items.
        budget: The most work for a search, in splits of a version space by an item.

    Returns:
        The depth of the deepest complete tree that the class shatters.

    Raises:
        BudgetError: If the budget runs out, or the class is too large to list.
        InputError: If `hypotheses` is not a class, or a custom class cannot be listed.

    Example:
        >>> littlestone(make_class("thresholds", n_items=7))
        3
    """
    return _depth(make_class(hypotheses), None, budget)


def apple_littlestone(hypotheses: object, width: int, *, budget: int = BUDGET) -> int:
    """The Apple Littlestone dimension AL_w of Raman et al. (2024).

    It is the number of false positives that an adversary can force on a learner that may make fewer
    than w false negatives.

    Args:
        hypotheses: A `HypothesisClass`, a 0/1 matrix with a row for each hypothesis, or the name of
            a family, which then has 32 items.
        width: The width w, 1 or more.
        budget: The most work for a search, in splits of a version space by an item.

    Returns:
        The depth of the deepest shattered tree whose paths end after `width` ones.

    Raises:
        BudgetError: If the budget runs out, or the class is too large to list.
        InputError: If `hypotheses` is not a class that can be listed, or `width` is below 1.

    Example:
        >>> singletons = np.eye(5, dtype=int)
        >>> apple_littlestone(singletons, width=1), apple_littlestone(singletons, width=2)
        (4, 1)
    """
    return _depth(make_class(hypotheses), whole_number("width", width), budget)


def useful_width(hypotheses: object, horizon: int, *, budget: int = BUDGET) -> int:
    """The width with the best mistake bound at a horizon, by Lemma 11 of Raman et al. (2024).

    Args:
        hypotheses: A `HypothesisClass`, a 0/1 matrix with a row for each hypothesis, or the name of
            a family, which then has 32 items.
        horizon: The number of rounds, T.
        budget: The most work for the search at each width, in splits of a version space by an item.

    Returns:
        The least width w that minimises AL_w + 2 sqrt((w - 1) T).

    Raises:
        BudgetError: If the budget runs out, or the class is too large to list.
        InputError: If `hypotheses` is not a class that can be listed, or `horizon` is below 1.

    Example:
        >>> singletons = make_class("singletons", n_items=100)  # AL_1 = 99 and AL_2 = 1
        >>> useful_width(singletons, horizon=100), useful_width(singletons, horizon=10_000)
        (2, 1)
    """
    known = make_class(hypotheses)
    return best_width(lambda w: _depth(known, w, budget), horizon, closed_vc(known) or 0)


def best_width(dimension: Callable[[int], int], horizon: int, floor: int = 0) -> int:
    """As `useful_width`, for any function that gives the dimension at a width.

    Args:
        dimension: A function from a width w, 1 or more, to AL_w or an upper bound on it.
        horizon: The number of rounds, T.
        floor: A number that `dimension` never falls below. A higher one ends the search sooner.

    Returns:
        The least width w that minimises dimension(w) + 2 sqrt((w - 1) T).

    Raises:
        InputError: If `horizon` is not a whole number of at least 1.
    """
    horizon = whole_number("horizon", horizon)
    best = 1
    least = math.inf
    for width in count(1):
        exploring = 2 * math.sqrt((width - 1) * horizon)
        if floor + exploring >= least:
            break
        depth = dimension(width)
        if depth + exploring < least:
            best = width
            least = depth + exploring
        if depth <= width:  # the tree is complete, and more width changes nothing
            break
    return best


def shattered_tree(
    hypotheses: object, width: int | None = None, depth: int | None = None, *, budget: int = BUDGET
) -> ShatteredTree:
    """Find a tree that a class shatters: a witness of its Littlestone dimension or of AL_w.

    Args:
        hypotheses: A `HypothesisClass`, a 0/1 matrix with a row for each hypothesis, or the name of
            a family, which then has 32 items.
        width: The number of ones after which a path ends; None for a complete tree.
        depth: The depth of the tree; by default the largest, which is the dimension at that width.
        budget: The most work for each search, in splits of a version space by an item.

    Returns:
        A tree in which some hypothesis agrees with each path.

    Raises:
        InputError: If `hypotheses` is not a class that can be listed, or `depth` is above the
            dimension.
        LimitError: If the budget runs out, or the class is too large to list.

    Example:
        >>> list(shattered_tree([[0], [1]]).paths())
        [((0, 0),), ((0, 1),)]
    """
    known = make_class(hypotheses)
    width = None if width is None else whole_number("width", width)
    if depth is None:
        depth = _depth(known, width, budget)
    else:
        depth = whole_number("depth", depth, 0)
    known.check_countable("a shattered tree")

    # A shallow tree seldom needs all of a large class's items, so begin with the first few.
    n_items = max(depth, 4_000_000 // known.size, 1)
    while True:
        spaces = VersionSpaces(_on_first(known, n_items))
        try:
            tree = TreeSearch(spaces.columns).tree(spaces.everyone, width or depth, depth, budget)
        except SpentError as spent:
            raise LimitError(f"no shattered tree of depth {depth} was found: {spent}") from None
        if tree is not None:
            return tree
        if n_items >= known.n_items:
            raise wrong("depth", depth, f"at most {dimension_name(width)}")
        n_items *= 4


def _on_first(hypotheses: HypothesisClass, n_items: int) -> HypothesisClass:
    if n_items >= hypotheses.n_items:
        return hypotheses
    check_limit(hypotheses.size * n_items, MAX_CELLS, "hypotheses x items for a shattered tree")
    return Matrix(np.array([hypotheses.advice(item) for item in range(n_items)]).T)


def _depth(hypotheses: HypothesisClass, width: int | None, budget: int) -> int:
    closed = closed_depth(hypotheses, width)
    if closed is not None:
        return closed
    upper = min(hypotheses.n_items, depth_limit(hypotheses.size, width))
    spaces = _listed(hypotheses, dimension_name(width), upper)
    return TreeSearch(spaces.columns).dimension(spaces.everyone, width, budget)


def _listed(hypotheses: HypothesisClass, dimension: str, upper: int) -> VersionSpaces:
    if hypotheses.size > MAX_MEMBERS or hypotheses.size * hypotheses.n_items > MAX_CELLS:
        reason = f"{hypotheses!r} is too large to list ({MAX_CELLS:,} cells) for a search"
        raise BudgetError(dimension, closed_vc(hypotheses) or 0, upper, reason)
    return VersionSpaces(hypotheses)
