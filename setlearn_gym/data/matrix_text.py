"""A hypothesis class as text: one row of 0 and 1 for each hypothesis."""

import math
from functools import lru_cache
from itertools import zip_longest
from typing import IO

import numpy as np

from setlearn_gym.checks import Mask
from setlearn_gym.data.cells import key, quantity, spelling, tidy
from setlearn_gym.data.header import HEADER_ROWS, Reading, counts_up, is_case
from setlearn_gym.data.text import find_separator, first_lines, records
from setlearn_gym.errors import InputError
from setlearn_gym.limits import MAX_CELLS, MAX_MEMBERS, check_limit

_BITS = {"0": False, "1": True, "false": False, "true": True, "no": False, "yes": True}
_INDEX_NAMES = ("", "unnamed: 0", "index", "id", "name", "member", "hypothesis")


@lru_cache(maxsize=1024)
def _bit(cell: str) -> bool | None:
    return _BITS.get(spelling(cell))


def _is_bit(cell: str) -> bool:
    return _bit(cell) is not None


def parse_matrix(file: IO[str]) -> Mask:
    """Skips a title, a header, empty rows, and columns of names, notes or row numbers."""
    lines = first_lines(file)[:HEADER_ROWS]
    separator, rows = find_separator(lines, Reading(header=False), _is_bit)
    start, columns, skipped = _find_body(rows)

    file.seek(0)
    text = (line.lstrip("\ufeff") for line in file)
    cells = bytearray()
    for place, row in enumerate(records(text, separator)):
        if place < start or not any(cell.strip() for cell in row):
            continue
        if len(row) <= columns[-1] or any(map(key, row[len(columns) + skipped :])):
            raise InputError(f"row {place + 1} does not have {len(columns)} items, as others do")
        for column in columns:
            bit = _bit(row[column])
            if bit is None:
                found = tidy(row[column])
                raise InputError(f"row {place + 1}, column {column + 1} is {found!r}, not 0 or 1")
            cells.append(bit)
        check_limit(len(cells), MAX_CELLS, "hypotheses x items")
        check_limit(len(cells) // len(columns), MAX_MEMBERS, "the number of hypotheses")
    return np.frombuffer(cells, dtype=bool).reshape(-1, len(columns))


def _find_body(rows: list[list[str]]) -> tuple[int, list[int], int]:
    """The row of the first hypothesis, the columns that hold bits, and the number of others."""
    for start, row in enumerate(rows):
        filled = [cell for cell in row if key(cell)]
        if not filled or not _is_hypothesis(filled, indented=not row[0]):
            continue
        body = [[cell for cell in cells if key(cell)] for cells in zip_longest(*rows[start:])]
        head = next(filter(None, reversed(rows[:start])), [])
        indexed = len(head) > 1 and (len(head) < len(row) or key(head[0]) in _INDEX_NAMES)
        columns = [
            column
            for column, cells in enumerate(body)
            if not counts_up(cells, 1 if indexed and not column else 3)
            and any(map(_is_numeric, cells))
        ]
        if columns:
            return start, columns, len(body) - len(columns)
    raise InputError("no row of 0 and 1 was found")


def _is_numeric(cell: str) -> bool:
    return _is_bit(cell) or not math.isnan(quantity(cell, ".")[0])


def _is_hypothesis(cells: list[str], indented: bool) -> bool:
    """Not a title, nor the items' numbers after the heading of an index. A typo leaves it one."""
    if counts_up(cells[1:]) or (indented and cells == ["0", "1"]):
        return False
    return any(map(_is_bit, cells)) and is_case(cells, [*map(_is_numeric, cells)], on_a_tie=True)
