"""The yardstick of sets and apples, under one name."""

from typing import Any

from setlearn_agents.agent import Agent
from setlearn_agents.apple.bayes import AppleBayes
from setlearn_agents.sets.bayes import SetBayes
from setlearn_gym import APPLES, SETS

_PLAYERS: dict[str, type[Agent]] = {SETS: SetBayes, APPLES: AppleBayes}


class Bayes(Agent):
    """Know that the target is a uniformly drawn member of a listed class: the yardstick.

    On apples it is optimal. On sets it is greedy, so another agent could do a little better.
    """

    problems = tuple(_PLAYERS)
    needs_plain_spaces = True

    def start(self) -> None:
        self.player = _PLAYERS[self.task.problem]()
        self.player.reset(self.task)

    def act(self, observation: Any) -> Any:
        return self.player.act(observation)

    def learn(self, observation: Any, reward: float) -> None:
        self.player.learn(observation, reward)
