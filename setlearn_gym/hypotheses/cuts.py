"""Hypothesis classes on the rows of a table, made of cuts through its features.

They keep the bin that each cell falls in and the bins that each cut takes, never the labels.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from setlearn_gym.checks import Array, Mask, frozen
from setlearn_gym.data import Table
from setlearn_gym.data.columns import Column, Numbers
from setlearn_gym.hypotheses.base import Indexed, TradeOff
from setlearn_gym.limits import MAX_BOX_STUMPS, MAX_COST_SPAN, check_limit

QUANTILES = np.arange(1, 17) / 17


class Cuts(Indexed):
    """A class that can total the weights of all its hypotheses at once, and put each in words."""

    @abstractmethod
    def _totals(self, weights: Array) -> Array:
        """The total weight of every hypothesis, without listing them."""

    @abstractmethod
    def _as_rule(self, index: int) -> str:
        """A hypothesis as a rule on the table's columns, such as "income > 1200"."""

    def heaviest(self, weights: Array) -> Mask:
        return self.member(int(self._totals(weights).argmax()))

    def trade_off(self, hits: Array, available: Mask) -> TradeOff:
        gains = self._totals(hits)
        costs = self._totals(available)
        return lambda gain, cost: self.member(int((gain * gains - cost * costs).argmax()))

    def weighted_trade_off(self, hits: Array, sizes: Array) -> TradeOff:
        return self.trade_off(hits, sizes)

    def describe(self, member: Mask) -> str:
        return self._as_rule(int(self._totals(2.0 * member - 1).argmax()))

    def _distinct(self, n_columns: int) -> Array:
        """The indices of the hypotheses that repeat no earlier one, found without listing them.

        Equal sets have equal totals. Unequal ones agree under each random weighting with a
        probability of at most 1/`top`, and `top` keeps every sum exact.
        """
        top = 2**52 // (self.n_items * n_columns**2)
        rng = np.random.default_rng(0)
        weightings = rng.integers(top, size=(math.ceil(90 / math.log2(top)), self.n_items))
        prints = np.array([self._totals(weights) for weights in weightings])
        order = np.lexsort(prints)
        changes = (np.diff(prints[:, order], prepend=-1) != 0).any(axis=0)
        return np.sort(order[changes])


class Stumps(Cuts):
    """Decision stumps: one feature of a table is `>` or `<=` one of its quantiles i/17.

    The order is: the empty set, the full set, then by feature and by rising cut, `>` before `<=`. A
    stump that holds the same rows as an earlier one is dropped.

    Args:
        table: The table whose rows are the items. Its labels are not read.
    """

    name = "stumps"

    def __init__(self, table: Table) -> None:
        super().__init__(len(table))
        self.bins = np.empty((len(table.columns), len(table)), dtype=np.uint8)
        cuts = [(0, 0, 0)]
        self._words = ["no row", "every row"]
        for index, column in enumerate(table.columns):
            self.bins[index], ranges = _cut(column)
            for low, high, inside, outside in ranges:
                cuts.append((index, low, high))
                self._words += [inside, outside]
        frozen(self.bins)
        self.offsets = np.concatenate(([0], np.cumsum(self.bins.max(axis=1) + 1, dtype=int)))

        # A stump holds the rows whose bin in one column is in [low, high), or all the others.
        self.column, self.low, self.high = np.repeat(cuts, 2, axis=0).T
        self.high = np.minimum(self.high, np.diff(self.offsets)[self.column])
        self.low = np.minimum(self.low, self.high)
        self.negated = np.arange(len(self.column)) % 2 == 1
        kept = self._distinct(len(self.bins))
        self.column = self.column[kept]
        self.low = self.low[kept]
        self.high = self.high[kept]
        self.negated = self.negated[kept]
        self._words = [self._words[index] for index in kept]
        self.size = len(kept)

    def rows(self, indices: Array) -> Mask:
        return self._holds(self.bins[self.column[indices]], indices[:, None])

    def advice(self, item: int) -> Mask:
        return self._holds(self.bins[self.column, item], slice(None))

    def _holds(self, bins: Array, which: Array | slice) -> Mask:
        holds: Mask = ((self.low[which] <= bins) & (bins < self.high[which])) != self.negated[which]
        return holds

    def _totals(self, weights: Array) -> Array:
        histogram = np.concatenate([np.bincount(bins, weights) for bins in self.bins])
        return self._gather(histogram, self._swallows(weights))

    def _swallows(self, weights: Array) -> bool:
        """Whether rounding could lose a weight in one running sum over the bins of all columns."""
        sizes = np.abs(weights, dtype=float)
        least = float(sizes.min(where=sizes > 0, initial=np.inf))
        return len(self.bins) * float(sizes.sum()) > MAX_COST_SPAN * least

    def _gather(self, histogram: Array, apart: bool = False) -> Array:
        """Turn sums over each bin into sums over each stump, along the first axis.

        With `apart` each column has a running sum of its own, which is slower but rounds less.
        """
        first = self.offsets[self.column]
        if apart:
            columns = np.split(histogram, self.offsets[1:-1])
            running = np.concatenate([*map(_running, columns)])
            first = first + self.column
        else:
            running = _running(histogram)
        totals: Array = running[first + self.high] - running[first + self.low]
        totals[self.negated] = running[self.offsets[1]] - totals[self.negated]
        return totals

    def _as_rule(self, index: int) -> str:
        return self._words[index]


