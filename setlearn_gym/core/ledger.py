"""The losses of one episode."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from setlearn_gym.core.game import Comparators, Game


class Ledger:
    """The environment writes it, so no wrapper can change a round's loss, or skip or repeat one.

    `losses` has a row for each round, and in a batch a column for each copy. If it is `watched`,
    `latest` is the last round's info, as the environment gave it.
    """

    def __init__(self, game: Game, truth: Any, *copies: int) -> None:
        self.game, self.truth = game, truth
        self.losses, self.rounds = np.empty((game.task.horizon, *copies)), 0
        self.watched = False
        self.latest: dict[str, Any] = {}
        self._best: tuple[int, Comparators] | None = None

    def best(self, rounds: int) -> Comparators:
        """The comparators of an episode that ends after so many rounds."""
        if self._best is None or self._best[0] != rounds:
            whole = rounds == len(self.losses)
            truth = self.truth if whole else self.game.first_rounds(self.truth, rounds)
            self._best = rounds, self.game.comparators(truth)
        return self._best[1]

    def enter(self, info: Mapping[str, Any]) -> None:
        self.losses[self.rounds] = self.game.loss(info)
        if self.watched:
            self.latest = dict(info)
        self.rounds += 1
