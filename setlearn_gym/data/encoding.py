"""Decide what one column of a data frame is: numbers, categories, text, or nothing to keep."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from setlearn_gym.checks import Array, choice, counted, wrong
from setlearn_gym.data.cells import are_codes, is_date, listing, tidy
from setlearn_gym.data.coding import (
    EMPTY,
    EMPTY_VALUES,
    OTHER,
    Cells,
    Coding,
    LevelCoding,
    NumberCoding,
    plain_numbers,
)
from setlearn_gym.data.columns import Column
from setlearn_gym.data.ngrams import TextCoding
from setlearn_gym.errors import InputError

MAX_LEVELS = 100  # rarer ones share a level
SAMPLE_ROWS = 1000
FEW = 10  # a column with words and no more distinct numbers than this is a list of codes
MAX_STEP = 100  # the ratio of neighbouring values past which a suffix such as B is in doubt
TYPES = ("number", "category", "text")
DATE = "date"  # a type that only a file declares
_DATES = "dates; to use them, give a number such as an age in days"


@dataclass
class Encoded:
    """What became of one column: its parts (none if it was left out) and what to say about it."""

    coding: Coding | None = None
    parts: list[Column] = field(default_factory=list)
    remark: str = ""
    warning: str = ""

    def doubt(self, words: str) -> None:
        self.warning = ", and ".join(filter(None, [self.warning, words]))


def read_types(types: object) -> dict[str, str]:
    if not isinstance(types, Mapping | None):
        raise wrong(
            "types", types, 'a type for each of some columns, such as {"stage": "category"}'
        )
    return {
        name: choice(f"the type of {name!r}", kind, TYPES) for name, kind in (types or {}).items()
    }


def encode(name: str, column: Any, decimal: str, kind: str | None = None) -> Encoded:
    """Without a `kind`, which is one of `TYPES`, the cells decide."""
    if kind == "text":
        text = TextCoding.of(name, column)
        parts = text.parts(column)
        return Encoded(text, parts, f"{len(parts)} components of {len(text.ngrams):,} n-grams")
    if kind == DATE or (column.dtype.kind == "M" and not kind):
        return Encoded(remark=_DATES)
    sample = column.iloc[:SAMPLE_ROWS].tolist()
    coded = not kind and column.dtype.kind in "iufO" and are_codes(name, sample)
    if not coded and kind != "category" and (plain := plain_numbers(column)) is not None:
        return _numbers(NumberCoding(name, decimal), plain)
    try:
        cells = Cells(column)
    except (TypeError, NotImplementedError):
        return Encoded(remark="its cells are lists or records")

    first = zip(cells.distinct[:SAMPLE_ROWS], cells.rows, strict=False)
    if not cells.rows.any():
        encoded = Encoded(remark="empty")
    elif kind == "category":
        encoded = _categories(name, column, cells, declared=True)
    elif kind == "number":
        encoded = _amounts(name, cells, cells.better_mark(decimal, cells.rows))
    elif sum(rows for cell, rows in first if is_date(cell)) >= 0.9 * cells.rows[:SAMPLE_ROWS].sum():
        encoded = Encoded(remark=_DATES)
    elif coded or column.dtype.name == "category":  # then the user has said so, even of numbers
        encoded = _categories(name, column, cells)
        encoded.remark = "codes, not amounts: " * coded + encoded.remark
    else:
        encoded = _numbers_or_categories(
            name, column, cells, cells.better_mark(decimal, cells.rows)
        )
    blanks = np.flatnonzero(cells.keys == "")
    if any(tidy(cells.distinct[index]).startswith("##") for index in blanks):
        encoded.doubt(
            "has cells with ####, which count as empty: widen it, and save the file again"
        )
    return encoded


def _numbers_or_categories(name: str, column: Any, cells: Cells, mark: str) -> Encoded:
    rows = cells.rows
    parsed = ~np.isnan(cells.numbers(mark)[0])
    strays = np.flatnonzero(~parsed & (rows > 0))
    mostly_numbers = 2 * rows[parsed].sum() > rows.sum()
    if len(strays) and not (mostly_numbers and parsed.sum() > max(FEW, len(strays))):
        encoded = _categories(name, column, cells)
        if encoded.parts and (mostly_numbers or parsed.sum() > FEW):
            encoded.warning = (
                f"mixes numbers with {_listed(cells, strays)}, so it is read as categories"
            )
        return encoded

    encoded = _amounts(name, cells, mark)
    typed = [tidy(cells.distinct[index]) for index in np.flatnonzero(parsed)[:SAMPLE_ROWS]]
    scaled = [word for word in typed if word[-1] in "kKMB"]
    letters = [unit for unit in cells.units(mark) if unit.isalpha()]
    # 1B is a billion among amounts such as 1.5k or $2M, but a name beside 1A, and perhaps beside 2.
    if scaled and all(re.fullmatch(r"\d+[KMB]", word) for word in scaled):
        if letters:
            return _categories(name, column, cells)
        sizes = np.unique(abs(cells.numbers(mark)[0][parsed]))
        sizes = sizes[sizes > 0]
        if (sizes[1:] > MAX_STEP * sizes[:-1]).any():
            raise _amount_or_name(name, scaled[0])
    elif "" in cells.units(mark) and [*map(len, letters)] == [1]:  # 1, 1A, 2, 2A
        raise _amount_or_name(
            name, next((word for word in typed if word[-1].isalpha()), letters[0])
        )
    clash = cells.percent_clash(mark)
    if clash:
        raise InputError(
            f"the column {name!r} has {clash}, which seem to be on two scales; write them all "
            f"in one way, or to take each number as it is typed, give {type_option(name, 'number')}"
        )
    return encoded


def _amount_or_name(name: str, cell: str) -> InputError:
    return InputError(
        f"the column {name!r} has {cell!r}, which could be an amount or a name; give "
        f"{type_option(name, 'number')} or {type_option(name, 'category')}"
    )


def _amounts(name: str, cells: Cells, mark: str) -> Encoded:
    values, unit = cells.numbers(mark)
    parsed = np.flatnonzero(~np.isnan(values))
    strays = np.flatnonzero(np.isnan(values) & (cells.rows > 0))
    if not len(parsed):
        raise InputError(
            f"the column {name!r} should hold numbers, but has {_listed(cells, strays)}"
        )
    typed = {tidy(cells.distinct[i]): values[i] for i in parsed[:SAMPLE_ROWS]}
    units = cells.units(mark)
    if {"m", "b"} & units and any(word[-1] in "kKMB" for word in typed):
        raise InputError(
            f"in the column {name!r}, m or b could be a unit or a suffix; write M or B, "
            f"or for names give {type_option(name, 'category')}"
        )
    coding = NumberCoding(name, mark, unit, tuple(sorted(set(cells.keys[strays]))))
    encoded = _numbers(coding, coding.numbers(cells))
    example = next((word for word in typed if re.search(r"[^-+.,\deE]", word)), None)
    if example:
        shown = f"{example!r} is read as {typed[example]:,.12g}"
        encoded.remark = "; ".join(filter(None, [shown, encoded.remark]))
    count = cells.rows[strays].sum()
    if count:
        words = _listed(cells, strays)
        verb = "counts" if count == 1 else "count"
        encoded.warning = f"is numeric, so {counted(count, 'cell')} with {words} {verb} as empty"
    return encoded


def _listed(cells: Cells, places: Array) -> str:
    return listing((tidy(cells.distinct[index]) for index in places), most=3)


def type_option(name: str, kind: str) -> str:
    return f"--types {shlex.quote(f'{name}={kind}')} (types=)"


def _numbers(coding: NumberCoding, values: Array) -> Encoded:
    filled = values[np.isfinite(values)]
    if not len(filled):
        return Encoded(remark="empty")
    empty = len(values) - len(filled)
    coding = replace(coding, median=float(np.median(filled)), flagged=empty > 0)
    encoded = Encoded(coding, coding.parts(values))
    if empty:
        encoded.remark = f"{empty:,} empty, filled with the median and flagged"
    infinite = np.isinf(values).sum()
    if infinite:
        encoded.warning = f"has {counted(infinite, 'infinite value')}, taken as empty"
    return encoded


def named_cells(column: Any, cells: Cells | None = None) -> Cells:
    """The cells of a column of names, in which NA among capitals, and - beside +, are names too."""
    cells = cells or Cells(column)
    words = _sample(cells)
    capitals = all(re.fullmatch("[A-Z]{2,5}", word) for word in words) and "YES" not in words
    values = ["na"] * (capitals and bool(words)) + ["-"] * ("+" in words)
    return Cells(column, values) if values else cells


def _sample(cells: Cells) -> list[str]:
    return [tidy(cells.distinct[index]) for index in np.flatnonzero(cells.rows)[:SAMPLE_ROWS]]


def _categories(name: str, column: Any, cells: Cells, declared: bool = False) -> Encoded:
    words = _sample(cells)
    cells = named_cells(column, cells)
    counts: Counter[str] = Counter()
    for word, count in zip(cells.keys, cells.rows.tolist(), strict=True):
        counts[word] += count
    counts = +counts
    sentences = 2 * sum(word.count(" ") > 2 for word in words) > len(words)
    if not declared and len(counts) > max(2 * FEW, (0.5 if sentences else 0.9) * counts.total()):
        use = f"to learn from its words, give {type_option(name, 'text')}"
        if sentences:
            warning = "is free text: left out;"
        else:
            warning = "is an identifier: left out;"
        return Encoded(remark="an identifier or free text", warning=f"{warning} {use}")

    levels = sorted(sorted(counts, key=lambda word: (-counts[word], word))[:MAX_LEVELS])
    remark = f"{len(counts):,} values"
    remark += "".join(f", {word.upper()!r} among them" for word in EMPTY_VALUES if word in counts)
    if len(counts) > MAX_LEVELS:
        levels.append(OTHER)
        remark += f", of which all but the {MAX_LEVELS} commonest share a level"
    empty = len(cells.codes) - counts.total()
    if empty:
        levels.append(EMPTY)
        remark += f", {empty:,} empty and flagged"
    coding = LevelCoding(name, tuple(levels))
    return Encoded(coding, coding.parts(cells), remark)
