"""What any object that plays says of itself. It need not be an `Agent`."""

from typing import Any

import gymnasium as gym

from setlearn_agents.core.agent import Agent


class Traits:
    """The attributes of `Agent` for any agent, or its class. What it lacks has `Agent`'s default.

    >>> Traits(object()).deterministic, Traits(object()).bound()
    (False, None)
    """

    problems: tuple[str, ...]
    deterministic: bool
    ignores_costs: bool
    ignores_history: bool
    needs_plain_spaces: bool
    needs_realizable: bool
    trained_beforehand: bool

    def __init__(self, agent: Any) -> None:
        self._agent = agent

    def __getattr__(self, name: str) -> Any:
        return getattr(self._agent, name, getattr(Agent, name))

    @property
    def runs_own_loop(self) -> bool:
        """Whether it has no `act`, as online RL has none."""
        return not hasattr(self._agent, "act")

    def bound(self) -> float | None:
        method = getattr(self._agent, "bound", None)
        return method() if callable(method) else None

    def wrap_env(self, env: gym.Env[Any, Any]) -> gym.Env[Any, Any]:
        if hasattr(self._agent, "wrap_env"):
            env = self._agent.wrap_env(env)
        return env
