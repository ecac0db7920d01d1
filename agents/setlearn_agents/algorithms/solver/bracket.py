"""Both ends of a bracket on the value of the game for randomized learners.

They are recursions over version spaces V and the rounds left, t. docs/proofs.md has the proofs.
An item splits V into V1 and V0, whose hypotheses say 1 and 0 on it.
"""

from functools import lru_cache

import numpy as np

from setlearn_agents.algorithms.solver.budgets import Votes
from setlearn_agents.algorithms.solver.version_spaces import SpaceGraph
from setlearn_gym.checks import Array
from setlearn_gym.limits import check_limit

MAX_STEPS = 6_000_000  # (splits + _OVERHEAD) x rounds; a few seconds
_OVERHEAD = 100
_TERMS = 80 * MAX_STEPS  # steps x the values of k that the lower end tries


@lru_cache(maxsize=4)  # a study plays one game on many seeds
def upper_end(columns: tuple[Votes, ...], horizon: int) -> tuple[SpaceGraph, Array]:
    """The version spaces, and U by the rounds left and the space.

    A learner keeps its expected mistakes to U by accepting with the probability that makes a good
    and a bad item equally harmful.
    """
    graph = _graph(columns)
    what = "the bracket takes a step for each split of a version space in each round; their number"
    check_limit(_steps(graph, horizon), MAX_STEPS, what, "use fewer rounds")
    spaces, ones, zeros = graph.splits.T
    upper = np.zeros((horizon + 1, len(graph.matrices)))
    for left in range(1, horizon + 1):
        later = upper[left - 1]
        stay = later[spaces]  # u
        after_good = later[ones]  # u1
        after_bad = 1 + later[zeros]  # 1 + u0
        balance = 1 / np.maximum(1, 1 + after_bad - after_good)
        accept = np.where(after_bad < stay, 1, balance)  # p
        if_good = accept * after_good + (1 - accept) * (1 + stay)
        if_bad = accept * after_bad + (1 - accept) * stay
        upper[left] = later
        np.maximum.at(upper[left], spaces, np.maximum(if_good, if_bad))
    return graph, upper


def lower_end(graph: SpaceGraph, horizon: int) -> float:
    """F of the whole class: what an adversary can force by repeating one item for k rounds.

    That forces (k + F(V0, t - 1) + ... + F(V0, t - k) + F(V1, t - k)) / (k + 1), for each k. Any
    choice of the k is sound, so a large game tries only some, in a geometric sequence.
    """
    count = min(_TERMS // _steps(graph, horizon), 10 * horizon)
    tried = np.unique(np.geomspace(1, horizon, count).round().astype(int))
    spaces, ones, zeros = graph.splits.T
    lower = np.zeros((horizon + 1, len(graph.matrices)))
    sums = np.zeros_like(lower)  # of F over all smaller t
    for left in range(1, horizon + 1):
        sums[left] = sums[left - 1] + lower[left - 1]
        lengths = np.append(tried[tried < left], left)[:, None]
        rest = left - lengths[:, 0]
        if_bad = (lengths + sums[left] - sums[rest]) / (lengths + 1)
        if_good = lower[rest] / (lengths + 1)
        forced = (if_bad[:, zeros] + if_good[:, ones]).max(axis=0)
        np.maximum.at(lower[left], spaces, np.maximum(forced, lower[left - 1, ones]))
    return float(lower[horizon, 0])


def _steps(graph: SpaceGraph, horizon: int) -> int:
    return (len(graph.splits) + _OVERHEAD) * horizon


@lru_cache(maxsize=2)  # a sweep plays one class at many horizons
def _graph(columns: tuple[Votes, ...]) -> SpaceGraph:
    return SpaceGraph(np.array(columns, dtype=bool).T)
