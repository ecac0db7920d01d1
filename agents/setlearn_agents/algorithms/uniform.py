"""The uniformly random policy."""

from typing import Any

from setlearn_agents.core.agent import Agent
from setlearn_agents.core.coins import Coin, toss
from setlearn_gym import APPLES


class Random(Agent):
    """Act uniformly at random: a fair coin for each item of the set, or for each apple."""

    _in_round = False

    def accept_probability(self, item: int) -> float:
        """State the probability of accepting an apple, as an `AppleAgent` does.

        Args:
            item: The item on offer.

        Returns:
            One half.
        """
        return 0.5

    def act(self, observation: Any) -> Any:
        self._in_round = True
        if self.task.problem != APPLES:
            return self.task.random_action(self.rng)
        self._latest_coin = Coin(0.5, toss(self.rng, 0.5))
        return int(self._latest_coin.accept)
