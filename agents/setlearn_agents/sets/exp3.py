"""The bandit baseline of Section 2 of Cohen et al. (2026)."""

import math

import numpy as np

from setlearn_agents import bounds
from setlearn_agents.sets.base import Feedback, SetAgent


class EXP3(SetAgent):
    """Treat each member as an arm: expected regret at most sqrt(2 T N ln N).

    It refuses one kind of draw alone and the F-measure, where the rewards are not those that
    regret is counted in.
    """

    refuses = ("score",)
    feedbacks = ("random", "both")

    def start(self) -> None:
        self.task.hypotheses.check_countable("EXP3")
        arms = self.task.hypotheses.size
        self.rate = math.sqrt(2 * math.log(arms) / (self.task.horizon * arms))
        self.log_weights = np.zeros(arms)
        self._pull()

    def update(self, feedback: Feedback) -> None:
        self.log_weights[self.arm] -= self.rate * (1 - feedback.reward) / self.probability
        self._pull()

    def _pull(self) -> None:
        weights = np.exp(self.log_weights - self.log_weights.max())
        running = weights.cumsum()
        self.arm = int(running.searchsorted(self.rng.random() * running[-1], side="right"))
        self.probability = weights[self.arm] / running[-1]
        self.play = self.task.hypotheses.member(self.arm)

    def bound(self) -> float:
        return bounds.exp3(len(self.log_weights), self.task.horizon)
