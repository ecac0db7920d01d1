"""From a pandas data frame to the parts of a table, with an account of what was done."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from setlearn_gym.checks import Mask, choice, counted, frozen
from setlearn_gym.data import audit
from setlearn_gym.data.cells import OTHER_MARK, decimal_mark, tidy
from setlearn_gym.data.coding import NumberCoding
from setlearn_gym.data.columns import Column, Numbers
from setlearn_gym.data.encoding import DATE, SAMPLE_ROWS, Encoded, encode, read_types, type_option
from setlearn_gym.data.labels import REST, LabelCoding
from setlearn_gym.data.ngrams import COMPONENTS, TextCoding
from setlearn_gym.data.origin import origin
from setlearn_gym.data.rows import filled, left_out, only_cases
from setlearn_gym.data.schema import Schema, column_names, find_column, find_columns
from setlearn_gym.errors import InputError
from setlearn_gym.limits import (
    MAX_FEATURES,
    MAX_ITEMS,
    MAX_TABLE_CELLS,
    MAX_UNPACKED_BYTES,
    check_limit,
)

MAX_UNLABELLED = 0.02  # the share of the rows that may lack a label by a slip
SELECTIVE = (
    "a result on this table covers only the cases that have a label, and says nothing of refused "
    "ones; to score a rule on the whole log, use setlearn evaluate"
)


class Contents(NamedTuple):
    columns: tuple[Column, ...]
    labels: Mask
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    schema: Schema
    spare: tuple[Column, ...]


def check_size(rows: int, columns: int) -> None:
    advice = "use a sample of the rows, or fewer columns"
    check_limit(columns, MAX_FEATURES, "the number of columns", advice)
    check_limit(rows, MAX_ITEMS, "the number of rows", advice)
    check_limit(rows * columns, MAX_TABLE_CELLS, "rows x columns", advice)


def check_unpacked(size: int) -> None:
    check_limit(size, MAX_UNPACKED_BYTES, "its unpacked size", "use a sample of the rows")


def read_frame(
    frame: Any,
    label: object,
    positive: object,
    *,
    negative: object,
    unlabelled: object,
    drop: Iterable[str],
    decimal: str | None,
    types: object,
    partial: bool = False,
) -> Contents:
    """A `partial` frame is a screener's past. Every row is a case, with 0 if it has no label."""
    names = column_names(frame)
    check_size(*frame.shape)
    target = find_column("label", label, names)
    unwanted = [drop] if isinstance(drop, str) else drop
    dropped = {index for name in unwanted for index in find_columns("drop", name, names)}
    if target in dropped:
        raise InputError(f"drop names the label column {names[target]!r}")
    kinds = _kinds(frame, types, {target, *dropped})
    warnings: list[str] = []
    if not partial:
        frame, warnings = only_cases(frame, target)
    if frame.empty:
        raise InputError("the table has column names but no rows")

    label_coding = LabelCoding.of(
        names[target], frame.iloc[:, target], positive, negative, unlabelled, partial
    )
    labels, labelled, meaning = label_coding.read(frame.iloc[:, target])
    rows = labelled | partial
    warnings += _without_label(frame[~rows], target, label_coding, len(frame))
    beside = origin(frame).beside
    if beside:
        warnings.append(
            f"notes beside the table, in {counted(beside, 'unnamed column')}, are left out"
        )
    if not partial and np.ptp(labels[rows].view(np.uint8)) == 0:
        only = int(labels[rows][0])
        warnings.append(f"every label is {only}; accepted cases alone cannot stand in for a stream")

    kept = [index for index in range(len(names)) if index != target and index not in dropped]
    texts = (
        index
        for index in kept
        if frame.dtypes.iloc[index].kind == "O" and kinds.get(index, "number") == "number"
    )
    sample = (frame.iloc[:SAMPLE_ROWS, index].tolist() for index in texts)
    shown = decimal or origin(frame).decimal
    if shown:
        mark = choice("decimal", shown, OTHER_MARK)
    else:
        mark = decimal_mark(sample)

    used: list[Encoded] = []
    groups: dict[str, list[str]] = {"numeric": [], "categorical": [], "text": [], "left out": []}
    groups["left out"] += [f"{names[index]} (dropped)" for index in sorted(dropped)]
    for index in kept:
        name = names[index]
        encoded = encode(name, frame.iloc[:, index][rows], mark, kinds.get(index))
        if index not in kinds:
            encoded = _unless_identifier(name, encoded, rows.mean(), partial)
            _check_leak(name, encoded, labels[rows], labelled[rows], partial)
        if encoded.warning:
            warnings.append(f"the column {name!r} {encoded.warning}")
        if encoded.parts or encoded.remark != "empty" or tidy(frame.columns[index]):
            groups[_kind(encoded)].append(f"{name} ({encoded.remark})" if encoded.remark else name)
        used.append(encoded)

    columns = tuple(part for encoded in used for part in encoded.parts)
    if not columns:
        why = f": {', '.join(groups['left out'])}" if groups["left out"] else ""
        raise InputError(f"no column but the label can serve as a feature{why}")
    width = sum(len(column.feature_names) for column in columns)
    check_limit(width, MAX_FEATURES, "the number of features", "drop some text columns")
    notes = [f"label: {names[target]} ({meaning})", *_origin(frame)]
    notes += [
        f"{kind} ({len(group)}): {', '.join(group)}" for kind, group in groups.items() if group
    ]
    codings = tuple(encoded.coding for encoded in used if encoded.coding)
    # A file of whole numbers gets the point by default, which settles nothing for later files.
    marked = bool(decimal or mark == "," or (shown and any(map(_had_a_fraction, used))))
    schema = Schema(codings, label_coding, origin(frame).numbered, marked)
    spare = (_spare(names[index], frame.iloc[:, index][rows], mark) for index in sorted(dropped))
    return Contents(
        columns, frozen(labels[rows]), tuple(notes), tuple(warnings), schema, sum(spare, ())
    )


