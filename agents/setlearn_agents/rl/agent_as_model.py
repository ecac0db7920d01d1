"""An `Agent` where SB3 expects a model."""

import copy
from typing import Any

import numpy as np

from setlearn_agents.agent import Agent
from setlearn_gym import InputError
from setlearn_gym.checks import Array
from setlearn_gym.task import Task


class AgentAsModel:
    """Give an agent SB3's `predict`, as in `evaluate_policy(AgentAsModel(agent, env), env)`.

    `env` is a task, or any environment or `VecEnv` of ours. Each sub-environment gets a copy of the
    agent. SB3 passes no rewards, so they are worked out from the observations, and `deterministic`
    is ignored: a theory agent's exploration is part of it.
    """

    def __init__(self, agent: Agent, env: Any, seed: int | None = None) -> None:
        self.agent, self.task = agent, _task_of(env)
        self._parts: Any = self.task.observation_space()
        self._rng = np.random.default_rng(seed)
        self._players: list[Agent] = []
        copy.deepcopy(agent).reset(self.task, 0)  # an agent that cannot play says so now

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
    ) -> tuple[Array, None]:
        if not isinstance(observation, dict):
            raise InputError("AgentAsModel needs the environment's own Dict observations")
        single = all(np.shape(part) == self._parts[key].shape for key, part in observation.items())
        batch = {key: np.array([part] if single else part) for key, part in observation.items()}
        rows = [dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)]
        if len(rows) != len(self._players):
            self._players = [copy.deepcopy(self.agent) for _ in rows]
            self._rounds, self._actions = np.full(len(rows), self.task.horizon), [None] * len(rows)

        starts = self._rounds >= self.task.horizon
        if episode_start is not None:
            starts |= np.asarray(episode_start, dtype=bool)
        for index, (player, row) in enumerate(zip(self._players, rows, strict=True)):
            if starts[index]:
                player.reset(self.task, int(self._rng.integers(2**32)))
            else:
                player.learn(row, self.task.implied_reward(self._actions[index], row))
            self._actions[index] = player.act(row)
        self._rounds = np.where(starts, 1, self._rounds + 1)
        actions = np.array(self._actions)
        return actions[0] if single else actions, None


def _task_of(env: Any) -> Task:
    if hasattr(env, "get_attr"):
        task = env.get_attr("task", [0])[0]
    else:
        task = getattr(getattr(env, "unwrapped", None), "task", env)
    if not isinstance(task, Task):
        raise InputError(f"env must be one of our environments, or its task, not {env!r}")
    return task
