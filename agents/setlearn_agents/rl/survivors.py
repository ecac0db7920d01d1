"""The observation of a policy that is trained against the search: what the class implies."""

from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from setlearn_gym import AppleTask, HypothesisClass, LimitError
from setlearn_gym.checks import Array, Mask
from setlearn_gym.core.batch import BatchStep
from setlearn_gym.core.evidence import Evidence
from setlearn_gym.task import NO_LABEL
from setlearn_gym.wrappers.inner import batch_env

MAX_HYPOTHESES = 10_000
MAX_CELLS = 5_000_000  # every round multiplies by the class's matrix


def check_listable(hypotheses: HypothesisClass, user: str) -> None:
    if not hypotheses.fits(MAX_HYPOTHESES, MAX_CELLS):
        raise LimitError(
            f"{user} needs a class that can be listed, in at most {MAX_HYPOTHESES:,} hypotheses "
            f"and {MAX_CELLS:,} hypotheses x items, and {hypotheses!r} cannot"
        )


def survivor_space(n_items: int) -> spaces.Box:
    """The space of `Survivors.vectors`' rows."""
    high = np.ones(4 * n_items + 1, dtype=np.float32)
    high[3 * n_items : -1] = np.inf
    return spaces.Box(np.zeros_like(high), high, dtype=np.float32)


class Survivors:
    """What the version space says of each item, for one episode in each sub-environment.

    It takes the observations in order from the first, and no action: a missing label shows a
    discard, so it follows what was really played, whoever chose that.
    """

    def __init__(self, task: AppleTask, num_envs: int = 1) -> None:
        self.evidence = Evidence(task, num_envs)
        self.matrix = np.asarray(task.hypotheses.matrix(), dtype=np.float32)
        self.discards = np.zeros((num_envs, task.n_items), dtype=np.float32)
        self._rows = np.arange(num_envs)
        self._pending: deque[Array] = deque()  # the items whose rounds have yet to show a label

    def observe(self, observation: Mapping[str, Any]) -> None:
        self.evidence.observe(observation)
        self.good, self.bad = self._agreed()
        if len(self._pending) > self.evidence.task.delay:
            cells = self._rows, self._pending.popleft()
            undecided = ~(self.good[cells] | self.bad[cells])
            self.discards[cells] += undecided & (observation["label"] == NO_LABEL)
        self._pending.append(np.array(observation["item"]))

    def vectors(self) -> Array:
        """A row for each sub-environment, with four parts of n items and then the time.

        They are: whether all survivors say 1; whether all say 0; the item on offer, one-hot; how
        often each was discarded while undecided; and the share of the rounds that is left.
        """
        history = self.evidence.vectors()
        n = self.evidence.task.n_items
        offer = history[:, 2 * n : 3 * n]
        time_left = history[:, 3 * n : 3 * n + 1]
        return np.concatenate((self.good, self.bad, offer, self.discards, time_left), axis=1)

    def _agreed(self) -> tuple[Mask, Mask]:
        good = self.evidence.positive
        bad = self.evidence.negative
        # A survivor holds every good item and no bad one.
        marks = (good.astype(np.float32) - bad) @ self.matrix.T
        alive = marks == good.sum(axis=1, keepdims=True)
        votes = alive.astype(np.float32) @ self.matrix
        count = alive.sum(axis=1, keepdims=True)
        # Noise can refute every hypothesis; then only the labels that were shown are left.
        return np.where(count, votes == count, good), np.where(count, votes == 0, bad)


class ObserveSurvivors(VectorWrapper):
    """`Survivors.vectors` as the observations of a native vector environment of apples."""

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        inner: Any = batch_env(env, "ObserveSurvivors")
        super().__init__(env)
        self._inner = inner
        self.single_observation_space = survivor_space(inner.task.n_items)
        self.observation_space = batch_space(self.single_observation_space, env.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        observations, info = self.env.reset(seed=seed, options=options)
        return self._observe(observations), info

    def step(self, actions: Any) -> BatchStep:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        if "final_obs" in info:
            self._survivors.observe(self._inner.final_observation)
            info["final_obs"] = np.fromiter(self._survivors.vectors(), object)
        return self._observe(observations), rewards, terminated, truncated, info

    def _observe(self, observations: Any) -> Array:
        if self._inner.round == 0:
            self._survivors: Survivors = Survivors(self._inner.task, self.num_envs)
        self._survivors.observe(observations)
        return self._survivors.vectors()
