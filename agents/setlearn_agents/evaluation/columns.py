"""The columns that a rule names, each with its type: number, yes/no, text, category or date."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from setlearn_agents.evaluation.dates import Dates, column_dates, length, read_dates
from setlearn_agents.evaluation.operands import Amounts, Constant, Operand, Sign, decided
from setlearn_gym import InputError
from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.cells import (
    are_codes,
    decimal_mark,
    is_date,
    key,
    listing,
    quantity,
    spelling,
    tidy,
)
from setlearn_gym.data.coding import Cells, NumberCoding
from setlearn_gym.data.encoding import SAMPLE_ROWS, encode, named_cells
from setlearn_gym.data.labels import truth
from setlearn_gym.data.origin import origin

MAX_EXACT = 2**53  # from here on, a float skips whole numbers
_GRADE = re.compile(r"[a-k]\d?")


class TextColumn(Operand):
    """Cells as they were typed. Its `values` are the numbers among them, as a table reads those."""

    def __init__(self, name: str, column: Any, mark: str) -> None:
        self.name = name
        self.column = column
        self.mark = mark

    @cached_property
    def cells(self) -> Cells:
        return named_cells(self.column)

    @cached_property
    def empty(self) -> Mask:
        empty: Mask = (self.cells.keys == "")[self.cells.codes]
        return empty

    @cached_property
    def amounts(self) -> Amounts:  # type: ignore[override]
        if self._yes_or_no:
            return Amounts(self.truths())
        mark = self.cells.better_mark(self.mark, self.cells.rows)
        if not _are_amounts(self.cells, mark):
            return Amounts(np.full(len(self.column), np.nan))
        numbers, unit = self.cells.numbers(mark)
        return Amounts(numbers[self.cells.codes], mark, unit)

    def numbers(self) -> Array:
        if self._only_words:
            raise InputError(f"{self.name} holds text such as {self._example!r}, not numbers")
        if self.unit == "%":
            raise InputError(
                f"{self.name} holds percentages, and 5% could be 5 or 0.05; compare it with a "
                "value such as '5%', or give a function"
            )
        return self.values

    def truths(self, counts: bool = True) -> Array:
        if not any(word.isalpha() and truth(word) is not None for word in self.cells.keys):
            return super().truths(counts)
        return self._each(truth)

    def read(self, constant: Constant) -> float:
        if self._only_words or self._yes_or_no:
            return math.nan
        if self.unit == "%" and not isinstance(constant, str | bool) and 0 < abs(constant) <= 1:
            raise InputError(
                f"{self.name} holds percentages, so {constant:g} could mean two things; write "
                f"'{constant:g}%' or '{100 * constant:g}%', in quotes"
            )
        return super().read(constant)

    def compared(self, sign: Sign, constant: Constant) -> Array:
        if self._levels:
            if spelling(constant) not in self._levels:
                raise InputError(f"{self.name} has {listing(self._levels)}, but not {constant!r}")
            ranks = self._ranks(self._levels)
            return decided(sign(ranks, self._levels.index(spelling(constant))), ranks)
        if self._yes_or_no and not isinstance(constant, str):
            return decided(sign(self.values, constant), self.values)
        if not self._only_words:
            return super().compared(sign, constant)
        levels = self._grades([key(constant)])
        ranks = self._ranks(levels)
        return decided(sign(ranks, levels.index(key(constant))), ranks)

    def paired(self, sign: Sign, other: Operand) -> Array:
        if not isinstance(other, TextColumn):
            return super().paired(sign, other)
        if self._levels and self._levels == other._levels:
            levels = self._levels
        elif not (self._only_words or other._only_words or self._levels or other._levels):
            if self.unit != other.unit:
                return super().paired(sign, other)
            return decided(sign(self.values, other.values), self.values, other.values)
        elif sign in (np.equal, np.not_equal):
            levels = list({*self._spellings, *other._spellings})
        else:
            levels = self._grades(other._spellings)
        left = self._ranks(levels)
        right = other._ranks(levels)
        return decided(sign(left, right), left, right)

    def _among_words(self, words: Sequence[Constant], any_word: bool) -> Array:
        keys = set(self.cells.keys)
        spellings = set(self._spellings)
        typed = set()
        spelt = set()
        found = np.full(len(self.column), np.nan)
        for word in words:
            if isinstance(word, bool) or (self._yes_or_no and truth(word) is not None):
                found[self.truths(counts=False) == truth(word)] = 1
            elif str(word).strip().casefold() in keys:  # such as NA among regions
                typed.add(str(word).strip().casefold())
            elif key(word) in keys:
                typed.add(key(word))
            elif any_word or spelling(word) in spellings or spelling(word) in self._levels:
                spelt.add(spelling(word))
            else:
                raise InputError(
                    f"no cell of {self.name} is {word!r}: it holds {listing(sorted(keys - {''}))}; "
                    "if that is no slip, give a function or a column"
                )
        hits = [
            word in typed or (word != "" and spelt_word in spelt)
            for word, spelt_word in zip(self.cells.keys, self._spellings, strict=True)
        ]
        found[np.array(hits)[self.cells.codes]] = 1
        return found

    @cached_property
    def _spellings(self) -> list[str]:
        return [spelling(word) or word for word in self.cells.keys]

    @cached_property
    def _levels(self) -> list[str]:
        """Those of an ordered category, from the lowest."""
        if self.column.dtype.name == "category" and self.column.cat.ordered:
            levels = self.column.cat.categories
            return [spelling(level) or str(level).casefold() for level in levels]
        return []

    @cached_property
    def _yes_or_no(self) -> bool:
        words = [word for word in self.cells.keys if word]
        return all(truth(word) is not None for word in words) and any(map(str.isalpha, words))

    @cached_property
    def _only_words(self) -> bool:
        return bool(np.isnan(self.values).all() and not self.empty.all())

    @property
    def _example(self) -> str:
        return tidy(self.column.iloc[self.empty.argmin()])

    def _each(self, meaning: Callable[[Any], Any]) -> Array:
        """The meaning of each case's key, where None is NaN."""
        meanings = np.array([meaning(word) for word in self.cells.keys], dtype=float)
        values: Array = meanings[self.cells.codes]
        return values

    def _ranks(self, levels: Sequence[str]) -> Array:
        rank_of = {level: rank for rank, level in enumerate(levels) if level}
        return self._each(lambda word: rank_of.get(spelling(word) or word))

    def _grades(self, others: Sequence[str]) -> list[str]:
        """The alphabet orders grades such as A or B2, but not "low" and "high", or AA and A."""
        words = sorted({*self.cells.keys, *others} - {""})
        if len(set(map(len, words))) != 1 or not all(map(_GRADE.fullmatch, words)):
            raise InputError(
                f"{self.name} holds text such as {self._example!r}, whose order is not known; "
                "list the values, as in band in ['low', 'medium'], or make it an ordered category"
            )
        return words


