"""Sections 2 and 3 of Cohen, Mansour, Moran and Shao (2026)."""

import math
from collections.abc import Iterator

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.sets.repeat import Repeat
from setlearn_agents.claims.claim import Check, informative, mean, slope
from setlearn_agents.claims.lab import Lab, regrets, rounds
from setlearn_agents.claims.learners import FitsAllFeedback, NeedsBoth
from setlearn_agents.core.driver import run_episode
from setlearn_agents.instances.envs import sets
from setlearn_agents.instances.hard import random_half, star, tagged_subsets
from setlearn_gym import make_class
from setlearn_gym.dimensions import littlestone


def sets_theorem_1(lab: Lab) -> Iterator[Check]:
    """The reduction to SOA shows at most L mistakes, and its expected regret is at most L."""
    hypotheses = make_class("intervals", 12)
    seeds = lab.size(30, 500)
    horizon = 100
    bound = informative(littlestone(hypotheses), horizon)
    for feedback in ("both", "random"):
        env = sets(hypotheses=hypotheses, horizon=horizon, feedback=feedback)
        agent = lab.agent("soa-reduction")
        shown = [sum(step.reward < 1 for step in rounds(env, agent, seed)) for seed in range(seeds)]
        yield Check(f"{feedback} feedback: most rounds with a mistake", max(shown), "<=", bound)
        yield mean(f"{feedback} feedback: regret", regrets(env, agent, seeds), "<=", bound)


def sets_theorem_2(lab: Lab) -> Iterator[Check]:
    """The smallest consistent hypothesis has regret at most (d ln T + ln(T/δ)) ln T, even on recall
    alone.

    The proof hides a constant, so the growth is tested too: it must be well below that of sqrt(T).
    """
    horizons, seeds = lab.size(((250, 500, 2000), 6), ((250, 1000, 4000, 16000), 40))
    bound = informative(bounds.min_consistent(2, horizons[-1]), horizons[-1])
    for feedback in ("both", "recall"):
        game = {"n_items": 5000, "target": range(1000, 3000), "feedback": feedback}
        found = [
            regrets(sets(horizon=t, **game), lab.agent("min-consistent"), seeds) for t in horizons
        ]
        yield Check(f"{feedback} feedback: regret of the worst seed", max(found[-1]), "<=", bound)
        yield slope(f"regret, {feedback} feedback", horizons, found, "<=", 0.3)


def sets_finite_vc(lab: Lab) -> Iterator[Check]:
    """A class of finite VC dimension is learnable, however large its Littlestone dimension.

    Thresholds have d = 1 and L = log2(n + 1). Once n is well past T, the regret stops growing.
    """
    powers = lab.size((12, 15, 17), (12, 16, 20))
    horizon, seeds = lab.size((300, 12), (500, 40))
    sizes = [2**power - 1 for power in powers]
    found = []
    for power, size in zip(powers, sizes, strict=True):
        hypotheses = make_class("thresholds", size)
        yield Check(f"n = {size:,}: L", littlestone(hypotheses), "=", power)
        env = sets(
            hypotheses=hypotheses,
            target=np.arange(size) > size // 4,
            horizon=horizon,
            feedback="both",
        )
        found.append(regrets(env, lab.agent("min-consistent"), seeds))
        bound = informative(bounds.min_consistent(1, horizon), horizon / 2)
        yield mean(f"n = {size:,}: regret", found[-1], "<=", bound)
    # Regret in proportion to L would have a slope of 0.09 or more.
    yield slope("regret", sizes, found, "<=", 0.03)


def sets_theorem_3(lab: Lab) -> Iterator[Check]:
    """On d shattered items, every learner's expected regret is at least d/50 after d/10 rounds."""
    dimension, seeds = lab.size((200, 10), (2000, 100))
    env = lab.part(random_half)(dimension)
    for name in ("min-consistent", "census", "probe", "april", "everything", "nothing"):
        yield mean(f"regret of {name}", regrets(env, lab.agent(name), seeds), ">=", dimension / 50)


def sets_proposition_1(lab: Lab) -> Iterator[Check]:
    """On all subsets of d items, probing them one by one has regret at most d.

    That needs both kinds of feedback in each round. With random feedback it is 2d in expectation.
    """
    dimension = lab.size(6, 10)
    horizon = 60
    powerset = make_class("powerset", dimension)
    found = {
        feedback: [
            run_episode(
                sets(hypotheses=powerset, horizon=horizon, target=target, feedback=feedback),
                lab.agent("probe"),
                seed,
            ).regret
            for seed, target in enumerate(powerset.matrix())
        ]
        for feedback in ("both", "random")
    }
    yield Check("both feedback: regret on the worst target", max(found["both"]), "<=", dimension)
    yield mean(
        "random feedback: regret", found["random"], "<=", informative(2 * dimension, horizon)
    )


