"""The agent that tosses coins."""

from typing import Any

import numpy as np

from setlearn_agents.agent import Agent
from setlearn_gym import SetTask


class Random(Agent):
    """Toss a fair coin for each item of the set, or for each apple."""

    def act(self, observation: Any) -> Any:
        if isinstance(self.task, SetTask):
            return self.rng.integers(2, size=self.task.n_items, dtype=np.int8) & self.task.available
        return int(self.rng.random() < 0.5)
