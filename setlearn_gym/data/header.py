"""Where a file's header stands, in text and in workbooks alike, and whether it has one."""

import math
from collections.abc import Sequence
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from setlearn_gym.data.cells import heading, key, number
from setlearn_gym.errors import InputError

HEADER_ROWS = 100  # how far down a header may stand

Row = Sequence[object]


class Reading(NamedTuple):
    """What the user said of a file. The header is the row that names the `column`."""

    column: str = ""
    header: bool | None = None
    sheet: object = None
    separator: str | None = None
    encoding: str = "utf-8"
    decimal: str | None = None
    verbatim: bool = False  # text stays as typed, in unnamed columns, with its header as a row


class Header(NamedTuple):
    named: bool  # whether it names the column
    width: int
    place: int


def find_header(rows: Sequence[Row], reading: Reading) -> Header:
    """The first wide row that names the column; or else, so that an error lists it, the first."""
    widths = [sum(key(cell) != "" for cell in row) for row in rows[:HEADER_ROWS]]
    if not any(widths):
        return Header(False, 0, 0)
    if reading.header is False:  # a first row with gaps is still no title
        return Header(False, max(widths), [n >= min(2, max(widths)) for n in widths].index(True))
    counts = _within_table(rows[:HEADER_ROWS])
    wide = [index for index, count in enumerate(counts) if 2 * count > max(counts)]
    named = [index for index in wide if heading(reading.column) in map(heading, rows[index])]
    place = (named or wide)[0]
    return Header(bool(named), widths[place], place)


def _within_table(rows: Sequence[Row]) -> list[int]:
    """How many cells each row has in the fullest block of columns; an empty column ends a block."""
    columns = ([key(cell) != "" for cell in column] for column in zip_longest(*rows))
    blocks = ([*map(sum, zip(*block, strict=True))] for _, block in groupby(columns, any))
    return max(blocks, key=sum)


def read_names(rows: Sequence[Row], place: int, reading: Reading) -> tuple[list[Any], int]:
    """The columns' names, and the place of the first case."""
    row = rows[place]
    if reading.header:
        return list(row), place + 1
    names = [*map(heading, row)]
    below = [other for other in rows[place + 1 :][:HEADER_ROWS] if [*map(heading, other)] != names]
    columns = list(zip_longest(*below))
    fitting = [fits(cell, column) for cell, column in zip(row, columns, strict=False)]
    if reading.header is False:
        if len(below) > 2 and 2 * sum(fitting) < len(row) and any(map(_heads, row, columns)):
            raise InputError(f"row {place + 1} looks like a header; leave out --no-header")
        return [str(index + 1) for index in range(len(row))], place
    if _is_table_case(row, fitting, reading.column):
        raise InputError(
            f"row {place + 1} looks like a case, not a header; with --no-header (header=False) "
            "the columns are called 1, 2, ..., and --header (header=True) takes it as their names"
        )
    return list(row), place + 1


def is_case(row: Row, values: Sequence[bool], on_a_tie: bool) -> bool:
    """The rule of every reader: a header has fewer values than names, or numbers its columns.

    `values` says of each cell whether it is of the kind that the file's cases hold.
    """
    lead = 2 * sum(values) - len(row)
    return (lead > 0 or (lead == 0 and on_a_tie)) and not counts_up(row)


def _is_table_case(row: Row, fitting: list[bool], label: str) -> bool:
    """A column called "spam" may hold "spam", and one called 2019 may hold amounts of that size."""
    for cell, fit in zip(row, fitting, strict=False):
        if heading(cell) == heading(label):
            is_number = not math.isnan(number(cell))
            if fit == is_number:  # a word that is no value, or a number that is one, decides
                fitting = [fit] * len(row)
            break
    return is_case(row, fitting, on_a_tie=False)


def fits(cell: object, column: Sequence[object]) -> bool:
    """Whether the column holds this value too, or numbers on both sides of it."""
    value = number(cell)
    if math.isnan(value):
        return key(cell) != "" and key(cell) in map(key, column)
    numbers = [*map(number, column)]
    return any(other <= value for other in numbers) and any(other >= value for other in numbers)


def counts_up(cells: Row, least: int = 3) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    words = [word for word in map(key, cells) if word]
    runs = ([str(first + step) for step in range(len(words))] for first in (0, 1))
    return len(words) >= least and words in runs


def _heads(cell: object, column: Sequence[object]) -> bool:
    """Whether it is a word above numbers."""
    words = [math.isnan(number(other)) for other in (cell, *column) if key(other)]
    return key(cell) != "" and len(words) > 2 and words[0] and not any(words[1:])
