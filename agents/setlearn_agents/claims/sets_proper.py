"""Theorem 4 of Cohen, Mansour, Moran and Shao (2026), and its two lemmas."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from setlearn_agents.claims.claim import Check, mean, slope
from setlearn_agents.claims.lab import Lab, rounds
from setlearn_agents.claims.learners import LikeliestBlock
from setlearn_agents.core.driver import Round, run_episode
from setlearn_agents.instances.hard import block_shares, short_blocks, two_worlds
from setlearn_gym.checks import Array


def sets_theorem_4(lab: Lab) -> Iterator[Check]:
    """With about as many disjoint hypotheses as rounds, a proper learner's regret is Ω(T), though
    the VC dimension is 1.

    The constant is hidden, so the growth is tested. The empty set, which is not in the class, beats
    them all. EXP3 is slow on any class, so a learner that is quick on a few blocks plays too.
    """
    counts, seeds = lab.size(((150, 600, 2400), 4), ((250, 1000, 4000), 20))
    quick = [
        [
            run_episode(lab.part(short_blocks)(k, horizon=k, seed=s), LikeliestBlock(), s).regret
            for s in range(seeds)
        ]
        for k in counts
    ]
    yield slope("regret of the likeliest block", counts, quick, ">=", 0.8)

    sizes, seeds = lab.size(((11, 19, 33), 6), ((11, 22, 44, 66), 20))
    for world in (1, 2):
        envs = [[two_worlds(blocks, world, seed=seed) for seed in range(seeds)] for blocks in sizes]
        spare = min(
            task.hypotheses.size - task.horizon
            for task in (row[0].get_wrapper_attr("task") for row in envs)
        )
        yield Check(f"hypotheses less rounds, world {world}", spare, ">=", 0)
        proper = [
            [run_episode(env, lab.agent("exp3"), seed).regret for seed, env in enumerate(row)]
            for row in envs
        ]
        yield slope(f"regret of exp3, world {world}", sizes, proper, ">=", 0.8, floor=0.01)
        empty = [run_episode(env, lab.agent("nothing"), 0).regret for env in envs[0]]
        yield mean(f"regret of the empty set, world {world}", empty, "<=", 0)


def sets_lemma_4(lab: Lab) -> Iterator[Check]:
    """As the blocks grow, what a learner sees comes close, in total variation, to draws with
    independent labels.

    The distance is the mean of max(0, 1 - P'/P) over transcripts from P. It must fall at least as
    fast as n^(-1/2).
    """
    blocks = 11
    scales, seeds = lab.size(((1, 3, 9), 60), ((1, 4, 16), 1000))
    for world in (1, 2):
        distances = []
        for scale in scales:
            env = lab.part(two_worlds)(blocks, world, horizon=60, scale=scale)
            env.reset(seed=0)
            target = env.get_wrapper_attr("target").reshape(blocks, -1)
            counts = target.sum(axis=1)
            length = target.shape[1]
            transcripts = (list(rounds(env, lab.agent("exp3"), seed)) for seed in range(seeds))
            distances.append([max(0, 1 - _odds(steps, counts, length)) for steps in transcripts])
        lengths = [900 * scale for scale in scales]
        yield slope(f"total variation, world {world}", lengths, distances, "<=", -0.5, floor=1e-9)


def _odds(transcript: list[Round], positives: Array, length: int) -> float:
    """P'/P: a transcript's probability with independent labels, over that with a random target."""
    draws = [(step.observation["recall_item"], 1) for step in transcript]
    draws += [
        (step.observation["precision_item"], step.observation["precision_label"])
        for step in transcript
    ]
    log_odds = 0.0
    revealed: Counter[tuple[int, int]] = Counter()
    for (item, label), times in Counter(draws).items():
        block = item // length
        like_it = positives[block] if label else length - positives[block]
        unseen = length - revealed[block, 0] - revealed[block, 1]
        log_odds += times * math.log(like_it / length) - math.log(
            (like_it - revealed[block, label]) / unseen
        )
        revealed[block, label] += 1
    return math.exp(log_odds)


def sets_lemma_5(lab: Lab) -> Iterator[Check]:
    """For ε <= 1/8 and k >= 11 blocks, one recall draw's block tells the worlds apart by a KL
    divergence of at most 20 ε²/k.
    """
    for epsilon in (0.01, 0.1, 0.125):
        ratios = []
        for blocks in range(11, lab.size(200, 5000)):
            one = lab.part(block_shares)(blocks, 1, epsilon) * 2 / blocks
            two = lab.part(block_shares)(blocks, 2, epsilon) * 2 / blocks
            ratios.append(float(one @ np.log(one / two)) * blocks / epsilon**2)
        yield Check(f"largest KL k / ε², ε = {epsilon}", max(ratios), "<=", 20)
