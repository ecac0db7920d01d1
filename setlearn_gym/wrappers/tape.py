"""A record of each round of an episode."""

from typing import Any

import gymnasium as gym
import numpy as np

from setlearn_gym.core.single import Step


class Tape(gym.Wrapper[Any, Any, Any, Any]):
    """It changes nothing. Its `observations` and `infos` begin with those of the reset."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self.observations = [copied(observation)]
        self.infos = [info.copy()]
        self.actions: list[Any] = []
        self.rewards: list[Any] = []
        return observation, info

    def step(self, action: Any) -> Step:
        self.actions.append(copied(action))
        observation, reward, terminated, truncated, info = self.env.step(action)
        self.terminated = terminated
        self.observations.append(copied(observation))
        self.rewards.append(reward)
        self.infos.append(info.copy())
        return observation, float(reward), terminated, truncated, info


def copied(value: Any) -> Any:
    """An observation or an action that nobody can change afterwards."""
    if isinstance(value, dict):
        return {
            key: part.copy() if isinstance(part, np.ndarray) else part
            for key, part in value.items()
        }
    return value.copy() if isinstance(value, np.ndarray | list) else value
