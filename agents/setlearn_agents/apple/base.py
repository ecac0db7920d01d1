"""What every apple agent does with an observation."""

from abc import abstractmethod
from typing import Any, ClassVar

from setlearn_agents.agent import Agent
from setlearn_gym import APPLES, AppleTask
from setlearn_gym.task import NO_LABEL


class AppleAgent(Agent):
    """Write `decide`, and `update` or `skip`. `self.features` holds the item's, with a table."""

    problems = (APPLES,)
    needs_plain_spaces = True
    ignores_costs = True
    learns_from_discards: ClassVar[bool] = False  # matters only with feedback="full"
    task: AppleTask

    @abstractmethod
    def decide(self, item: int) -> bool:
        """Whether to taste."""

    def update(self, item: int, label: bool) -> None:
        """Learn the label of the item just decided on."""

    def skip(self, item: int) -> None:
        """End a round without a label."""

    def act(self, observation: Any) -> int:
        self._item, self.features = int(observation["item"]), observation.get("features")
        self._tasted = bool(self.decide(self._item))
        return int(self._tasted)

    def learn(self, observation: Any, reward: float) -> None:
        label = observation["label"]
        if label != NO_LABEL and (self._tasted or self.learns_from_discards):
            self.update(self._item, bool(label))
        else:
            self.skip(self._item)
