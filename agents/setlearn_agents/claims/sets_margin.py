"""The margin α_H of Section 4 of Cohen, Mansour, Moran and Shao (2026)."""

from collections.abc import Iterator

import numpy as np

from setlearn_agents.algorithms.sets.constant import Nothing
from setlearn_agents.claims.claim import Check, slope
from setlearn_agents.claims.lab import Lab, regrets
from setlearn_agents.core.driver import run_episode
from setlearn_agents.instances.envs import sets


def margin_of(best_score: float) -> float:
    """α_H = 2 g* - 1."""
    return 2 * best_score - 1


def sets_margin(lab: Lab) -> Iterator[Check]:
    """The best hypothesis has precision and recall of at least α_H, the empty set loses α_H / 2 a
    round, and with a constant α <= α_H APRIL's regret is Õ(sqrt(T)).

    The last hides a constant, so its growth is tested, with 0.1 for the logarithms.
    """
    rng = np.random.default_rng(0)
    room = []
    excess = []
    for _ in range(lab.size(60, 3000)):
        target, *hypotheses = rng.random((9, 10)) < rng.uniform(0.2, 0.8)
        target[0] = True
        env = sets(hypotheses=hypotheses, target=target, horizon=1)
        empty = run_episode(env, Nothing(), 0)
        margin = lab.part(margin_of)(empty.best_score)
        env.reset()
        info = env.step(empty.best_hypothesis)[4]
        room.append(min(info["precision"], info["recall"]) - margin)
        excess.append(abs(empty.regret - margin / 2))
    yield Check("random classes: least of min(p*, r*) - α_H", min(room), ">=", 0)
    yield Check("random classes: the empty set's loss, less α_H / 2", max(excess), "=", 0)

    # The best interval is 20..39, with r = 2/3 and p = 1, so α_H = 2/3.
    game = {"n_items": 60, "target": np.r_[:5, 20:40, 55:60], "feedback": "both"}
    horizons, seeds = lab.size(((500, 2000, 8000), 2), ((2000, 8000, 32_000), 10))
    agent = lab.agent("april", alpha=0.6, constant=4)
    found = [regrets(sets(horizon=t, **game), agent, seeds) for t in horizons]
    yield slope("regret at α = 0.6", horizons, found, "<=", 0.6)
