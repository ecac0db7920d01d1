"""From a pandas data frame to the parts of a table, with an account of what was done."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from setlearn_gym.checks import Array, Mask, choice, frozen, wrong
from setlearn_gym.data import audit
from setlearn_gym.data.cells import OTHER_MARK, decimal_mark, key, tidy
from setlearn_gym.data.columns import Column, Numbers, standard_scale
from setlearn_gym.data.encoding import Encoded, encode, encode_like
from setlearn_gym.data.labels import listing, read_labels
from setlearn_gym.errors import InputError
from setlearn_gym.limits import MAX_FEATURES, MAX_ITEMS, MAX_TABLE_CELLS, check_limit

SAMPLE_ROWS = 1000


class Contents(NamedTuple):
    columns: tuple[Column, ...]
    labels: Mask
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def check_size(rows: int, columns: int) -> None:
    advice = "use a sample of the rows, or fewer columns"
    check_limit(columns, MAX_FEATURES, "the number of columns", advice)
    check_limit(rows, MAX_ITEMS, "the number of rows", advice)
    check_limit(rows * columns, MAX_TABLE_CELLS, "rows x columns", advice)


def heading(cell: object) -> str:
    """The form in which two spellings of a column's name are equal."""
    return tidy(cell).casefold()


def find_columns(argument: str, wanted: object, names: Sequence[str]) -> list[int]:
    """Where a column is: by its exact name if there is one, or else in any letter case."""
    found = [index for index, name in enumerate(names) if name == tidy(wanted)]
    found = found or [i for i, name in enumerate(names) if heading(name) == heading(wanted)]
    if not found:
        raise InputError(f"{argument} is {wanted!r}, but the columns are {listing(names, 40)}")
    return found


def read_frame(
    frame: Any, label: object, positive: object, drop: Iterable[str], decimal: str | None
) -> Contents:
    if not hasattr(frame, "iloc") or frame.ndim != 2:
        raise wrong("frame", frame, "a pandas DataFrame")
    check_size(*frame.shape)
    names = [tidy(name) or f"unnamed {index + 1}" for index, name in enumerate(frame.columns)]
    target, *twins = find_columns("label", label, names)
    if twins:
        raise InputError(f"label is {label!r}, but {len(twins) + 1} columns have that name")
    unwanted = [drop] if isinstance(drop, str) else drop
    dropped = {index for name in unwanted for index in find_columns("drop", name, names)}
    if target in dropped:
        raise InputError(f"drop names the label column {names[target]!r}")
    if frame.empty:
        raise InputError("the table has column names but no rows")

    labels, labelled, meaning = read_labels(names[target], frame.iloc[:, target], positive)
    labels = frozen(labels[labelled])
    warnings = _unlabelled(frame[~labelled])
    if labels.all() or not labels.any():
        warnings.append(
            f"every label is {int(labels[0])}; accepted cases alone cannot stand in for a stream"
        )

    kept = [index for index in range(len(names)) if index != target and index not in dropped]
    texts = (index for index in kept if frame.dtypes.iloc[index].kind == "O")
    sample = (frame.iloc[:SAMPLE_ROWS, index].tolist() for index in texts)
    mark = choice("decimal", decimal, OTHER_MARK) if decimal else decimal_mark(sample)

    columns: list[Column] = []
    groups: dict[str, list[str]] = {"numeric": [], "categorical": [], "left out": []}
    groups["left out"] += [f"{names[index]} (dropped)" for index in sorted(dropped)]
    for index in kept:
        name = names[index]
        encoded = _audited(encode(name, frame.iloc[:, index][labelled], mark), labels)
        if encoded.warning:
            warnings.append(f"the column {name!r} {encoded.warning}")
        if encoded.parts or encoded.remark != "empty" or tidy(frame.columns[index]):
            groups[_kind(encoded)].append(f"{name} ({encoded.remark})" if encoded.remark else name)
        columns += encoded.parts

    if not columns:
        why = f": {', '.join(groups['left out'])}" if groups["left out"] else ""
        raise InputError(f"no column but the label can serve as a feature{why}")
    width = sum(len(column.feature_names) for column in columns)
    check_limit(width, MAX_FEATURES, "the number of features", "drop some text columns")
    notes = [f"label: {names[target]} ({meaning})"]
    notes += [
        f"{kind} ({len(group)}): {', '.join(group)}" for kind, group in groups.items() if group
    ]
    return Contents(tuple(columns), labels, tuple(notes), tuple(warnings))


def read_new_rows(frame: Any, columns: tuple[Column, ...], decimal: str) -> Array:
    """New rows as features, coded and standardised as `columns` are."""
    names = [tidy(name) for name in frame.columns]
    numeric = {column.name for column in columns if isinstance(column, Numbers)}
    parts = []
    for known in columns:
        cells = frame.iloc[:, find_columns("a column of the table", known.name, names)[0]]
        fresh = encode_like(known, cells, decimal, numeric=known.name in numeric)
        mean, scale = standard_scale(known)
        parts.append((fresh.dense() - mean) / scale)
    return np.hstack(parts, dtype=np.float32)


def _kind(encoded: Encoded) -> str:
    if not encoded.parts:
        return "left out"
    return "numeric" if isinstance(encoded.parts[0], Numbers) else "categorical"


def _unlabelled(rows: Any) -> list[str]:
    """A warning about the rows without a label. Rows that hold nothing at all need none."""
    filled = np.zeros(len(rows), dtype=bool)
    for index in range(rows.shape[1]):
        waiting = np.flatnonzero(~filled & rows.iloc[:, index].notna().to_numpy())
        filled[waiting] = [key(cell) != "" for cell in rows.iloc[waiting, index].tolist()]
    if not filled.any():
        return []
    first = ", ".join(map(str, rows.index[filled][:5])) + (", ..." if filled.sum() > 5 else "")
    return [f"{filled.sum():,} row(s) without a label are left out (row {first})"]


def _audited(encoded: Encoded, labels: Mask) -> Encoded:
    if not encoded.parts:
        return encoded
    doubts = [encoded.warning] if encoded.warning else []
    if audit.is_identifier(encoded.parts[0]):
        if audit.has_id_name(encoded.parts[0]):
            return Encoded(remark="an identifier", warning="is an identifier: left out")
        doubts.append("looks like an identifier: if it is one, leave it out with --drop")
    if any(audit.gives_label_away(part, labels) for part in encoded.parts):
        doubts.append("gives the label away: if it is known only later, leave it out with --drop")
    encoded.warning = ", and ".join(doubts)
    return encoded
