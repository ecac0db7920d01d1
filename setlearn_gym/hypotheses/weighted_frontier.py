"""The search of `frontier`, where hits and sizes are sums of real weights."""

import heapq
import math
from itertools import count
from typing import NamedTuple

from setlearn_gym.checks import Array, Mask
from setlearn_gym.hypotheses.base import HypothesisClass
from setlearn_gym.hypotheses.frontier import Score

_ROUNDING = 1e-13


class _Point(NamedTuple):
    """A member, and the weights that found it: none has more of gain * hits - cost * size."""

    hits: float
    size: float
    gain: float
    cost: float


def best_weighted(hypotheses: HypothesisClass, hits: Array, sizes: Array, score: Score) -> Mask:
    """The member with the highest `score(its hits, its size)`, given each item's share of both."""
    oracle = hypotheses.weighted_trade_off(hits, sizes)
    found: list[tuple[float, Mask]] = []

    def visit(gain: float, cost: float) -> _Point:
        mask = oracle(gain, cost)
        point = _Point(float(hits @ mask), float(sizes @ mask), gain, cost)
        value = score(point.hits, point.size)
        if not found or value > found[0][0]:
            found[:] = [(value, mask)]
        return point

    queue: list[tuple[float, int, _Point, _Point]] = []
    order = count()

    def enqueue(left: _Point, right: _Point) -> None:
        if left.size < right.size and left.hits < right.hits:
            heapq.heappush(queue, (-_ceiling(left, right, score), next(order), left, right))

    enqueue(visit(0.0, 1.0), visit(1.0, 0.0))  # a lightest member, and one with most hits
    while queue and -queue[0][0] >= found[0][0]:
        _, _, left, right = heapq.heappop(queue)
        gain, cost = right.size - left.size, right.hits - left.hits
        middle = visit(1.0, cost / gain)
        above = gain * (middle.hits - left.hits) - cost * (middle.size - left.size)
        if above > _ROUNDING * gain * middle.hits and middle[:2] not in (left[:2], right[:2]):
            enqueue(left, middle)
            enqueue(middle, right)
    return found[0][1]


def _ceiling(left: _Point, right: _Point, score: Score) -> float:
    """No member between these two scores more than the corner where their tangents meet."""
    determinant = left.cost * right.gain - right.cost * left.gain
    if determinant <= 1e-6 * left.cost * right.gain or left.size == 0:
        return math.inf  # rounding could move that corner far, or its precision has no bound
    levels = [point.gain * point.hits - point.cost * point.size for point in (left, right)]
    size = max(left.size, (levels[1] * left.gain - levels[0] * right.gain) / determinant)
    return score((levels[1] * left.cost - levels[0] * right.cost) / determinant, size) + 1e-9
