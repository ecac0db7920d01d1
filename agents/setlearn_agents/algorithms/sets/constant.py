"""The two sets whose mean score is at least 1/2, on any target that is not empty."""

from setlearn_agents.algorithms.sets.base import SetAgent
from setlearn_agents.core.lockstep import Constant
from setlearn_gym import SETS, USERS


class _Constant(SetAgent, Constant):
    problems = (SETS, USERS)


class Everything(_Constant):
    """Play every available item."""

    def start(self) -> None:
        self.play = self.task.available


class Nothing(_Constant):
    """Play the empty set."""

    def start(self) -> None:
        self.play = self.nothing()
