"""The agent that tosses coins."""

from typing import Any

from setlearn_agents.agent import Agent


class Random(Agent):
    """Act uniformly at random: a fair coin for each item of the set, or for each apple."""

    def act(self, observation: Any) -> Any:
        return self.task.random_action(self.rng)
