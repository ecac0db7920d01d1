"""The two policies that never learn."""

from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_agents.core.lockstep import Constant


class AlwaysOne(AppleAgent, Constant):
    """Accept every item."""

    deterministic = True
    ignores_costs = ignores_history = False

    def decide(self, item: int) -> bool:
        return True


class AlwaysZero(AppleAgent, Constant):
    """Discard every item."""

    deterministic = True
    ignores_costs = ignores_history = False

    def decide(self, item: int) -> bool:
        return False
