"""The environment of ours that a wrapper stands on."""

from typing import Any

import gymnasium as gym

from setlearn_gym.core.batch import BatchEnv
from setlearn_gym.core.single import SingleEnv
from setlearn_gym.errors import InputError
from setlearn_gym.task import ItemTask
from setlearn_gym.wrappers.layers import layers

_MISLEADING = ("DelayObservation", "RepeatAction", "MaxAndSkipObservation")


def single_env(env: Any, user: str) -> SingleEnv:
    inner = getattr(env, "unwrapped", None)
    if isinstance(inner, SingleEnv):
        return inner
    if isinstance(inner, gym.Env):
        cause = lacks_core(inner.spec.id if inner.spec else type(inner).__name__)
        raise InputError(f"{user} needs an environment of setlearn_gym: {cause}")
    is_vector = isinstance(inner, BatchEnv)
    if is_vector:
        hint = "; the vector wrappers are in setlearn_gym.wrappers.vector"
    else:
        hint = ""
    raise InputError(f"{user} needs an environment of setlearn_gym from gym.make, not {env}{hint}")


def lacks_core(name: str) -> str:
    return (
        f"{name} is no setlearn_gym.core.SingleEnv, so it lacks a task for its agents, and a game "
        "with a loss and a comparator for regret"
    )


def batch_env(env: Any, user: str) -> BatchEnv:
    inner = getattr(env, "unwrapped", None)
    if isinstance(inner, BatchEnv):
        return inner
    raise InputError(
        f"{user} needs an environment of setlearn_gym from gym.make_vec's default mode, not {env}"
    )


def keeps_observations(env: Any) -> bool:
    """Whether the wrappers around an environment leave its observation space as it is."""
    return bool(env.observation_space == env.unwrapped.observation_space)


def keeps_spaces(env: Any) -> bool:
    return keeps_observations(env) and env.action_space == env.unwrapped.action_space


def history_task(env: Any, inner: SingleEnv | BatchEnv) -> ItemTask:
    """The task, if `FeedbackHistory` can wrap this environment."""
    if not isinstance(inner.task, ItemTask):
        raise InputError(f"FeedbackHistory needs an ItemTask, which {inner.task.problem} lacks")
    if not keeps_observations(env):
        raise InputError(
            f"FeedbackHistory needs the environment's own observations, not those of {env}; "
            "put it inside the wrappers that change them"
        )
    for name in (type(layer).__name__ for layer in layers(env)):
        if name in _MISLEADING:
            raise InputError(f"FeedbackHistory must see each round as it is: put it inside {name}")
    return inner.task
