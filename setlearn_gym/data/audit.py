"""Columns that make a result look better than it is: identifiers, and copies of the label."""

import re

import numpy as np

from setlearn_gym.checks import Mask
from setlearn_gym.data.columns import Column, Numbers

MIN_ROWS = 20  # fewer rows show such patterns by chance
_NAME_OF_AN_ID = re.compile(r"(?i:(.*[ _.-])?id|index|row_?names?|unnamed.*)|.*[a-z]I[Dd]")


def is_identifier(column: Column) -> bool:
    """Distinct whole numbers that are sorted, fill their range, or are named as an identifier."""
    values = column.values
    if not isinstance(column, Numbers) or len(values) < MIN_ROWS or (values % 1).any():
        return False
    if not np.diff(np.sort(values)).all():
        return False
    counting = (np.diff(values) > 0).all() or np.ptp(values) < 2 * len(values)
    return bool(counting) or has_id_name(column)


def has_id_name(column: Column) -> bool:
    return bool(_NAME_OF_AN_ID.fullmatch(column.name))


def gives_label_away(column: Column, labels: Mask, labelled: Mask) -> bool:
    """Whether one cut, or one label for each value, errs at most 1/20 as often as a constant."""
    labels = labels[labelled]
    constant_errors = min(labels.sum(), (~labels).sum())
    if len(labels) < MIN_ROWS or constant_errors < 5:
        return False
    _, groups = np.unique(column.values[labelled], return_inverse=True)
    ones, zeros = np.bincount(groups, labels), np.bincount(groups, ~labels)
    if isinstance(column, Numbers):
        above = np.cumsum(ones) + zeros.sum() - np.cumsum(zeros)
        errors = np.minimum(above, len(labels) - above).min()
    elif 5 * len(ones) > len(labels):
        return False
    else:
        errors = np.minimum(ones, zeros).sum()
    return bool(20 * errors <= constant_errors)
