"""The bounds of `Guarded`, around agents that would otherwise lose nearly every round."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.solver.minimax import minimax, minimax_bounds
from setlearn_agents.claims.beyond import one_stray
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


def guard_coin_shield(lab: Lab) -> Iterator[Check]:
    """On a realizable apple stream, any agent in the coin shield makes at most U mistakes in
    expectation, where U is the upper end of `minimax_bounds`.
    """
    shield = {"realizable": True, "randomized": True}
    hypotheses = make_class("thresholds", 3)
    horizon = lab.size(4, 6)
    bound = informative(minimax_bounds(hypotheses, horizon).high, horizon)
    for name in ("always-0", "always-1", "bayes"):
        worst = worst_case(lab.agent("guarded", agent=name, **shield), hypotheses, horizon)
        yield Check(f"{name} on 3 items: most expected mistakes", worst.mistakes, "<=", bound)

    hypotheses = make_class("thresholds", 16)
    bound = minimax_bounds(hypotheses, 50).high
    one_good = apples(hypotheses=hypotheses, stream=([0] * 50, [1] * 50))
    found = regrets(one_good, lab.agent("guarded", agent="bayes", **shield), lab.size(300, 5000))
    check = mean("mistakes of bayes on 16 items, T = 50", found, "<=", bound)
    # The shield follows the agent nearly up to its bound, so a mean may pass it by chance.
    yield replace(check, tolerance=check.margin)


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
    """On any apple stream, any guarded agent's expected regret is at most the bound of
    `balanced` at L = 2 ln N, which is about 2 sqrt(T ln N).
    """
    horizon, seeds = lab.size((1000, 10), (10_000, 60))
    bound = informative(bounds.balanced(2 * math.log(17), horizon), horizon)
    after_one_lie = np.arange(horizon) > 0
    for name, labels in (
        ("version-space", after_one_lie),
        ("always-0", after_one_lie),
        ("always-1", ~after_one_lie),
        ("random", np.arange(horizon) > horizon // 5),
    ):
        env = apples(n_items=16, stream=([0] * horizon, labels))
        found = regrets(env, lab.agent("guarded", agent=name), seeds)
        check = mean(f"regret of {name}, T = {horizon:,}", found, "<=", bound)
        # The guard follows a poor agent nearly up to its bound, so a mean may pass it by chance.
        yield replace(check, tolerance=check.margin)


def guard_realizable_sets(lab: Lab) -> Iterator[Check]:
    """On a realizable target, any guarded agent's expected regret is at most 3 ln T + 1 more than
    (d + 2) ln² T + 1, which bounds that of `min-consistent`.
    """
    horizon, seeds = lab.size((2000, 3), (10_000, 30))
    rest = bounds.min_consistent_in_expectation(2, horizon)
    bound = informative(3 * math.log(horizon) + 1 + rest, horizon / 2)
    env = sets(n_items=200, target=range(90, 100), horizon=horizon, feedback="both")
    for name in ("nothing", "everything", "random"):
        found = regrets(env, lab.agent("guarded", agent=name, realizable=True), seeds)
        yield mean(f"regret of {name}, T = {horizon:,}", found, "<=", bound)


def guard_any_target(lab: Lab) -> Iterator[Check]:
    """For any target and a listed class, any guarded agent's expected regret is at most 9 sqrt(T)
    more than the bound of `thinned-hedge` on N + 2 sets.
    """
    horizon, seeds = lab.size((4000, 2), (40_000, 10))
    for feedback in ("both", "random"):
        rest = bounds.thinned_hedge(4 + 2, horizon, feedback)
        bound = informative(9 * math.sqrt(horizon) + rest, horizon / 2)
        for name in ("nothing", "everything"):
            found = regrets(one_stray(horizon, feedback), lab.agent("guarded", agent=name), seeds)
            yield mean(f"regret of {name}, {feedback}, T = {horizon:,}", found, "<=", bound)
