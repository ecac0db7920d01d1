"""`RecordRegret` and `FeedbackHistory` for the native vector environments of `gym.make_vec`."""

from collections import deque
from contextlib import suppress
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from setlearn_gym.checks import Array, whole_number
from setlearn_gym.core.batch import BatchStep, check_space
from setlearn_gym.core.evidence import Evidence, history_space
from setlearn_gym.core.game import Comparators
from setlearn_gym.errors import InputError
from setlearn_gym.limits import MAX_BATCH_CELLS, MAX_BATCH_OBJECTS, MAX_HISTORY_NUMBERS, check_limit
from setlearn_gym.wrappers.episode import Episode, finish
from setlearn_gym.wrappers.inner import batch_env, history_task
from setlearn_gym.wrappers.layers import changed_info, foreign_names, layers


class _Wrapper(VectorWrapper):
    @cached_property
    def autoreset_mode(self) -> AutoresetMode:
        """The autoreset mode, which TorchRL reads and Gymnasium's wrappers do not pass on."""
        return AutoresetMode(self.metadata["autoreset_mode"])


class RecordRegret(_Wrapper):
    """Put the cumulative regret of each sub-environment in `info["regret"]`.

    At a `SAME_STEP` reset the regret is in `info["final_info"]`, with the round's other keys. The
    step that `NEXT_STEP` inserts has 0. Once the truth has changed in answer to the play, the
    regret is NaN and `best_hypothesis` is None until the last step. A wrapper inside this one that
    ends episodes early, or changes the labels or losses in `info`, makes `step` raise an
    `InputError`.

    Args:
        env: A native vector environment, as `gym.make_vec` makes by default. For
            `vectorization_mode="sync"`, pass the single `RecordRegret` in `wrappers` instead.
        buffer_length: The number of finished episodes that `episodes` keeps; by default 100, or
            `num_envs` if that is more.

    Attributes:
        episodes: An `Episode` for each of the latest finished episodes, oldest first.

    Raises:
        InputError: If `env` is another kind of environment or is already in `DictInfoToList`, or
            `buffer_length` is below 1.
        LimitError: If `num_envs` × `horizon` is more than 50,000,000, or one step would keep more
            than 5,000,000 episodes.

    Example:
        >>> envs = gym.make_vec("AppleTasting-v0", 2, n_items=2, stream=([1, 0], [1, 0]))
        >>> envs = RecordRegret(envs)
        >>> _ = envs.reset(seed=0)
        >>> envs.step([1, 0])[4]["regret"].tolist()  # the second discards a good item
        [0.0, 1.0]
    """

    _round = -1  # the rounds that have been counted, once there is an episode

    def __init__(self, env: VectorEnv[Any, Any, Any], buffer_length: int | None = None) -> None:
        self._inner = batch_env(env, "The vector RecordRegret")
        super().__init__(env)
        _check_dict_infos(env, "RecordRegret")
        self._horizon = self._inner.task.horizon
        self._foreign = foreign_names(env)
        check_limit(self._horizon * env.num_envs, MAX_BATCH_CELLS, "num_envs x horizon")
        length = max(100, env.num_envs) if buffer_length is None else buffer_length
        length = whole_number("buffer_length", length)
        what = "the number of episodes to keep from one step"
        check_limit(min(length, env.num_envs), MAX_BATCH_OBJECTS, what, "lower buffer_length")
        self._inner.keeps_ledger = True
        self.episodes: deque[Episode] = deque(maxlen=length)
        self.best_hypothesis = None

    @cached_property
    def best_hypothesis(self) -> Array | None:
        """The comparators of `info["regret"]`, with a row for each sub-environment; or None."""
        return (self._best or self._ledger.best(self._horizon)).members

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observations, info = self.env.reset(seed=seed, options=options)
        self._begin(info)
        return observations, info

    def step(self, actions: Any) -> BatchStep:
        if self._round < 0:
            raise gym.error.ResetNeeded("step() came before RecordRegret's first reset()")
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        if self._foreign and self._ledger.rounds < self._horizon and (terminated | truncated).any():
            raise InputError(f"the vector RecordRegret cannot end early, under {self._foreign}")
        if self._round < self._ledger.rounds:
            self._record(info.get("final_info", info))
        if self._inner.ledger is not self._ledger:
            self._begin(info)
        return observations, rewards, terminated, truncated, info

    def _begin(self, info: dict[str, Any]) -> None:
        assert self._inner.ledger
        self._ledger = self._inner.ledger
        self._ledger.watched = bool(self._foreign)
        self._ledger.follow(self._inner)
        self._best: Comparators | None = None  # a truth that grows with the play has none yet
        self._round = 0
        self._regrets = np.zeros(self.num_envs)
        with suppress(AttributeError):
            del self.best_hypothesis
        if self._ledger.game.truth_follows_play:
            self.best_hypothesis = None
        info |= self._inner.for_all({"regret": self._regrets.copy()})

    def _record(self, info: dict[str, Any]) -> None:
        ledger = self._ledger
        if self._foreign and ledger.rounds == self._round + 1:
            for key, values in ledger.latest.items():
                if values.dtype.kind in "biuf" and not np.allclose(info.get(key, values), values):
                    raise changed_info(key, self._foreign)
        over = ledger.rounds == self._horizon
        if ledger.truth_follows_play(thorough=over):
            if not over:
                self._round = ledger.rounds
                self.best_hypothesis = None
                info |= self._inner.for_all({"regret": np.full(self.num_envs, np.nan)})
                return
            self._best = None
            self._round = 0
            self._regrets = np.zeros(self.num_envs)
        if self._best is None:
            self._best = ledger.best(self._horizon)
            with suppress(AttributeError):
                del self.best_hypothesis
        while self._round < ledger.rounds:
            self._regrets += ledger.losses[self._round] - self._best.losses[self._round]
            self._round += 1
        info |= self._inner.for_all({"regret": self._regrets.copy()})
        if over:
            for copy in range(self.num_envs)[-(self.episodes.maxlen or 0) :]:
                self.episodes.append(finish(ledger, self._best, copy, ledger.losses[:, copy]))


