"""Each user's target, from a table of (user, item) pairs."""

import os
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from setlearn_gym.checks import Mask, wrong
from setlearn_gym.data.cells import is_date, listing, tidy
from setlearn_gym.data.encoding import SAMPLE_ROWS, read_types, type_option
from setlearn_gym.data.files import explained, read_rows
from setlearn_gym.data.formats import PARQUET
from setlearn_gym.data.header import counts_up, is_case
from setlearn_gym.data.origin import origin
from setlearn_gym.data.schema import find_columns
from setlearn_gym.errors import InputError
from setlearn_gym.limits import MAX_USER_CELLS, check_limit


def user_targets(frame: Any, user: object = "user", item: object = "item") -> Mask:
    """Make the `users` matrix of `ManyUserSet-v0` from a table of (user, item) pairs.

    Args:
        frame: A DataFrame with a row for each item that a user wants. A pair may be repeated.
        user: The name of the column of users.
        item: The name of the column of items.

    Returns:
        A boolean matrix with a row for each user and a column for each item, both in sorted order.

    Raises:
        InputError: If `frame` is not a DataFrame or is empty, or either column is missing or has an
            empty cell.
        LimitError: If users × items is more than 100,000,000.

    Example:
        >>> import pandas as pd
        >>> pairs = pd.DataFrame({"user": ["bo", "al", "bo"], "item": [7, 9, 9]})
        >>> user_targets(pairs).astype(int)
        array([[0, 1],
               [1, 1]])
    """
    import pandas as pd

    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise wrong("frame", frame, "a DataFrame with one or more (user, item) pairs")
    codes = []
    for argument, name in (("user", user), ("item", item)):
        if list(frame.columns).count(name) != 1 or user == item:
            raise wrong(
                argument, name, f"its own column among {', '.join(map(str, frame.columns))}"
            )
        column = frame[name]
        if column.isna().any():
            raise InputError(f"the column {name!r} is empty in row {column.isna().idxmax()}")
        codes.append(pd.factorize(column, sort=True)[0])
    shape = [int(part.max()) + 1 for part in codes]
    check_limit(shape[0] * shape[1], MAX_USER_CELLS, "users x items", "keep the commoner items")
    matrix = np.zeros(shape, dtype=bool)
    matrix[tuple(codes)] = True
    return matrix


def read_pairs(
    path: str | os.PathLike[str], drop: Iterable[str] = (), types: object = None, **options: Any
) -> Mask:
    """`user_targets` of a file: its two columns, or else those called user... and item...

    Another column that could say which pairs count must be in `drop`. With "user" or "item" as a
    "category" in `types`, its names stand as they are typed. The `options` are `read_table`'s
    `encoding`, `sheet`, `separator` and `header`.
    """
    file = Path(path)
    said = options.pop("header", None)
    frame = read_rows(file, "user", header=True, verbatim=True, **options)
    said = origin(frame).kind == ".arff" or said  # its attributes are never a pair
    if said is None and origin(frame).kind in PARQUET:  # its columns have names, if only 0 and 1
        said = True
    with explained(file, options.get("encoding", "utf-8")):
        cells = _cells(frame)
        names = [str(cell).lower() for cell in cells.iloc[0]]
        user = [i for i, name in enumerate(names) if "user" in name]
        item = [i for i, name in enumerate(names) if "item" in name]
        if len(names) == 2:
            if said is None:
                has_header = _has_header(cells, named=bool(user or item))
            else:
                has_header = said
            columns = [1, 0] if has_header and (user == [1] or item == [0]) else [0, 1]
        elif len(user) == len(item) == 1 and user != item:
            has_header = True
            columns = user + item
            dropped = {place for name in drop for place in find_columns("drop", name, names)}
            for place in sorted({*range(len(names))} - {*columns, *dropped}):
                _check_tells_nothing(names[place], cells.iloc[1:, place])
        else:
            raise InputError(f"it needs two columns, or ones called user and item, but has {names}")
        pairs = cells.iloc[int(has_header) :, columns].set_axis(["user", "item"], axis=1)
        if pairs.empty:
            raise InputError("it has a header, but no pairs")
        return user_targets(pairs.apply(_names, declared=read_types(types)))


def _check_tells_nothing(name: str, column: Any) -> None:
    """A rating or a flag may mean that the item is not wanted. A time or a row number cannot."""
    distinct = column.drop_duplicates()
    is_time = "timestamp" in name or all(map(is_date, distinct[:SAMPLE_ROWS]))
    if len(distinct) > 1 and not is_time and not counts_up(column.tolist()):
        raise InputError(
            f"the column {name!r} may say which pairs count; keep only the rows of wanted items, "
            f"and give --drop {shlex.quote(name)} (drop=)"
        )


def _cells(frame: Any) -> Any:
    """The filled rows and columns as text. The names come first, since they may be a pair."""
    import pandas as pd

    rows = np.vstack([frame.columns.to_numpy(object), frame.to_numpy(object, na_value="")])
    cells = pd.DataFrame(rows, ["of names", *frame.index], dtype=object)
    cells = cells.map(lambda cell: (tidy if isinstance(cell, float) else str)(cell).strip() or None)
    return cells.dropna(how="all").dropna(how="all", axis=1)


def _names(column: Any, declared: Mapping[str, str]) -> Any:
    """As numbers, so that 10 sorts after 9, unless that would merge 07 with 7; or else as text."""
    import pandas as pd

    column = column.astype("string").str.normalize("NFKC")
    distinct = column.dropna().drop_duplicates()
    numbers = pd.to_numeric(distinct, errors="coerce")
    if numbers.nunique() == len(distinct):
        return pd.to_numeric(column)
    if declared.get(column.name) == "category":
        return column
    twins = distinct[distinct.str.casefold().str.rstrip(".").duplicated(keep=False)]
    words = distinct[~distinct.str.contains(r"\d")]  # such as "Total", or "unknown"
    strays = words if 2 * numbers.count() > len(distinct) else words[:0]
    for odd, why in ((twins, "differ only in spelling"), (strays, "stand among numbers")):
        if len(odd):
            option = type_option(column.name, "category")
            raise InputError(
                f"of the {column.name}s, {listing(sorted(odd, key=str.casefold), 4)} {why}; "
                f"mend them, or if each is a name of its own, give {option}"
            )
    return column


def _has_header(cells: Any, named: bool) -> bool:
    first = cells.iloc[0]
    rest = cells.iloc[1:]
    are_ids = first.astype("string").str.contains(r"\d", na=False) | (rest == first).any()
    if is_case(first.tolist(), are_ids.tolist(), on_a_tie=True):
        return False
    if named or any(rest[name].dropna().str.contains(r"\d").all() for name in rest):
        return True
    raise InputError(f"{list(first)} could be a header or a pair; put user,item in the first row")
