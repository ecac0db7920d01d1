"""The reduction at the end of Section 2 of Cohen et al. (2026)."""

from dataclasses import replace
from typing import Any

import numpy as np

from setlearn_agents.algorithms.sets.base import Feedback, SetAgent
from setlearn_agents.core.agent import Agent


class Repeat(SetAgent):
    """Let an agent for `feedback="both"` play random feedback, by holding each of its sets.

    This is the reduction at the end of Section 2 of Cohen et al. (2026). A set is held until a draw
    of each kind has come, which takes three rounds on average.

    Args:
        agent: A set agent. It is told that the feedback is `"both"`, and sees one round for each
            set that is held.
    """

    refuses = ("hide_available",)  # a set that is cut to nothing would be held for ever
    feedbacks = ("random",)
    recall_bit: float | None
    precision_bit: float | None

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def start(self) -> None:
        self.agent.reset(replace(self.task, feedback="both"), int(self.rng.integers(2**32)))
        self._hold(self.task.silence())

    def update(self, feedback: Feedback) -> None:
        feedback = self._own_draws(feedback)
        if self.recall_bit is None and feedback.recall_item is not None:
            self.draws["recall_item"] = feedback.recall_item
            self.recall_bit = feedback.reward
        if feedback.target_is_empty:
            self.recall_bit = 1.0
        if self.precision_bit is None and feedback.precision_item is not None:
            self.draws["precision_item"] = feedback.precision_item
            self.draws["precision_label"] = int(feedback.label)
            self.precision_bit = feedback.reward
        if self.recall_bit is not None and self.precision_bit is not None:
            weight = self.task.recall_weight
            self.agent.learn(
                self.draws, weight * self.recall_bit + (1 - weight) * self.precision_bit
            )
            self._hold(self.draws)

    def _hold(self, observation: dict[str, Any]) -> None:
        self.play = np.logical_and(self.agent.act(observation), self.task.available)
        self.draws = self.task.silence()
        self.recall_bit = None
        # A precision draw from an empty set always pays 1, so there is nothing to wait for.
        self.precision_bit = None if self.play.any() else 1.0
