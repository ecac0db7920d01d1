"""Section 4 of Raman, Subedi, Raman and Tewari (2024): regret on any stream."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.claims.claim import Check, informative, mean
from setlearn_agents.claims.lab import Lab, regrets, rounds
from setlearn_agents.core.driver import run_episode
from setlearn_agents.instances.envs import Env, apples
from setlearn_agents.instances.hard import coin_stream
from setlearn_gym import make_class

THRESHOLDS = make_class("thresholds", 15)  # N = 16 and L = 4


def _streams(horizon: int) -> dict[str, Env]:
    turning = np.full(horizon, 7), np.arange(horizon) >= horizon // 3
    return {
        "mostly good apples": apples(
            hypotheses=THRESHOLDS, horizon=horizon, target=range(1, 15), noise=0.05
        ),
        "mostly bad apples": apples(
            hypotheses=THRESHOLDS, horizon=horizon, target=[14], noise=0.05
        ),
        "coin labels": coin_stream(THRESHOLDS, horizon),
        "a stream that turns good": apples(hypotheses=THRESHOLDS, stream=turning),
    }


def apple_theorem_15(lab: Lab) -> Iterator[Check]:
    """The best expected regret is between sqrt(L T / 8) and 3 sqrt(L T ln T)."""
    horizon, seeds = lab.size((2000, 2), (10_000, 10))  # long enough for a coin to break the bound
    bound = informative(bounds.cover(4, horizon), horizon)
    for name, env in _streams(horizon).items():
        yield mean(
            f"regret of exp4at-cover on {name}",
            regrets(env, lab.agent("exp4at-cover"), seeds),
            "<=",
            bound,
        )

    # The lower bound is within a sixth of the truth, so it takes many short games.
    horizon = 60
    envs = [coin_stream(THRESHOLDS, horizon, seed) for seed in range(lab.size(300, 4000))]
    for name in lab.size(("exp4at", "version-space"), ("exp4at-cover", "exp4at", "version-space")):
        found = [run_episode(env, lab.agent(name), seed).regret for seed, env in enumerate(envs)]
        yield mean(
            f"regret of {name} on fresh coin labels, T = 60",
            found,
            ">=",
            bounds.apple_agnostic_floor(4, horizon),
        )


def apple_theorem_16(lab: Lab) -> Iterator[Check]:
    """EXP4.AT's expected regret against N experts is at most 3 sqrt(T ln N)."""
    horizon, seeds = lab.size((1000, 5), (20_000, 40))
    bound = informative(bounds.exp4at(THRESHOLDS.size, horizon), horizon)
    for name, env in _streams(horizon).items():
        yield mean(f"regret on {name}", regrets(env, lab.agent("exp4at"), seeds), "<=", bound)


def apple_lemma_17(lab: Lab) -> Iterator[Check]:
    """On every run, EXP4.AT's regret in estimated losses is at most ln N / η plus η times their
    second moments.
    """
    horizon, seeds = lab.size((1000, 3), (5000, 40))
    for name, env in _streams(horizon).items():
        ratio = max(_second_order_ratio(env, lab.agent("exp4at"), seed) for seed in range(seeds))
        yield Check(f"left side over right side, worst run on {name}", ratio, "<=", 1)


def _second_order_ratio(env: Env, agent: Any, seed: int) -> float:
    own = moments = 0.0
    experts = np.zeros(THRESHOLDS.size)
    for step in rounds(env, agent, seed):
        if step.action:
            p = agent.probability
            label = step.info["label"]
            of_zero, of_one = label / p, (1 - label) / p  # the estimated losses
            own += (1 - p) * of_zero + p * of_one
            experts += np.where(THRESHOLDS.advice(step.seen["item"]), of_one, of_zero)
            moments += of_one + p * (1 - p) * of_zero**2 + p * of_one**2
    return float(
        (own - experts.min()) / (math.log(THRESHOLDS.size) / agent.rate + agent.rate * moments)
    )