class FeedbackHistory(_Wrapper):
    """Observe what is known so far about each item, with a row for each sub-environment.

    A row is laid out as the observation of `setlearn_gym.wrappers.FeedbackHistory`.

    Args:
        env: A native vector environment of `PrecisionRecallSet-v0`, `AppleTasting-v0` or another
            problem with an `ItemTask`, as `gym.make_vec` makes by default.

    Raises:
        InputError: If `env` is none of those, or is already in `DictInfoToList` or in a wrapper
            that changes its observations.
        LimitError: If the rows would have more than 200,000,000 numbers together.
    """

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        self._inner = batch_env(env, "The vector FeedbackHistory")
        task = history_task(env, self._inner)
        _check_dict_infos(env, "FeedbackHistory")
        super().__init__(env)
        self.single_observation_space = history_space(task)
        what = "an observation of FeedbackHistory"
        check_space(self.single_observation_space, env.num_envs, what, MAX_HISTORY_NUMBERS)
        self.observation_space = batch_space(self.single_observation_space, env.num_envs)
        self._evidence = Evidence(task, env.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        observations, info = self.env.reset(seed=seed, options=options)
        return self._observe(observations), info

    def step(self, actions: Any) -> BatchStep:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        if "final_obs" in info:
            self._evidence.observe(self._inner.final_observation)
            info["final_obs"] = np.fromiter(self._evidence.vectors(), object)
        return self._observe(observations), rewards, terminated, truncated, info

    def _observe(self, observations: Any) -> Array:
        if self._inner.round == 0:
            self._evidence = Evidence(self._evidence.task, self.num_envs)
        self._evidence.observe(observations)
        return self._evidence.vectors()


def _check_dict_infos(env: VectorEnv[Any, Any, Any], user: str) -> None:
    if any(isinstance(layer, gym.wrappers.vector.DictInfoToList) for layer in layers(env)):
        raise InputError(f"the vector {user} must be inside DictInfoToList")
