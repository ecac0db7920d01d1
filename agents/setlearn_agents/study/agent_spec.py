"""Whatever can enter a study: an agent, an online RL learner, or a saved model."""

import copy
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from setlearn_agents.algorithms.guards.guarded import GUARDED_PROBLEMS, Guarded
from setlearn_agents.algorithms.registry import (
    AGENTS,
    GUARDED,
    MODEL_REVISION,
    ONLINE_RL,
    OTHER_AGENTS,
    as_agent,
    build_agent,
    find_agent,
)
from setlearn_agents.algorithms.sets.pretrained import SHIPPED, Pretrained
from setlearn_agents.core.agent import check_methods
from setlearn_agents.core.driver import Env, copy_of, prepare_episode, run_episode
from setlearn_agents.core.traits import Traits
from setlearn_agents.study.command import made_with
from setlearn_agents.study.environment_spec import EnvironmentSpec
from setlearn_agents.study.printable import printable
from setlearn_agents.study.store.fingerprint import revision_of
from setlearn_agents.study.store.keys import Key
from setlearn_agents.study.store.records import Description
from setlearn_gym import APPLES, InputError
from setlearn_gym.checks import choice, flag
from setlearn_gym.wrappers import Episode

Params = dict[str, Any]
_BUILT_IN = AGENTS | OTHER_AGENTS


@dataclass(frozen=True, eq=False)
class AgentSpec:
    """An agent by its name or class, `factory`, with parameters. `of` gives each other kind too."""

    description: Description
    params: dict[str, Any]
    factory: Any = None
    given: Any = None
    setting: dict[str, Any] | None = None  # the tuned parameters, if it is one setting of several

    @staticmethod
    def of(
        agent: Any,
        params: Mapping[str, Any] = {},
        folder: Path = Path(),
        label: str = "",
        swept: Mapping[str, Any] = {},
    ) -> "AgentSpec":
        if hasattr(agent, "run") and getattr(agent, "name", None) in ONLINE_RL:  # an OnlineLearner
            params = agent.params | ({"view": agent.view} if agent.view else {})
            agent = agent.name
        kind, name, factory, given = _find(agent, folder)
        fixed = printable({key: value for key, value in params.items() if key not in swept})
        family = label or " ".join([name, *(f"{key}={value}" for key, value in fixed.items())])
        shown = made_with(agent) if given is agent else params
        about = "an object made in Python" if shown is None else ""
        description = Description(family, name, printable(shown or {}), printable(swept), about)
        return kind(description, kind._read_params(name, factory, params, folder), factory, given)

    @staticmethod
    def _read_params(name: str, factory: Any, params: Mapping[str, Any], folder: Path) -> Params:
        """With each file and each piece of code in place of its name, for the key to follow."""
        if factory is Pretrained:
            params = _with_file(params, "weights", folder)
        else:
            params = dict(params)
        if hasattr(factory, "read_params"):
            return dict(factory.read_params(params))
        return params

    @property
    def name(self) -> str:
        return self.description.source

    @property
    def problems(self) -> tuple[str, ...]:
        return self._traits.problems

    @property
    def needs_plain_spaces(self) -> bool:
        return self.factory in AGENTS.values() or self._traits.needs_plain_spaces

    @property
    def _traits(self) -> Traits:
        """A wrapper's class does not know those of the agent in it."""
        return Traits(self.factory if self.given is None else self.given)

    @cached_property
    def identity(self) -> Key:
        return Key(self.contents)

    @property
    def key(self) -> str:
        return self.identity.text

    @property
    def keys(self) -> list[tuple[Key, object]]:
        return [(self.identity, self.contents)]

    @property
    def has_users_code(self) -> bool:
        return bool(self.modules)

    def renamed(self, **changes: Any) -> "AgentSpec":
        """With another description, and the key that it had before it ran."""
        renamed = replace(self, description=replace(self.description, **changes))
        vars(renamed)["identity"] = self.identity
        return renamed

    @property
    def modules(self) -> set[str]:
        """The modules that its code is from; none for a built-in agent."""
        if ":" in self.name and self.given is None:
            named = {self.name.partition(":")[0]}
        else:
            named = set()
        return self.identity.own | self.identity.libraries | named

    @property
    def contents(self) -> object:
        """All that determines its behaviour, and so enters its key."""
        if self.factory is not AGENTS.get(self.name):
            return [self.name, self.params, self.factory]
        weights = [SHIPPED.read_bytes()] if self.factory is Pretrained else []
        return [self.name, self.params, revision_of(self.factory) or None, *weights]

    def revisions_in(self, environment: EnvironmentSpec) -> list[int]:
        """The revisions of any other code that determines its behaviour in this environment."""
        return []

    def as_table(self) -> Params:
        """Its entry in a study file; a `TypeError` unless it is built in."""
        if self.factory is not AGENTS.get(self.name):
            raise TypeError
        return {"name": self.name, **self.params}

    def guarded(self, realizable: bool) -> "AgentSpec":
        own = self.description
        shown = {"agent": own.source, "realizable": realizable}
        description = Description(f"{GUARDED} {own.family}", GUARDED, shown, own.swept)
        description = replace(description, part=own.part)
        params = {"agent": self, "realizable": realizable}
        return _Guarded(description, params, Guarded, setting=self.setting)

    def build(self) -> Any:
        return build_agent(self.name, self.factory, self.params)

    def check(self, env: Env) -> None:
        """Raise the `InputError` with which it would refuse this environment."""
        prepare_episode(env, self.build(), 0)

    def play(self, built: Any, env: Env, seed: int) -> Episode:
        return run_episode(env, built, seed)


