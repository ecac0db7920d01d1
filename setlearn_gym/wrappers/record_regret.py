"""Regret, measured on the environment's side."""

import math
from collections import deque
from contextlib import suppress
from functools import cached_property
from numbers import Real
from typing import Any

import gymnasium as gym

from setlearn_gym.checks import whole_number
from setlearn_gym.core.game import Comparators, Leader
from setlearn_gym.core.ledger import Ledger
from setlearn_gym.errors import InputError
from setlearn_gym.wrappers.episode import Episode, finish
from setlearn_gym.wrappers.inner import single_env
from setlearn_gym.wrappers.layers import changed_info, foreign_names, outermost, planned_rounds


class RecordRegret(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Put the cumulative regret in `info["regret"]` at every step.

    The comparator, `best_hypothesis`, is one hypothesis for the whole episode: the best in
    hindsight at its end, also where `TimeLimit` brings that forward. The losses come from the
    environment's own ledger, and regret is never clipped. A wrapper inside this one that changes
    the labels or losses in `info` makes `step` raise an `InputError`.

    If the truth follows the play, that comparator is known only at the last step. Before it, under
    an `adversary`, the comparator is the best of the rounds so far. In a problem of your own, once
    its truth has changed, the regret is NaN and `best_hypothesis` is None; ask `so_far()`.

    Args:
        env: An environment of this package or another `SingleEnv`, in any wrappers.
        buffer_length: The number of finished episodes that `episodes` keeps.

    Attributes:
        episodes: An `Episode` for each of the latest finished episodes, oldest first.

    Raises:
        InputError: If `env` is another kind of environment, or `buffer_length` is below 1.

    Example:
        >>> env = gym.make("PrecisionRecallSet-v0", n_items=4, target=[0], horizon=2)
        >>> env = RecordRegret(env)
        >>> _ = env.reset(seed=0)
        >>> [env.step([1, 1, 0, 0])[4]["regret"] for _ in range(2)]
        [0.25, 0.5]
    """

    _ledger: Ledger  # from the first reset on
    _length: int  # the rounds that the episode will have
    _leader: Leader | None = None
    _best: Comparators | None = None

    def __init__(self, env: gym.Env[Any, Any], buffer_length: int = 100) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, buffer_length=buffer_length)
        self._inner = single_env(env, "RecordRegret")
        super().__init__(env)
        self.episodes: deque[Episode] = deque(maxlen=whole_number("buffer_length", buffer_length))
        self.best_hypothesis = None
        self._round = 0
        self._regret = 0.0
        self._inner.keeps_ledger = True
        self._foreign = foreign_names(env)
        self._kept = False

    @cached_property
    def best_hypothesis(self) -> Any:
        """The comparator of `info["regret"]`; None before a reset, and while it is unknown."""
        return (self._best or self._ledger.best(self._length)).members[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._begin()
        return observation, info | {"regret": 0.0}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        try:
            ledger = self._ledger
        except AttributeError:
            raise gym.error.ResetNeeded("step() came before RecordRegret's first reset()") from None
        now = self._round
        observation, reward, terminated, truncated, info = self.env.step(action)
        if ledger.watched or terminated or truncated or not now + 1 == ledger.rounds < self._length:
            self._record(info, terminated or truncated)
        else:  # `_count` for one round in the middle: most steps are such, and a call is slow
            self._regret += ledger.losses.item(now) - self._best_losses.item(now)
            self._round = now + 1
        info["regret"] = self._regret
        return observation, reward, terminated, truncated, info

    def _record(self, info: dict[str, Any], ended: bool) -> None:
        """Count a step in which a wrapper inside may have played several rounds, or none."""
        if self._inner.ledger is not self._ledger and not ended:  # a wrapper inside has reset
            self._begin()
        played = self._ledger.rounds - self._round
        self._check_ledger(info, played)
        self._correct_length(ended)
        if self._ledger.rounds == self._length:
            self._finish(played)
        elif self._ledger.truth_follows_play(thorough=False):
            self._count_against_leader()
        else:
            self._count()

    def _check_ledger(self, info: dict[str, Any], played: int) -> None:
        """Refuse a ledger that lacks a round, or that a wrapper's `info` contradicts."""
        if self._ledger.rounds < self._inner.round:
            name = type(self._inner).__name__
            raise InputError(f"{name}.step must pass each round's info to self.ledger.enter")
        if not self._foreign or played != 1 or self._inner.ledger is not self._ledger:
            return
        for key, value in self._ledger.latest.items():
            shown = info.get(key, value)
            if isinstance(value, Real) and not math.isclose(shown, value, rel_tol=1e-6):
                raise changed_info(key, self._foreign)

    def _correct_length(self, ended: bool) -> None:
        """Plan again if the episode has ended early, or has outlasted its plan."""
        rounds = self._ledger.rounds
        if ended and rounds != self._length:
            self._plan(rounds)
        elif rounds > self._length:
            self._plan(len(self._ledger.losses))

    def _finish(self, played: int) -> None:
        if self._ledger.truth_follows_play():  # only now is its comparator known
            self._plan(self._length)
        self._count()
        if played > 0 or not self._kept:
            self._kept = True
            self.episodes.append(self.so_far())

    def _find_comparator(self) -> None:
        self._best = self._ledger.best(self._length)
        self._best_losses: Any = self._best.losses

    def _count(self) -> None:
        ledger = self._ledger
        if self._best_losses is None:
            self._find_comparator()
        while self._round < ledger.rounds:
            self._regret += ledger.losses.item(self._round) - self._best_losses.item(self._round)
            self._round += 1

    def _count_against_leader(self) -> None:
        ledger = self._ledger
        if not self._round and ledger.game.truth_follows_play:
            self._leader = ledger.game.leader()
            self._lost = 0.0
        if self._leader is None:
            self._round = ledger.rounds
            self._regret = math.nan
            self.best_hypothesis = None
            return
        while self._round < ledger.rounds:
            self._lost += ledger.losses.item(self._round)
            self._leader.add(ledger.truth, self._round)
            self._round += 1
        self._regret = self._lost - self._leader.loss
        self.best_hypothesis = self._leader.member

    def so_far(self) -> Episode:
        """The current episode as if it ended now, against the comparator of the rounds so far.

        Raises:
            InputError: If no round of the episode has been played.
        """
        ledger: Ledger | None = getattr(self, "_ledger", None)  # None before the first reset
        if ledger is None or not ledger.rounds:
            if self._foreign:
                cause = f", or it ended at once under {self._foreign}"
            else:
                cause = ""
            raise InputError(
                f"the episode has no round to report: so_far() came before its first step(){cause}"
            )
        losses = ledger.losses[: ledger.rounds]
        return finish(ledger, ledger.best(ledger.rounds, keep=False), 0, losses)

    def _begin(self) -> None:
        assert self._inner.ledger
        ledger = self._ledger = self._inner.ledger
        ledger.follow(self._inner)
        ledger.watched = bool(self._foreign) or not ledger.fixed
        self._kept = False
        self._plan(planned_rounds(outermost(self), self._inner.task.horizon))
        if ledger.fixed:
            self._find_comparator()
        else:  # a truth that grows with the play has no comparator yet
            ledger.cut(self._length)  # a game that cannot be cut says so now
            if ledger.game.truth_follows_play:
                self.best_hypothesis = None

    def _plan(self, length: int) -> None:
        """Count from the start, against the comparator of an episode of this length."""
        self._best = self._best_losses = None
        self._length = length
        self._round = 0
        self._regret = 0.0
        with suppress(AttributeError):  # vars(self) would slow every later access
            del self.best_hypothesis
