"""Families on a line of items, whose argmax oracles are scans."""

import math

import numpy as np

from setlearn_gym.checks import Array, Mask, whole_number
from setlearn_gym.errors import InputError
from setlearn_gym.hypotheses.base import Indexed, TradeOff


class Thresholds(Indexed):
    """Hypothesis a = 0..n is {x >= a}: the full set comes first and the empty set last.

    Args:
        n_items: The number of items, n, from 1 to 10,000,000.

    Raises:
        InputError: If `n_items` is not a whole number in that range.
    """

    name = "thresholds"
    vc_bound = 1

    def __init__(self, n_items: int) -> None:
        super().__init__(n_items)
        self.size = self.n_items + 1

    def rows(self, indices: Array) -> Mask:
        return self._between(indices, np.array([self.n_items]))

    def advice(self, item: int) -> Mask:
        votes = np.zeros(self.size, dtype=bool)
        votes[: item + 1] = True
        return votes

    def heaviest(self, weights: Array) -> Mask:
        left_out = np.concatenate(([0], np.cumsum(weights)))
        return self.member(int(left_out.argmin()))


class Intervals(Indexed):
    """The empty set, then every run of neighbouring items, by its first item and then its last.

    Args:
        n_items: The number of items, n, from 1 to 10,000,000. There are 1 + n(n + 1)/2 hypotheses.

    Raises:
        InputError: If `n_items` is not a whole number in that range.
    """

    name = "intervals"

    def __init__(self, n_items: int) -> None:
        super().__init__(n_items)
        self.size = 1 + self.n_items * (self.n_items + 1) // 2
        self.vc_bound = min(2, self.n_items)

    def _first_index(self, starts: Array) -> Array:
        earlier: Array = starts * self.n_items - starts * (starts - 1) // 2
        return 1 + earlier

    def member(self, index: int) -> Mask:
        # The same as `rows` for one index, at a tenth of the cost.
        mask = np.zeros(self.n_items, dtype=bool)
        index = self._index(index)
        if index:
            from_end = self.size - 1 - index
            row = (math.isqrt(8 * from_end + 1) - 1) // 2
            mask[self.n_items - 1 - row : self.n_items - from_end + row * (row + 1) // 2] = True
        return mask

    def rows(self, indices: Array) -> Mask:
        # Counted from the end, the runs with one start form the rows of a triangle.
        row = ((np.sqrt(8.0 * (self.size - 1 - indices) + 1) - 1) // 2).astype(np.int64)
        starts = self.n_items - 1 - row
        stops = starts + 1 + indices - self._first_index(starts)
        return self._between(starts, np.where(indices == 0, -1, stops))

    def advice(self, item: int) -> Mask:
        starts = np.arange(item + 1)
        ends = self._first_index(starts + 1)
        edges = np.column_stack((ends - (self.n_items - item), ends)).ravel()
        lengths = np.diff(edges, prepend=0, append=self.size)
        return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)

    def heaviest(self, weights: Array) -> Mask:
        through = np.cumsum(weights)
        return self._run(*_best_run(np.concatenate(([0], through[:-1])), through))

    def trade_off(self, hits: Array, available: Mask) -> TradeOff:
        return self.weighted_trade_off(hits, available)

    def weighted_trade_off(self, hits: Array, sizes: Array) -> TradeOff:
        # A best run can begin and end on items with hits, so the scan need visit no others.
        items = np.flatnonzero(hits != 0)
        own_gains = hits[items].astype(np.result_type(hits, np.int64))
        own_costs = sizes[items]
        gains = np.cumsum(own_gains)
        if sizes.dtype == bool and sizes.all():
            costs = items + 1
        else:
            costs = np.cumsum(sizes)[items]

        def oracle(gain: float, cost: float) -> Mask:
            through = gain * gains - cost * costs
            before = through - (gain * own_gains - cost * own_costs)
            if len(items):
                first, stop = _best_run(before, through)
            else:
                first = 0
                stop = 0
            if stop:
                return self._run(items[first], items[stop - 1] + 1)
            return self._run(0, 0)

        return oracle

    def _run(self, start: int, stop: int) -> Mask:
        mask = np.zeros(self.n_items, dtype=bool)
        mask[start:stop] = True
        return mask


def _best_run(before: Array, through: Array) -> tuple[int, int]:
    """The first (start, stop) with the most through[stop - 1] - before[start] > 0, or (0, 0)."""
    totals = np.maximum.accumulate(through[::-1])[::-1] - before
    start = int(totals.argmax())
    if totals[start] > 0:
        return (start, start + 1 + int(through[start:].argmax()))
    return (0, 0)


class Blocks(Indexed):
    """A partition of the items into equal runs, from left to right; each run is a hypothesis.

    Args:
        n_items: The number of items, from 1 to 10,000,000.
        count: The number of blocks, M in the name "blocks:M".

    Raises:
        InputError: If either is out of range, or `count` does not divide `n_items`.
    """

    def __init__(self, n_items: int, count: int) -> None:
        super().__init__(n_items)
        self.size = whole_number("M in blocks:M", count)
        self.name = f"blocks:{count}"
        self.vc_bound = min(1, count - 1)
        self.length, rest = divmod(self.n_items, self.size)
        if rest:
            raise InputError(
                f"n_items must be a multiple of {count} for {self.name}, not {n_items}"
            )

    def rows(self, indices: Array) -> Mask:
        return self._between(indices * self.length, (indices + 1) * self.length)

    def advice(self, item: int) -> Mask:
        votes = np.zeros(self.size, dtype=bool)
        votes[item // self.length] = True
        return votes

    def heaviest(self, weights: Array) -> Mask:
        return self.member(int(np.reshape(weights, (self.size, -1)).sum(axis=1).argmax()))


class Singletons(Blocks):
    """Hypothesis i is {i}.

    Args:
        n_items: The number of items, and so of hypotheses, from 1 to 10,000,000.

    Raises:
        InputError: If `n_items` is not a whole number in that range.
    """

    def __init__(self, n_items: int) -> None:
        super().__init__(n_items, n_items)
        self.name = "singletons"


class Star(Singletons):
    """Hypothesis i is {0, i}, so the first is {0}.

    Args:
        n_items: The number of items, and so of hypotheses, from 1 to 10,000,000.

    Raises:
        InputError: If `n_items` is not a whole number in that range.
    """

    def __init__(self, n_items: int) -> None:
        super().__init__(n_items)
        self.name = "star"

    def rows(self, indices: Array) -> Mask:
        rows = super().rows(indices)
        rows[:, 0] = True
        return rows

    def advice(self, item: int) -> Mask:
        return super().advice(item) | (item == 0)

    def heaviest(self, weights: Array) -> Mask:
        return super().heaviest(np.concatenate(([0], weights[1:])))
