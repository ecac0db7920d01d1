"""What other wrappers do to an episode, as far as ours must know."""

import inspect
from collections.abc import Iterator
from typing import Any

import gymnasium as gym

from setlearn_gym.errors import InputError

# Gymnasium's wrappers that play several rounds in a step, and where each keeps the number.
_REPEATS = {"RepeatAction": "num_repeats", "MaxAndSkipObservation": "_skip"}
_PASSIVE = ("OrderEnforcing", "PassiveEnvChecker", "TimeLimit", "Monitor")


def layers(env: Any) -> Iterator[Any]:
    """The wrappers, from this one inwards."""
    while isinstance(env, gym.Wrapper | gym.vector.VectorWrapper):
        yield env
        env = env.env


def foreign_names(env: Any) -> str:
    """The wrappers that are neither ours nor known to change nothing."""
    kinds = (type(layer) for layer in layers(env))
    return ", ".join(
        kind.__name__
        for kind in kinds
        if kind.__name__ not in _PASSIVE and not kind.__module__.startswith("setlearn_gym")
    )


def changed_info(key: str, names: str) -> InputError:
    return InputError(
        f"info[{key!r}] was changed under {names}, but regret is that of the environment's own "
        "labels and losses; to change those, use its arguments, such as noise or costs"
    )


def outermost(wrapper: gym.Wrapper[Any, Any, Any, Any]) -> Any:
    """The outermost wrapper whose `reset` or `step` has called this one.

    A `TimeLimit` outside changes the comparator of every round, and ends the episode only after
    the last `info` has left. Gymnasium tells a wrapper nothing of those around it, so their calls
    on the stack are the one place where such a limit can be seen in time.
    """
    found: Any = wrapper
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_code.co_name in ("reset", "step"):
            caller = frame.f_locals.get("self")
            if any(layer is found for layer in layers(caller)):
                found = caller
        frame = frame.f_back
    return found


def planned_rounds(env: Any, horizon: int) -> int:
    """The rounds that an episode will have, under any `TimeLimit`."""
    per_step = 1
    for layer in reversed([*layers(env)]):
        if isinstance(layer, gym.wrappers.TimeLimit):
            horizon = min(horizon, per_step * layer._max_episode_steps)
        elif attribute := _REPEATS.get(type(layer).__name__):
            per_step *= getattr(layer, attribute, 1)
    return horizon
