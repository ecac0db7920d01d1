"""A guard is an agent that is shown another's action before it chooses its own."""

from typing import Any

from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_agents.algorithms.sets.base import EVERY_VARIANT, SetAgent
from setlearn_agents.core.agent import Agent
from setlearn_gym import InputError


class Guard(Agent):
    proposal: Any  # the guarded agent's action in this round
    listens = True  # once it is False, that agent is no longer needed
    _called = "Guarded"


class AppleGuard(Guard, AppleAgent):
    needs_labels_at_once = True

    def start(self) -> None:
        false_positive, false_negative = self.task.costs
        if false_positive != false_negative or self.task.dearest:
            raise InputError("Guarded counts mistakes, so it cannot play with unequal costs")
        self.task.hypotheses.check_countable("Guarded")


class SetGuard(Guard, SetAgent):
    """It plays the proposals while it `listens`, and from then on its `fallback`."""

    # With one kind of draw alone, the rewards do not show the score.
    feedbacks = ("random", "both")
    refuses = EVERY_VARIANT
    fallback: SetAgent

    def act(self, observation: Any) -> Any:
        self.play = self.proposal if self.listens else self.fallback.act(observation)
        return super().act(observation)

    def reward_of(self, observation: Any) -> float:
        """The round's reward, whatever a wrapper has made of it."""
        return self.task.implied_reward(self._played, observation)
