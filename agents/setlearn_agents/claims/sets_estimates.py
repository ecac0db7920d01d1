"""Lemmas 1 to 3 of Cohen, Mansour, Moran and Shao (2026): APRIL's estimates."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from setlearn_agents.algorithms.sets.april import PRINTED_CONSTANT
from setlearn_agents.algorithms.sets.target_size import TargetSize
from setlearn_agents.claims.claim import Check, informative, mean
from setlearn_agents.claims.lab import Lab, rounds
from setlearn_agents.instances.envs import sets
from setlearn_gym.checks import Array, Mask
from setlearn_gym.hypotheses.frontier import Vertex

DELTA = 0.05


def sets_lemma_1(lab: Lab) -> Iterator[Check]:
    """From m precision draws and recalls known within ε, EST finds the target's size to a relative
    error of (2/α)(sqrt(ln(1/δ)/m) + ε).

    Two sets with precision and recall of at least α = 1/2 take turns, and both recalls are ε too
    low.
    """
    draws = lab.size(400, 4000)
    alpha = 0.5
    epsilon = 0.02
    env = sets(n_items=200, target=range(100), horizon=draws, feedback="both")
    masks = [np.isin(range(200), range(50, 150)), np.isin(range(200), range(20, 140))]
    played = [
        Vertex(mask, round(mask[:100].sum() - 100 * epsilon), int(mask.sum())) for mask in masks
    ]
    errors = []
    for seed in range(lab.size(40, 200)):
        env.reset(seed=seed)
        sizer = lab.part(TargetSize)()
        for draw in range(draws):
            sizer.play(played[draw % 2])
            sizer.add_precision(env.step(masks[draw % 2])[0]["precision_label"] == 1)
        errors.append(abs(sizer.estimate(recall_draws=100) / 100 - 1))
    bound = informative(2 / alpha * (math.sqrt(math.log(1 / DELTA) / draws) + epsilon), 1)
    yield Check(
        "relative error, 95th percentile", float(np.quantile(errors, 1 - DELTA)), "<=", bound
    )


def sets_lemma_2(lab: Lab) -> Iterator[Check]:
    """If α <= α_H, then with probability at least 1 - δ the best hypothesis survives the filters,
    and every survivor has precision and recall of at least 3α/16.
    """
    target = np.isin(range(60), [*range(10, 14), 40, 55])
    best = np.isin(range(60), range(10, 14))  # r + p = 2/3 + 1, so α_H = 2/3
    alpha = 0.6
    env = sets(n_items=60, target=target, horizon=100_000, feedback="both")
    lost = []
    lowest = []
    for seed in range(lab.size(20, 200)):
        agent: Any = lab.agent("april", alpha=alpha, constant=PRINTED_CONSTANT)
        next(step for step in rounds(env, agent, seed) if agent.stage not in (1, 2))
        if agent.stage:
            survivors = agent.estimates.candidates.members
        else:
            survivors = np.zeros((0, 60), dtype=bool)
        lost.append(not (survivors == best).all(axis=1).any())
        lowest.append(np.min(_truth(survivors, target), initial=1))
    yield mean("share of runs that lose the best hypothesis", lost, "<=", DELTA)
    least = float(np.quantile(lowest, DELTA))
    yield Check(
        "least precision or recall of a survivor, 5th percentile", least, ">=", 3 * alpha / 16
    )


def sets_lemma_3(lab: Lab) -> Iterator[Check]:
    """If α <= α_H, then in stage 3 each survivor's r̂ and p̂ are within O(sqrt(d ln T / t)) and
    O(sqrt(d ln T / t) / α) of the truth.

    The bound for p̂ is below 1 only after some 16,000 rounds, so it is tested at the game's end.
    It is too wide to notice a biased estimate, so it is also tested with a hidden constant of 1.
    """
    length, seeds = lab.size((20_000, 1), (200_000, 10))
    alpha = 0.9
    target = (np.arange(40) >= 10) ^ (np.arange(40) == 20)  # α_H = 29/30
    env = sets(
        hypotheses="thresholds", n_items=40, target=target, horizon=length + 2000, feedback="both"
    )
    complexity = math.log(2 * math.e * length) + math.log(length / DELTA)
    recall_ratios = []
    precision_errors = []
    for seed in range(seeds):
        agent: Any = lab.agent("april", alpha=alpha, constant=PRINTED_CONSTANT)
        refining = (agent.estimates for _ in rounds(env, agent, seed) if agent.stage == 3)
        errors = np.array(
            [_errors(estimates, target) for estimates in islice(refining, 100, length + 1, 100)]
        )
        recall_ratios.append(
            (errors[:, 0] * np.sqrt(100 * np.arange(1, len(errors) + 1) / complexity)).max()
        )
        precision_errors.append(errors[-1, 1])
    factor = 64 / (3 * alpha)
    bound = (1 + factor) * math.sqrt(complexity / length) + factor * complexity / length
    yield Check("largest error of r̂ at any time, over its bound", max(recall_ratios), "<=", 1)
    yield Check("largest error of p̂ at the end", max(precision_errors), "<=", informative(bound, 1))
    rate = math.sqrt(complexity / length) / alpha
    yield Check("the same, with a constant of 1", max(precision_errors), "<=", rate)


def _truth(hypotheses: Mask, target: Mask) -> tuple[Array, Array]:
    """Each hypothesis's recall and precision."""
    hits = (hypotheses & target).sum(axis=1)
    return hits / target.sum(), hits / hypotheses.sum(axis=1)


def _errors(estimates: Any, target: Mask) -> tuple[float, float]:
    survivors = estimates.candidates
    recall = survivors.hits / survivors.draws
    precision = recall * estimates.sizer.estimate(survivors.draws) / survivors.sizes
    true_recall, true_precision = _truth(survivors.members, target)
    return np.abs(recall - true_recall).max(), np.abs(precision - true_precision).max()
