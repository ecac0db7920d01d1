"""Section 3 of Raman, Subedi, Raman and Tewari (2024): the rates on realizable streams."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.full_information.soa import SOALearner
from setlearn_agents.claims.claim import Check, informative, mean, slope
from setlearn_agents.claims.lab import Lab, regrets
from setlearn_agents.core.agent import Agent
from setlearn_agents.core.driver import run_episode
from setlearn_agents.instances.adversary import adversary
from setlearn_agents.instances.envs import apples
from setlearn_agents.instances.hard import bisected_thresholds, each_once
from setlearn_gym import HypothesisClass, make_class
from setlearn_gym.dimensions import apple_littlestone, family_width, littlestone

_DETERMINISTIC = ("version-space", "counting", "patient", "always-0", "always-1")


def _against_adversary(
    lab: Lab,
    make: Callable[[], Agent],
    hypotheses: HypothesisClass,
    horizon: int,
    width: int,
    *,
    random: bool = True,
) -> list[float]:
    """An agent's mistakes, seed by seed, on the stream that the adversary builds against it."""
    if random:
        copies, seeds = lab.size((160, 30), (256, 100))
    else:
        copies = 1
        seeds = 1
    env = lab.part(adversary)(make(), hypotheses, horizon, width, copies=copies)
    return regrets(env, make(), seeds)


def apple_theorem_9(lab: Lab) -> Iterator[Check]:
    """The best expected number of mistakes is between max(sqrt((W - 1) T), L) / 8 and AL_W + 2
    sqrt((W - 1) T).
    """
    horizon = lab.size(144, 900)
    for name, n_items in (
        ("cosingletons", horizon),
        ("singletons", horizon),
        ("sparse:2", lab.size(17, 43)),
    ):
        hypotheses = make_class(name, n_items)
        width = int(family_width(name))
        make = partial(lab.agent, "conversion", width=width)
        found = _against_adversary(lab, make, hypotheses, horizon, max(1, width - 1))
        low = max(math.sqrt((width - 1) * horizon), littlestone(hypotheses)) / 8
        high = bounds.conversion(apple_littlestone(hypotheses, width), width - 1, horizon)
        yield mean(f"{name}, W = {width}: mistakes, from below", found, ">=", low)
        yield mean(
            f"{name}, W = {width}: mistakes, from above", found, "<=", informative(high, horizon)
        )
        if name == "singletons":
            found = regrets(each_once(hypotheses, horizon), make(), lab.size(30, 100))
            yield mean(f"{name} shown once each: mistakes", found, "<=", informative(high, horizon))


def apple_corollary_10(lab: Lab) -> Iterator[Check]:
    """The mistakes grow as 1, sqrt(T) or T, as the effective width is 1, finite or infinite.

    The constants are hidden, so the slopes are tested, to within 0.1.
    """
    horizons = lab.size((64, 256, 1024), (64, 256, 1024, 4096, 16_384))
    for name, family, params, rate in (
        ("version-space", "cosingletons", {}, 0.0),
        ("conversion", "singletons", {"width": 2, "exact": False}, 0.5),
        ("counting", "singletons", {}, 0.5),
    ):
        make = partial(lab.agent, name, **params)
        random = name not in _DETERMINISTIC
        found = [
            _against_adversary(lab, make, make_class(family, t), t, 1, random=random)
            for t in horizons
        ]
        yield slope(f"{name} on {family}", horizons, found, "=", rate, tolerance=0.1, floor=0.1)
        if rate:  # the adversary is kind to a learner that always accepts, and this stream is not
            streams = (each_once(make_class(family, t), t) for t in horizons)
            found = [regrets(env, make(), 10 if random else 1) for env in streams]
            yield slope(f"{name} on {family} shown once each", horizons, found, "<=", rate + 0.1)

    def on_coins(horizon: int, seed: int) -> float:
        stream = np.arange(horizon), np.random.default_rng(seed).integers(2, size=horizon)
        env = apples(hypotheses="powerset", n_items=horizon, stream=stream)
        return run_episode(env, lab.agent("version-space"), seed).regret

    found = [[on_coins(t, seed) for seed in range(6)] for t in horizons]
    yield slope("version-space on powerset", horizons, found, "=", 1, tolerance=0.1)

    horizon, seeds = lab.size((8, 60), (12, 400))
    for name in ("exp4at", "patient"):  # these list the class, so it has to be a small one
        shares = [
            run_episode(bisected_thresholds(horizon, s), lab.agent(name), s).regret / horizon
            for s in range(seeds)
        ]
        yield mean(f"{name} on bisected thresholds: share of mistakes", shares, ">=", 0.4)


def _converted(
    lab: Lab, make: Callable[[], Agent], hypotheses: HypothesisClass, horizon: int, bound: float
) -> Iterator[Check]:
    """An upper bound for the conversion, on uniform items and on two hard streams."""
    bound = informative(bound, horizon)
    uniform = regrets(apples(hypotheses=hypotheses, horizon=horizon), make(), lab.size(8, 200))
    yield mean("mistakes on uniform items", uniform, "<=", bound)
    once = regrets(each_once(hypotheses, horizon), make(), lab.size(8, 200))
    yield mean("mistakes on the items in order", once, "<=", bound)
    for width in (1, 2):
        found = _against_adversary(lab, make, hypotheses, horizon, width)
        yield mean(f"mistakes against the adversary of width {width}", found, "<=", bound)


def apple_lemma_11(lab: Lab) -> Iterator[Check]:
    """Some learner's expected mistakes are at most AL_w + 2 sqrt((w - 1) T), at the best w."""
    n_items, horizon = lab.size((127, 300), (255, 2000))
    hypotheses = make_class("thresholds", n_items)
    bound = min(
        bounds.conversion(apple_littlestone(hypotheses, w), w - 1, horizon) for w in range(1, 10)
    )
    yield from _converted(lab, partial(lab.agent, "conversion"), hypotheses, horizon, bound)


def apple_lemma_13(lab: Lab) -> Iterator[Check]:
    """A full-information learner with M+ false positives and M- false negatives converts to one
    with M+ + 2 sqrt(T M-) expected mistakes.

    The learner here is SOA, for which both are L.
    """
    n_items, horizon = lab.size((255, 400), (511, 4000))  # more items than the bound
    hypotheses = make_class("thresholds", n_items)
    bound = bounds.conversion(littlestone(hypotheses), littlestone(hypotheses), horizon)
    yield from _converted(
        lab, lambda: lab.agent("conversion", learner=SOALearner()), hypotheses, horizon, bound
    )


def apple_lemma_14(lab: Lab) -> Iterator[Check]:
    """For every w, every learner makes at least sqrt(min(w, L, T) min(AL_w, T)) / 8 expected
    mistakes on some realizable stream.
    """
    horizon = lab.size(256, 2500)
    for family, width in (("singletons", 1), ("thresholds", 2)):
        hypotheses = make_class(family, horizon)
        dimensions = littlestone(hypotheses), apple_littlestone(hypotheses, width)
        floor = bounds.apple_realizable_floor(width, *dimensions, horizon)
        for name in ("conversion", "exp4at", "version-space", "patient", "always-0", "always-1"):
            make = partial(lab.agent, name)
            found = _against_adversary(
                lab, make, hypotheses, horizon, width, random=name not in _DETERMINISTIC
            )
            yield mean(f"{name} on {family}, w = {width}: mistakes", found, ">=", floor)
