"""The deterministic guarantees of Raman, Subedi, Raman and Tewari (2024), over all streams."""

import math
from collections.abc import Iterator

from setlearn_agents.claims.claim import Check, informative, mean
from setlearn_agents.claims.lab import Lab, regrets
from setlearn_agents.instances.adversary import adversary
from setlearn_agents.instances.exhaustive import worst_case
from setlearn_agents.instances.hard import each_once
from setlearn_gym import make_class
from setlearn_gym.dimensions import apple_littlestone


def apple_lemma_12(lab: Lab) -> Iterator[Check]:
    """Given every label, the constrained SOA makes at most w - 1 false negatives and AL_w false
    positives.
    """
    for name, n_items in lab.size(
        (("thresholds", 7), ("intervals", 4)), (("thresholds", 15), ("intervals", 7))
    ):
        hypotheses = make_class(name, n_items)
        horizon = n_items + 2
        for width in (1, 2, 3):
            worst = worst_case(
                lab.agent("constrained-soa", width=width), hypotheses, horizon, "full"
            )
            bound = informative(apple_littlestone(hypotheses, width), horizon)
            where = f"{name}, w = {width}"
            yield Check(f"{where}: most false positives", worst.false_positives, "<=", bound)
            yield Check(f"{where}: most false negatives", worst.false_negatives, "<=", width - 1)


def apple_theorem_18(lab: Lab) -> Iterator[Check]:
    """Accepting whenever a surviving hypothesis says 1 makes at most AL_1 mistakes, and its worst
    stream forces that many.
    """
    n_items = lab.size(4, 6)
    for name in ("thresholds", "singletons", "cosingletons", "cosparse:2", "blocks:2"):
        hypotheses = make_class(name, n_items)
        worst = worst_case(lab.agent("version-space"), hypotheses, n_items + 2)
        yield Check(f"{name}: most mistakes", worst.mistakes, "=", apple_littlestone(hypotheses, 1))


def apple_theorem_19(lab: Lab) -> Iterator[Check]:
    """If L = 1, a deterministic learner makes at most 1 + 2 sqrt(T) mistakes."""
    n_items, horizon = lab.size((3, 9), (3, 25))
    for name in ("singletons", "star"):
        worst = worst_case(lab.agent("counting"), make_class(name, n_items), horizon)
        bound = informative(1 + 2 * math.sqrt(horizon), horizon)
        yield Check(f"{name}, T = {horizon}: most mistakes", worst.mistakes, "<=", bound)
    horizon = lab.size(400, 10_000)
    hypotheses = make_class("singletons", horizon)
    for name, env in (
        ("the adversary's stream", adversary(lab.agent("counting"), hypotheses, horizon, copies=1)),
        ("each item once", each_once(hypotheses, horizon)),
    ):
        found = regrets(env, lab.agent("counting"), 1)
        what = f"singletons, T = {horizon:,}: mistakes on {name}"
        yield mean(what, found, "<=", 1 + 2 * math.sqrt(horizon))
