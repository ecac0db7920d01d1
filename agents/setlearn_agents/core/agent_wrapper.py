"""An agent around another."""

from typing import Any

import gymnasium as gym

from setlearn_agents.core.agent import Agent, check_methods, derived_seed, pass_override
from setlearn_agents.core.coins import Coin, coin_of
from setlearn_agents.core.traits import Traits


class _Forwarded:
    """A trait of the inner agent. `Agent` has one of that name, so `__getattr__` is never asked."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, wrapper: Any, owner: type) -> Any:
        inner = vars(wrapper).get("agent") if wrapper is not None else None
        return getattr(Traits(inner), self.name)


def _forwarded() -> Any:
    return _Forwarded()


class AgentWrapper(Agent):
    """Forward everything to `self.agent`, as `gym.Wrapper` does to its environment.

    A subclass that changes an action tells the inner agent with `override`. A report keeps the
    inner agent's plots, and its bound unless an action was overridden. `start` runs after the
    inner agent's reset, and `self.rng` shares no numbers with that agent's. Attributes such as
    `problems` and `deterministic` are the inner agent's, unless a subclass sets them.

    Args:
        agent: The inner agent: any object with `reset`, `act` and `learn`.

    Raises:
        InputError: If `agent` lacks one of those methods.

    Example:
        >>> from setlearn_agents import VersionSpace, run_episode
        >>> class SparesItemZero(AgentWrapper):
        ...     def act(self, observation):
        ...         action = super().act(observation)
        ...         if action == 1 and observation["item"] == 0:
        ...             action = 0
        ...             self.override(action)
        ...         return action
        >>> env = gym.make("AppleTasting-v0", n_items=2, stream=([0, 0, 1], [0, 0, 1]))
        >>> run_episode(env, SparesItemZero(VersionSpace())).mistakes
        0
    """

    problems = _forwarded()
    trained_beforehand = _forwarded()
    feedbacks = _forwarded()
    refuses = _forwarded()
    needs_realizable = _forwarded()
    deterministic = _forwarded()
    ignores_costs = _forwarded()
    ignores_history = _forwarded()
    needs_plain_spaces = _forwarded()

    def __init__(self, agent: Any) -> None:
        check_methods(f"in {type(self).__name__}", agent)
        self.agent = agent

    def reset(self, task: Any, seed: int | None = None) -> None:
        self.agent.reset(task, seed)
        super().reset(task, derived_seed(seed, branch=1 + self._depth))

    def wrap_env(self, env: gym.Env[Any, Any]) -> gym.Env[Any, Any]:
        return super().wrap_env(Traits(self.agent).wrap_env(env))

    def act(self, observation: Any) -> Any:
        return self.agent.act(observation)

    def override(self, action: Any) -> None:
        if not hasattr(self.agent, "override"):
            self._check_override(action)
        self.overridden |= pass_override(self.agent, action)

    def learn(self, observation: Any, reward: float) -> None:
        self.agent.learn(observation, reward)

    def bound(self) -> float | None:
        if self.overridden or Traits(self.agent).overridden:
            return None
        return Traits(self.agent).bound()

    @property
    def unwrapped(self) -> Any:
        """The agent inside all wrappers."""
        if isinstance(self.agent, AgentWrapper):
            return self.agent.unwrapped
        return self.agent

    @property
    def _latest_coin(self) -> Coin | None:
        """The inner agent's, unless this class has a say in the action."""
        if type(self).act is AgentWrapper.act:
            return coin_of(self.agent)
        return None

    @property
    def _depth(self) -> int:
        return 1 + (self.agent._depth if isinstance(self.agent, AgentWrapper) else 0)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "agent" not in vars(self):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self.agent, name)
