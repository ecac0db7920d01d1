"""An environment of a study: found in Gymnasium's registry, and given its arguments."""

import importlib
import inspect
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec, load_env_creator

from setlearn_agents.algorithms.registry import LINE_UPS, line_up_of
from setlearn_agents.core.env_wrappers import Wrapper, name_of, read_wrappers
from setlearn_agents.core.line_up import LineUp
from setlearn_agents.core.search_space import SearchSpace
from setlearn_agents.instances.find import MAX_EPISODES, space_of
from setlearn_agents.study.metrics import Metric
from setlearn_agents.study.printable import describe, printable
from setlearn_agents.study.store.keys import Key
from setlearn_agents.study.store.origins import is_own
from setlearn_agents.study.store.records import Description
from setlearn_gym import InputError, Table
from setlearn_gym.checks import choice, whole_number, wrong
from setlearn_gym.core import SingleEnv
from setlearn_gym.data import as_table
from setlearn_gym.wrappers.inner import lacks_core

_latest = threading.local()  # the environment that this thread made last, and its key


def find_environment(env_id: object) -> EnvSpec:
    """Gymnasium's entry for `Id-v0` or `module:Id-v0`, with its class in it, so that it travels."""
    module = name = ""
    if isinstance(env_id, str):
        module, _, name = env_id.rpartition(":")
    try:
        if module:
            importlib.import_module(module)
        entry = gym.registry[name].entry_point if name in gym.registry else None
        maker: Any = load_env_creator(entry) if isinstance(entry, str) else entry
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load the environment {env_id}: {describe(error)}") from error
    if maker is None and module:
        raise InputError(f"the module {module} registers no environment called {name}")
    if maker is None:
        raise wrong("the environment", env_id, f"one of {', '.join(LINE_UPS)}, or module:Id-v0")
    if isinstance(maker, type) and not issubclass(maker, SingleEnv):
        raise InputError(lacks_core(name))
    return replace(gym.registry[name], entry_point=maker)


def parameters(registered: EnvSpec) -> Mapping[str, inspect.Parameter]:
    assert callable(registered.entry_point)
    found = inspect.signature(registered.entry_point).parameters
    return {name: parameter for name, parameter in found.items() if name != "render_mode"}


def take_options(registered: EnvSpec, arguments: dict[str, Any], *names: str) -> list[Any]:
    """Take a study's own options out of the arguments, but for those that the environment has."""
    taken = parameters(registered)
    return [None if name in taken else arguments.pop(name, None) for name in names]


def typed_as(registered: EnvSpec) -> Mapping[str, str]:
    return getattr(registered.entry_point, "typed_as", {})


def check_names(registered: EnvSpec, names: Iterable[str], also: Iterable[str] = ()) -> None:
    taken = parameters(registered)
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in taken.values()):
        return
    known = [*taken, *also]
    for name in names:
        if name not in known:
            listed = ", ".join(known) or "none"
            raise InputError(f"{registered.id} has no argument {name!r}; it takes {listed}")


class Search(NamedTuple):
    """What a study asks of an environment's worst case. Without a `kind` it asks nothing."""

    kind: str = ""
    episodes: int | None = None

    @classmethod
    def of(cls, worst: object, episodes: object) -> "Search":
        if worst is None or worst is False:
            if episodes is not None:
                raise InputError("worst_episodes is the length of a search; give worst too")
            return cls()
        if episodes is not None:
            episodes = whole_number("worst_episodes", episodes, limit=MAX_EPISODES)
        return cls(choice("worst", worst, ("realizable", "any")), episodes)


