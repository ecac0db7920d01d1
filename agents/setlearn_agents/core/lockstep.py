"""Many episodes of one agent, round by round, so that its network is called once for all.

Each has an environment and a seed of its own, and is the episode that `run_episode` would give.
"""

import copy
import inspect
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from setlearn_agents.core.batches import batch_view, stack
from setlearn_agents.core.driver import Env, prepare_episode, with_regret
from setlearn_agents.core.witness import witnessed
from setlearn_gym.checks import Array
from setlearn_gym.core import SingleEnv
from setlearn_gym.wrappers import Episode
from setlearn_gym.wrappers.episode import finish
from setlearn_gym.wrappers.inner import single_env
from setlearn_gym.wrappers.layers import layers

# What the episodes of one batch may have together.
MAX_EPISODES = 1_024
MAX_ROUNDS = 2_000_000
MAX_WIDTH = 200_000  # numbers in an observation or an action, with a one-hot for each Discrete
MAX_TRUTH_BYTES = 100_000_000
_CHECKS = (gym.wrappers.OrderEnforcing, gym.wrappers.PassiveEnvChecker)
_NO_PLAY = {"__init__", "__repr__", "get_params"}


class Batched:
    """An agent that learns nothing from rewards, and can act in many episodes at once."""

    _observes = True
    _tosses_coin = False  # whether its probabilities are those of a discard and an accept
    _batch_probabilities: Array | None = None  # behind the latest actions, if it states them

    def _begin_batch(self, envs: Sequence[Env], seeds: Sequence[int], observation: Any) -> None:
        """It has been reset for the first of these episodes, which begins with this observation."""
        raise NotImplementedError

    def _act_batch(self, observations: Any) -> Sequence[Any]:
        raise NotImplementedError


class Constant(Batched):
    """A policy whose first action is all its actions."""

    _observes = False

    def _begin_batch(self, envs: Sequence[Env], seeds: Sequence[int], observation: Any) -> None:
        agent: Any = self
        action = agent.act(observation)
        self._actions = []
        for env in envs:
            task = single_env(env, "run_episode").task
            if task is not agent.task:  # as where a search changes what is available
                agent.reset(task, 0)
                action = agent.act(observation)
            self._actions.append(action)

    def _act_batch(self, observations: Any) -> Sequence[Any]:
        return self._actions


def is_batched(agent: Any) -> bool:
    """A user's subclass that replaces a method may play otherwise than its base would."""
    if not isinstance(agent, Batched):
        return False
    ours: set[str] = set()
    theirs: set[str] = set()
    for kind in type(agent).__mro__:
        methods = {name for name, part in vars(kind).items() if inspect.isfunction(part)}
        (ours if _is_ours(kind) else theirs).update(methods)
    return ours & theirs <= _NO_PLAY


def _is_ours(kind: type) -> bool:
    return kind.__module__.startswith(("setlearn_agents.", "setlearn_gym."))


def batch_size(env: Env, agent: Any) -> int:
    """How many episodes to play together. It is the same on every machine."""
    inner = single_env(env, "run_episode")
    # An adversary is a user's function, which may remember the episode that it is in.
    if not is_batched(agent) or inner.game.truth_follows_play:
        return 1
    width = max(_width(space) for space in (inner.observation_space, inner.action_space))
    truth = _bytes(inner.game.draw(np.random.default_rng(0), 1))
    most = (MAX_ROUNDS // inner.task.horizon, MAX_WIDTH // width, MAX_TRUTH_BYTES // (1 + truth))
    return max(1, min(MAX_EPISODES, *most))


def _width(space: gym.Space[Any]) -> int:
    return max(1, gym.spaces.flatdim(space)) if space.is_np_flattenable else MAX_WIDTH


def _bytes(truth: Any) -> int:
    if isinstance(truth, tuple | list):
        return sum(map(_bytes, truth))
    return int(getattr(truth, "nbytes", 0))


def copies_of(env: Env, count: int) -> list[Env]:
    """Environments that can be played side by side. They share the game, which has no state."""
    inner = single_env(env, "run_episode")
    if _is_bare(env):  # its reset replaces all that an episode changes
        return [copy.copy(inner) for _ in range(count)]
    shared = (inner.game, inner.task, inner.spec, inner.truth, inner.ledger)
    return [copy.deepcopy(env, {id(part): part for part in shared}) for _ in range(count)]


def _is_bare(env: Env) -> bool:
    """Whether it is a built-in environment, in no wrapper that does anything."""
    inner: Any = env.unwrapped
    plain = _is_ours(type(inner)) and not inner.game.truth_follows_play
    return plain and all(type(layer) in _CHECKS for layer in layers(env))


class Lockstep:
    """Episodes in play. The environments have the same spaces and the same horizon.

    An episode that ends early keeps its last observation in the batch, so that a recurrent state
    keeps its rows.
    """

    def __init__(self, envs: Sequence[Env], agent: Any, seeds: Sequence[int]) -> None:
        self.agent = agent
        self.inners = [single_env(env, "run_episode") for env in envs]
        first: Any = prepare_episode(envs[0], agent, 0)
        self._view = batch_view(first, len(envs))
        self._recorders = None
        if _is_bare(first.env if self._view else first):
            # Most studies are such, and wrappers would take longer than the games.
            self.envs: list[Env] = [*self.inners]
            for inner in self.inners:
                inner.keeps_ledger = True
        else:
            self._view = None
            seen = [first, *(agent.wrap_env(witnessed(env, agent)) for env in envs[1:])]
            pairs = [with_regret(env) for env in seen]
            self.envs = [env for env, _ in pairs]
            self._recorders = [recorder for _, recorder in pairs]
        self._observations = [
            env.reset(seed=seed)[0] for env, seed in zip(self.envs, seeds, strict=True)
        ]
        self.running = list(range(len(envs)))
        agent._begin_batch(self.envs, seeds, self._observations[0])

    def step(self) -> Sequence[Any]:
        """Play a round of each episode that is `running`. It returns every episode's action."""
        batch = stack(self._observations) if self.agent._observes else None
        actions: Sequence[Any] = self.agent._act_batch(self._view(batch) if self._view else batch)
        envs = self.envs
        observations = self._observations
        running = []
        for at in self.running:
            observations[at], _, terminated, truncated, _ = envs[at].step(actions[at])
            if not (terminated or truncated):
                running.append(at)
        self.running = running
        return actions

    def finish(self) -> list[Episode]:
        while self.running:
            self.step()
        if self._recorders:
            return [recorder.so_far() for recorder in self._recorders]
        return [*map(_episode_of, self.inners)]


def _episode_of(inner: SingleEnv) -> Episode:
    ledger = inner.ledger
    assert ledger
    return finish(ledger, ledger.best(ledger.rounds), 0, ledger.losses)
