"""Made-up tables, on which `pretrained` learns. It never sees a real one."""

import math
from typing import Any

import gymnasium as gym
import numpy as np

from setlearn_agents.rl.score_actions import ScoreActions, spaces
from setlearn_gym import Table
from setlearn_gym.checks import Array
from setlearn_gym.core.single import Step
from setlearn_gym.data.columns import Numbers
from setlearn_gym.envs import PrecisionRecallSetEnv

HORIZON = 1_000


def synthetic_table(rng: np.random.Generator) -> Table:
    """Correlated Gaussian columns, some cut to 0/1. The target is the top of a noisy score."""
    n = round(_log_uniform(rng, 200, 4000))
    width = round(_log_uniform(rng, 2, 32))
    mixing = np.eye(width) + rng.uniform(0, 2) * rng.normal(size=(width, width)) / math.sqrt(width)
    x = _standard(rng.normal(size=(n, width)) @ mixing)
    binary = rng.random(width) < rng.uniform(0, 0.7)
    x = _standard(np.where(binary, x > rng.uniform(-1, 1, width), x))

    score = _standard(_hidden_score(x, rng)) + _log_uniform(rng, 0.05, 3) * rng.normal(size=n)
    labels = score > np.quantile(score, 1 - rng.uniform(0.05, 0.9))
    return Table(tuple(Numbers(f"x{i}", column) for i, column in enumerate(x.T)), labels)


def _hidden_score(x: Array, rng: np.random.Generator) -> Any:
    """A half-space, a ball around a row, or a corner."""
    shape = rng.integers(3)
    if shape == 0:
        return x @ rng.normal(size=x.shape[1])
    few = x[:, rng.permutation(x.shape[1])[: rng.integers(1, 6)]]
    if shape == 1:
        return -((few - rng.choice(few)) ** 2).sum(axis=1)
    return (few * rng.choice([-1, 1], few.shape[1]) + rng.normal(0, 0.5, few.shape[1])).min(axis=1)


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _standard(values: Array) -> Any:
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)


class SyntheticTasks(gym.Env[Any, Any]):
    """`ScoreActions` with its training reward, on a new table in each episode."""

    def __init__(self) -> None:
        self.action_space, self.observation_space = spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        table = synthetic_table(self.np_random)
        # The class plays no part here, and this one costs nothing to build.
        env = PrecisionRecallSetEnv(data=table, hypotheses="singletons", horizon=HORIZON)
        self._episode = ScoreActions(env, training=True)
        return self._episode.reset(seed=int(self.np_random.integers(2**32)))

    def step(self, action: Any) -> Step:
        return self._episode.step(action)
