"""The losses of one episode."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from setlearn_gym.core.game import Comparators, Game
from setlearn_gym.core.watch import Watch


class Ledger:
    """The environment enters each round's loss, so no wrapper can change, skip or repeat it.

    `losses` has a row for each round, and in a vector environment a column for each
    sub-environment. If the ledger is `watched`, `latest` is the last round's info, as the
    environment gave it.
    """

    _env: Any = None  # whose truth this is, unless it is known to stay as drawn
    _watch: Watch | None = None  # until the truth is known to follow the play

    def __init__(self, game: Game, truth: Any, *copies: int) -> None:
        self.game = game
        self.truth = truth
        self.losses = np.empty((game.task.horizon, *copies))
        self.rounds = 0
        self.watched = False
        self.latest: dict[str, Any] = {}
        self._best: tuple[int, Comparators] | None = None

    @property
    def fixed(self) -> bool:
        """Whether the truth is known to stay as it was drawn."""
        return self._env is None

    def follow(self, env: Any) -> None:
        """Keep up with the truth of an environment that has just been reset."""
        # A subclass may play differently, so it does not inherit the promise.
        promised = vars(type(env)).get("fixed_truth") and not self.game.truth_follows_play
        if self.fixed and not promised:
            self._env = env
            self.truth = env.truth
            if self.game.truth_follows_play:
                self._watch = None
            else:
                self._watch = Watch(self.game, self.truth)

    def truth_follows_play(self, thorough: bool = True) -> bool:
        """Whether the game says so, or the truth has changed. It brings `truth` up to date."""
        if self._env is None:
            return False
        if self._env.ledger is self:
            self.truth = self._env.truth
        if self._watch and self._watch.changed(self.truth, self.rounds, thorough):
            self._watch = self._best = None
        return self._watch is None

    def cut(self, rounds: int) -> Any:
        """The truth of an episode that ends after so many rounds."""
        whole = rounds == len(self.losses)
        return self.truth if whole else self.game.first_rounds(self.truth, rounds)

    def best(self, rounds: int, keep: bool = True) -> Comparators:
        """The comparators of such an episode. With `keep` they replace those kept before."""
        self.truth_follows_play()
        if self._best is not None and self._best[0] == rounds:
            return self._best[1]
        best = self.game.comparators(self.cut(rounds))
        if keep:
            self._best = rounds, best
        return best

    def enter(self, info: Mapping[str, Any]) -> None:
        self.losses[self.rounds] = self.game.loss(info)
        if self.watched:
            self.latest = dict(info)
        self.rounds += 1