def _had_a_fraction(encoded: Encoded) -> bool:
    """In its own cells. A median in an empty one does not count, nor do the features of a text."""
    if not isinstance(encoded.coding, NumberCoding):
        return False
    values = encoded.parts[0].values
    return bool((values[values != encoded.coding.median] % 1).any())


def _kinds(frame: Any, types: object, no_features: set[int]) -> dict[int, str]:
    """The declared type of some columns, by their places."""
    names = column_names(frame)
    kinds = {find_column("a date", name, names): DATE for name in origin(frame).dates}
    for name, kind in read_types(types).items():
        index = find_column("a column of types", name, names)
        if index in no_features:
            raise InputError(f"types names {name!r}, but that is the label, or is dropped")
        kinds[index] = kind
    wide = len(names) + (COMPONENTS - 1) * [*kinds.values()].count("text")
    check_size(len(frame), wide)
    return kinds


def _spare(name: str, column: Any, mark: str) -> tuple[Column, ...]:
    """A dropped column of numbers is not a feature, but may still hold costs."""
    numeric = isinstance(encode(name, column[:SAMPLE_ROWS], mark).coding, NumberCoding)
    return tuple(encode(name, column, mark).parts) if numeric else ()


def _kind(encoded: Encoded) -> str:
    if not encoded.parts:
        return "left out"
    if isinstance(encoded.coding, TextCoding):
        return "text"
    if isinstance(encoded.parts[0], Numbers):
        return "numeric"
    return "categorical"


def _origin(frame: Any) -> list[str]:
    sheet = origin(frame).sheet
    notes = [f"sheet: {sheet}"] if sheet else []
    title = origin(frame).title
    if title:
        notes.append(f"title: {counted(title, 'line')} above the table, left out")
    names = [str(name) for name in frame.index.names if name]
    if names:
        notes.append(f"index: {', '.join(names)} (a stored index, left out)")
    return notes


def _without_label(rows: Any, target: int, coding: LabelCoding, total: int) -> list[str]:
    """The warnings about these rows. More than a few are the refused cases of a log."""
    rows = rows[filled(rows)]
    if rows.empty:
        return []
    empty = ~replace(coding, zeros=(*coding.zeros, REST), unlabelled=()).read(rows.iloc[:, target])[
        1
    ]
    others = (filled(rows.iloc[:, [index]]) for index in range(rows.shape[1]) if index != target)
    # A note under the table has one cell.
    cases = int((empty & (sum(others) >= min(2, rows.shape[1] - 1))).sum())
    many = cases > max(2, MAX_UNLABELLED * total)
    if many and "" not in coding.unlabelled:
        raise InputError(
            f"{cases:,} of {counted(total, 'row')} have no label in {coding.name!r}. If those "
            "cases were refused, the rest cannot rank policies: score a rule with setlearn "
            'evaluate. To leave them out all the same, give --unlabelled "" (unlabelled=[""])'
        )
    said = [left_out(rows.index, "without a label")]
    if many or not empty.all():
        said.append(SELECTIVE)
    return said


def _unless_identifier(name: str, encoded: Encoded, share_kept: float, partial: bool) -> Encoded:
    """`share_kept` of the file's rows are in the column, so a counter may lack the others."""
    if audit.is_stored_index(name, encoded.parts):
        return Encoded(remark="a stored index")
    if not encoded.parts:
        return encoded
    column = encoded.parts[0]
    keep = type_option(name, "number")
    if audit.is_distinct(column):
        if audit.has_id_name(column):
            return Encoded(remark="an identifier", warning="is an identifier: left out")
        if audit.fills_range(column, share_kept):
            warning = f"counts the rows: left out; if it is a measurement, give {keep}"
            return Encoded(remark="a row counter", warning=warning)
        # Every new case would lie beyond the past, where the model extrapolates.
        if partial and audit.rises(column):
            raise InputError(
                f"the column {name!r} rises from row to row, as a serial number does; leave it "
                f"out with --drop (drop=), or if it is a measurement, give {keep}"
            )
    return encoded


def _check_leak(name: str, encoded: Encoded, labels: Mask, labelled: Mask, partial: bool) -> None:
    """A threshold on a measurement is a clean rule, but a screener cannot take that risk."""
    for part in encoded.parts:
        if not audit.gives_label_away(part, labels, labelled):
            continue
        if partial or audit.is_constant_for_a_label(part, labels, labelled):
            if isinstance(encoded.coding, NumberCoding):
                kind = "number"
            else:
                kind = "category"
            raise InputError(
                f"the column {name!r} gives the label away, as one does that is filled after the "
                "outcome; leave it out with --drop (drop=), or if it is known at the decision, "
                f"give {type_option(name, kind)}"
            )
        encoded.remark = "; ".join(filter(None, [encoded.remark, "it alone predicts the label"]))
        return
