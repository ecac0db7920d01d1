"""Three rules over a table's items, among which a stock RL algorithm can learn online."""

from typing import Any

import gymnasium as gym
import numpy as np

from setlearn_agents.algorithms.sets.basis import Basis
from setlearn_agents.algorithms.sets.memory import Memory
from setlearn_gym import SetTask
from setlearn_gym.checks import Mask
from setlearn_gym.core.single import Step
from setlearn_gym.task import NO_LABEL

SHARES = (0.1, 0.4, 1.0)
ROUNDING = 1e-6  # the features are float32


class RuleActions(gym.Wrapper[Any, Any, Any, Any]):
    """Play the known positives and the top 10%, 40% or 100% of the items, less the known negatives.

    An item ranks by x · (the sum of the known positives - the sum of the known negatives).
    """

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        super().__init__(env)
        self._task: SetTask = env.get_wrapper_attr("task")
        self._basis = Basis(self._task, np.random.default_rng(0), centres=0)
        self.action_space = gym.spaces.Discrete(len(SHARES))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._memory = Memory(self._task)
        self._direction = np.zeros(self._basis.size)
        return super().reset(seed=seed, options=options)

    def step(self, action: Any) -> Step:
        memory = self._memory
        play = (self._top(SHARES[action]) | memory.positives) & ~memory.negatives
        observation, reward, terminated, truncated, info = self.env.step(play.view(np.int8))
        for item, label in self._task.reveals(observation, None):
            if item < self._task.n_items and label != NO_LABEL and memory.note(item, bool(label)):
                self._direction[1:] += (2 * label - 1) * self._basis.rows(np.array([item]))[0, 1:]
        return observation, float(reward), terminated, truncated, info

    def _top(self, share: float) -> Mask:
        """Ties play too, so that the order of the rows means nothing."""
        available = self._task.available
        if share == 1:
            return available
        scores = self._basis.times(self._direction)
        offered = scores[available]
        place = int((1 - share) * len(offered))
        # The same row can get two scores, by its place in the matrix and the processor.
        top: Mask = scores >= np.partition(offered, place)[place] - ROUNDING * abs(offered).max()
        return top