class Boxes(Cuts):
    """Conjunctions of two decision stumps: the intersections of the stumps i <= j of a table.

    The order is by i and then by j. A box that holds the same rows as an earlier one is dropped.

    Args:
        table: The table whose rows are the items. Its labels are not read.

    Raises:
        LimitError: If the table has more than 3,500 stumps, which is about 100 numeric columns.
    """

    name = "boxes"

    def __init__(self, table: Table) -> None:
        super().__init__(len(table))
        self.stumps = Stumps(table)
        what = "boxes score every pair of stumps, but the number of stumps"
        check_limit(self.stumps.size, MAX_BOX_STUMPS, what, "drop some columns, or use stumps")
        self._first, self._second = np.triu_indices(self.stumps.size)
        kept = self._distinct(len(self.stumps.bins))
        self._first = self._first[kept]
        self._second = self._second[kept]
        self.size = len(kept)

    def rows(self, indices: Array) -> Mask:
        return self.stumps.rows(self._first[indices]) & self.stumps.rows(self._second[indices])

    def advice(self, item: int) -> Mask:
        votes = self.stumps.advice(item)
        return votes[self._first] & votes[self._second]

    def _totals(self, weights: Array) -> Array:
        # One histogram for each pair of columns holds all that any box needs.
        rows = np.flatnonzero(weights)
        bins = self.stumps.bins[:, rows]
        offsets = self.stumps.offsets
        weights = np.asarray(weights, dtype=float)[rows]
        pairs = np.empty((offsets[-1], offsets[-1]))
        spans = [slice(*offsets[column : column + 2]) for column in range(len(bins))]
        lengths = np.diff(offsets)
        for one, span in enumerate(spans):
            wide = bins[one].astype(np.intp)
            for other in range(one, len(spans)):
                cells = wide * lengths[other] + bins[other]
                block = np.bincount(cells, weights, minlength=lengths[one] * lengths[other])
                pairs[span, spans[other]] = block.reshape(lengths[one], -1)
                pairs[spans[other], span] = pairs[span, spans[other]].T
        apart = self.stumps._swallows(weights)
        totals = self.stumps._gather(self.stumps._gather(pairs, apart).T, apart)
        return totals[self._first, self._second]

    def _as_rule(self, index: int) -> str:
        sides = {int(self._first[index]), int(self._second[index])}
        return " and ".join(self.stumps._as_rule(side) for side in sorted(sides - {1} or sides))


def _running(histogram: Array) -> Array:
    """The sums of the first 0, 1, 2, ... bins."""
    return np.insert(np.cumsum(histogram, axis=0), 0, 0, axis=0)


def _cut(column: Column) -> tuple[Array, Iterator[tuple[int, int, str, str]]]:
    """A column's bins, and for each `>` stump its range of bins, its words and its opposite's."""
    name = column.name
    values = column.values
    if isinstance(column, Numbers):
        cuts = np.unique(np.quantile(values, QUANTILES))
        return np.searchsorted(cuts, values), (
            (index + 1, len(cuts) + 1, f"{name} > {cut:.6g}", f"{name} <= {cut:.6g}")
            for index, cut in enumerate(cuts)
        )
    # A 0/1 feature has one cut that parts the rows, unless even its lowest quantile is 1.
    has_cut = len(values) - column.counts() > (len(values) - 1) // 17
    return values, (
        (code, code + 1, f"{name} is {level}", f"{name} is not {level}")
        for code, level in enumerate(column.levels)
        if has_cut[code]
    )
