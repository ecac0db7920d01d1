"""Cases that were accepted before the episode."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from setlearn_gym.checks import Array, Mask, frozen, wrong
from setlearn_gym.data import Table
from setlearn_gym.data.columns import Column, standardised_like
from setlearn_gym.data.rows import filled, left_out, only_cases
from setlearn_gym.errors import InputError, TableWarning
from setlearn_gym.limits import MAX_TABLE_CELLS, check_limit


class History(NamedTuple):
    """Earlier accepted cases: not scored, and a biased sample, since the old policy chose them.

    Attributes:
        features: A matrix of cases by features, standardised as the table's own rows are.
        labels: Whether each case was good.
    """

    features: Array
    labels: Mask


def read_history(frame: Any, table: Table | None) -> History:
    if table is None:
        raise InputError("history has the columns of a table; give data too")
    if not hasattr(frame, "iloc") or frame.ndim != 2:
        raise wrong("history", frame, "a DataFrame with the columns of data")
    check_limit(len(frame) * len(table.feature_names), MAX_TABLE_CELLS, "history's rows x features")
    try:
        frame, notes = only_cases(frame, table.reader.label_place(frame))
        labels, labelled = table.reader.labels(frame)
        columns = table.reader.columns(frame[labelled])
    except InputError as error:
        raise InputError(f"history: {error}") from None
    if not labelled.any():
        raise InputError("history has no row with a label")
    _check_unseen(table, columns, labels[labelled])
    unlabelled = frame.index[~labelled][filled(frame[~labelled])]
    if len(unlabelled):
        notes.append(left_out(unlabelled, "without a label"))
    for note in notes:
        warnings.warn(f"history: {note}", TableWarning, stacklevel=2)
    return History(frozen(standardised_like(table.columns, columns)), frozen(labels[labelled]))


def _check_unseen(table: Table, columns: tuple[Column, ...], labels: Mask) -> None:
    """Refuse a history that holds the table's own rows, whose labels the learner must not know.

    Where columns have few values, other cases repeat the table's too. By Good and Turing, a new
    case equals a row that the table has once with the probability 2 x pairs / rows.
    """
    rows, counts = np.unique(_hashes(table.columns, table.labels), return_counts=True)
    shared = int(np.isin(rows[counts == 1], _hashes(columns, labels)).sum())
    by_chance = len(labels) * 2 * ((counts == 2).sum() + 1) / len(table)
    if shared > 1.5 * by_chance + 4 * by_chance**0.5:
        raise InputError(
            f"history holds {shared:,} of the rows of data, so the learner would know their "
            "labels; leave those out of history, or out of data"
        )


def _hashes(columns: tuple[Column, ...], labels: Mask) -> Array:
    """A number for each row. Single precision forgives the last digit of a number in a file."""
    import pandas as pd

    with np.errstate(over="ignore"):
        cells = {place: each.values.astype(np.float32) + 0 for place, each in enumerate(columns)}
    hashes: Array = pd.util.hash_pandas_object(
        pd.DataFrame(cells).assign(label=labels), index=False
    ).to_numpy()
    return hashes
