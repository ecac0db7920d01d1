"""Sets and apples, without Gymnasium's checker, for experiments that make many."""

from typing import Any

import gymnasium as gym

from setlearn_gym import APPLES, SETS

Env = gym.Env[Any, Any]


def sets(**arguments: Any) -> Env:
    return gym.make(SETS, disable_env_checker=True, **arguments)


def apples(**arguments: Any) -> Env:
    return gym.make(APPLES, disable_env_checker=True, **arguments)
