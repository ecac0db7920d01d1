"""Decide what one column of a data frame is: numbers, categories, or something to leave out."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from setlearn_gym.checks import Array, counted
from setlearn_gym.data.cells import are_codes, is_date, listing, tidy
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
from setlearn_gym.errors import InputError

MAX_LEVELS = 100  # rarer ones share a level
SAMPLE_ROWS = 1000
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
    sample = column.iloc[:SAMPLE_ROWS].tolist()
    coded = column.dtype.kind in "iufO" and are_codes(name, sample)
    if not coded and (plain := plain_numbers(column)) is not None:
        return _numbers(NumberCoding(name, decimal), plain)
    try:
        cells = Cells(column)
    except (TypeError, NotImplementedError):
        return Encoded(remark="its cells are lists or records")

    first = zip(cells.distinct[:SAMPLE_ROWS], cells.rows, strict=False)
    if not cells.rows.any():
        encoded = Encoded(remark="empty")
    elif sum(rows for cell, rows in first if is_date(cell)) >= 0.9 * cells.rows[:SAMPLE_ROWS].sum():
        encoded = Encoded(remark=_DATES)
    elif coded or column.dtype.name == "category":  # then the user has said so, even of numbers
        encoded = _categories(name, column, cells)
        encoded.remark = "codes, not amounts: " * coded + encoded.remark
    else:
        encoded = _text(name, column, cells, cells.better_mark(decimal, cells.rows))
    blanks = np.flatnonzero(cells.keys == "")
    if any(tidy(cells.distinct[index]).startswith("##") for index in blanks):
        hidden = "has cells with ####, which count as empty: widen it, and save the file again"
        encoded.warning = ", and ".join(filter(None, [encoded.warning, hidden]))
    return encoded


def _text(name: str, column: Any, cells: Cells, mark: str) -> Encoded:
    rows, (values, unit) = cells.rows, cells.numbers(mark)
    parsed = ~np.isnan(values)
    strays = np.flatnonzero(~parsed & (rows > 0))
    words = listing((tidy(cells.distinct[index]) for index in strays), most=3)
    mostly_numbers = 2 * rows[parsed].sum() > rows.sum()
    if len(strays) and not (mostly_numbers and parsed.sum() > max(FEW, len(strays))):
        encoded = _categories(name, column, cells)
        if encoded.parts and (mostly_numbers or parsed.sum() > FEW):
            encoded.warning = f"mixes numbers with {words}, so it is read as categories"
        return encoded

    typed = {tidy(cells.distinct[i]): values[i] for i in np.flatnonzero(parsed)[:SAMPLE_ROWS]}
    units = cells.units(mark)
    if {"m", "b"} & units and any(word[-1] in "kKMB" for word in typed):
        raise InputError(
            f"in the column {name!r}, m or b could be a unit or a suffix; write M or B"
        )
    coding = NumberCoding(name, mark, unit, tuple(sorted(set(cells.keys[strays]))))
    encoded = _numbers(coding, coding.numbers(cells))
    if example := next((word for word in typed if re.search(r"[^-+.,\deE]", word)), None):
        shown = f"{example!r} is read as {typed[example]:,.12g}"
        encoded.remark = "; ".join(filter(None, [shown, encoded.remark]))
    if count := rows[strays].sum():
        verb = "counts" if count == 1 else "count"
        encoded.warning = f"is numeric, so {counted(count, 'cell')} with {words} {verb} as empty"
    elif unit in ("m", "b", "%") and "" in units:
        encoded.warning = f"has numbers with {unit!r} and without, and all count alike"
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
        encoded.warning = f"has {counted(infinite, 'infinite value')}, taken as empty"
    return encoded


def _categories(name: str, column: Any, cells: Cells) -> Encoded:
    words = [tidy(cells.distinct[index]) for index in np.flatnonzero(cells.rows)[:SAMPLE_ROWS]]
    capitals = all(re.fullmatch("[A-Z]{2,5}", word) for word in words) and "YES" not in words
    if values := ["na"] * capitals + ["-"] * ("+" in words):
        cells = Cells(column, values)
    counts: Counter[str] = Counter()
    for word, count in zip(cells.keys, cells.rows.tolist(), strict=True):
        counts[word] += count
    counts = +counts
    if len(counts) > max(2 * FEW, 0.9 * counts.total()):
        return Encoded(remark="an identifier or free text", warning="is an identifier: left out")

    levels = sorted(sorted(counts, key=lambda word: (-counts[word], word))[:MAX_LEVELS])
    remark = f"{len(counts):,} values"
    remark += "".join(f", {word.upper()!r} among them" for word in values if word in counts)
    if len(counts) > MAX_LEVELS:
        levels.append(OTHER)
        remark += f", of which all but the {MAX_LEVELS} commonest share a level"
    if empty := len(cells.codes) - counts.total():
        levels.append(EMPTY)
        remark += f", {empty:,} empty and flagged"
    coding = LevelCoding(name, tuple(levels))
    return Encoded(coding, coding.parts(cells), remark)
