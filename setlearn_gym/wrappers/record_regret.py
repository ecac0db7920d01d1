"""Regret, measured on the environment's side."""

from collections import deque
from typing import Any

import gymnasium as gym

from setlearn_gym.checks import whole_number
from setlearn_gym.errors import InputError
from setlearn_gym.wrappers.episode import Episode, finish
from setlearn_gym.wrappers.inner import single_env


class RecordRegret(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Put the cumulative regret in `info["regret"]` at every step.

    The comparator, `best_hypothesis`, is one member for the whole episode: the best in hindsight
    at its end. The losses come from the environment's own ledger, and regret is never clipped.
    `episodes` keeps the latest `buffer_length` finished episodes.

    >>> env = RecordRegret(gym.make("PrecisionRecallSet-v0", n_items=4, target=[0], horizon=2))
    >>> _ = env.reset(seed=0)
    >>> [env.step([1, 1, 0, 0])[4]["regret"] for _ in range(2)]
    [0.25, 0.5]
    """

    def __init__(self, env: gym.Env[Any, Any], buffer_length: int = 100) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, buffer_length=buffer_length)
        self._inner = single_env(env, "RecordRegret")
        super().__init__(env)
        self.episodes: deque[Episode] = deque(maxlen=whole_number("buffer_length", buffer_length))
        self.best_hypothesis: Any = None
        self._inner.keeps_ledger = True

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._begin()
        return observation, info | {"regret": 0.0}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        if self.best_hypothesis is None:
            raise gym.error.ResetNeeded("step() came before RecordRegret's first reset()")
        observation, reward, terminated, truncated, info = self.env.step(action)
        ended = terminated or truncated
        if self._inner.ledger is not self._ledger and not ended:  # a wrapper inside has reset
            self._begin()
        ledger = self._ledger
        while self._round < ledger.rounds:  # a wrapper inside may play several, or none
            self._regret += ledger.losses.item(self._round) - ledger.best.losses.item(self._round)
            self._round += 1
        if self._round < self._inner.round:
            name = type(self._inner).__name__
            raise InputError(f"{name}.step must pass each round's info to self.ledger.enter")
        info["regret"] = self._regret
        if ended:
            self.episodes.append(self.so_far())
        return observation, reward, terminated, truncated, info

    def so_far(self) -> Episode:
        """The current episode, up to its latest step."""
        ledger = self._ledger
        return finish(ledger.game, ledger.truth, ledger.best, 0, ledger.losses[: ledger.rounds])

    def _begin(self) -> None:
        assert self._inner.ledger
        self._ledger = self._inner.ledger
        self.best_hypothesis = self._ledger.best.members[0]
        self._round, self._regret = 0, 0.0
