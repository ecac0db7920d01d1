"""The bandit baseline of Section 2 of Cohen et al. (2026)."""

import math

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.sets.base import Feedback, SetAgent
from setlearn_agents.algorithms.sets.sum_tree import SumTree


class EXP3(SetAgent):
    """Treat each hypothesis as a bandit's arm: expected regret at most sqrt(2 T N ln N).

    This is the baseline of Section 2 of Cohen et al. (2026). It refuses one kind of draw alone and
    the F-measure, since the rewards there are not those that regret is counted in.
    """

    refuses = ("score",)
    feedbacks = ("random", "both")
    importance_weighted = True

    def start(self) -> None:
        self.task.hypotheses.check_countable("EXP3")
        arms = self.task.hypotheses.size
        self.rate = math.sqrt(2 * math.log(arms) / (self.task.horizon * arms))
        self.log_weights = np.zeros(arms)
        self._rescale()
        self._pull()

    def update(self, feedback: Feedback) -> None:
        if self.played_instead is None:
            self.log_weights[self.arm] -= self.rate * (1 - feedback.reward) / self.probability
        self._weights.set(self.arm, math.exp(self.log_weights[self.arm] - self._top))
        if self._weights.total < 1e-100:
            self._rescale()
        self._pull()

    def _rescale(self) -> None:
        self._top = self.log_weights.max()
        self._weights = SumTree(np.exp(self.log_weights - self._top))

    def _pull(self) -> None:
        self.arm, self.probability = self._weights.draw(self.rng.random())
        self.play = self.task.hypotheses.member(self.arm)

    def bound(self) -> float:
        return bounds.exp3(len(self.log_weights), self.task.horizon)
