"""What a rule works on: a number for each case, from a column or computed.

A test gives a float for each case: 1 for true, 0 for false, and NaN if it is undecided.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from setlearn_gym import InputError
from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.cells import key, quantity
from setlearn_gym.data.labels import truth

Constant = bool | int | float | str
Sign = Callable[[Any, Any], Any]  # np.less, np.equal and the like


class Amounts(NamedTuple):
    """A number for each case, or NaN. The decimal `mark` and the `unit` read a quoted number."""

    values: Array
    mark: str = "."
    unit: str = ""


def decided(result: Mask, *sides: Array | float) -> Array:
    """A test's result, undecided where a side is NaN."""
    values = result.astype(float)
    for side in sides:
        values[np.isnan(side)] = np.nan
    return values


class Operand:
    """Numbers, or the results of a test. `name` is for messages."""

    def __init__(self, name: str, values: Array, mark: str = ".") -> None:
        self.name = name
        self.amounts = Amounts(values, mark)

    @property
    def values(self) -> Array:
        return self.amounts.values

    @property
    def unit(self) -> str:
        return self.amounts.unit

    @property
    def empty(self) -> Mask:
        return np.isnan(self.values)

    def numbers(self) -> Array:
        """The values, for arithmetic."""
        return self.values

    def truths(self, counts: bool = True) -> Array:
        """The values as yes and no. With `counts`, a count is true unless it is 0."""
        values = self.numbers()
        known = values[~np.isnan(values)]
        flags = ((known == 0) | (known == 1)).all() or (abs(known) == 1).all()
        # Without a 0, the values 1 and 2 are more likely codes for yes and no.
        if not flags and not (counts and known.min() == 0 and (known == known.round()).all()):
            stray = known[(known != 0) & (known != 1)][0]
            raise InputError(
                f"{self.name} holds {stray:g}, which is neither yes nor no; compare it with a value"
            )
        return decided(values > 0, values)

    def among(self, constants: Sequence[Constant], any_word: bool) -> Array:
        """Whether each value is one of these. Without `any_word`, a word must be in some cell."""
        found = np.zeros(len(self.values))
        numbers = []
        words = []
        for constant in set(constants):
            if math.isnan(self.read(constant)):
                words.append(constant)
            else:
                numbers.append(self.read(constant))
        found[np.isin(self.values, numbers)] = 1
        found[self.empty] = np.nan
        if words:
            found = np.fmax(found, self._among_words(words, any_word))
        return found

    def compared(self, sign: Sign, constant: Constant) -> Array:
        number = self.read(constant)
        if math.isnan(number):
            raise InputError(f"{self.name} cannot be ordered against {constant!r}")
        return decided(sign(self.values, number), self.values)

    def paired(self, sign: Sign, other: "Operand") -> Array:
        left = self.numbers()
        right = other.numbers()
        return decided(sign(left, right), left, right)

    def read(self, constant: Constant) -> float:
        """A constant as one of these values; NaN for a word."""
        if isinstance(constant, bool):
            return math.nan
        if not isinstance(constant, str):
            return float(constant)
        number, unit = quantity(constant, self.amounts.mark)
        if unit in ("", self.unit) or (not self.unit and unit in "$€£¥₹"):
            return number
        return math.nan

    def _among_words(self, words: Sequence[Constant], any_word: bool) -> Array:
        """1 or 0 for each case, or NaN to leave it as the numbers have it."""
        found = np.full(len(self.values), np.nan)
        for word in words:
            if key(word) == "":
                found[self.empty] = 1
            elif truth(word) is not None:
                found[self.truths(counts=False) == truth(word)] = 1
            else:
                raise InputError(f"{self.name} holds plain numbers, and never {word!r}")
        return found
