"""The losses of one episode."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from setlearn_gym.core.game import Comparators, Game


class Ledger:
    """The environment writes it, so no wrapper can change a round's loss, or skip or repeat one."""

    def __init__(self, game: Game, truth: Any) -> None:
        self.game, self.truth = game, truth
        self.losses, self.rounds = np.empty(game.task.horizon), 0

    @cached_property
    def best(self) -> Comparators:
        return self.game.comparators(self.truth)

    def enter(self, info: Mapping[str, Any]) -> None:
        self.losses[self.rounds] = self.game.loss(info)
        self.rounds += 1
