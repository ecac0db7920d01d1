"""From a column of labels, however they are spelt, to 0 and 1."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from setlearn_gym.checks import Mask
from setlearn_gym.data.cells import key, quantity
from setlearn_gym.errors import InputError

_YES = {"1", "yes", "y", "true", "t"}
_NO = {"0", "-1", "no", "n", "false", "f"}


def spelling(cell: object) -> str:
    """A label's `key`, in which 1, 1.0, 1,0 and +1 are equal."""
    for mark in ".,":
        value, unit = quantity(cell, mark)
        if not math.isnan(value) and not unit:
            return key(value)
    return key(cell)


def truth(cell: object) -> bool | None:
    """What a usual spelling of yes or no means; None for anything else."""
    word = spelling(cell)
    return True if word in _YES else False if word in _NO else None


def listing(words: Iterable[str], most: int = 10) -> str:
    shown = [repr(word) for word in words]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def read_labels(name: str, column: Any, positive: object) -> tuple[Mask, Mask, str]:
    """The labels of a pandas column, which rows have one, and in words what counts as 1."""
    codes, cells = column.factorize()
    words = [spelling(cell) for cell in cells]
    found = sorted(set(words) - {""})
    if not found:
        raise InputError(f"the label column {name!r} is empty")

    # -1, 0 and 1 together are three classes, not two spellings of "no".
    usual = set(found) <= _YES | _NO and not {"-1", "0"} <= set(found)
    if positive is None and not usual:
        raise InputError(
            f"the label column {name!r} holds {listing(found)}; "
            "say which one counts as 1 with --positive (positive=)"
        )
    meaning = True if positive is None else truth(positive)
    if usual and meaning is not None:
        ones = _YES if meaning else _NO
    elif spelling(positive) in found:
        ones = {spelling(positive)}
    else:
        raise InputError(
            f"positive is {positive!r}, but the label column {name!r} holds {listing(found)}"
        )

    # pandas gives an empty cell the code -1, which picks the last entry.
    labels = np.array([word in ones for word in words] + [False])[codes]
    labelled = np.array([word != "" for word in words] + [False])[codes]
    yes, no = ([word for word in found if (word in ones) == side] for side in (True, False))
    return labels, labelled, f"1 is {listing(yes) or 'absent'}; 0 is {listing(no) or 'absent'}"
