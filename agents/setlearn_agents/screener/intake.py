"""How a screener reads the frames and the ids that it is given."""

import re
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from setlearn_agents.screener.facts import Case, Facts
from setlearn_gym import InputError, TableWarning
from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.cells import heading, listing, tidy
from setlearn_gym.data.rows import filled, left_out, only_named_cases
from setlearn_gym.data.schema import column_names, find_column


def cases_in(
    frame: Any, id_name: str, label: object = None, bare: bool = False
) -> tuple[Any, list[str]]:
    """The rows that are cases, with the ids in a column if they were the index; and what is not.

    A row with nothing but an id is a note, unless it may be `bare`.
    """
    names = [*map(heading, column_names(frame))]
    if heading(id_name) not in names and heading(id_name) in map(heading, frame.index.names):
        frame = frame.reset_index()
    id = find_column("id", id_name, column_names(frame))
    if label is None:
        place = None
    else:
        place = find_column("label", label, column_names(frame))
    frame, notes = only_named_cases(frame[filled(frame)], id, place)
    if not bare and (alone := has_only(frame, id_name)).any():
        notes.append(left_out(frame.index[alone], "with a note, or an id alone,"))
        frame = frame[~alone]
    for note in notes:
        warn(note)
    return frame, notes


def has_only(frame: Any, name: str) -> Mask:
    """Which rows have no value in any other column."""
    place = find_column("id", name, column_names(frame))
    return ~filled(frame.iloc[:, np.arange(frame.shape[1]) != place])


def read_ids(frame: Any, name: str, facts: Facts | None = None) -> tuple[Any, list[str]]:
    """The ids as given, and as the text by which they are known."""
    column = frame.iloc[:, find_column("id", name, column_names(frame))]
    ids = _as_ids(column.astype(object).where(column.notna(), "").tolist(), facts)
    if "" in ids:
        raise InputError(f"the id {name!r} is empty in row {frame.index[ids.index('')]}")
    known = pd.Index(ids)
    twice = known[known.duplicated()].unique()
    if len(twice):
        raise InputError(f"the column {name!r} repeats an id: {listing(twice, 5)}")
    return column, ids


def named_cases(ids: Any, facts: Facts) -> dict[str, Case]:
    """The cases of one id or of several, all of which must be known."""
    given = _listed(ids, facts)
    known = facts.cases(given)
    unknown = [id for id in given if id not in known]
    if unknown:
        raise InputError(f"an id is unknown, or withdrawn: {listing(unknown, 5)}")
    return known


def numbers_ever(ids: Any, facts: Facts) -> list[int]:
    """The numbers of all the cases that have had these ids, withdrawn ones included."""
    given = _listed(ids, facts)
    found = facts.ever_known(given)
    known = {id for id, _ in found}
    unknown = [id for id in given if id not in known]
    if unknown:
        raise InputError(f"an id is unknown, or erased already: {listing(unknown, 5)}")
    return [number for _, number in found]


def _listed(ids: Any, facts: Facts) -> list[str]:
    if isinstance(ids, pd.DataFrame):
        raise InputError("ids is a DataFrame; give its column of ids")
    several = isinstance(ids, Iterable) and not isinstance(ids, str)
    return _as_ids(ids if several else [ids], facts)


def _as_ids(cells: Iterable[object], facts: Facts | None) -> list[str]:
    """7, 7.0, "7" and "7.0" are one id, unless the file has the other spelling."""
    ids = [tidy(cell) for cell in cells]
    plain = {id: id[:-2] for id in ids if id.endswith(".0") and re.fullmatch(r"-?\d+\.0", id)}
    if facts:
        # Our CSV files put an apostrophe before an id that looks like a formula.
        quoted = facts.cases(id[1:] for id in ids if id.startswith("'"))
        plain |= {f"'{id}": id for id in quoted}
        plain |= {id: id for id in facts.cases(plain)}
    return [plain.get(id, id) for id in ids]


def check_same(known: dict[str, Case], ids: list[str], cells: Array) -> None:
    """An id that comes again with other values may be someone else's."""
    changed = [
        id
        for id, row in zip(ids, cells, strict=True)
        if id in known and not np.allclose(row, np.frombuffer(known[id].cells, "<f8"), 1e-9, 0)
    ]
    taken = [id for id in changed if known[id].accept is None]
    if taken:
        raise InputError(f"the past has another case with the same id: {listing(taken, 5)}")
    if changed:
        raise InputError(
            f"a known id comes with other values: {listing(changed, 5)}; give a new case a new "
            "id, or withdraw the old one to decide it anew"
        )


def warn(message: str) -> None:
    warnings.warn(message, TableWarning, stacklevel=3)
