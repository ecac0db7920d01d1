"""The bounds of `Guarded`, around agents that would otherwise lose nearly every round."""

import math
from collections.abc import Iterator

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.solver.minimax import minimax
from setlearn_agents.claims.claim import Check, informative, mean
from setlearn_agents.claims.lab import Lab, regrets
from setlearn_agents.instances.envs import apples, sets
from setlearn_agents.instances.exhaustive import worst_case
from setlearn_agents.instances.hard import each_once
from setlearn_gym import make_class


def guard_shield(lab: Lab) -> Iterator[Check]:
    """On a small realizable apple game, any guarded agent's worst case is the minimax value."""
    for family, n_items in lab.size((("thresholds", 3),), (("thresholds", 4), ("intervals", 3))):
        hypotheses = make_class(family, n_items)
        horizon = lab.size(5, 8)
        for name in ("always-0", "always-1", "bayes"):
            guarded = lab.agent("guarded", agent=name, realizable=True)
            worst = worst_case(guarded, hypotheses, horizon)
            value = minimax(hypotheses, horizon)
            yield Check(f"{name} on {family}: most mistakes", worst.mistakes, "=", value)


def guard_mistake_budget(lab: Lab) -> Iterator[Check]:
    """On a realizable apple stream and a class of N hypotheses, any guarded agent makes at most
    ⌈log₂ N⌉ mistakes more than the bound of `patient`.
    """
    size = horizon = lab.size(1000, 10_000)
    hypotheses = make_class("singletons", size)
    growth = math.sqrt(math.log(size) / horizon)
    patient = 2 + growth * horizon + math.log(size) / math.log1p(growth)
    bound = informative(math.ceil(math.log2(size)) + patient, horizon)
    one_good = apples(hypotheses=hypotheses, stream=([0] * horizon, [1] * horizon))
    for name, env in (("always-0", one_good), ("always-1", each_once(hypotheses, horizon))):
        found = regrets(env, lab.agent("guarded", agent=name, realizable=True), 1)
        yield mean(f"mistakes of {name}, T = {horizon:,}", found, "<=", bound)


def guard_any_stream(lab: Lab) -> Iterator[Check]:
    """On any apple stream, any guarded agent's expected regret is at most 4 sqrt(T ln N)."""
    horizon, seeds = lab.size((1000, 5), (10_000, 40))
    bound = informative(4 * math.sqrt(horizon * math.log(17)), horizon)
    after_one_lie = np.arange(horizon) > 0
    for name, labels in (
        ("version-space", after_one_lie),
        ("always-0", after_one_lie),
        ("always-1", ~after_one_lie),
        ("random", np.arange(horizon) > horizon // 5),
    ):
        env = apples(n_items=16, stream=([0] * horizon, labels))
        found = regrets(env, lab.agent("guarded", agent=name), seeds)
        yield mean(f"regret of {name}, T = {horizon:,}", found, "<=", bound)


def guard_realizable_sets(lab: Lab) -> Iterator[Check]:
    """On a realizable target, any guarded agent's expected regret is at most 3 ln T + 1 more than
    the bound of `min-consistent`.
    """
    horizon, seeds = lab.size((2000, 3), (10_000, 30))
    bound = informative(3 * math.log(horizon) + 1 + bounds.min_consistent(2, horizon), horizon / 2)
    env = sets(n_items=200, target=range(90, 100), horizon=horizon, feedback="both")
    for name in ("nothing", "everything", "random"):
        found = regrets(env, lab.agent("guarded", agent=name, realizable=True), seeds)
        yield mean(f"regret of {name}, T = {horizon:,}", found, "<=", bound)
