"""The one loop that runs an agent in an environment."""

import copy
import pickle
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import cloudpickle
import gymnasium as gym

from setlearn_agents.core.agent import Agent, derived_seed
from setlearn_agents.core.traits import Traits
from setlearn_agents.core.witness import witnessed
from setlearn_gym import InputError
from setlearn_gym.checks import whole_number
from setlearn_gym.wrappers import Episode, RecordRegret
from setlearn_gym.wrappers.inner import keeps_spaces, single_env
from setlearn_gym.wrappers.layers import layers

Env = gym.Env[Any, Any]
T = TypeVar("T")


class Round(NamedTuple):
    seen: Any  # the observation before the action
    action: Any
    observation: Any
    reward: float
    info: dict[str, Any]


class Driver:
    """An episode in play. It is plain state, so it can be copied between any two calls.

    The agent's seed is derived from the environment's, unless `agent_seed` gives it.
    """

    def __init__(
        self,
        env: Env,
        agent: Agent,
        seed: int | None = None,
        *,
        agent_seed: int | None = None,
        record: bool = True,
    ) -> None:
        self.agent = agent
        self.over = False
        self.env = prepare_episode(
            env, agent, derived_seed(seed) if agent_seed is None else agent_seed
        )
        if record:
            self.env, self.recorder = with_regret(self.env)
        self.observation, _ = self.env.reset(seed=seed)

    def act(self) -> Any:
        return self.agent.act(self.observation)

    def step(self, action: Any) -> tuple[float, dict[str, Any]]:
        """Play the action, and let the agent learn. It returns the reward and the info."""
        self.observation, reward, terminated, truncated, info = self.env.step(action)
        self.over = terminated or truncated
        reward = float(reward)
        self.agent.learn(self.observation, reward)
        return reward, info

    def __iter__(self) -> Iterator[Round]:
        """The rounds that are left, with a pause after each."""
        while not self.over:
            seen = self.observation
            action = self.act()
            reward, info = self.step(action)
            yield Round(seen, action, self.observation, reward, info)

    def finish(self) -> Episode:
        act = self.agent.act
        step = self.step
        while not self.over:
            step(act(self.observation))
        return self.recorder.so_far()


def run_episode(env: Env, agent: Agent, seed: int | None = None) -> Episode:
    """Run one episode of an agent in an environment, and measure its regret.

    Args:
        env: An environment of `setlearn_gym`, or one built on its core, in any wrappers.
        agent: Any object with `reset`, `act` and `learn`. It is reset first, and afterwards holds
            what it has learnt.
        seed: The environment's seed, from which the agent's is derived. With None, the agent gets a
            random seed and the environment's generator carries on.

    Returns:
        The episode's regret, its regret curve, the best hypothesis and the counts of mistakes.

    Raises:
        InputError: If the agent cannot play this environment, or takes an invalid action.
        LimitError: If the task is too large for the agent.

    Example:
        >>> from setlearn_agents import AlwaysOne
        >>> env = gym.make("AppleTasting-v0", n_items=4, stream=([0, 1, 2, 3], [0, 0, 1, 1]))
        >>> episode = run_episode(env, AlwaysOne(), seed=0)
        >>> episode.false_positives, episode.regret
        (2, 2.0)
    """
    seed = None if seed is None else whole_number("seed", seed, least=0)
    return Driver(env, agent, seed).finish()


def prepare_episode(env: Env, agent: Agent, agent_seed: int | None) -> Env:
    """Reset the agent for an episode, and return the environment as it sees it."""
    task = single_env(env, "run_episode").task
    traits = Traits(agent)
    if not keeps_spaces(env) and traits.needs_plain_spaces:
        raise InputError(
            f"{type(agent).__name__} needs the environment's own observations and actions, "
            f"but a wrapper changes them in {env}"
        )
    env = traits.wrap_env(witnessed(env, agent))
    agent.reset(task, agent_seed)
    return env


def with_regret(env: Env) -> tuple[Env, RecordRegret]:
    """The environment with a `RecordRegret` in it, and that wrapper."""
    for layer in layers(env):
        if isinstance(layer, RecordRegret):
            return env, layer
    recorder = RecordRegret(env)
    return recorder, recorder


def copy_of(value: T) -> T:
    """A deep copy of an agent, or of an episode in play."""
    try:
        return copy.deepcopy(value)
    except RuntimeError:  # torch will pickle what a model keeps of its last update, but not copy it
        twin: T = pickle.loads(cloudpickle.dumps(value))
        return twin
