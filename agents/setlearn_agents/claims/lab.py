"""What every experiment is given: its size, and its agents."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from setlearn_agents.algorithms.registry import make_agent
from setlearn_agents.core.agent import Agent
from setlearn_agents.core.driver import Driver, Round, run_episode
from setlearn_agents.instances.envs import Env

T = TypeVar("T")


@dataclass(frozen=True)
class Lab:
    """What an experiment is given: its size, its agents, and any parts that a control replaces.

    Attributes:
        quick: Whether to run at the small size, with fewer seeds and shorter games.
        agent: Builds each agent, as `agent(name, **params)`. Give your own function to try a claim
            on an agent of your own.
        swaps: For each function or class that the experiment passes to `part`, the one to use
            instead.
    """

    quick: bool = False
    agent: Callable[..., Agent] = make_agent
    swaps: Mapping[Any, Any] = field(default_factory=dict, hash=False)

    def part(self, right: T) -> T:
        """Look up a formula or an instance, so that a control can replace it.

        Args:
            right: The function or class that the experiment means to use.

        Returns:
            Its replacement in `swaps`, or else `right` itself.
        """
        found: T = self.swaps.get(right, right)
        return found

    def size(self, quick: T, full: T) -> T:
        """Choose between an experiment's small size and its full size.

        Args:
            quick: The value for a quick run, such as a horizon, a number of seeds, or a tuple.
            full: The value for a full run.

        Returns:
            `quick` if this lab is quick, and else `full`.
        """
        return quick if self.quick else full


def regrets(env: Env, agent: Agent, seeds: int) -> list[float]:
    """On a realizable stream of apples, these are the mistakes."""
    return [run_episode(env, agent, seed).regret for seed in range(seeds)]


def rounds(env: Env, agent: Agent, seed: int) -> Iterator[Round]:
    """The episode of `run_episode`, paused after each round for a look inside the agent."""
    return iter(Driver(env, agent, seed, record=False))
