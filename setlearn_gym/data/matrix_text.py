"""A class as text: one row of 0 and 1 for each member."""

import csv
from functools import lru_cache
from typing import IO

import numpy as np

from setlearn_gym.checks import Mask
from setlearn_gym.data.cells import key, tidy
from setlearn_gym.data.labels import truth
from setlearn_gym.data.text import HEADER_ROWS, SEPARATORS, first_lines, split
from setlearn_gym.errors import InputError
from setlearn_gym.limits import MAX_CELLS, MAX_MEMBERS, check_limit


@lru_cache(maxsize=1024)
def _bit(cell: str) -> bool | None:
    return truth(cell)


def parse_matrix(file: IO[str]) -> Mask:
    """Skips empty rows and columns, a title, a header, and a first column of names."""
    lines = first_lines(file)[:HEADER_ROWS]
    bits = {
        separator: sum(_bit(cell) is not None for row in split(lines, separator) for cell in row)
        for separator in (*SEPARATORS, " ")
    }
    separator = max(bits, key=bits.__getitem__)
    rows = split(lines, separator)
    start, columns = _find_body(rows)

    file.seek(0)
    text = (line.lstrip("\ufeff") for line in file)
    members = bytearray()
    for place, row in enumerate(csv.reader(text, delimiter=separator, skipinitialspace=True)):
        if place < start or not any(cell.strip() for cell in row):
            continue
        if len(row) < columns.stop or any(key(cell) for cell in row[columns.stop :]):
            raise InputError(f"row {place + 1} is not {len(columns)} cells long, as the first is")
        for column in columns:
            if (bit := _bit(row[column])) is None:
                found = tidy(row[column])
                raise InputError(f"row {place + 1}, column {column + 1} is {found!r}, not 0 or 1")
            members.append(bit)
        check_limit(len(members), MAX_CELLS, "members x items")
        check_limit(len(members) // len(columns), MAX_MEMBERS, "the number of members")
    return np.frombuffer(members, dtype=bool).reshape(-1, len(columns))


def _find_body(rows: list[list[str]]) -> tuple[int, range]:
    """The first row of members, and the columns that hold their bits."""
    for start, row in enumerate(rows):
        filled = [column for column, cell in enumerate(row) if key(cell)]
        if not filled or _is_heading([row[column] for column in filled], bool(filled[0])):
            continue
        first = [below[filled[0]] for below in rows[start:] if len(below) > filled[0]]
        first = [cell for cell in first if key(cell)]
        named = len(filled) > 1 and (_counts_up(first) or all(_bit(c) is None for c in first))
        return start, range(filled[0] + named, filled[-1] + 1)
    raise InputError("no row of 0 and 1 was found")


def _is_heading(cells: list[str], indented: bool) -> bool:
    """A title or header: mostly words, or the items' numbers. A member with a typo is neither."""
    words = sum(_bit(cell) is None and not key(cell).replace(".", "").isdigit() for cell in cells)
    no_bits = all(_bit(cell) is None for cell in cells)
    numbered = _counts_up(cells) or _counts_up(cells[1:]) or (indented and cells == ["0", "1"])
    return no_bits or numbered or 2 * words > len(cells)


def _counts_up(cells: list[str]) -> bool:
    numbers = [key(cell) for cell in cells]
    runs = ([str(first + step) for step in range(len(cells))] for first in (0, 1))
    return len(cells) > 2 and numbers in runs
