"""Whatever can enter a study: an agent, an online RL learner, or a saved model."""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym

from setlearn_agents.agent import ANY_PROBLEM, run_episode
from setlearn_agents.registry import AGENTS, ONLINE_RL, build_agent, check_agent, find_agent
from setlearn_gym import InputError
from setlearn_gym.wrappers import Episode


@dataclass(frozen=True, eq=False)
class Player:
    """`factory` is the agent's class. `given` is the agent itself, or a saved model's contents."""

    name: str
    params: dict[str, Any]
    factory: Any = None
    given: Any = None

    @classmethod
    def of(cls, spec: Any, params: dict[str, Any], folder: Path) -> "Player":
        if isinstance(spec, str | Path) and str(spec).lower().endswith(".zip"):
            if params:
                raise InputError(f"the saved model {spec} takes no parameters")
            try:
                return cls(str(spec), {}, None, (folder / spec).read_bytes())
            except OSError as error:
                raise InputError(f"cannot read the model {spec}: {error.strerror}") from None
        if isinstance(spec, str):
            return cls(spec, params, None if spec in ONLINE_RL else find_agent(spec))
        kind = spec if isinstance(spec, type) else type(spec)
        name = {known: name for name, known in AGENTS.items()}.get(kind, kind.__name__)
        check_agent(name, spec)
        return cls(name, {}, kind, None if spec is kind else spec)

    @property
    def problems(self) -> tuple[str, ...]:
        return getattr(self.factory, "problems", ANY_PROBLEM)

    def identity(self) -> object:
        if self.given is not None:
            return self.given
        ours = self.name in ONLINE_RL or self.factory is AGENTS.get(self.name)
        return [self.name, self.params, None if ours else self.factory]

    def build(self) -> Any:
        if isinstance(self.given, bytes):
            from setlearn_agents.rl import ModelAgent

            return ModelAgent(self.given)
        if self.given is not None:
            return copy.deepcopy(self.given)
        if self.name in ONLINE_RL:
            from setlearn_agents.rl import OnlineLearner

            return OnlineLearner(self.name, **self.params)
        return build_agent(self.name, self.factory, self.params)

    def check(self, env: Any) -> None:
        """Raise the `InputError` with which it would refuse this environment."""
        if self.name in ONLINE_RL:
            self.build().check(env)
        else:
            self.build().reset(env.unwrapped.task, 0)

    def play(self, built: Any, env: gym.Env[Any, Any], seed: int) -> Episode:
        episode: Episode = (
            built.run(env, seed) if self.name in ONLINE_RL else run_episode(env, built, seed)
        )
        return episode
