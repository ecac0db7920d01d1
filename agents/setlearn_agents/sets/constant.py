"""The two sets that score at least 1/2 on any target that is not empty."""

from setlearn_agents.sets.base import SetAgent


class Everything(SetAgent):
    """Play every available item."""

    def start(self) -> None:
        self.play = self.task.available


class Nothing(SetAgent):
    """Play the empty set."""

    def start(self) -> None:
        self.play = self.nothing()
