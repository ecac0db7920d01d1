"""Sets of members as the bits of an integer, so that a split by an item is one `&`."""

from functools import cached_property

import numpy as np

from setlearn_gym.checks import Mask
from setlearn_gym.hypotheses import Complements, HypothesisClass, Matrix, Powerset, Sparse
from setlearn_gym.hypotheses.base import Indexed
from setlearn_gym.hypotheses.matrix import distinct_rows

_CACHED_BITS = 2**31


def pack(votes: Mask) -> int:
    return int.from_bytes(np.packbits(votes, bitorder="little").tobytes(), "little")


class VersionSpaces:
    """The subsets of a class, as bit sets in which bit i stands for member i."""

    def __init__(self, hypotheses: HypothesisClass) -> None:
        hypotheses.check_countable("a version space")
        self.hypotheses = hypotheses
        self._ones: dict[int, int] = {}

        built_in = isinstance(hypotheses, Indexed | Sparse | Powerset | Complements)
        distinct = np.ones(hypotheses.size, dtype=bool)
        if isinstance(hypotheses, Matrix) or not built_in:
            distinct[:] = False
            distinct[distinct_rows(np.asarray(hypotheses.matrix(), dtype=bool))] = True
        self.everyone = pack(distinct)  # the whole class, without repeats

    def ones(self, item: int) -> int:
        """The members that say 1 on an item."""
        if item not in self._ones:
            if len(self._ones) * self.hypotheses.size > _CACHED_BITS:
                self._ones.clear()
            self._ones[item] = pack(self.hypotheses.advice(item))
        return self._ones[item]

    def split(self, members: int, item: int) -> tuple[int, int]:
        """V0 and V1: those of `members` that say 0 on an item, and those that say 1."""
        ones = members & self.ones(item)
        return members ^ ones, ones

    @cached_property
    def columns(self) -> list[int]:
        """`ones` for every item."""
        self.hypotheses.check_listable()
        return [self.ones(item) for item in range(self.hypotheses.n_items)]
