"""What the observations of an episode have shown about each item."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from setlearn_gym.checks import Array
from setlearn_gym.task import ItemTask


class Evidence:
    """Flags for each copy and item: shown to be positive, shown to be negative.

    It takes the observations of one environment, or those of a batch, in order from the first.
    """

    def __init__(self, task: ItemTask, copies: int = 1) -> None:
        self.task = task
        self.round = -1
        self._copies = np.arange(copies)
        # By copy, label and item. The last label and the last item soak up "none".
        self._flags = np.zeros((copies, 3, task.n_items + 1), dtype=bool)
        self._item: Any = task.n_items
        self._features: Any = None

    @property
    def positive(self) -> Array:
        return self._flags[:, 1, :-1]

    @property
    def negative(self) -> Array:
        return self._flags[:, 0, :-1]

    def observe(self, observation: Mapping[str, Any]) -> None:
        self.round += 1
        for item, label in self.task.reveals(observation, self._item):
            self._flags[self._copies, label, item] = True
        if self.task.offers_items:
            self._item, self._features = np.array(observation["item"]), observation.get("features")

    def vectors(self) -> Array:
        """One row for each copy, laid out as `FeedbackHistory` describes."""
        n = self.task.n_items
        flags = _flag_count(self.task)
        width = flags + 1 + (0 if self._features is None else self._features.shape[-1])
        rows = np.zeros((len(self._copies), width), dtype=np.float32)
        rows[:, :n], rows[:, n : 2 * n] = self.positive, self.negative
        if self.task.offers_items:
            rows[self._copies, 2 * n + self._item] = 1
        rows[:, flags] = 1 - self.round / self.task.horizon
        if self._features is not None:
            rows[:, flags + 1 :] = self._features
        return rows


def history_space(task: ItemTask) -> spaces.Box:
    """The space of `Evidence.vectors`' rows."""
    low = np.zeros(_flag_count(task) + 1, dtype=np.float32)
    high = low + 1
    if isinstance(features := task.observation_space().spaces.get("features"), spaces.Box):
        low, high = np.append(low, features.low), np.append(high, features.high)
    return spaces.Box(low, high, dtype=np.float32)


def _flag_count(task: ItemTask) -> int:
    return (3 if task.offers_items else 2) * task.n_items