def sets_repeat(lab: Lab) -> Iterator[Check]:
    """Holding each set until both kinds of draw have come costs a factor of O(log(T/δ)) in regret.

    The hidden constant is taken as 1 / ln 2, since a set is held for longer than that with
    probability at most δ. The learners are made to ignore a round that lacks either kind.
    """
    horizon = 500
    seeds = lab.size(10, 300)
    game = {"n_items": 200, "target": range(50, 150), "horizon": horizon}
    for name in ("min-consistent", "census"):
        agent = NeedsBoth(lab.agent(name))
        plain = np.mean(regrets(sets(feedback="both", **game), agent, seeds))
        bound = informative(math.log2(horizon / 0.05) * float(plain), horizon)
        found = regrets(sets(**game), lab.part(Repeat)(agent), seeds)
        yield mean(f"regret of Repeat({name})", found, "<=", bound)


def sets_erm(lab: Lab) -> Iterator[Check]:
    """A hypothesis that merely fits every recall draw can lose 1/4 a round for ever; the smallest
    cannot.
    """
    horizon = lab.size(1000, 10_000)
    env = star(32, horizon)
    for name, expected in (("any-consistent", horizon / 4), ("min-consistent", 0)):
        yield mean(f"regret of {name}", regrets(env, lab.agent(name), 3), "=", expected)


def sets_erm_on_all_feedback(lab: Lab) -> Iterator[Check]:
    """A hypothesis that agrees with all feedback, of both kinds, can still lose 1/4 a round.

    The star has more wrong hypotheses than there are rounds, and each must be refuted by itself.
    """
    horizon, seeds = lab.size((300, 3), (3000, 20))
    env = lab.part(star)(horizon + 2, horizon)
    disagreements = 0
    for seed in range(seeds):
        labels: dict[int, int] = {}
        for step in rounds(env, FitsAllFeedback(), seed):
            disagreements += (step.action[list(labels)] != list(labels.values())).any()
            labels |= dict(env.get_wrapper_attr("task").reveals(step.observation, None))
            labels.pop(len(step.action), None)  # no item
    yield Check("rounds whose set disagrees with a label seen", disagreements, "=", 0)
    yield mean("regret", regrets(env, FitsAllFeedback(), seeds), "=", horizon / 4)


def sets_appendix_c(lab: Lab) -> Iterator[Check]:
    """A class of VC dimension d can be easy with all items on offer, and cost Ω(d) on a part of
    them.
    """
    dimensions, seeds = lab.size(((2, 4, 8), 30), ((3, 6, 12), 200))
    easy, hard = (
        [
            regrets(
                lab.part(tagged_subsets)(d, 50, core_only=only), lab.agent("min-consistent"), seeds
            )
            for d in dimensions
        ]
        for only in (False, True)
    )
    yield mean("regret with everything on offer", easy[-1], "<=", 2)
    yield mean("regret on the core", hard[-1], ">=", dimensions[-1] / 50)
    yield slope("regret with everything on offer", dimensions, easy, "<=", 0.3, floor=0.1)
    yield slope("regret on the core", dimensions, hard, ">=", 0.5, floor=0.1)


def sets_exp3(lab: Lab) -> Iterator[Check]:
    """EXP3 has regret at most sqrt(2 T N ln N), and pays for N though the VC dimension is 1."""
    sizes = (4, 16, 64)
    horizon, seeds = lab.size((1500, 3), (10_000, 20))
    envs = [sets(hypotheses=f"blocks:{size}", n_items=128, horizon=horizon) for size in sizes]
    bandit = [regrets(env, lab.agent("exp3"), seeds) for env in envs]
    smallest = [regrets(env, lab.agent("min-consistent"), seeds) for env in envs]
    for size, found in zip(sizes, bandit, strict=True):
        yield mean(
            f"regret of exp3, N = {size}",
            found,
            "<=",
            informative(bounds.exp3(size, horizon), horizon),
        )
    yield slope("regret of exp3", sizes, bandit, ">=", 0.4)
    yield mean(f"regret of min-consistent, N = {sizes[-1]}", smallest[-1], "<=", 10)