@dataclass(frozen=True, eq=False)
class EnvironmentSpec:
    description: Description
    registered: EnvSpec
    arguments: dict[str, Any]
    wrappers: Sequence[Wrapper] = ()
    search: Search = Search()  # noqa: RUF009  (a tuple)
    metrics: Sequence[Metric] = ()

    @classmethod
    def of(
        cls,
        registered: EnvSpec,
        arguments: dict[str, Any],
        name: str = "",
        swept: Mapping[str, Any] = {},
        search: Search = Search(),  # noqa: B008  (a tuple)
        metrics: Sequence[Metric] = (),
    ) -> "EnvironmentSpec":
        """`arguments` may hold `wrappers` too."""
        arguments = dict(arguments)
        wrappers = read_wrappers(arguments.pop("wrappers", None) or ())
        check_names(registered, arguments)
        both = swept.keys() & {metric.name for metric in metrics}
        if both:
            raise InputError(f"{min(both)} names both a metric and a swept argument")
        shown = arguments | ({"wrappers": [*map(name_of, wrappers)]} if wrappers else {})
        about = "\n".join(table.describe() for table in _tables(registered, arguments))
        description = Description(
            name or registered.id, registered.id, printable(shown), printable(swept), about
        )
        return cls(description, registered, arguments, wrappers, search, metrics)

    @property
    def all_arguments(self) -> dict[str, Any]:
        """With those that the id was registered with."""
        return self.registered.kwargs | self.arguments

    @cached_property
    def identity(self) -> Key:
        return Key(self.contents)

    @property
    def key(self) -> str:
        return self.identity.text

    @property
    def keys(self) -> list[tuple[Key, object]]:
        """Each key of what travels with it, and the value that it is of."""
        own = [(metric.identity, metric.function) for metric in self.metrics]
        return [(self.identity, self.contents), *own]

    @property
    def modules(self) -> set[str]:
        return self.identity.own | self.identity.libraries

    @property
    def contents(self) -> object:
        registered = self.registered
        parts: list[object] = [registered.id, self.arguments]
        parts += _tables(registered, self.arguments) or [None]
        costs = _of_kind("costs", registered, self.arguments)
        if any(isinstance(part, str) for pair in costs if np.iterable(pair) for part in pair):
            # A dropped column is no part of a table's own key.
            tables = _tables(registered, self.arguments)
            parts.append([(spare.name, spare.values) for table in tables for spare in table.spare])
        if registered.id not in LINE_UPS:  # a user's id may mean something else tomorrow
            parts += [registered.entry_point, registered.kwargs, registered.max_episode_steps]
        return [*parts, *self.wrappers]

    @cached_property
    def problem(self) -> str:
        known = self.registered.id in LINE_UPS
        if known:
            return self.registered.id
        return str(self.made().unwrapped.task.problem)

    @cached_property
    def line_up(self) -> LineUp:
        return LINE_UPS.get(self.registered.id) or line_up_of(self.made().unwrapped.task)

    def made(self) -> Any:
        """The environment, made once for consecutive checks and runs, until `release`."""
        if getattr(_latest, "key", None) != self.key:
            release()
            _latest.env = self.make(self.arguments)
            _latest.key = self.key
        return _latest.env

    def space(self) -> SearchSpace:
        return space_of(self.made(), self.arguments, self.search.kind == "realizable")

    @property
    def findable_id(self) -> str:
        """With the module that a user's own is from."""
        module = getattr(self.registered.entry_point, "__module__", "__main__")
        plain = self.registered.id in LINE_UPS or module == "__main__" or not is_own(module)
        return self.registered.id if plain else f"{module}:{self.registered.id}"

    def make(self, arguments: Mapping[str, Any]) -> gym.Env[Any, Any]:
        try:
            env = gym.make(self.registered, disable_env_checker=True, **arguments)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            cause = describe(error.__cause__ or error.__context__ or error)
            raise InputError(f"cannot make {self.registered.id}: {cause}") from error
        if not isinstance(env.unwrapped, SingleEnv):
            raise InputError(lacks_core(self.registered.id))
        return env


def release() -> None:
    _latest.env = _latest.key = None


def _tables(registered: EnvSpec, arguments: Mapping[str, Any]) -> list[Table]:
    return [as_table(data) for data in _of_kind("table", registered, arguments)]


def _of_kind(wanted: str, registered: EnvSpec, arguments: Mapping[str, Any]) -> list[Any]:
    given = (arguments.get(key) for key, kind in typed_as(registered).items() if kind == wanted)
    return [value for value in given if value is not None]
