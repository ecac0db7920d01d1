"""Rankings of the items that follow the class, so that their numbers do not matter to a search."""

import numpy as np

from setlearn_agents.algorithms.class_order import class_order, listed
from setlearn_gym import HypothesisClass
from setlearn_gym.checks import Array, Mask

BY_NUMBER = ""
BY_SHARE = "share"
BY_PEELING = "peeling"
MAX_KEPT = 200  # targets whose peeling is remembered


class Rankings:
    """Each ranking lists all the items. `names` has those that differ from the ones before them.

    - By number.
    - By the share of the hypotheses that call an item good, the least first.
    - By peeling a target: always the bad item that the fewest survivors, but some, call good. Its
      label then refutes as few of them as it can. The other items follow, by their share.
    """

    def __init__(self, hypotheses: HypothesisClass) -> None:
        self.names = [BY_NUMBER]
        self._numbers = np.arange(hypotheses.n_items)
        self._peelings: dict[bytes, tuple[Array, int]] = {}
        matrix = listed(hypotheses)
        if matrix is None:
            return
        rows, self._by_share = class_order(matrix)
        self._matrix = np.ascontiguousarray(matrix[:, self._by_share])
        if not np.array_equal(self._by_share, self._numbers):
            self.names.append(BY_SHARE)
        samples = matrix[rows[[0, len(rows) // 2, -1]]]
        if any(not np.array_equal(self.peeling(each)[0], self._by_share) for each in samples):
            self.names.append(BY_PEELING)

    def items(self, name: str, target: Mask) -> Array:
        if name == BY_PEELING:
            return self.peeling(target)[0]
        return self._by_share if name == BY_SHARE else self._numbers

    def peeling(self, target: Mask) -> tuple[Array, int]:
        """The ranking, and how many items at its start refute a survivor."""
        key = target.tobytes()
        if key not in self._peelings:
            if len(self._peelings) == MAX_KEPT:
                self._peelings.clear()
            peeled = _peel(self._matrix, target[self._by_share])
            ranks = np.concatenate([peeled, np.delete(self._numbers, peeled)])
            self._peelings[key] = self._by_share[ranks], len(peeled)
        return self._peelings[key]


def _peel(matrix: Mask, target: Mask) -> Array:
    """The bad items, in the order in which they refute the fewest survivors.

    >>> _peel(np.array([[0, 0, 0], [1, 0, 1], [1, 1, 0], [1, 0, 0]]) == 1, np.zeros(3, bool))
    array([1, 2, 0])
    """
    alive = np.ones(len(matrix), dtype=bool)
    support = matrix.sum(axis=0)
    peeled: list[int] = []
    while True:
        open_items = np.flatnonzero((support > 0) & ~target)
        if not len(open_items):
            return np.array(peeled, dtype=int)
        item = open_items[support[open_items].argmin()]
        peeled.append(item)
        refuted = alive & matrix[:, item]
        support -= matrix[refuted].sum(axis=0)
        alive &= ~refuted
