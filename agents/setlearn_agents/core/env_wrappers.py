"""Wrappers that a user names, to say how a policy sees its environment."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import gymnasium as gym

import setlearn_gym.wrappers
from setlearn_agents.core.loading import load
from setlearn_gym import InputError
from setlearn_gym.checks import comma_list, wrong
from setlearn_gym.core.single import Step
from setlearn_gym.wrappers.inner import keeps_spaces

Env = gym.Env[Any, Any]
Wrapper = Callable[[Env], Env]
UNWRAPPED = "this agent needs its own wrappers: in a loop of yours, play on agent.wrap_env(env)"


class Remembering(gym.Wrapper[Any, Any, Any, Any]):
    """`seen` is the latest observation, so in `step` it is the one that the action answers."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self.seen, info = self.env.reset(seed=seed, options=options)
        return self.seen, info

    def step(self, action: Any) -> Step:
        self.seen, reward, terminated, truncated, info = self.env.step(action)
        return self.seen, float(reward), terminated, truncated, info


def read_wrappers(given: object) -> list[Wrapper]:
    """Each is a function of an environment, `module:Name`, or the name of ours or Gymnasium's.

    >>> [name_of(found) for found in read_wrappers("FeedbackHistory, ClipAction")]
    ['FeedbackHistory', 'ClipAction']
    """
    listed = comma_list(given) if isinstance(given, str) else given
    if isinstance(listed, Iterable):
        wrappers = [_named(entry) if isinstance(entry, str) else entry for entry in listed]
        if all(map(callable, wrappers)):
            return wrappers
    raise wrong("wrappers", given, "a list of wrapper classes, or functions of an environment")


def _named(name: str) -> Any:
    homes = dict.fromkeys(setlearn_gym.wrappers.__all__, "setlearn_gym.wrappers")
    home = (homes | {"ScoreActions": "setlearn_agents.rl"}).get(name, "gymnasium.wrappers")
    return load("wrapper", name if ":" in name else f"{home}:{name}")


def name_of(wrapper: Any) -> str:
    return getattr(getattr(wrapper, "func", wrapper), "__name__", type(wrapper).__name__)


def wrap(env: Env, wrappers: Iterable[Wrapper]) -> Env:
    """The environment in these wrappers, of which the first is innermost."""
    for wrapper in wrappers:
        try:
            env = wrapper(env)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"cannot apply the wrapper {name_of(wrapper)}: {error!r}") from error
        if not isinstance(env, gym.Env):
            raise InputError(f"the wrapper {name_of(wrapper)} returned {env!r}, not an environment")
    return env


def split_views(env: Env, wrappers: Sequence[Wrapper]) -> tuple[list[Wrapper], list[Wrapper]]:
    """The wrappers that keep the spaces, and those that change the observations or actions."""
    others: list[Wrapper] = []
    views: list[Wrapper] = []
    for wrapper in wrappers:
        inner = env
        env = wrap(env, [wrapper])
        spaces = [(layer.observation_space, layer.action_space) for layer in (inner, env)]
        builds_on_a_view = not keeps_spaces(inner) and isinstance(
            env, gym.ObservationWrapper | gym.ActionWrapper
        )
        (views if spaces[0] != spaces[1] or builds_on_a_view else others).append(wrapper)
    return others, views
