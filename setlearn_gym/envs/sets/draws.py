"""Sets to draw items from: one for each sub-environment, or one whose items have weights."""

import numpy as np

from setlearn_gym.checks import Array, Mask
from setlearn_gym.envs.sets.words import MAX_BITS, Words, packed

_BLOCK = 512


def sets_of(masks: Mask, weights: Array | None = None) -> "Words | Sets | WeightedSets":
    if weights is not None:
        return WeightedSets(masks, weights)
    n = masks.shape[1]
    return Words(packed(masks)[:, 0], n) if n <= MAX_BITS else Sets(masks)


class Sets:
    """A set for each sub-environment: as masks, as words to count, and as a list to draw from."""

    def __init__(self, masks: Mask) -> None:
        self.masks = masks = np.ascontiguousarray(masks)
        self.words = packed(masks)
        self.sizes = _count(self.words)
        cells = masks.ravel().nonzero()[0]
        self._cells = cells if len(cells) else np.zeros(1, dtype=int)
        self._starts = self.sizes.cumsum() - self.sizes
        self._rows = np.arange(0, masks.size, masks.shape[1])
        self._empty = self.sizes == 0

    def draw(self, rolls: Array, other: "Sets") -> tuple[Array, Mask]:
        """A uniform item of each set, and whether `other` holds it; n and True if it is empty."""
        cells = self._cells.take(self._starts + (rolls * self.sizes).astype(np.intp), mode="clip")
        items = cells - self._rows
        items[self._empty] = self.masks.shape[1]
        return items, other.masks.take(cells, mode="clip") | self._empty

    def overlap(self, other: "Sets") -> Array:
        return _count(self.words & other.words)


def _count(words: Array) -> Array:
    counts: Array = np.bitwise_count(words).sum(axis=1, dtype=np.intp)
    return counts


class WeightedSets:
    """`Sets`, where an item counts for its weight and is drawn in proportion to it."""

    def __init__(self, masks: Mask, weights: Array) -> None:
        self.masks = masks
        self._held = masks * weights
        self.sizes = self._held.sum(axis=1)
        self._running = self._held.cumsum(axis=1)

    def draw(self, rolls: Array, other: "WeightedSets") -> tuple[Array, Mask]:
        items = np.count_nonzero(self._running <= rolls[:, None] * self._running[:, -1:], axis=1)
        last = self.masks.shape[1] - 1
        return items, other.masks[np.arange(len(items)), items.clip(max=last)] | (items > last)

    def overlap(self, other: "WeightedSets") -> Array:
        totals: Array = (self._held * other.masks).sum(axis=1)
        return totals


class _Urn:
    """One set of weighted items. Running totals are slow, so it keeps those of blocks alone."""

    def __init__(self, mask: Mask, weights: Array) -> None:
        self.mask = mask.copy()
        self.items = mask.nonzero()[0]
        self._held = weights.take(self.items, mode="clip")
        self.size = float(self._held.sum())
        self._running = np.add.reduceat(self._held, np.arange(0, len(self.items), _BLOCK)).cumsum()

    def draw(self, roll: float) -> int:
        if not self.size:
            return len(self.mask)
        point = roll * self._running.item(-1)
        block = int(self._running.searchsorted(point, "right"))
        within = self._held[block * _BLOCK : (block + 1) * _BLOCK].cumsum()
        place = within.searchsorted(point - (block and self._running.item(block - 1)), "right")
        return int(self.items[block * _BLOCK + min(int(place), len(within) - 1)])


class WeightedRound:
    """The draws and the true scores of a single environment's plays against one target."""

    def __init__(self, weights: Array, target: Mask) -> None:
        self._weights = weights
        self._hits = weights * target
        self._target = _Urn(target, weights)
        self._take_up(np.zeros_like(target))

    def play(
        self, played: Mask, recall_roll: float, precision_roll: float
    ) -> tuple[int, int, dict[str, float]]:
        if not np.array_equal(played, self._played.mask):  # most learners mostly hold their set
            self._take_up(played)
        return self._target.draw(recall_roll), self._played.draw(precision_roll), dict(self._info)

    def _take_up(self, played: Mask) -> None:
        self._played = _Urn(played, self._weights)
        hits = float(self._hits.take(self._played.items, mode="clip").sum())
        urns = {"precision": self._played, "recall": self._target}
        self._info = {
            key: min(1.0, hits / urn.size) if urn.size else 1.0 for key, urn in urns.items()
        }
