"""The guard for realizable sets."""

import math
from typing import Any

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.guards.base import SetGuard
from setlearn_agents.algorithms.sets.base import Feedback
from setlearn_agents.algorithms.sets.consistent import MinConsistent


class LossBudget(SetGuard):
    """Follow the proposals until they have lost more than B = 3 ln T, and then `min-consistent`.

    The best score is 1, so the regret is the expected sum of 1 - reward, and at most B + 1 of that
    comes before the switch. Recall draws do not depend on the play, so `min-consistent` learns
    from the first round, and its bound in expectation covers the rest.
    """

    needs_realizable = True

    def start(self) -> None:
        self.budget = 3 * math.log(self.task.horizon)
        self.lost = 0.0
        self.listens = True
        self.fallback = MinConsistent()
        self.fallback.reset(self.task)

    def learn(self, observation: Any, reward: float) -> None:
        super().learn(observation, reward)
        self.lost += 1 - self.reward_of(observation)
        self.listens = self.lost <= self.budget

    def update(self, feedback: Feedback) -> None:
        self.fallback.update(feedback)

    def bound(self) -> float | None:
        if self.fallback.bound() is None:  # the class has no `vc_bound`
            return None
        horizon = self.task.horizon
        rest = bounds.min_consistent_in_expectation(self.task.hypotheses.vc_bound, horizon)
        if self.task.feedback == "random":  # a recall draw takes two rounds in the mean
            rest *= 2
        return self.budget + 1 + rest
