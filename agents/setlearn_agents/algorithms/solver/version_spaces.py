"""Every version space of a class, with those that are the same game taken as one."""

import numpy as np

from setlearn_agents.algorithms.class_order import refined
from setlearn_gym.checks import Array, Mask
from setlearn_gym.limits import check_limit

MAX_WORK = 2_500_000_000  # in cells of matrices; a few seconds
# What a call costs beside its cells, and how much more a refinement costs than a cut.
_OVERHEAD = 6_000
_REFINING = 4

Key = tuple[int, bytes]  # a matrix, as its number of rows and its bits


class SpaceGraph:
    """The version spaces that labels can lead to, by number. The whole class is number 0.

    A space is known by the matrix of its contested, distinct columns, sorted. Two spaces with one
    matrix are the same game. Where the sort misses that two are, that costs time and nothing else.

    Attributes:
        order: The class's hypotheses, in the order of the rows of space 0.
        splits: A row for each way in which an item splits a space: the space, its part that says
            1, and its part that says 0. They are in the order of the spaces.
    """

    def __init__(self, matrix: Mask) -> None:
        self.matrices: list[Mask] = []
        self._numbers: dict[Key, int] = {}
        self._seen: dict[Key, tuple[int, Array]] = {}
        self._work = 0
        _, self.order = self._find(matrix)
        splits = []
        for space, rows in enumerate(self.matrices):  # it grows meanwhile
            parts = set()
            for votes in rows.T:
                parts.add((space, self.part(space, votes)[0], self.part(space, ~votes)[0]))
                self._spend(2 * (_OVERHEAD + rows.size))
            splits += sorted(parts)
        self.splits = np.array(splits, dtype=int).reshape(-1, 3)

    def part(self, space: int, side: Mask) -> tuple[int, Array]:
        """The space of some of a space's rows, and which of those rows is each of its own."""
        return self._find(self.matrices[space][side])

    def _find(self, rows: Mask) -> tuple[int, Array]:
        rows = rows[:, rows.any(axis=0) & ~rows.all(axis=0)]
        key = _key(rows)
        if key not in self._seen:
            matrix, order = self._sorted(rows)
            number = self._numbers.setdefault(_key(matrix), len(self.matrices))
            if number == len(self.matrices):
                self.matrices.append(matrix)
            self._seen[key] = number, order
        return self._seen[key]

    def _sorted(self, rows: Mask) -> tuple[Mask, Array]:
        """The distinct columns, sorted without regard to any numbers; and the rows' order."""
        self._spend(2 * _REFINING * (_OVERHEAD + rows.size))
        distinct = {column.tobytes(): place for place, column in enumerate(rows.T)}
        rows = rows[:, list(distinct.values())]
        items = rows.sum(axis=0, dtype=np.uint64)
        known = 0
        while known < len(items):
            self._spend(_REFINING * (_OVERHEAD + rows.size))
            _, items = refined(rows, items)
            _, places, counts = np.unique(items, return_index=True, return_counts=True)
            if len(counts) == known:  # those still tied are most likely symmetric, so any will do
                items[places[counts.argmax()]] ^= np.uint64(1)
            known = len(counts)
        rows = rows[:, items.argsort()]
        order = np.lexsort(rows.T) if rows.size else np.arange(len(rows))
        return rows[order], order

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            what = f"the bracket lists every version space; after {len(self.matrices):,}, its work"
            check_limit(self._work, MAX_WORK, what, "use a smaller class")


def _key(matrix: Mask) -> Key:
    return len(matrix), matrix.tobytes()
