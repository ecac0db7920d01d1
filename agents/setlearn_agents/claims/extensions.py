"""What is known of two questions that the papers leave open."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from setlearn_agents.claims.claim import Check, informative, mean, slope
from setlearn_agents.claims.lab import Lab, regrets, rounds
from setlearn_agents.instances.envs import sets
from setlearn_agents.instances.hard import hidden_bulk, two_coins
from setlearn_gym import make_class
from setlearn_gym.dimensions import littlestone


def sets_hidden_breaks(lab: Lab) -> Iterator[Check]:
    """If the available set is hidden, the smallest consistent hypothesis can lose k / 2(k + 1) a
    round for ever, on a class of two hypotheses.
    """
    horizon = lab.size(200, 5000)
    for k in (1, 9):
        found = regrets(lab.part(hidden_bulk)(k, horizon), lab.agent("min-consistent"), 2)
        yield mean(f"k = {k}: loss in a round", np.divide(found, horizon), "=", k / (2 * k + 2))


def sets_hidden_spares(lab: Lab) -> Iterator[Check]:
    """With a hidden available set, the reduction to SOA still shows at most L mistakes."""
    horizon = 40
    seeds = lab.size(1, 10)
    envs = [hidden_bulk(9, horizon)]
    hypotheses = make_class("intervals", lab.size(4, 5))
    for offer in product((False, True), repeat=hypotheses.n_items):
        for target in np.unique(hypotheses.matrix() & offer, axis=0) if any(offer) else ():
            game = {"target": target, "available": np.array(offer), "hide_available": True}
            envs.append(sets(hypotheses=hypotheses, horizon=horizon, **game))
    for what, chosen in (
        ("the class that breaks min-consistent", envs[:1]),
        ("intervals", envs[1:]),
    ):
        shown = max(
            sum(step.reward < 1 for step in rounds(env, lab.agent("soa-reduction"), seed))
            for env, seed in product(chosen, range(seeds))
        )
        bound = informative(littlestone(chosen[0].get_wrapper_attr("task").hypotheses), horizon)
        yield Check(f"{what}: most rounds with a mistake", shown, "<=", bound)


def graph_rates(lab: Lab) -> Iterator[Check]:
    """Regret grows as T^(1/2), T^(2/3) or T, as the graph is strongly, weakly or not observable.

    Two labels come with probabilities that differ by a gap, and each T takes the worst of the gaps
    1/2, T^(-1/3) and T^(-1/2). The constants are hidden, so the slopes are tested, to within 0.1.
    """
    horizons, seeds = lab.size(((250, 1000, 4000), 3), ((1000, 4000, 16_000), 12))
    for graph, rate in (("revealing", 2 / 3), ("bandit", 1 / 2), ("full", 1 / 2), ("blind", 1)):
        make = partial(lab.part(two_coins), graph)
        worst = [
            max(
                (regrets(make(t, gap), lab.agent("exp4g"), seeds) for gap in _gaps(t)),
                key=sum,
            )
            for t in horizons
        ]
        yield slope(f"regret of exp4g on {graph}", horizons, worst, "=", rate, tolerance=0.1)


def _gaps(horizon: int) -> tuple[float, ...]:
    return 1 / 2, horizon ** (-1 / 3), horizon ** (-1 / 2)
