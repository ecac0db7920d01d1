"""Rows that are not cases: a repeated header, totals, a note, or nothing at all."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from setlearn_gym.checks import Mask
from setlearn_gym.data.cells import heading, key, number, spelling
from setlearn_gym.data.coding import Cells, plain_numbers
from setlearn_gym.data.origin import origin

MAX_FOOTER = 20  # rows
_SUM = r"(?:sub-?|grand )?totals?|sums?|summe|gesamt|totale|totaal|average|mean|overall|all"
_TOTAL = rf"\W*(?:(?:{_SUM})(?:\W.{{0,30}})?|.{{0,30}} (?:sub)?total)\W*"


def only_cases(frame: Any, label: int | None) -> tuple[Any, list[str]]:
    """The frame without such rows, and a warning for each kind. `label` is its column's place."""
    warnings = []
    for find, what in ((_headers, "that repeat the header"), (_totals, "of totals")):
        found = find(frame, label)
        if found.any():
            warnings.append(left_out(frame.index[found], what))
            frame = frame[~found].infer_objects()
    if label is not None and (found := _notes(frame, label)).any():
        warnings.append(left_out(frame.index[found], "with a note in place of the label"))
        frame = frame[~found]
    return frame, warnings


def only_named_cases(frame: Any, id: int, label: int | None) -> tuple[Any, list[str]]:
    """As `only_cases`, but a row with an id is a case unless the id itself says total."""
    ids = frame.iloc[:, id]
    numbered = frame.set_axis(range(len(frame)))
    named = filled(frame.iloc[:, [id]])
    totals = _matching(ids, _TOTAL)
    totals &= ~_matching(ids, r"(?!.*total).*\d.*")  # ALL-17 is an id
    if not named.all():
        totals |= ~named & _totals(numbered, label)
    kinds = {"that repeat the header": _headers(numbered, id), "of totals": totals}
    warnings = [left_out(frame.index[found], what) for what, found in kinds.items() if found.any()]
    return frame[~np.any([*kinds.values()], axis=0)].infer_objects(), warnings


def without_footer(frame: Any) -> Any:
    """Without the last rows that have only a first cell, which is no single word such as an id."""
    if frame.shape[1] < 3 or frame.dtypes.iloc[0].kind != "O":
        return frame
    last = frame[-MAX_FOOTER:]
    notes = ~filled(last.iloc[:, 1:]) & ~_matching(last.iloc[:, 0], r"\s*[-\w./]+\s*")
    count = int(np.logical_and.accumulate(notes[::-1]).sum())
    return frame[: len(frame) - count]


def left_out(index: Any, what: str) -> str:
    first = ", ".join(map(str, index[:5])) + (", ..." if len(index) > 5 else "")
    if len(index) == 1:
        return f"1 row {what.replace('repeat', 'repeats')} is left out (row {first})"
    return f"{len(index):,} rows {what} are left out (rows {first})"


def filled(rows: Any) -> Mask:
    """Which rows hold anything, if only "NA"."""
    found = np.zeros(len(rows), dtype=bool)
    for index in range(rows.shape[1]):
        waiting = np.flatnonzero(~found & rows.iloc[:, index].notna().to_numpy())
        found[waiting] = rows.iloc[waiting, index].astype(str).str.strip().ne("")
    return found


def _texts(frame: Any) -> Iterator[tuple[int, Any]]:
    for index, kind in enumerate(frame.dtypes):
        if kind.kind == "O":
            yield index, frame.iloc[:, index]


def _matching(column: Any, pattern: str) -> Mask:
    try:
        codes, distinct = column.factorize()
    except (TypeError, NotImplementedError):  # its cells are lists
        return np.zeros(len(column), dtype=bool)
    found: Mask = np.append(distinct.astype(str).str.fullmatch(pattern, case=False), False)[codes]
    return found


def _headers(frame: Any, label: int | None) -> Mask:
    """Rows in which every filled cell is its column's name. The reader empties numeric ones."""
    names = [heading(name) for name in frame.columns]
    found = np.zeros(len(frame), dtype=bool)
    index, column = next((pair for pair in _texts(frame) if label in (None, pair[0])), (0, None))
    if column is None:
        return found
    rows = np.flatnonzero(column.astype(str).str.strip().str.lower().eq(names[index]))
    for index in range(frame.shape[1]):
        cells = frame.iloc[rows, index].tolist()
        same = [not key(cell) or heading(cell) == names[index] for cell in cells]
        rows = rows[np.array(same, dtype=bool)]
    found[rows] = True
    return found


def _totals(frame: Any, label: int | None) -> Mask:
    """A word such as "Total" may be a category, so the sums or the label must bear it out."""
    worded = np.zeros(len(frame), dtype=bool)
    for _, column in _texts(frame):
        worded |= _matching(column, _TOTAL)
    ends = np.flatnonzero(filled(frame[-20:]))[-1:] + max(0, len(frame) - 20)
    suspects = np.union1d(np.flatnonzero(worded), ends)
    found = np.zeros(len(frame), dtype=bool)
    if label is not None:
        cells = Cells(frame.iloc[:, label])
        words = np.array([*map(spelling, cells.distinct)], dtype=object)[cells.codes]
        usual = set(np.delete(words, suspects)) - {""}
        odd = np.array([len(usual) > 1 and word not in usual for word in words[suspects]], bool)
        own = _matching(frame.iloc[suspects, label], _TOTAL)
        counted = np.array([not math.isnan(number(word)) for word in words[suspects]], bool)
        if (odd & counted).any():
            summed = _sums(frame.iloc[:, [label]], suspects)
        else:
            summed = odd & counted
        found[suspects] = odd & (own | (worded[suspects] & counted) | summed)
    if 0 < worded.sum() < len(frame) / 2:
        found[worded] |= _sums(frame, np.flatnonzero(worded), agreeing=0.5)
    return found


def _sums(frame: Any, rows: Any, agreeing: float = 1.0) -> Mask:
    """Which rows hold, in that share of their numbers, the sum of all others or of their group."""
    hits, held = np.zeros((2, len(rows)))
    for index, kind in enumerate(frame.dtypes):
        column = frame.iloc[:, index]
        values = plain_numbers(column)
        if values is None:
            if kind.kind != "O" or all(math.isnan(number(cell)) for cell in column.iloc[rows[:99]]):
                continue
            cells = Cells(column)
            values = cells.numbers(origin(frame).decimal or ".")[0]
            values = values[cells.codes]
        own = values[rows]
        values = np.nan_to_num(values, posinf=0, neginf=0)
        values[rows] = 0
        running = np.cumsum(values)
        terms = np.cumsum(values != 0)
        sums = (running[-1], np.diff(running[rows], prepend=0))
        counts = (terms[-1], np.diff(terms[rows], prepend=0))
        equal = [np.isclose(own, s, 1e-4, 0) & (n > 2) for s, n in zip(sums, counts, strict=True)]
        hits = hits + (equal[0] | equal[1])
        held = held + np.isfinite(own)
    found: Mask = (hits > 0) & (hits >= agreeing * held)
    return found


def _notes(frame: Any, label: int) -> Mask:
    """A line such as "Source: ..." under a table whose first column is the label."""
    cells = Cells(frame.iloc[:, label])
    found: Mask = (cells.rows == 1)[cells.codes] & ((cells.rows > 1).sum() > 1)
    found[found] = ~filled(frame[found].iloc[:, np.arange(frame.shape[1]) != label])
    return found
