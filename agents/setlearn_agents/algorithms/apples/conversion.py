"""Algorithm 5 of Raman et al. (2024), after Helmbold, Littlestone and Long (2000)."""

import math
from typing import Any

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_agents.algorithms.full_information.learner import Learner
from setlearn_agents.algorithms.full_information.soa import ConstrainedSOALearner
from setlearn_agents.core.coins import toss_unless_sure
from setlearn_gym import InputError


class Conversion(AppleAgent):
    """Follow a full-information learner, and taste its discards with probability sqrt(M- / T).

    Algorithm 5 of Raman et al. (2024). If the learner makes at most M+ false positives and M- false
    negatives, the expected mistakes on a realizable stream are at most M+ + 2 sqrt(T M-)
    (Lemma 13). Unlike the paper, it does not explore an item that the learner rules out.

    Args:
        learner: A `Learner` whose `reset` sets `max_false_negatives`. With None it is the
            constrained SOA, which gives Lemma 11: AL_w + 2 sqrt((w - 1) T) mistakes.
        width: w, for that default learner. With None it is the width that minimises this bound.
        exact: Whether that default learner searches for exact dimensions, as in `SOALearner`.

    Raises:
        InputError: If `width` or `exact` is given together with `learner`, or `width` is below 1.
    """

    needs_realizable = True
    needs_labels_at_once = True

    def __init__(
        self, learner: Learner | None = None, width: int | None = None, exact: bool | None = None
    ) -> None:
        if learner is not None and (width, exact) != (None, None):
            raise InputError("width and exact set up the default learner; leave them out")
        self.learner = learner or ConstrainedSOALearner(width, exact)

    def get_params(self) -> dict[str, Any]:
        if type(self.learner) is ConstrainedSOALearner:
            return {"learner": None, **self.learner.get_params()}
        return {"learner": self.learner, "width": None, "exact": None}

    def start(self) -> None:
        self.learner.reset(self.task.hypotheses, self.task.horizon)
        if self.learner.max_false_negatives is None:
            name = type(self.learner).__name__
            raise InputError(
                f"Conversion needs {name}.max_false_negatives to set its probability of exploring"
            )
        self.exploring = min(1.0, math.sqrt(self.learner.max_false_negatives / self.task.horizon))

    def accept_probability(self, item: int) -> float:
        if self.learner.predict(item):
            return 1.0
        if self.learner.rules_out(item):
            return 0.0
        return self.exploring

    def _toss(self, probability: float) -> bool:
        return toss_unless_sure(self.rng, probability)

    def update(self, item: int, label: bool) -> None:
        self.learner.update(item, label)

    def bound(self) -> float | None:
        positives = self.learner.max_false_positives
        negatives = self.learner.max_false_negatives
        if positives is None or negatives is None:
            return None
        return bounds.conversion(positives, negatives, self.task.horizon)
