"""Families that treat all items alike, whose argmax oracles pick items one by one."""

import math
from functools import cached_property
from itertools import accumulate, chain, combinations

import numpy as np

from setlearn_gym.checks import Array, Mask, whole_number
from setlearn_gym.hypotheses.base import HypothesisClass
from setlearn_gym.limits import MAX_ITEMS, MAX_SPARSITY


class Sparse(HypothesisClass):
    """The sets of at most K items, by size and then in lexicographic order.

    Args:
        n_items: The number of items, from 1 to 10,000,000.
        most: K, from 0 to 10,000. A K above `n_items` gives every set.

    Raises:
        InputError: If either is not a whole number in its range.
    """

    def __init__(self, n_items: int, most: int) -> None:
        self.n_items = whole_number("n_items", n_items, limit=MAX_ITEMS)
        self.most = min(self.n_items, whole_number("K in sparse:K", most, 0, MAX_SPARSITY))
        self.name = f"sparse:{most}"
        self.vc_bound = self.most
        self.size = sum(self._counts())
        self._chances = np.array([count / self.size for count in self._counts()])

    def _counts(self) -> "accumulate[int]":
        """How many hypotheses have 0, 1, ..., K items."""
        return accumulate(
            range(self.most), lambda c, k: c * (self.n_items - k) // (k + 1), initial=1
        )

    def heaviest(self, weights: Array) -> Mask:
        weights = np.asarray(weights)
        items = np.flatnonzero(weights > 0)
        return self._mask(items[np.argsort(-weights[items], kind="stable")[: self.most]])

    def member(self, index: int) -> Mask:
        rank = self._index(index)
        length = 0
        for count in self._counts():
            if rank < count:
                break
            rank -= count
            length += 1
        # Counted from the last set of its size, a set is a number in the combinatorial system.
        rank = math.comb(self.n_items, length) - 1 - rank
        items = []
        for left in range(length, 0, -1):
            low = left - 1
            high = self.n_items - 1
            while low < high:
                middle = (low + high + 1) // 2
                if math.comb(middle, left) <= rank:
                    low = middle
                else:
                    high = middle - 1
            rank -= math.comb(low, left)
            items.append(self.n_items - 1 - low)
        return self._mask(np.array(items, dtype=int))

    def matrix(self) -> Mask:
        self.check_listable()
        rows = np.zeros((self.size, self.n_items + 1), dtype=bool)
        np.put_along_axis(rows, self._items.T, True, axis=1)
        return rows[:, :-1]

    def advice(self, item: int) -> Mask:
        votes: Mask = np.logical_or.reduce(self._items == item, axis=0)
        return votes

    def sample(self, rng: np.random.Generator) -> Mask:
        length = rng.choice(self.most + 1, p=self._chances)
        return self._mask(rng.choice(self.n_items, length, replace=False))

    def samples(self, rng: np.random.Generator, count: int) -> Mask:
        if count == 1:
            return self.sample(rng)[None]
        lengths = rng.choice(self.most + 1, size=(count, 1), p=self._chances)
        rows: Mask = rng.permuted(np.arange(self.n_items) < lengths, axis=1)
        return rows

    @cached_property
    def _items(self) -> Array:
        """Column i holds the items of hypothesis i, padded with n."""
        self.check_countable("advice")
        items = range(self.n_items)
        sets = chain.from_iterable(combinations(items, k) for k in range(self.most + 1))
        padding = (self.n_items,) * self.most
        flat = chain.from_iterable(chosen + padding[len(chosen) :] for chosen in sets)
        table = np.fromiter(flat, dtype=np.min_scalar_type(self.n_items))
        return np.ascontiguousarray(table.reshape(self.size, self.most).T)

    def _mask(self, items: Array) -> Mask:
        mask = np.zeros(self.n_items, dtype=bool)
        mask[items] = True
        return mask


class Powerset(HypothesisClass):
    """Every set: hypothesis i holds item j if bit j of i is 1.

    Args:
        n_items: The number of items, n, from 1 to 10,000,000. There are 2^n hypotheses.

    Raises:
        InputError: If `n_items` is not a whole number in that range.
    """

    name = "powerset"

    def __init__(self, n_items: int) -> None:
        self.n_items = self.vc_bound = whole_number("n_items", n_items, limit=MAX_ITEMS)
        self.size = 1 << self.n_items

    def heaviest(self, weights: Array) -> Mask:
        return np.asarray(weights) > 0

    def member(self, index: int) -> Mask:
        digits = np.frombuffer(self._index(index).to_bytes(self.n_items // 8 + 1, "little"), "u1")
        return np.unpackbits(digits, count=self.n_items, bitorder="little").astype(bool)

    def matrix(self) -> Mask:
        self.check_listable()
        return np.column_stack([self.advice(item) for item in range(self.n_items)])

    def advice(self, item: int) -> Mask:
        self.check_countable("advice")
        return np.tile(np.repeat([False, True], 1 << item), self.size >> (item + 1))

    def sample(self, rng: np.random.Generator) -> Mask:
        return rng.integers(2, size=self.n_items, dtype=bool)

    def samples(self, rng: np.random.Generator, count: int) -> Mask:
        return rng.integers(2, size=(count, self.n_items), dtype=bool)


class Complements(HypothesisClass):
    """The complement of each hypothesis of another class, in the same order.

    Args:
        inner: That class. Its name with "co" in front is this one's, as in "cosingletons".

    Raises:
        MissingMethodError: If `inner` does not know its `size`.
    """

    def __init__(self, inner: HypothesisClass) -> None:
        self.inner = inner
        self.name = f"co{inner.name}"
        self.n_items = inner.n_items
        self.size = inner.size
        self.vc_bound = inner.vc_bound

    def heaviest(self, weights: Array) -> Mask:
        return ~self.inner.heaviest(-np.asarray(weights, dtype=float))

    def member(self, index: int) -> Mask:
        return ~self.inner.member(index)

    def matrix(self) -> Mask:
        self.check_listable()
        return ~self.inner.matrix()

    def advice(self, item: int) -> Mask:
        return ~self.inner.advice(item)

    def sample(self, rng: np.random.Generator) -> Mask:
        return ~self.inner.sample(rng)

    def samples(self, rng: np.random.Generator, count: int) -> Mask:
        return ~self.inner.samples(rng, count)
