"""Section 4 of Cohen, Mansour, Moran and Shao (2026): what APRIL achieves, and its two errata."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.sets.april import APRIL
from setlearn_agents.claims.claim import Check, informative, mean, slope
from setlearn_agents.claims.lab import Lab, regrets, rounds
from setlearn_agents.instances.envs import Env, sets


def decoy(horizon: int) -> Env:
    """H = {∅, 7..16} for the target 0..9. The second has g = 0.3, and passes APRIL's filters."""
    hypotheses = np.zeros((2, 100), dtype=bool)
    hypotheses[1, 7:17] = True
    return sets(hypotheses=hypotheses, target=range(10), horizon=horizon, feedback="both")


def sets_theorem_5(lab: Lab) -> Iterator[Check]:
    """APRIL's regret is Õ(d^(1/4) T^(3/4)) for any target.

    Erratum: the proof takes the best hypothesis to survive the filters whenever any does, which
    needs α <= α_H. The bound hides a constant, so its growth is tested, with 0.1 for the
    logarithms.
    """
    horizons, seeds = lab.size(((3000, 6000, 12_000), 2), ((4000, 16_000, 64_000), 10))
    for repair in (False, True):
        found = [regrets(decoy(t), lab.agent("april", repair=repair), seeds) for t in horizons]
        what = f"regret on the decoy, {'repaired' if repair else 'as printed'}"
        yield slope(what, horizons, found, "<=", 0.85, printed=not repair)
    noisy = {"n_items": 200, "target": range(80, 120), "noise": 0.05, "feedback": "both"}
    found = [regrets(sets(horizon=t, **noisy), lab.agent("april"), seeds) for t in horizons]
    yield slope("regret on noisy intervals", horizons, found, "<=", 0.85)
    if not lab.quick:  # the leading 64 too is as printed, which takes a long game
        horizon = 1_000_000
        literal = regrets(decoy(horizon), lab.agent("april-printed"), 1)
        rate = informative(bounds.april_rate(1, horizon), horizon)
        yield mean(
            "regret of april-printed against α* T, T = 10^6", literal, "<=", rate, printed=True
        )


def sets_remark_1(lab: Lab) -> Iterator[Check]:
    """A search for α finds the class's margin with probability at least 1 - δ, and the regret is
    then Õ(sqrt(T)).

    Erratum: that some hypothesis survives an α does not show α <= α_H. Here H = {0..69, X} for the
    target 0..99 of 200 items, and a search that settles too high keeps only X, which loses 0.1 a
    round.
    """
    hypotheses = np.arange(200) < np.array([[70], [200]])

    def game(horizon: int) -> Env:
        return sets(hypotheses=hypotheses, target=range(100), horizon=horizon, feedback="both")

    for repair in (False, True):
        agent = lab.agent("april-search", repair=repair)
        wrong = []
        astray = []
        for seed in range(lab.size(20, 400)):
            # By round 1,500 the search has long ended.
            play = next(islice(rounds(game(100_000), agent, seed), 1500, None)).action
            wrong.append(not np.array_equal(play, hypotheses[0]))
            alpha = agent.estimates.alpha if isinstance(agent, APRIL) else 0
            astray.append(abs(alpha - 0.7) > 2 * bounds.best_alpha(1, 100_000))
        how = "repaired" if repair else "as printed"
        yield mean(f"share of runs that settle wrongly, {how}", wrong, "<=", 0.05, not repair)
        what = f"share of runs whose α is further than 2α* from α_H = 0.7, {how}"
        yield mean(what, astray, "<=", 0.05, not repair)
    # At all of these the search takes three trials, which keeps its log T out of the slope.
    horizons, seeds = lab.size(((20_000, 40_000), 1), ((20_000, 50_000, 125_000), 10))
    found = [regrets(game(t), lab.agent("april-search"), seeds) for t in horizons]
    yield slope("regret, repaired", horizons, found, "<=", 0.7)
