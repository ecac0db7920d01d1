"""The best hypothesis for a score of hits and size, from a few calls of the argmax oracle.

Place each hypothesis at the point (size, hits). For a score a * hits + b * hits / size, the points
that score at most c lie under a concave curve, so they form a convex set. The best hypothesis is
therefore a vertex of the points' upper hull, and each vertex is the oracle's answer to the weights
hits - slope. The same convexity bounds the score in the triangle between two known vertices and
their tangents, so most of the hull is never visited.
"""

import heapq
import math
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from setlearn_gym.checks import Array, Mask
from setlearn_gym.hypotheses.base import HypothesisClass

Score = Callable[[float, float], float]


class Vertex(NamedTuple):
    """A hypothesis on the upper hull of the points (size, hits) of its class.

    Attributes:
        mask: The hypothesis, as a boolean mask of the items.
        hits: The sum of the hits of its items.
        size: The number of its items that are available.
    """

    mask: Mask
    hits: int
    size: int


class _Tangent(NamedTuple):
    """A vertex and the weights that found it: it maximises gain * hits - cost * size."""

    hits: float
    size: float
    gain: float
    cost: float


def best_vertex(
    hypotheses: HypothesisClass,
    hits: Array,
    available: Mask,
    score: Score,
    allowed: Callable[[Vertex], bool] = lambda vertex: True,
) -> Vertex | None:
    """Find the best hypothesis for a score of hits and size, by a few calls of the argmax oracle.

    It searches the upper hull of the points (size, hits). That holds the best of the whole class if
    the points that score at most any given value form a convex set, as they do for a weighted mean
    of precision and recall and for the F-measure.

    Args:
        hypotheses: The class to search.
        hits: A whole number, 0 or more, for each item, such as 1 for those in the target. It must
            be 0 for an item that is not available.
        available: A mask of the items that count towards a hypothesis's size.
        score: The function `score(hits, size)` to maximise, of a hypothesis's two totals.
        allowed: A filter on the vertices; by default all are allowed.

    Returns:
        The allowed vertex with the highest score, or None if none is allowed.
    """
    oracle = hypotheses.trade_off(hits, available)
    items = np.flatnonzero(hits != 0)
    counts = hits[items]

    def find(gain: float, cost: float) -> tuple[Mask, int, int]:
        mask = oracle(gain, cost)
        return mask, int(counts[mask[items]].sum()), int(np.count_nonzero(mask & available))

    # At each end of the hull, the other coordinate breaks ties.
    ends = (1, int(counts.sum()) + 1), (hypotheses.n_items + 1, 1)
    return _search(find, ends, score, allowed, exact=True)


def visit_vertices(
    hypotheses: HypothesisClass, hits: Array, available: Mask, visit: Callable[[Vertex], object]
) -> None:
    """Show `visit` every vertex of the upper hull, some of them twice."""

    def refuse(vertex: Vertex) -> bool:
        visit(vertex)
        return False  # so that no score ever ends the search

    best_vertex(hypotheses, hits, available, lambda *_: 0, refuse)


def best_weighted(hypotheses: HypothesisClass, hits: Array, sizes: Array, score: Score) -> Mask:
    """The hypothesis with the highest `score(hits, size)`, given each item's share of both."""
    oracle = hypotheses.weighted_trade_off(hits, sizes)

    def find(gain: float, cost: float) -> tuple[Mask, float, float]:
        mask = oracle(gain, cost)
        return mask, float(hits @ mask), float(sizes @ mask)

    best = _search(find, ((0.0, 1.0), (1.0, 0.0)), score, lambda vertex: True, exact=False)
    assert best is not None
    return best.mask


def _search(
    find: Callable[[float, float], tuple[Mask, Any, Any]],
    ends: tuple[tuple[float, float], tuple[float, float]],
    score: Score,
    allowed: Callable[[Vertex], bool],
    exact: bool,
) -> Vertex | None:
    """Split the hull between its `ends`: the gain and cost that find the least size and most hits.

    If it is `exact`, hits and sizes are Python's integers, as is every gain and cost; else floats.
    """
    if exact:
        least_step = 1
        rounding = 0.0
    else:
        least_step = 0
        rounding = 1e-13
    best = None
    best_score = -math.inf
    queue: list[tuple[float, int, _Tangent, _Tangent]] = []
    order = count()

    def visit(gain: float, cost: float) -> _Tangent:
        nonlocal best, best_score
        mask, hits, size = find(gain, cost)
        value = score(hits, size)
        if value > best_score and allowed(vertex := Vertex(mask, hits, size)):
            best = vertex
            best_score = value
        return _Tangent(hits, size, gain, cost)

    def enqueue(left: _Tangent, right: _Tangent) -> None:
        if left.size + least_step < right.size and left.hits < right.hits:
            heapq.heappush(queue, (-_ceiling(left, right, score, exact), next(order), left, right))

    enqueue(visit(*ends[0]), visit(*ends[1]))
    while queue and -queue[0][0] >= best_score:
        _, _, left, right = heapq.heappop(queue)
        gain = right.size - left.size
        cost = right.hits - left.hits
        middle = visit(gain, cost) if exact else visit(1.0, cost / gain)
        above = gain * (middle.hits - left.hits) - cost * (middle.size - left.size)
        if above > rounding * gain * middle.hits and middle[:2] not in (left[:2], right[:2]):
            enqueue(left, middle)
            enqueue(middle, right)
    return best


def _ceiling(left: _Tangent, right: _Tangent, score: Score, exact: bool) -> float:
    """No vertex between these two scores more than the corners of their triangle."""
    determinant = left.cost * right.gain - right.cost * left.gain
    if not exact and (determinant <= 1e-6 * left.cost * right.gain or left.size == 0):
        return math.inf  # rounding could move the third corner far, or its precision has no bound
    left_level = left.gain * left.hits - left.cost * left.size
    right_level = right.gain * right.hits - right.cost * right.size
    size = (right_level * left.gain - left_level * right.gain) / determinant
    hits = (right_level * left.cost - left_level * right.cost) / determinant
    if exact:  # a filter may have refused the other two, so they can be above the best score
        return max(score(hits, size), score(left.hits, left.size), score(right.hits, right.size))
    return score(hits, max(left.size, size)) + 1e-9
