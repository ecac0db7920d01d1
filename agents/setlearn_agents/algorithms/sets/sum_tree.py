"""Weights that can be changed, and drawn from, in time that grows as the log of their number."""

from array import array

import numpy as np

from setlearn_gym.checks import Array


class SumTree:
    """Node i holds the sum of nodes 2i and 2i + 1, and the weights are the leaves.

    >>> tree = SumTree(np.array([1.0, 0.0, 3.0]))
    >>> tree.draw(0.2), tree.draw(0.25)
    ((0, 0.25), (2, 0.75))
    """

    def __init__(self, weights: Array) -> None:
        self._leaves = level = 1 << (len(weights) - 1).bit_length()
        self._sums = array("d", [0.0]) * (2 * level)
        sums = np.frombuffer(self._sums)
        sums[level : level + len(weights)] = weights
        while level > 1:
            sums[level // 2 : level] = sums[level : 2 * level : 2] + sums[level + 1 : 2 * level : 2]
            level //= 2

    @property
    def total(self) -> float:
        return self._sums[1]

    def set(self, index: int, weight: float) -> None:
        sums = self._sums
        node = self._leaves + index
        sums[node] = weight
        while node > 1:
            weight += sums[node ^ 1]
            node >>= 1
            sums[node] = weight

    def draw(self, roll: float) -> tuple[int, float]:
        """The index at this share of the total weight, and its own share."""
        sums = self._sums
        leaves = self._leaves
        node = 1
        point = roll * self._sums[1]
        while node < leaves:
            node *= 2
            if point >= sums[node] and sums[node + 1]:  # rounding must not lead to a weight of 0
                point -= sums[node]
                node += 1
        return node - leaves, sums[node] / sums[1]
