"""The environment of ours that a wrapper stands on."""

from typing import Any

from gymnasium import spaces

from setlearn_gym.core.batch import BatchEnv
from setlearn_gym.core.single import SingleEnv
from setlearn_gym.errors import InputError
from setlearn_gym.task import Task


def single_env(env: Any, user: str) -> SingleEnv:
    inner = getattr(env, "unwrapped", None)
    if isinstance(inner, SingleEnv):
        return inner
    hint = "; the batched wrappers are in setlearn_gym.wrappers.vector" * isinstance(
        inner, BatchEnv
    )
    raise InputError(f"{user} needs an environment of setlearn_gym from gym.make, not {env}{hint}")


def batch_env(env: Any, user: str) -> BatchEnv:
    inner = getattr(env, "unwrapped", None)
    if isinstance(inner, BatchEnv):
        return inner
    raise InputError(
        f"{user} needs an environment of setlearn_gym from gym.make_vec's default mode, not {env}"
    )


def check_plain_observations(space: spaces.Space[Any], task: Task) -> None:
    if space != task.observation_space():
        raise InputError(
            f"FeedbackHistory needs the environment's own observations, not {space}; "
            "put it inside the wrappers that change them"
        )
