"""What a learner of many users' sets may know."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from setlearn_gym.checks import Array, Mask
from setlearn_gym.envs.sets.task import SetTask
from setlearn_gym.hypotheses import HypothesisClass
from setlearn_gym.task import Task


@dataclass(frozen=True, eq=False)
class UserTask(Task):
    """The task of `ManyUserSet-v0`. `each` is the set problem that every user poses."""

    each: SetTask
    n_users: int
    horizon: int

    problem = "ManyUserSet-v0"
    hide_available = False

    @property
    def hypotheses(self) -> HypothesisClass:
        return self.each.hypotheses

    @property
    def n_items(self) -> int:
        return self.each.n_items

    @property
    def feedback(self) -> str:
        return self.each.feedback

    @property
    def available(self) -> Mask:
        return self.each.available

    def action_space(self) -> spaces.MultiBinary:
        return self.each.action_space()

    def observation_space(self) -> spaces.Dict:
        return spaces.Dict({**self.each.observation_space(), "user": spaces.Discrete(self.n_users)})

    def implied_reward(self, action: Any, observation: Any) -> float:
        return self.each.implied_reward(action, observation)

    def random_action(self, rng: np.random.Generator) -> Array:
        return self.each.random_action(rng)
