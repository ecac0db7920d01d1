"""What the cells of one column mean. A table's own rows and all later ones are read through it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from setlearn_gym.checks import Array, frozen
from setlearn_gym.data.cells import OTHER_MARK, heading, key, listing, quantity, spelling, tidy
from setlearn_gym.data.columns import Categories, Column, Numbers
from setlearn_gym.data.ngrams import TextCoding
from setlearn_gym.errors import InputError

EMPTY = "(empty)"
OTHER = "(other)"
EMPTY_VALUES = ("na", "-")  # North America among regions, and the opposite of "+"
_TRUTHS = {"true": (1.0, ""), "false": (0.0, "")}  # as pandas and workbooks read them


class Cells:
    """A pandas column as its `distinct` cells, so that each is looked at once.

    `codes` has each row's place among them, and `rows` counts the rows of each that is filled.
    The `values` are words that elsewhere mean an empty cell.
    """

    def __init__(self, column: Any, values: Collection[str] = ()) -> None:
        self.codes, distinct = column.factorize()
        self.distinct = [*distinct.tolist(), None]  # an empty cell has the code -1
        self.keys = np.array([key(cell) for cell in self.distinct], dtype=object)
        for index in np.flatnonzero(self.keys == "") if values else ():
            word = heading(self.distinct[index])
            self.keys[index] = word if word in values and word in EMPTY_VALUES else ""
        counts = np.bincount(self.codes % len(self.keys), minlength=len(self.keys))
        self.rows = counts * (self.keys != "")
        self._found: dict[str, list[tuple[float, str]]] = {}

    def numbers(self, mark: str, unit: str | None = None) -> tuple[Array, str]:
        """The number in each distinct cell, and the unit: by default the commonest.

        Words, and numbers in another unit, are NaN.
        """
        if mark not in self._found:
            self._found[mark] = [
                _TRUTHS.get(word) or quantity(cell, mark)
                for cell, word in zip(self.distinct, self.keys, strict=True)
            ]
        values, units = zip(*self._found[mark], strict=True)
        numbers = np.array(values)
        if unit is None:
            votes: Counter[str] = Counter()
            for index in np.flatnonzero(~np.isnan(numbers)):
                votes[units[index]] += self.rows[index]
            unit = max(votes, key=votes.__getitem__, default="")
        numbers[[found not in ("", unit) for found in units]] = np.nan
        return numbers, unit

    def units(self, mark: str) -> set[str]:
        """Those of the numbers that were read, but for zeros."""
        return {unit for value, unit in self._found[mark] if abs(value) > 0}

    def percent_clash(self, mark: str) -> str:
        """Two cells such as "19%" and "0.19", if those with the sign and without differ tenfold."""
        values = abs(self.numbers(mark, "%")[0])
        signed = np.array([unit == "%" for _, unit in self._found[mark]])
        middles = []
        for side in (signed, ~signed):
            places = np.flatnonzero(side & (values > 0))
            if not len(places):
                return ""
            middles.append(places[np.argsort(values[places])[len(places) // 2]])
        if not _tenfold(*values[middles]):
            return ""
        return " and ".join(repr(tidy(self.distinct[place])) for place in middles)

    def better_mark(self, mark: str, wanted: Array, unit: str | None = None) -> str:
        """This decimal mark, unless the other makes numbers of more of the `wanted` rows."""

        def unread(mark: str) -> int:
            return int(wanted[np.isnan(self.numbers(mark, unit)[0])].sum())

        return min((mark, OTHER_MARK[mark]), key=unread) if unread(mark) else mark


def _tenfold(first: float, second: float) -> bool:
    return not abs(first) / 10 <= abs(second) <= abs(first) * 10


def plain_numbers(column: Any) -> Array | None:
    """A copy of a column that pandas already holds as numbers or as durations."""
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind not in "biuf":
        return None
    values: Array = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
    return values


@dataclass(frozen=True)
class NumberCoding:
    """`blanks` are words that count as empty. An empty cell is the `median`, perhaps `flagged`."""

    name: str
    decimal: str = "."
    unit: str = ""
    blanks: tuple[str, ...] = ()
    median: float = 0.0
    flagged: bool = False

    def numbers(self, column: Any, decimal: str | None = None) -> Array:
        """Each row's number, or NaN. `column` may be `Cells`."""
        if not isinstance(column, Cells):
            values = plain_numbers(column)
            if values is not None:
                return values
            column = Cells(column)
        blanks = set(self.blanks)
        wanted = column.rows * [word not in blanks for word in column.keys]
        unit = self.unit or None
        values, _ = column.numbers(column.better_mark(decimal or self.decimal, wanted, unit), unit)
        strays = np.flatnonzero(np.isnan(values) & (wanted > 0))
        if len(strays):
            words = listing((tidy(column.distinct[index]) for index in strays), most=3)
            raise InputError(f"the column {self.name!r} is numeric, but holds {words}")
        values[wanted == 0] = np.nan
        numbers: Array = values[column.codes]
        return numbers

    def new_numbers(self, column: Any, decimal: str | None) -> Array:
        """As `numbers`, for later rows. A workbook holds "19%" as 0.19, and a CSV file as 19."""
        values = self.numbers(column, decimal)
        signed = np.zeros(len(values), bool)
        if column.dtype.kind == "O":
            signed = column.astype(str).str.contains("%", regex=False, na=False).to_numpy(bool)
        others = values[(signed != (self.unit == "%")) & (abs(values) > 0)]
        if len(others) and self.median and _tenfold(self.median, np.median(abs(others))):
            then = "had" if self.unit == "%" else "had no"
            raise InputError(
                f"the column {self.name!r} {then} percent signs, and a median of {self.median:g}, "
                f"but here it holds {others[0]:g}{'' if self.unit == '%' else '%'}; "
                "write it as it was"
            )
        return values

    def parts(self, numbers: Array) -> list[Column]:
        filled = np.isfinite(numbers)
        values = Numbers(self.name, frozen(np.where(filled, numbers, self.median)))
        flags = Categories(self.name, frozen(filled.astype(np.uint8)), (EMPTY,))
        return [values, flags] if self.flagged else [values]


@dataclass(frozen=True)
class LevelCoding:
    """A value that is none of the `levels` is `OTHER`, if that is one, and else sets no feature."""

    name: str
    levels: tuple[str, ...]

    def parts(self, cells: Cells) -> list[Column]:
        code_of = self._codes()
        rest = code_of.get(OTHER, len(self.levels))
        codes = [code_of.get(w if w in code_of else spelling(w), rest) for w in cells.keys]
        return [Categories(self.name, frozen(np.array(codes, np.uint8)[cells.codes]), self.levels)]

    def unknown(self, cells: Cells) -> list[str]:
        known = self._codes()
        return [word for word in cells.keys if word not in known and spelling(word) not in known]

    def _codes(self) -> dict[str, int]:
        # pandas reads the code 007 as the number 7.
        code_of = {spelling(level): code for code, level in enumerate(self.levels)}
        code_of |= {level: code for code, level in enumerate(self.levels)}
        code_of[""] = code_of.get(EMPTY, len(self.levels))
        return code_of


Coding = NumberCoding | LevelCoding | TextCoding
