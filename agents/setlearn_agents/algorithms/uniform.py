"""The uniformly random policy."""

from typing import Any

from setlearn_agents.core.agent import Agent


class Random(Agent):
    """Act uniformly at random: a fair coin for each item of the set, or for each apple."""

    _in_round = False

    def act(self, observation: Any) -> Any:
        self._in_round = True
        return self.task.random_action(self.rng)