class _Object(AgentSpec):
    """`given` is the agent itself."""

    @staticmethod
    def _read_params(name: str, factory: Any, params: Mapping[str, Any], folder: Path) -> Params:
        if params:
            raise InputError(f"{name} takes no parameters")
        return {}

    @property
    def contents(self) -> object:
        return self.given

    def as_table(self) -> Params:
        params = made_with(self.given)
        if params is None or self.factory is not _BUILT_IN.get(self.name):
            raise TypeError
        if self.factory is Guarded:
            params["agent"] = AgentSpec.of(params["agent"]).as_table()
        return {"name": self.name, **params}

    def build(self) -> Any:
        try:
            return copy_of(self.given)
        except (TypeError, copy.Error, pickle.PickleError) as error:
            raise InputError(
                f"each run needs a copy of the {self.name}, but: {error}; give its class"
            ) from error


class _SavedModel(AgentSpec):
    """`given` is the contents of a Stable-Baselines3 file."""

    has_users_code = True  # its wrappers, or a class that the file names, may be the user's

    @staticmethod
    def _read_params(name: str, factory: Any, params: Mapping[str, Any], folder: Path) -> Params:
        known = ("wrappers", "algorithm", "normalize", "same_columns")
        for key in params:
            choice(f"a parameter of {name}", key, known)
        return _with_file(params, "normalize", folder)

    @property
    def contents(self) -> object:
        return [self.given, self.params, MODEL_REVISION]

    def as_table(self) -> Params:
        raise TypeError

    def build(self) -> Any:
        from setlearn_agents.rl import ModelAgent

        return ModelAgent(self.given, **self.params)


class _Online(AgentSpec):
    """An algorithm of Stable-Baselines3, which learns within the episode in its own loop."""

    needs_plain_spaces = True

    def revisions_in(self, environment: EnvironmentSpec) -> list[int]:
        view = environment.line_up.view(environment.made().unwrapped.task, self.params.get("view"))
        return [view.revision] if view.revision else []

    def guarded(self, realizable: bool) -> AgentSpec:
        name = self.description.name
        raise InputError(f"{name} gets no guard, since Stable-Baselines3 runs its own loop")

    def build(self) -> Any:
        from setlearn_agents.rl import OnlineLearner

        return OnlineLearner(self.name, **self.params)

    def check(self, env: Env) -> None:
        self.build().check(env)

    def play(self, built: Any, env: Env, seed: int) -> Episode:
        episode: Episode = built.run(env, seed)
        return episode


class _Guarded(AgentSpec):
    """Its parameter `agent` is another spec."""

    @staticmethod
    def _read_params(name: str, factory: Any, params: Mapping[str, Any], folder: Path) -> Params:
        for key in params:
            choice(f"a parameter of {name}", key, ("agent", "realizable", "randomized"))
        inner = params.get("agent")
        if inner is None:
            raise InputError(f"{name} needs the parameter agent; to guard each agent, use --guard")
        own = dict(inner) if isinstance(inner, Mapping) else {"name": inner}
        spec = AgentSpec.of(own.pop("name", None), own, folder)
        read = spec.guarded(flag("realizable", params.get("realizable", False))).params
        if flag("randomized", params.get("randomized", False)):
            return read | {"randomized": True}
        return read

    @property
    def problems(self) -> tuple[str, ...]:
        problems = (APPLES,) if "randomized" in self.params else GUARDED_PROBLEMS
        return tuple(each for each in problems if each in self.params["agent"].problems)

    @property
    def modules(self) -> set[str]:
        return set(self.params["agent"].modules)

    @property
    def has_users_code(self) -> bool:
        return bool(self.params["agent"].has_users_code)

    @property
    def contents(self) -> object:
        inner = self.params["agent"].contents
        flags = [value for name, value in self.params.items() if name != "agent"]
        return [self.name, inner, *flags, revision_of(Guarded)]

    def as_table(self) -> Params:
        return {"name": self.name, **self.params, "agent": self.params["agent"].as_table()}

    def build(self) -> Any:
        return Guarded(**self.params | {"agent": self.params["agent"].build()})


def _find(agent: Any, folder: Path) -> tuple[type[AgentSpec], str, Any, Any]:
    """The kind, the name, the class and what was given, for anything that stands for an agent."""
    if isinstance(agent, str | Path) and str(agent).lower().endswith(".npz"):
        return _Object, str(agent), Pretrained, Pretrained(folder / agent)
    if isinstance(agent, str | Path) and str(agent).lower().endswith(".zip"):
        return _SavedModel, str(agent), None, _read(folder, agent)
    if isinstance(agent, str) and agent in ONLINE_RL:
        return _Online, agent, None, None
    if agent is Guarded or (isinstance(agent, str) and agent == GUARDED):
        return _Guarded, GUARDED, Guarded, None
    if isinstance(agent, str):
        return AgentSpec, agent, find_agent(agent), None
    agent = as_agent(agent)
    factory = agent if isinstance(agent, type) else type(agent)
    name = {known: name for name, known in _BUILT_IN.items()}.get(factory, factory.__name__)
    check_methods(name, agent)
    if agent is factory:
        return (AgentSpec, name, agent, None)
    return (_Object, name, factory, agent)


def _with_file(params: Mapping[str, Any], key: str, folder: Path) -> Params:
    """A file travels with its job."""
    named = isinstance(params.get(key), str)
    if named:
        return {**params, key: _read(folder, params[key])}
    return dict(params)


def _read(folder: Path, name: str | Path) -> bytes:
    try:
        return (folder / name).read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"cannot read the model {name}: {cause}") from None
