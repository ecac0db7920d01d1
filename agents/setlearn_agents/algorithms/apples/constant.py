"""The two policies that never learn."""

from setlearn_agents.algorithms.apples.base import AppleAgent


class AlwaysOne(AppleAgent):
    """Accept every item."""

    deterministic = True
    ignores_costs = ignores_history = False

    def decide(self, item: int) -> bool:
        return True


class AlwaysZero(AppleAgent):
    """Discard every item."""

    deterministic = True
    ignores_costs = ignores_history = False

    def decide(self, item: int) -> bool:
        return False
