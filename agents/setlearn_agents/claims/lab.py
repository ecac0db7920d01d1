"""What every experiment is given: its size, and its agents."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from setlearn_agents.agent import Agent, derived_seed, run_episode
from setlearn_agents.instances.envs import Env
from setlearn_agents.registry import make_agent

T = TypeVar("T")


@dataclass(frozen=True)
class Lab:
    """`agent(name, **params)` builds the agents, so a claim can be tried on one of your own.

    `part(function)` is a formula or an instance, unless a control `swaps` it for another.
    """

    quick: bool = False
    agent: Callable[..., Agent] = make_agent
    swaps: Mapping[Any, Any] = field(default_factory=dict, hash=False)

    def part(self, right: T) -> T:
        found: T = self.swaps.get(right, right)
        return found

    def size(self, quick: T, full: T) -> T:
        return quick if self.quick else full


def regrets(env: Env, agent: Agent, seeds: int) -> list[float]:
    """On a realizable stream of apples, these are the mistakes."""
    return [run_episode(env, agent, seed).regret for seed in range(seeds)]


@dataclass(frozen=True)
class Round:
    seen: Any  # the observation before the action
    action: Any
    observation: Any
    reward: float
    info: dict[str, Any]


def rounds(env: Any, agent: Agent, seed: int) -> Iterator[Round]:
    """The episode of `run_episode`, paused after each round for a look inside the agent."""
    agent.reset(env.unwrapped.task, derived_seed(seed))
    seen, _ = env.reset(seed=seed)
    for _ in range(env.unwrapped.task.horizon):
        action = agent.act(seen)
        observation, reward, _, _, info = env.step(action)
        agent.learn(observation, reward)
        yield Round(seen, action, observation, reward, info)
        seen = observation
