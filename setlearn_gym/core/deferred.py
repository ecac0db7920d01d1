"""Comparators of which regret needs only a part. The rest is found when it is first read."""

from collections.abc import Callable
from typing import Any

import numpy as np

from setlearn_gym.checks import Array, Mask
from setlearn_gym.core.game import Comparators


class Deferred:
    """An array whose `pending` rows still hold the input from which `work` makes them.

    It owns `rows` and `pending`. `np.asarray` and indexing finish it; `len` and `part` do not.

    >>> squares = Deferred(np.array([4, 3]), np.array([False, True]), np.square)
    >>> len(squares), np.asarray(squares).tolist()
    (2, [4, 9])
    """

    def __init__(self, rows: Array, pending: Mask, work: Callable[[Array], Array]) -> None:
        self._rows = rows
        self._pending = pending
        self._work = work

    def part(self, index: int) -> "Deferred":
        """A copy of `self[index]`, as far as it is finished."""
        return Deferred(self._rows[index].copy(), self._pending[index].copy(), self._work)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if self._pending.any():
            self._rows[self._pending] = self._work(self._rows[self._pending])
            self._pending[:] = False
        return np.array(self._rows, dtype=dtype, copy=copy)

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __len__(self) -> int:
        return len(self._rows)


class DeferredComparators(Comparators):
    """Made from a `Deferred`, which reading `members` finishes."""

    __slots__ = ()

    @property
    def members(self) -> Array:
        return np.asarray(self[0])


def comparator_of(best: Comparators, copy: int) -> Any:
    """A copy of one sub-environment's comparator. What is deferred stays so."""
    if isinstance(best[0], Deferred):
        return best[0].part(copy)
    return best.members[copy].copy()


def finished(member: Any) -> Any:
    return np.asarray(member) if isinstance(member, Deferred) else member
