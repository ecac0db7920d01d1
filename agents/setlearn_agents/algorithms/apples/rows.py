"""Rows of features that grow one at a time."""

import numpy as np

from setlearn_gym import AppleTask, InputError
from setlearn_gym.checks import Array, Mask


class Rows:
    """Their features and labels as two arrays, whose room doubles when it is full."""

    def __init__(self, width: int) -> None:
        self._cells = np.empty((16, width + 1), dtype=np.float32)
        self._count = 0

    @classmethod
    def of_history(cls, task: AppleTask, learner: str) -> "Rows":
        if not task.n_features:
            raise InputError(f"{learner} learns from features; give the environment data")
        rows = cls(task.n_features)
        if task.history:
            rows._cells = np.column_stack(task.history)
            rows._count = len(task.history.labels)
        return rows

    def __len__(self) -> int:
        return self._count

    @property
    def features(self) -> Array:
        return self._cells[: self._count, :-1]

    @property
    def labels(self) -> Mask:
        return self._cells[: self._count, -1].astype(bool)

    def add(self, features: Array, label: bool = False) -> None:
        if self._count == len(self._cells):
            self._cells = np.concatenate([self._cells, np.empty_like(self._cells)])
        self._cells[self._count, :-1] = features
        self._cells[self._count, -1] = label
        self._count += 1

    def keep(self, which: slice) -> None:
        kept = self._cells[: self._count][which].copy()
        self._cells[: len(kept)] = kept
        self._count = len(kept)
