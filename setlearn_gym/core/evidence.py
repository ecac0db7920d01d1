"""What the observations of an episode have shown about each item."""

from collections import deque
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from setlearn_gym.checks import Array
from setlearn_gym.task import ItemTask


class Evidence:
    """Flags for each sub-environment and item: shown to be positive, shown to be negative.

    It takes the observations of a single or a vector environment, in order from the first.
    """

    def __init__(self, task: ItemTask, copies: int = 1) -> None:
        self.task = task
        self.round = -1
        self._copies = np.arange(copies)
        # By sub-environment, label and item. The last label and the last item stand for "none".
        self._flags = np.zeros((copies, 3, task.n_items + 1), dtype=bool)
        self._item: Any = task.n_items
        self._features: Any = None
        self._offered: deque[Any] = deque(maxlen=task.delay + 1)

    @cached_property
    def _largest_costs(self) -> Any:
        return getattr(self.task.observation_space()["costs"], "high", 1)

    @property
    def positive(self) -> Array:
        return self._flags[:, 1, :-1]

    @property
    def negative(self) -> Array:
        return self._flags[:, 0, :-1]

    def observe(self, observation: Mapping[str, Any]) -> None:
        self.round += 1
        offered = self._item
        if self.task.delay:
            self._offered.append(offered)
            offered = self._offered[0]  # until it is full, no label is shown
        for item, label in self.task.reveals(observation, offered):
            self._flags[self._copies, label, item] = True
        if self.task.offers_items:
            self._item = np.array(observation["item"])
            self._features = observation.get("features")
            if "costs" in observation:
                shares = observation["costs"] / self._largest_costs
                own = () if self._features is None else (self._features,)
                self._features = np.concatenate((*own, shares), axis=-1)

    def vectors(self) -> Array:
        """One row for each sub-environment, laid out as `FeedbackHistory` describes."""
        n = self.task.n_items
        flags = _flag_count(self.task)
        width = flags + 1 + (0 if self._features is None else self._features.shape[-1])
        rows = np.zeros((len(self._copies), width), dtype=np.float32)
        rows[:, :n] = self.positive
        rows[:, n : 2 * n] = self.negative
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
    parts: Any = task.observation_space().spaces
    if "features" in parts:
        low = np.append(low, parts["features"].low)
        high = np.append(high, parts["features"].high)
    if "costs" in parts:
        low = np.append(low, low[:2])
        high = np.append(high, high[:2])
    return spaces.Box(low, high, dtype=np.float32)


def _flag_count(task: ItemTask) -> int:
    return (3 if task.offers_items else 2) * task.n_items
