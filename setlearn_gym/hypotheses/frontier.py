"""The best member for a score of hits and size, from a few calls of the oracle.

Place each member at the point (size, hits). For a score a * hits + b * hits / size, the points
that score at most c lie under a concave curve, so they form a convex set. The best member is
therefore a vertex of the points' upper hull, and each vertex is the heaviest member under the
weights hits - slope. The same convexity bounds the score in the triangle between two known
vertices and their tangents, so most of the hull is never visited.
"""

import heapq
import math
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from setlearn_gym.checks import Array, Mask
from setlearn_gym.hypotheses.base import HypothesisClass

Score = Callable[[float, float], float]


class Vertex(NamedTuple):
    """A member. Its size counts the available items only."""

    mask: Mask
    hits: int
    size: int


class _Tangent(NamedTuple):
    """A vertex and the weights that found it: no member has more of gain * hits - cost * size."""

    hits: int
    size: int
    gain: int
    cost: int


def best_vertex(
    hypotheses: HypothesisClass,
    hits: Array,
    available: Mask,
    score: Score,
    allowed: Callable[[Vertex], bool] = lambda vertex: True,
) -> Vertex | None:
    """The allowed vertex with the highest `score(hits, size)`; None if none is allowed.

    `hits` holds a whole number >= 0 for each item, and 0 for those not available.
    """
    oracle = hypotheses.trade_off(hits, available)
    items = np.flatnonzero(hits != 0)
    counts = hits[items]
    best, best_score = None, -math.inf

    def visit(gain: int, cost: int) -> _Tangent:
        nonlocal best, best_score
        mask = oracle(gain, cost)
        size = int(np.count_nonzero(mask & available))
        vertex = Vertex(mask, int(counts[mask[items]].sum()), size)
        value = score(vertex.hits, vertex.size)
        if value > best_score and allowed(vertex):
            best, best_score = vertex, value
        return _Tangent(vertex.hits, vertex.size, gain, cost)

    queue: list[tuple[float, int, _Tangent, _Tangent]] = []
    order = count()

    def enqueue(left: _Tangent, right: _Tangent) -> None:
        if left.size + 1 < right.size and left.hits < right.hits:
            heapq.heappush(queue, (-_ceiling(left, right, score), next(order), left, right))

    # The two ends of the hull: the smallest member, and the one with most hits. The other
    # coordinate breaks ties.
    enqueue(visit(1, int(counts.sum()) + 1), visit(hypotheses.n_items + 1, 1))
    while queue and -queue[0][0] >= best_score:
        _, _, left, right = heapq.heappop(queue)
        gain, cost = right.size - left.size, right.hits - left.hits
        middle = visit(gain, cost)
        if gain * (middle.hits - left.hits) > cost * (middle.size - left.size):
            enqueue(left, middle)
            enqueue(middle, right)
    return best


def _ceiling(left: _Tangent, right: _Tangent, score: Score) -> float:
    """No vertex between these two scores more than the corners of their triangle."""
    left_level = left.gain * left.hits - left.cost * left.size
    right_level = right.gain * right.hits - right.cost * right.size
    determinant = left.cost * right.gain - right.cost * left.gain
    size = (right_level * left.gain - left_level * right.gain) / determinant
    hits = (right_level * left.cost - left_level * right.cost) / determinant
    return max(score(hits, size), score(left.hits, left.size), score(right.hits, right.size))
