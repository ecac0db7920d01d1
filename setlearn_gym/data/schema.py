"""A table's columns by name, and how new rows are read in their terms."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from setlearn_gym.checks import Mask, choice, wrong
from setlearn_gym.data.cells import OTHER_MARK, heading, listing, tidy
from setlearn_gym.data.coding import OTHER, Cells, Coding, LevelCoding, NumberCoding
from setlearn_gym.data.columns import Categories, Column, Numbers
from setlearn_gym.data.labels import LabelCoding
from setlearn_gym.data.ngrams import TextCoding
from setlearn_gym.data.origin import origin
from setlearn_gym.errors import InputError, TableWarning


def column_names(frame: Any) -> list[str]:
    if not hasattr(frame, "iloc") or frame.ndim != 2:
        raise wrong("frame", frame, "a pandas DataFrame")
    return [tidy(name) or f"unnamed {index + 1}" for index, name in enumerate(frame.columns)]


def find_columns(argument: str, wanted: object, names: Sequence[str]) -> list[int]:
    """Where a column is: by its exact name if there is one, or else in any letter case."""
    found = [index for index, name in enumerate(names) if name == tidy(wanted)]
    found = found or [i for i, name in enumerate(names) if heading(name) == heading(wanted)]
    if not found:
        raise InputError(f"{argument} is {wanted!r}, but the columns are {listing(names, 40)}")
    return found


def find_column(argument: str, wanted: object, names: Sequence[str]) -> int:
    place, *twins = find_columns(argument, wanted, names)
    if twins:
        raise InputError(f"{argument} is {wanted!r}, but {len(twins) + 1} columns have that name")
    return place


@dataclass(frozen=True)
class Schema:
    codings: tuple[Coding, ...]
    label: LabelCoding | None = None
    numbered: bool = False  # whether the file had no header
    marked: bool = True  # whether its rows had a decimal mark; a workbook's numbers have none

    @classmethod
    def implied_by(cls, columns: tuple[Column, ...]) -> "Schema":
        """For a table that was built from its columns, and so has no schema of its own."""
        flags = {column.name for column in columns if isinstance(column, Categories)}
        numeric = {column.name for column in columns if isinstance(column, Numbers)}
        codings = [
            NumberCoding(c.name, median=float(np.median(c.values)), flagged=c.name in flags)
            if isinstance(c, Numbers)
            else LevelCoding(c.name, c.levels)
            for c in columns
            if isinstance(c, Numbers) or c.name not in numeric
        ]
        return cls(tuple(codings))

    @property
    def decimal(self) -> str:
        marks = [coding.decimal for coding in self.codings if isinstance(coding, NumberCoding)]
        return max(OTHER_MARK, key=marks.count)

    @property
    def texts(self) -> list[str]:
        """The columns whose cells must stay as they were typed."""
        return [coding.name for coding in self.codings if not isinstance(coding, NumberCoding)]

    def columns(self, frame: Any, decimal: str | None = None) -> tuple[Column, ...]:
        """New rows, coded. A category that is new gets a warning."""
        frame = self.named(frame)
        names = column_names(frame)
        columns = []
        news = []
        if decimal:
            decimal = choice("decimal", decimal, OTHER_MARK)
        else:
            decimal = origin(frame).decimal
        counts = Counter(coding.name for coding in self.codings)
        taken = Counter[str]()
        for coding in self.codings:
            places = find_columns("a column of the table", coding.name, names)
            if len(places) != counts[coding.name]:
                raise InputError(f"{len(places)} columns have the name {coding.name!r}")
            column = frame.iloc[:, places[taken[coding.name]]]
            taken[coding.name] += 1
            if isinstance(coding, NumberCoding):
                columns += coding.parts(coding.new_numbers(column, decimal))
                continue
            if isinstance(coding, TextCoding):
                columns += coding.parts(column)
                continue
            cells = Cells(column, coding.levels)
            columns += coding.parts(cells)
            gone = {"none", "na"} & {*coding.levels} - {*cells.keys}
            if gone and not origin(frame).file and column.isna().any():
                raise InputError(
                    f"an empty cell in {coding.name!r} may stand for {listing(sorted(gone))}, "
                    "which pandas.read_csv empties; read the file with keep_default_na=False, or "
                    'if the cell is really empty, fill it with ""'
                )
            if OTHER not in coding.levels and (new := coding.unknown(cells)):
                news.append(f"{listing(new, 5)} in {coding.name!r}")
        if news:
            message = f"new categories, scored as none of the known ones: {'; '.join(news)}"
            warnings.warn(message, TableWarning, stacklevel=3)
        return tuple(columns)

    def named(self, frame: Any) -> Any:
        """Without a header, pandas counts the columns from 0, and we count them from 1."""
        if not (self.numbered and column_names(frame) and frame.columns.dtype.kind == "i"):
            return frame
        if 0 not in frame.columns:
            raise InputError('the columns could count from 0 or from 1; call them "1", "2", ...')
        return frame.rename(columns=lambda place: str(place + 1))

    def labels(self, frame: Any) -> tuple[Mask, Mask]:
        """The labels of new rows, and which rows have one."""
        place = self.label_place(frame)
        assert self.label
        return self.label.read(frame.iloc[:, place])[:2]

    def label_place(self, frame: Any) -> int:
        if self.label is None:
            raise InputError("the table does not know its column of labels; read it again")
        return find_column("label", self.label.name, column_names(self.named(frame)))
