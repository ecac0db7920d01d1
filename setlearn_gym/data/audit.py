"""Columns that make a result look better than it is: identifiers, and copies of the label."""

import math
import re

import numpy as np

from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.columns import Column, Numbers

MIN_ROWS = 20  # fewer rows show such patterns by chance
_NAME_OF_AN_ID = re.compile(r"(?i:(.*[ _.-])?id|index|row_?names?|unnamed.*)|.*[a-z]I[Dd]")
ROW_NAMES = "row names"  # our name for the column that R leaves without one
_NAME_OF_AN_INDEX = re.compile(r"(?i)unnamed( 1|: 0[.\d]*)|level_0|\.\.\.1")


def is_stored_index(name: str, parts: list[Column]) -> bool:
    """Row numbers, as pandas and R save them."""
    if name == ROW_NAMES or name.startswith("__index_level_"):
        return True
    if len(parts) != 1 or not _is_whole(parts[0]):
        return False
    counting = name.lower() in ("index", "rownames") and np.diff(np.sort(parts[0].values)).all()
    return bool(counting or _NAME_OF_AN_INDEX.fullmatch(name))


def is_distinct(column: Column) -> bool:
    """Whether it holds whole numbers that all differ, in enough rows for that to tell."""
    if len(column.values) < MIN_ROWS or not _is_whole(column):
        return False
    return bool(np.diff(np.sort(column.values)).all())


def fills_range(column: Column, share_kept: float) -> bool:
    """Whether the file's rows take up over half of the whole numbers in the column's range."""
    return bool(np.ptp(column.values) * share_kept < 2 * len(column.values))


def rises(column: Column) -> bool:
    return bool((np.diff(column.values) > 0).all())


def _is_whole(column: Column) -> bool:
    return isinstance(column, Numbers) and np.array_equal(column.values, column.values.round())


def has_id_name(column: Column) -> bool:
    return bool(_NAME_OF_AN_ID.fullmatch(column.name))


def gives_label_away(column: Column, labels: Mask, labelled: Mask) -> bool:
    """Whether one cut, or one label for each value, errs at most 1/20 as often as a constant."""
    labels = labels[labelled]
    constant_errors = min(labels.sum(), (~labels).sum())
    # With one or two rare labels in a short table, many a column would do so by chance.
    if len(labels) < MIN_ROWS or math.comb(len(labels), min(constant_errors, 5)) < 1000:
        return False
    values = column.values[labelled]
    ordered = isinstance(column, Numbers)
    most = len(labels) / 5 if constant_errors >= 5 else 5
    # No rule errs less on all rows than on a quarter, which clears most columns sooner.
    return all(
        20 * _fewest_errors(values[::step], labels[::step], ordered, most) <= constant_errors
        for step in (4, 1)
    )


def is_constant_for_a_label(column: Column, labels: Mask, labelled: Mask) -> bool:
    """Whether, but for one row in fifty, all the rows of one label have the same value.

    A measurement can come close: the light in an empty room is 0 about 19 times in 20.
    """
    for side in (labels, ~labels):
        counts = np.unique(column.values[side & labelled], return_counts=True)[1]
        if 50 * counts.max() >= 49 * counts.sum():
            return True
    return False


def _fewest_errors(values: Array, labels: Mask, ordered: bool, most_values: float) -> float:
    _, groups = np.unique(values, return_inverse=True)
    ones = np.bincount(groups, labels)
    zeros = np.bincount(groups, ~labels)
    if len(ones) <= most_values:
        errors = np.minimum(ones, zeros).sum()
    else:
        errors = math.inf
    if ordered:
        above = np.cumsum(ones) + zeros.sum() - np.cumsum(zeros)
        errors = min(errors, np.minimum(above, len(labels) - above).min())
    return float(errors)
