"""What the learners over features see of an item: the row [1, x, bumps]."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from setlearn_agents.algorithms.sets.memory import Memory
from setlearn_gym import SetTask
from setlearn_gym.checks import Array, Mask

CLIP = 3.0
CENTRES = 50
SAMPLE = 4_000  # the items from which the width and the scales are taken
KNOWN_ROWS = 4_000  # of each label, in a fit
BLOCK_CELLS = 1_000_000
KEPT_CELLS = 200_000_000  # 800 MB; the rows past them are worked out again in each pass


def stand_ins(items: Mask, most: int, rng: np.random.Generator) -> tuple[Array, float]:
    """These items, or `most` random ones of them; and how many each stands for."""
    listed = np.flatnonzero(items)
    if len(listed) <= most:
        return listed, 1.0
    return rng.choice(listed, most, replace=False), len(listed) / most


def known_stand_ins(memory: Memory, rng: np.random.Generator) -> list[tuple[Array, float]]:
    """Those of the known positives, and those of the known negatives."""
    return [stand_ins(known, KNOWN_ROWS, rng) for known in (memory.positives, memory.negatives)]


class Basis:
    """x is the item's features, clipped. Its bumps are exp(-distance² / h) to a few random items.

    A linear model on x draws one straight boundary; on the bumps it can mark out regions. The
    bumps are centred, and x and the bumps each have a mean squared norm of 1. `linear` and `bumps`
    are the places of [1, x] and of [1, bumps] in a row.
    """

    def __init__(self, task: SetTask, rng: np.random.Generator, centres: int = CENTRES) -> None:
        self.features = task.features
        items, _ = stand_ins(task.available, SAMPLE, rng)
        x = self._clipped(items)
        self.centres = x[rng.choice(len(x), min(centres, len(x)), replace=False)]
        distances = self._distances(x)
        fourth_nearest = np.sort(distances)[:, :4].max(axis=1, initial=0)
        self.width = max(float(np.median(fourth_nearest)), 1e-9)  # h
        bumps = np.exp(-distances / self.width)
        self.shift = bumps.mean(axis=0)
        self.scales = [np.sqrt((part**2).sum() / len(x)) or 1.0 for part in (x, bumps - self.shift)]

        self.size = 1 + x.shape[1] + len(self.centres)
        self.linear = np.arange(1 + x.shape[1])
        self.bumps = np.r_[0, 1 + x.shape[1] : self.size]
        self._kept: Array | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": None}

    def rows(self, items: Array) -> Array:
        kept = self._first_rows()
        if len(kept) == len(self.features):
            return kept[items]
        return self._work_out(items)

    def sample(
        self, groups: Sequence[tuple[Array, float]], labels: Sequence[int]
    ) -> tuple[Array, Array, Array]:
        """The rows, labels and weights of a fit to groups of stand-ins, each with one label."""
        sizes = [len(items) for items, _ in groups]
        rows = self.rows(np.concatenate([items for items, _ in groups])).astype(float)
        return rows, np.repeat(labels, sizes), np.repeat([weight for _, weight in groups], sizes)

    def times(self, weights: Array) -> Array:
        """Every item's row times a vector of weights, or times a matrix."""
        kept = self._first_rows()
        weights = weights.astype(np.float32)
        rest = self._blocks(len(kept), len(self.features))
        return np.concatenate([kept @ weights, *(self._work_out(rows) @ weights for rows in rest)])

    def _first_rows(self) -> Array:
        if self._kept is None:
            count = min(len(self.features), KEPT_CELLS // self.size)
            self._kept = np.empty((count, self.size), dtype=np.float32)
            for rows in self._blocks(0, count):
                self._kept[rows] = self._work_out(rows)
        return self._kept

    def _blocks(self, start: int, stop: int) -> list[slice]:
        step = BLOCK_CELLS // self.size
        return [slice(first, min(first + step, stop)) for first in range(start, stop, step)]

    def _work_out(self, items: Array | slice) -> Array:
        x = self._clipped(items)
        bumps = np.exp(-self._distances(x) / self.width) - self.shift
        parts = (np.ones((len(x), 1)), x / self.scales[0], bumps / self.scales[1])
        return np.hstack(parts, dtype=np.float32)

    def _clipped(self, items: Array | slice) -> Array:
        return self.features[items].clip(-CLIP, CLIP).astype(float)

    def _distances(self, x: Array) -> Array:
        squares = (x**2).sum(axis=1)[:, None] + (self.centres**2).sum(axis=1)
        distances: Array = np.maximum(squares - 2 * x @ self.centres.T, 0)
        return distances
