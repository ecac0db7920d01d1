"""The policy interface, and the one loop that plays it."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

from setlearn_gym import APPLES, GRAPHS, SETS, USERS, InputError
from setlearn_gym.checks import whole_number
from setlearn_gym.task import Task
from setlearn_gym.wrappers import Episode, RecordRegret
from setlearn_gym.wrappers.inner import keeps_spaces, single_env
from setlearn_gym.wrappers.layers import layers

_OWN_STREAM = 0x5E7  # any key will do: an environment's generator has none


class _AnyProblem(tuple[str, ...]):
    """It lists the built-in problems, and holds a user's own too."""

    def __contains__(self, problem: object) -> bool:
        return True


ANY_PROBLEM = _AnyProblem((SETS, APPLES, USERS, GRAPHS))


class Agent(ABC):
    """A learner that sees the task, the observations and the rewards, and nothing else."""

    problems: ClassVar[tuple[str, ...]] = ANY_PROBLEM
    revision: ClassVar[int] = 0  # raise it when a built-in agent's plays change: it enters the key
    trained_beforehand = False  # if so, a study marks it, with its `training_steps`
    feedbacks: ClassVar[tuple[str, ...] | None] = None  # None: any
    refuses: ClassVar[tuple[str, ...]] = ()  # those of a task's `variants` that its rule rules out
    needs_realizable: ClassVar[bool] = False  # its bound assumes that some member is never wrong
    ignores_costs: ClassVar[bool] = False
    ignores_history: ClassVar[bool] = False
    needs_plain_spaces: ClassVar[bool] = False  # no wrapper may change observations or actions

    def reset(self, task: Any, seed: int | None = None) -> None:
        """Forget everything and take up `task`, which is `env.unwrapped.task`."""
        name = type(self).__name__
        if not isinstance(task, Task):
            raise InputError(f"{name}.reset needs env.unwrapped.task, not {task!r}")
        if task.problem not in self.problems:
            raise InputError(f"{name} plays {' or '.join(self.problems)}, not {task.problem}")
        feedback = getattr(task, "feedback", None)
        if self.feedbacks and feedback not in self.feedbacks:
            wanted = " or ".join(map(repr, self.feedbacks))
            raise InputError(f"{name} needs feedback={wanted}, not {feedback!r}")
        for variant in getattr(task, "variants", ()):
            if variant in self.refuses:
                raise InputError(f"{name}'s rule holds only for the default {variant}")
        self.task: Any = task
        self.rng = own_generator(seed)
        self.start()

    def start(self) -> None:  # noqa: B027
        """Set up for `self.task`."""

    def wrap_env(self, env: gym.Env[Any, Any]) -> gym.Env[Any, Any]:
        """The environment as this agent must see it. `run_episode` calls this before `reset`."""
        return env

    @abstractmethod
    def act(self, observation: Any) -> Any: ...

    def learn(self, observation: Any, reward: float) -> None:  # noqa: B027
        """Take in what `step` returned for the last `act`."""

    def bound(self) -> float | None:
        """What a theorem promises for the expected regret on this task, if it gives a number."""
        return None


def own_generator(seed: int | None) -> np.random.Generator:
    """Even with the environment's own seed, this generator repeats none of its numbers."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_OWN_STREAM,)))


def derived_seed(seed: int | None) -> int | None:
    """A seed for a learner, from the environment's."""
    if seed is None:
        return None
    return int(np.random.SeedSequence(seed, spawn_key=(_OWN_STREAM, 1)).generate_state(1)[0])


def with_regret(env: gym.Env[Any, Any]) -> tuple[gym.Env[Any, Any], RecordRegret]:
    """The environment with a `RecordRegret` in it, and that wrapper."""
    for layer in layers(env):
        if isinstance(layer, RecordRegret):
            return env, layer
    recorder = RecordRegret(env)
    return recorder, recorder


def seat(env: gym.Env[Any, Any], agent: Agent, seed: int | None) -> gym.Env[Any, Any]:
    """Reset the agent for an episode of this seed, and return the environment as it sees it."""
    task = single_env(env, "run_episode").task
    if not keeps_spaces(env) and getattr(agent, "needs_plain_spaces", False):
        raise InputError(
            f"{type(agent).__name__} needs the environment's own observations and actions, "
            f"but a wrapper changes them in {env}"
        )
    if hasattr(agent, "wrap_env"):
        env = agent.wrap_env(env)
    agent.reset(task, derived_seed(seed))
    return env


def run_episode(env: gym.Env[Any, Any], agent: Agent, seed: int | None = None) -> Episode:
    """Play one episode. The seed fixes the environment's draws, and gives the agent its own."""
    seed = None if seed is None else whole_number("seed", seed, least=0)
    env, recorder = with_regret(seat(env, agent, seed))
    observation, _ = env.reset(seed=seed)
    terminated = truncated = False
    while not (terminated or truncated):
        observation, reward, terminated, truncated, _ = env.step(agent.act(observation))
        agent.learn(observation, float(reward))
    return recorder.so_far()
