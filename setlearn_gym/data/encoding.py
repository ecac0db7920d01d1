"""From one column of a data frame to numbers, categories, or a reason to leave it out."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from setlearn_gym.checks import Array, frozen
from setlearn_gym.data.cells import OTHER_MARK, is_date, key, quantity, tidy
from setlearn_gym.data.columns import Categories, Column, Numbers
from setlearn_gym.data.labels import listing
from setlearn_gym.errors import InputError

MAX_LEVELS = 100  # rarer ones share a level
FEW = 10  # a column with words and no more distinct numbers than this is a list of codes
EMPTY, OTHER = "(empty)", "(other)"
_DATES = "dates; to use them, give a number such as an age in days"


@dataclass
class Encoded:
    """What became of one column: its parts (none if it was left out) and what to say about it."""

    parts: list[Column] = field(default_factory=list)
    remark: str = ""
    warning: str = ""


def encode(name: str, column: Any, decimal: str) -> Encoded:
    if column.dtype.kind == "M":
        return Encoded(remark=_DATES)
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        return _numbers(name, column.to_numpy(dtype=float, na_value=np.nan, copy=True))
    try:
        codes, distinct = column.factorize()
    except (TypeError, NotImplementedError):
        return Encoded(remark="its cells are lists or records")

    cells = [*distinct.tolist(), None]  # an empty cell has the code -1
    keys = np.array([key(cell) for cell in cells], dtype=object)
    rows = np.bincount(codes % len(cells), minlength=len(cells)) * (keys != "")
    if not rows.any():
        return Encoded(remark="empty")
    if all(is_date(cell) for cell, count in zip(cells[:1000], rows, strict=False) if count):
        return Encoded(remark=_DATES)

    if column.dtype.name == "category":  # the user has said so, even of numbers
        return _categories(name, keys, codes, rows)

    values = _parse(cells, rows, decimal)
    parsed = ~np.isnan(values)
    strays = np.flatnonzero(~parsed & (rows > 0))
    if not len(strays):
        return _numbers(name, values[codes])

    words = listing((tidy(cells[index]) for index in strays), most=3)
    mostly_numbers = 2 * rows[parsed].sum() > rows.sum()
    if mostly_numbers and parsed.sum() > max(FEW, len(strays)):
        encoded = _numbers(name, values[codes])
        count = rows[strays].sum()
        encoded.warning = f"is numeric, so {count:,} cell(s) with {words} count as empty"
        return encoded
    encoded = _categories(name, keys, codes, rows)
    if encoded.parts and (mostly_numbers or parsed.sum() > FEW):
        encoded.warning = f"mixes numbers with {words}, so it is read as categories"
    return encoded


def encode_like(known: Column, column: Any, decimal: str, *, numeric: bool) -> Column:
    """New cells in the terms of a known column. `numeric` says that they are read as numbers."""
    cells = column.to_numpy(dtype=object, na_value=None).tolist()
    if numeric:
        values = _parse(cells, np.array([key(cell) != "" for cell in cells], dtype=int), decimal)
        filled = np.isfinite(values)
        if isinstance(known, Categories):  # the flag of a numeric column
            return replace(known, values=filled.astype(np.uint8))
        if words := [
            tidy(cell) for cell, ok in zip(cells, filled, strict=True) if key(cell) and not ok
        ]:
            raise InputError(f"the column {known.name!r} is numeric, but holds {listing(words, 3)}")
        return replace(known, values=np.where(filled, values, np.median(known.values)))
    assert isinstance(known, Categories)
    code_of = {level: code for code, level in enumerate(known.levels)}
    none = len(known.levels)
    code_of[""] = code_of.get(EMPTY, none)
    codes = [code_of.get(key(cell), code_of.get(OTHER, none)) for cell in cells]
    return replace(known, values=np.array(codes, dtype=np.uint8))


def _parse(cells: list[object], rows: Array, decimal: str) -> Array:
    """The number in each distinct cell. NaN for words, and for a unit that the column lacks."""
    readings = []
    for mark in (decimal, OTHER_MARK[decimal]):
        found = [quantity(cell, mark) for cell in cells]
        values = np.array([value for value, _ in found])
        units: Counter[str] = Counter()
        for index in np.flatnonzero(~np.isnan(values)):
            units[found[index][1]] += rows[index]
        usual = max(units, key=units.__getitem__, default="")
        values[[unit not in ("", usual) for _, unit in found]] = np.nan
        if not np.isnan(values[rows > 0]).any():
            return values
        readings.append(values)
    return max(readings, key=lambda reading: rows[~np.isnan(reading)].sum())


def _numbers(name: str, values: Array) -> Encoded:
    infinite = int(np.isinf(values).sum())
    empty = ~np.isfinite(values)
    if empty.all():
        return Encoded(remark="empty")
    encoded = Encoded([Numbers(name, values)])
    if empty.any():
        values[empty] = np.median(values[~empty])
        encoded.parts.append(Categories(name, frozen((~empty).astype(np.uint8)), (EMPTY,)))
        encoded.remark = f"{empty.sum():,} empty, filled with the median and flagged"
    if infinite:
        encoded.warning = f"has {infinite:,} infinite value(s), which count as empty"
    frozen(values)
    return encoded


def _categories(name: str, keys: Array, codes: Array, rows: Array) -> Encoded:
    counts: Counter[str] = Counter()
    for word, count in zip(keys, rows.tolist(), strict=True):
        counts[word] += count
    counts = +counts
    if len(counts) > max(2 * FEW, 0.9 * rows.sum()):
        return Encoded(remark="an identifier or free text", warning="is an identifier: left out")

    common = sorted(counts, key=lambda word: (-counts[word], word))[:MAX_LEVELS]
    levels = sorted(common)
    remark = f"{len(counts):,} values"
    if len(counts) > MAX_LEVELS:
        levels.append(OTHER)
        remark += f", of which all but the {MAX_LEVELS} commonest share a level"
    code_of = {word: code for code, word in enumerate(levels)} | {"": len(levels)}
    recode = np.array([code_of.get(word, len(levels) - 1) for word in keys], dtype=np.uint8)
    if empty := len(codes) - rows.sum():
        levels.append(EMPTY)
        remark += f", {empty:,} empty and flagged"
    return Encoded([Categories(name, frozen(recode[codes]), tuple(levels))], remark)
