"""U of docs/proofs.md: the most that a hypothesis can plausibly have earned so far."""

import math
from functools import partial

import numpy as np

from setlearn_agents.algorithms.sets.base import Feedback
from setlearn_gym import SetTask
from setlearn_gym.checks import Array, Mask
from setlearn_gym.hypotheses.frontier import visit_vertices


class BestReward:
    """The largest t g of a hypothesis, less a penalty for what the draws say against it.

    A hypothesis of the size n and the recall r has the precision r M / n, where M is the target's
    size. Recall draws tell r. The kinds of the hits tell M, since the balance
    X(M) = Σ (M a - n b) / (M + n) over the plays has the mean 0 at the true one.
    """

    def __init__(self, task: SetTask) -> None:
        self.task = task
        self.penalty = 4 / math.sqrt(task.horizon)
        self.round = 0  # t
        self.hits = np.zeros(task.n_items, dtype=np.int32)  # the recall draws of each item
        self.lows, self.highs = _cells(int(task.available.sum()), task.horizon)
        self.balance = np.zeros(len(self.lows))  # X at the low end of each cell
        self.unbalanced: dict[int, list[int]] = {}  # by the size played, the hits a and b not in it

    def add(self, played: Mask, feedback: Feedback) -> None:
        self.round += 1
        recalled = False
        if feedback.recall_item is not None:
            self.hits[feedback.recall_item] += 1
            recalled = bool(played[feedback.recall_item])
        if recalled or feedback.label:
            counts = self.unbalanced.setdefault(int(np.count_nonzero(played)), [0, 0])
            counts[0] += recalled
            counts[1] += feedback.label

    def upper(self, at_least: float = 0) -> float:
        """U, or `at_least` if that is more. It splits squares of cells until none can do better."""
        for size, (recalled, found) in self.unbalanced.items():
            self.balance += (self.lows * recalled - size * found) / (self.lows + size)
        self.unbalanced.clear()
        smallest, heights = self._frontier()
        values = partial(self._values, int(self.hits.sum()), smallest, heights)
        best = max(self.round / 2, at_least)
        width = 1 << (len(self.lows) - 1).bit_length()
        corners = np.array([[0], [self.highs.searchsorted(smallest)]])  # the first cells of M and n
        while corners.size:
            best = max(best, values(corners, 1).max())
            corners = corners[:, values(corners, width) > best]
            width //= 2
            quarters = np.array([[0, 0, width, width], [0, width, 0, width]])
            corners = (corners[:, :, None] + quarters[:, None]).reshape(2, -1)
            corners = corners[:, corners.max(axis=0, initial=0) < len(self.lows)]
        return float(best)

    def _frontier(self) -> tuple[int, Array]:
        """The least size of a hypothesis, and the most hits k at the high end of each cell."""
        corners: dict[int, int] = {}
        visit_vertices(
            self.task.hypotheses,
            self.hits,
            self.task.available,
            lambda vertex: corners.update({vertex.size: vertex.hits}),
        )
        sizes, hits = np.transpose(sorted(corners.items()))
        return int(sizes[0]), np.interp(self.highs, sizes, hits)

    def _values(
        self, draws: int, smallest: int, heights: Array, corners: Array, width: int
    ) -> Array:
        """The value on each square of cells, after i `draws`, with each term in its favour."""
        last = np.minimum(corners + width, len(self.lows)) - 1
        ratio = self.highs[last[0]] / np.maximum(self.lows[corners[1]], smallest)  # M / n
        height = heights[last[1]]
        recall = np.ones(len(ratio))
        if draws:
            stretch = self.round / (4 * self.penalty * draws**2)  # e
            least = height / draws + stretch
            recall = np.minimum(1, np.clip(1 / ratio, least, least + stretch * ratio))
        doubt = np.maximum(0, self.balance[corners[0]]) ** 2
        doubt += np.maximum(0, draws * recall - height) ** 2
        score = (recall + np.minimum(1, recall * ratio)) / 2
        values: Array = self.round * score - self.penalty * doubt
        return values


def _cells(largest: int, horizon: int) -> tuple[Array, Array]:
    """The ends of runs of sizes from 1 to the largest, each within a ratio of 1 + 1/(4 √T)."""
    ratio = 1 + 1 / (4 * math.sqrt(horizon))
    lows = [1]
    while lows[-1] * ratio < largest:
        lows.append(math.floor(lows[-1] * ratio) + 1)
    return np.array(lows), np.array([*(low - 1 for low in lows[1:]), max(1, largest)])