class DateColumn(TextColumn):
    """A quoted day, month or year stands for all of its times, on the column's own clock."""

    @cached_property
    def dates(self) -> Dates:
        return column_dates(self.column)

    @cached_property
    def empty(self) -> Mask:
        empty = np.isnan(self.values)
        empty[empty] = [key(cell) == "" for cell in self.column[empty]]
        return empty

    @cached_property
    def amounts(self) -> Amounts:  # type: ignore[override]
        return Amounts(self.dates.local)

    def numbers(self) -> Array:
        raise InputError(f"{self.name} holds dates; compare it with a date, in quotes")

    def among(self, constants: Sequence[Constant], any_word: bool) -> Array:
        found = np.where(self.empty, np.nan, 0.0)
        words = []
        for constant in set(constants):
            span = self._span(constant)
            if span is None:
                words.append(constant)
                continue
            times, end = span
            found[np.isnan(times)] = np.nan
            found[(times >= 0) & (times < end)] = 1
        if words:
            return np.fmax(found, self._among_words(words, any_word))
        return found

    def compared(self, sign: Sign, constant: Constant) -> Array:
        span = self._span(constant)
        if span is None:
            raise InputError(f"{self.name} holds dates, but {constant!r} is no date in quotes")
        times, end = span
        if sign in (np.greater, np.less_equal) and ((times > 0) & (times < end)).any():
            raise InputError(
                f"{self.name} has times within {constant!r}, which could count as later than it or "
                "not; use >= or <, or give a time"
            )
        return decided(sign(times, 0), times)

    def paired(self, sign: Sign, other: Operand) -> Array:
        if not isinstance(other, DateColumn):
            return super(TextColumn, self).paired(sign, other)
        left = self.dates.universal
        right = other.dates.universal
        if left is None and right is None:
            left = self.values
            right = other.values
        if left is None or right is None:
            raise InputError(f"only one of {self.name} and {other.name} has a time zone")
        return decided(sign(left, right), left, right)

    def _span(self, constant: Constant) -> tuple[Array, float] | None:
        """The times since the start of what a constant names, and its length; None for no date."""
        if not isinstance(constant, str):
            return None
        named = read_dates([constant], self.dates.day_first)
        if np.isnan(named.local[0]):
            return None
        if named.universal is None:
            return self.values - named.local[0], length(constant, named.local[0])
        if self.dates.universal is None:
            raise InputError(f"{constant!r} has a time zone, but {self.name} has none")
        return self.dates.universal - named.universal[0], 1.0


def typed(name: str, column: Any, frame: Any) -> Operand:
    """One of the frame's columns, with its type."""
    sample = column.dropna().iloc[:SAMPLE_ROWS].tolist()
    kind = column.dtype.kind
    if kind in "biuf" and not (kind in "iu" and (abs(column) >= MAX_EXACT).any()):
        if kind == "f" and column.dtype.itemsize < 8:  # or 0.1 would be 0.10000000149
            column = pd.Series(column.to_numpy(np.float32, na_value=np.nan).astype(str))
            column = column.astype(float)
        values = column.to_numpy(dtype=float, na_value=np.nan)
        return Operand(repr(name), values, origin(frame).decimal or ".")
    if any(isinstance(cell, list | dict | set | np.ndarray) for cell in sample):
        raise InputError(f"the cells of {name!r} are lists or records; give a function")
    filled = [cell for cell in sample if key(cell)]
    if kind == "M" or 2 * sum(map(is_date, filled)) > len(filled):
        return DateColumn(repr(name), column, ".")
    return TextColumn(repr(name), column, mark_of(column, frame))


def mark_of(column: Any, frame: Any) -> str:
    return origin(frame).decimal or decimal_mark([column.iloc[:SAMPLE_ROWS].tolist()])


def _are_amounts(cells: Cells, mark: str) -> bool:
    """Whether the cells that look like numbers are so, unlike 1A and 1B or long identifiers."""
    places = np.flatnonzero(cells.rows)[:SAMPLE_ROWS]
    sample = [tidy(cells.distinct[place]) for place in places]
    sample = [cell for cell in sample if not math.isnan(quantity(cell, mark)[0])]
    if any(cell.lstrip("-").isdecimal() and abs(float(cell)) >= MAX_EXACT for cell in sample):
        return False
    try:
        coding = encode("", pd.Series(sample, dtype=object), mark).coding
    except InputError:
        return False
    return isinstance(coding, NumberCoding) or are_codes("code", sample)
