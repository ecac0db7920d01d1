"""An `Agent` where SB3 expects a model."""

import copy
from collections import deque
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv
from stable_baselines3.common.vec_env import VecEnv

from setlearn_agents.core.agent import Agent
from setlearn_gym import InputError
from setlearn_gym.checks import Array
from setlearn_gym.task import NO_LABEL, ItemTask, Task


class AgentAsModel:
    """Give an agent SB3's `predict`, as in `evaluate_policy(AgentAsModel(agent, env), env)`.

    SB3 passes no rewards, so they are worked out from the observations.

    Give it the environment that is played, whose clock it trusts over `episode_start`. Under
    Gymnasium's next-step resets, `predict` is also given an episode's last observation; and
    `evaluate_policy` leaves the flag up in a sub-environment that has had its share of episodes.

    Args:
        agent: The agent. Each sub-environment gets a deep copy, so this one stays as it is.
        env: The environment that is played: one of this library's, or a vector environment or
            `VecEnv` of them. Its task will do too; episodes then begin at `episode_start`, or after
            the horizon.
        seed: The seed from which the agent's seed for each episode is drawn. None gives other
            seeds each time.

    Raises:
        InputError: If `env` has no task of this library, or the agent cannot play that task.
    """

    _env: Any = None  # whose clock it follows
    _clock: Any = None

    def __init__(self, agent: Agent, env: Any, seed: int | None = None) -> None:
        self.agent = agent
        self.task = _task_of(env)
        self._env = env if isinstance(env, gym.Env | VectorEnv | VecEnv) else None
        self._parts: Any = self.task.observation_space()
        self._rng = np.random.default_rng(seed)
        self._players: list[Agent] = []
        copy.deepcopy(agent).reset(self.task, 0)  # an agent that cannot play says so now

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_env": None, "_clock": None}

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
    ) -> tuple[Array, None]:
        """Let the agent learn from an observation, and choose its next action.

        Call it once for each observation, in order, since every call is a round for the agent.

        Args:
            observation: The environment's own Dict observation, or that of a vector environment.
            state: Ignored, since each agent keeps its own.
            episode_start: For each sub-environment, whether this observation is the first of an
                episode. With None, that is told from the environment's clock and the horizon.
            deterministic: Ignored, since a theory agent's exploration is part of it.

        Returns:
            The action, or an array with one for each sub-environment; and None, for SB3's state.

        Raises:
            InputError: If the observation is not a dict, or an episode seems to begin with an
                observation that already shows a label.
        """
        if not isinstance(observation, dict):
            raise InputError("AgentAsModel needs the environment's own Dict observations")
        single = all(np.shape(part) == self._parts[key].shape for key, part in observation.items())
        parts = {key: np.array([part] if single else part) for key, part in observation.items()}
        rows = [dict(zip(parts, row, strict=True)) for row in zip(*parts.values(), strict=True)]
        if len(rows) != len(self._players):
            self._players = [copy.deepcopy(self.agent) for _ in rows]
            self._rounds = np.full(len(rows), self.task.horizon)
            self._actions = [None] * len(rows)
            self._asked: list[deque[tuple[Any, Any]]] = [
                deque(maxlen=self.task.delay + 1) for _ in rows
            ]
            self._clock = None

        starts, ends = self._phases(episode_start)
        for index, (player, row) in enumerate(zip(self._players, rows, strict=True)):
            if ends[index]:  # the environment will ignore this action
                continue
            asked = self._asked[index]  # the latest observations, each with its action
            if starts[index]:
                asked.clear()
                self._check_first(row)
                player.reset(self.task, int(self._rng.integers(2**32)))
            else:
                due = len(asked) > self.task.delay
                player.learn(row, self.task.reward_for(*asked[0], row) if due else 0.0)
            self._actions[index] = player.act(row)
            asked.append((row, self._actions[index]))
        self._rounds = np.where(starts, 1, self._rounds + 1)
        actions = np.array(self._actions)
        return actions[0] if single else actions, None

    def _phases(self, episode_start: Any) -> tuple[Array, Array]:
        """For each sub-environment: does this observation begin an episode, and does it end one?"""
        starts = self._rounds >= self.task.horizon
        if episode_start is not None:
            starts |= np.asarray(episode_start, dtype=bool)
        before = self._clock
        gone = self._env is None or getattr(self._env, "closed", False)
        self._clock = now = None if gone else np.array(_each(self._env, "round"))
        if before is None or now is None or len(now) not in (1, len(starts)):
            return starts, np.zeros_like(starts)
        # A clock that stands still is that of an environment which is not being played.
        ticked = (now == before + 1) & (now == self._rounds)
        return starts & ~ticked | (now == 0) & (before > 0), ticked & (now == self.task.horizon)

    def _check_first(self, row: Any) -> None:
        task = self.task
        if isinstance(task, ItemTask) and any(
            item < task.n_items and label != NO_LABEL for item, label in task.reveals(row, 0)
        ):
            raise InputError(
                "AgentAsModel has lost track of the episodes, since this observation shows a label "
                "and so cannot begin one: give it the environment that is played, or pass a true "
                "episode_start for first observations only"
            )


def _each(env: Any, name: str) -> Any:
    """An attribute of each sub-environment, or the one that they share."""
    inner = getattr(env, "unwrapped", env)
    if hasattr(inner, "get_attr"):
        return inner.get_attr(name)
    return [getattr(inner, name, inner)]


def _task_of(env: Any) -> Task:
    task = _each(env, "task")[0]
    if not isinstance(task, Task):
        raise InputError(f"env must be one of our environments, or its task, not {env!r}")
    return task
