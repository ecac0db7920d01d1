"""Small learners that exist to make a claim's point, and are of no other use."""

from typing import Any

import numpy as np

from setlearn_agents.algorithms.sets.base import Feedback, SetAgent
from setlearn_agents.algorithms.sets.memory import shown
from setlearn_agents.core.agent_wrapper import AgentWrapper


class FitsAllFeedback(SetAgent):
    """An ERM: the largest hypothesis that agrees with every label seen."""

    def start(self) -> None:
        self.weights = np.ones(self.task.n_items)
        self.play = self.task.hypotheses.heaviest(self.weights)

    def update(self, feedback: Feedback) -> None:
        for item, label in shown(feedback):
            self.weights[item] = (2 * label - 1) * 2 * self.task.n_items
            if self.play[item] != label:
                self.play = self.task.hypotheses.heaviest(self.weights)


class LikeliestBlock(SetAgent):
    """A proper learner for disjoint blocks: the likeliest to be 70% in the target, not 50%."""

    def start(self) -> None:
        self.log_odds = np.zeros(self.task.hypotheses.size)
        self.play = self.task.hypotheses.member(0)

    def update(self, feedback: Feedback) -> None:
        length = self.task.n_items // len(self.log_odds)
        for item, label in shown(feedback):
            self.log_odds[item // length] += np.log(1.4 if label else 0.6)
        self.play = self.task.hypotheses.member(int(self.log_odds.argmax()))


class NeedsBoth(AgentWrapper):
    """An agent written for both kinds of feedback: a round that lacks one teaches it nothing."""

    def act(self, observation: Any) -> Any:
        self.played = super().act(observation)
        return self.played

    def learn(self, observation: Any, reward: float) -> None:
        none = self.task.n_items
        has_precision = observation["precision_item"] != none or not np.any(self.played)
        if has_precision and observation["recall_item"] != none:
            super().learn(observation, reward)
