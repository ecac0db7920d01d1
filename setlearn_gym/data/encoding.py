"""Decide what one column of a data frame is: numbers, categories, or something to leave out."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from setlearn_gym.checks import Array
from setlearn_gym.data.cells import is_date, listing, tidy
from setlearn_gym.data.coding import (
    EMPTY,
    OTHER,
    Cells,
    Coding,
    LevelCoding,
    NumberCoding,
    plain_numbers,
)
from setlearn_gym.data.columns import Column

MAX_LEVELS = 100  # rarer ones share a level
FEW = 10  # a column with words and no more distinct numbers than this is a list of codes
_DATES = "dates; to use them, give a number such as an age in days"


@dataclass
class Encoded:
    """What became of one column: its parts (none if it was left out) and what to say about it."""

    coding: Coding | None = None
    parts: list[Column] = field(default_factory=list)
    remark: str = ""
    warning: str = ""


def encode(name: str, column: Any, decimal: str) -> Encoded:
    if column.dtype.kind == "M":
        return Encoded(remark=_DATES)
    if (plain := plain_numbers(column)) is not None:
        return _numbers(NumberCoding(name, decimal), plain)
    try:
        cells = Cells(column)
    except (TypeError, NotImplementedError):
        return Encoded(remark="its cells are lists or records")

    rows = cells.rows
    if not rows.any():
        return Encoded(remark="empty")
    if all(is_date(cell) for cell, n in zip(cells.distinct[:1000], rows, strict=False) if n):
        return Encoded(remark=_DATES)
    if column.dtype.name == "category":  # the user has said so, even of numbers
        return _categories(name, cells)

    mark = cells.better_mark(decimal, rows)
    values, unit = cells.numbers(mark)
    parsed = ~np.isnan(values)
    strays = np.flatnonzero(~parsed & (rows > 0))
    words = listing((tidy(cells.distinct[index]) for index in strays), most=3)
    mostly_numbers = 2 * rows[parsed].sum() > rows.sum()
    if not len(strays) or (mostly_numbers and parsed.sum() > max(FEW, len(strays))):
        coding = NumberCoding(name, mark, unit, tuple(sorted(set(cells.keys[strays]))))
        encoded = _numbers(coding, coding.numbers(cells))
        if count := rows[strays].sum():
            encoded.warning = f"is numeric, so {count:,} cell(s) with {words} count as empty"
        return encoded
    encoded = _categories(name, cells)
    if encoded.parts and (mostly_numbers or parsed.sum() > FEW):
        encoded.warning = f"mixes numbers with {words}, so it is read as categories"
    return encoded


def _numbers(coding: NumberCoding, values: Array) -> Encoded:
    filled = values[np.isfinite(values)]
    if not len(filled):
        return Encoded(remark="empty")
    empty = len(values) - len(filled)
    coding = replace(coding, median=float(np.median(filled)), flagged=empty > 0)
    encoded = Encoded(coding, coding.parts(values))
    if empty:
        encoded.remark = f"{empty:,} empty, filled with the median and flagged"
    if infinite := np.isinf(values).sum():
        encoded.warning = f"has {infinite:,} infinite value(s), which count as empty"
    return encoded


def _categories(name: str, cells: Cells) -> Encoded:
    counts: Counter[str] = Counter()
    for word, count in zip(cells.keys, cells.rows.tolist(), strict=True):
        counts[word] += count
    counts = +counts
    if len(counts) > max(2 * FEW, 0.9 * counts.total()):
        return Encoded(remark="an identifier or free text", warning="is an identifier: left out")

    levels = sorted(sorted(counts, key=lambda word: (-counts[word], word))[:MAX_LEVELS])
    remark = f"{len(counts):,} values"
    if len(counts) > MAX_LEVELS:
        levels.append(OTHER)
        remark += f", of which all but the {MAX_LEVELS} commonest share a level"
    if empty := len(cells.codes) - counts.total():
        levels.append(EMPTY)
        remark += f", {empty:,} empty and flagged"
    coding = LevelCoding(name, tuple(levels))
    return Encoded(coding, coding.parts(cells), remark)
