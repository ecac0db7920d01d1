"""The bounds of our own learners, which docs/proofs.md proves."""

import math
from collections.abc import Iterator

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.claims.claim import Check, informative, mean, slope
from setlearn_agents.claims.lab import Lab, regrets
from setlearn_agents.instances.envs import Env, apples, sets


def narrow_blocks(horizon: int) -> Env:
    """Four disjoint blocks, each too small to pass APRIL's recall filter at this horizon.

    The target is 1,000 of 4,000 items. One block is inside it, and three are half inside.
    """
    size = round(bounds.best_alpha(2, horizon) * 1000 / 2)
    half = size // 2
    blocks = np.zeros((4, 4000), dtype=bool)
    blocks[0, :size] = True
    for place, block in enumerate(blocks[1:]):
        block[size + place * half :][:half] = True
        block[1000 + place * size :][: size - half] = True
    return sets(hypotheses=blocks, target=range(1000), horizon=horizon)


def one_stray(horizon: int, feedback: str) -> Env:
    """Four blocks of ten items. The target is the first, and one item of the last."""
    target = [*range(10), 39]
    return sets(
        hypotheses="blocks:4", n_items=40, target=target, horizon=horizon, feedback=feedback
    )


def sets_thinned_hedge(lab: Lab) -> Iterator[Check]:
    """For any target, thinned Hedge's expected regret is at most sqrt(3 T ln N) + 4 ln N with both
    kinds of draw, and 3 sqrt(T ln N) + 12 ln N + 3 with one at random.
    """
    horizon, seeds = lab.size((2000, 3), (20_000, 20))
    for feedback in ("both", "random"):
        bound = informative(bounds.thinned_hedge(5, horizon, feedback), horizon / 2)
        found = regrets(one_stray(horizon, feedback), lab.agent("thinned-hedge"), seeds)
        yield mean(f"regret with {feedback} feedback, T = {horizon:,}", found, "<=", bound)


def sets_root_rate(lab: Lab) -> Iterator[Check]:
    """Thinned Hedge's regret grows as sqrt(T) on the narrow blocks, where APRIL's is T^(3/4)."""
    horizons, seeds = lab.size(((1000, 3000, 9000), 4), ((1000, 4000, 16_000, 64_000), 20))
    found = [regrets(narrow_blocks(t), lab.agent("thinned-hedge"), seeds) for t in horizons]
    yield slope("regret on the narrow blocks", horizons, found, "<=", 0.65)


def apple_balanced(lab: Lab) -> Iterator[Check]:
    """On any apple stream, the balanced learner's expected regret is at most L/η + T sinh(η)/2,
    which is about sqrt(2 T ln N).
    """
    horizon, seeds = lab.size((1000, 12), (10_000, 60))
    bound = informative(bounds.balanced(math.log(17), horizon), horizon)
    turns_good = np.arange(horizon) > horizon // 5
    for what, arguments in (
        ("a target of half the items", {"target": range(8, 16), "horizon": horizon}),
        ("no good item", {"target": [], "horizon": horizon}),
        ("noise", {"noise": 0.1, "horizon": horizon}),
        ("one item that turns good", {"stream": ([0] * horizon, turns_good)}),
    ):
        found = regrets(apples(n_items=16, **arguments), lab.agent("balanced"), seeds)
        yield mean(f"regret with {what}, T = {horizon:,}", found, "<=", bound)
