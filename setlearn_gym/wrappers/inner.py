"""The environment of ours that a wrapper stands on."""

from typing import Any, TypeVar

from gymnasium import spaces

from setlearn_gym.envs.batch import BatchEnv
from setlearn_gym.envs.single import SingleEnv
from setlearn_gym.envs.spaces import observation_space
from setlearn_gym.errors import InputError
from setlearn_gym.task import Task

Inner = TypeVar("Inner", SingleEnv, BatchEnv)


def inner_env(env: Any, kind: type[Inner], user: str) -> Inner:
    inner = getattr(env, "unwrapped", None)
    if isinstance(inner, kind):
        return inner
    maker = "gym.make" if kind is SingleEnv else "gym.make_vec, in its default mode"
    hint = "; its batched twin is in setlearn_gym.wrappers.vector" * isinstance(inner, BatchEnv)
    raise InputError(
        f"{user} needs PrecisionRecallSet-v0 or AppleTasting-v0 from {maker}, not {env}{hint}"
    )


def check_plain_observations(space: spaces.Space[Any], task: Task) -> None:
    if space != observation_space(task):
        raise InputError(
            f"FeedbackHistory needs the environment's own observations, not {space}; "
            "put it inside the wrappers that change them"
        )
