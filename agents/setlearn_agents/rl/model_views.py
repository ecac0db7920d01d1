"""Which of the usual observation wrappers give a model's spaces, where the user has not said."""

from typing import Any

import numpy as np
from gymnasium import spaces

from setlearn_gym import InputError
from setlearn_gym.core.evidence import history_space
from setlearn_gym.task import ItemTask, Task

Space = spaces.Space[Any]
ADVICE = "was it trained with other arguments? If under other wrappers, give them as wrappers="


def find_view(task: Task, wanted: Space, last_seen: Any, same_columns: bool) -> str | list[str]:
    """A model sees "history", a "dict" of some keys, the "plain" observation, or these keys, flat.

    `last_seen` is the last observation of its training, if known. It tells apart two observations
    of the same width, such as 16 items and a label from 19 items.
    """
    plain = task.observation_space()
    if isinstance(task, ItemTask) and fits(wanted, history_space(task), same_columns):
        return "history"
    if not isinstance(plain, spaces.Dict):
        if fits(wanted, plain, same_columns):
            return "plain"
    elif isinstance(wanted, spaces.Dict):
        parts = spaces.Dict([(key, plain[key]) for key in wanted if key in plain.spaces])
        if fits(wanted, parts, same_columns):
            return "dict"
    else:
        for keys in (["features"], ["item"], list(plain)):
            parts = spaces.Dict([(key, plain[key]) for key in keys if key in plain.spaces])
            if _flattens_to(parts, wanted, last_seen, same_columns):
                return keys
    raise InputError(f"the model observes {wanted}, which does not fit this task: {ADVICE}")


def _flattens_to(parts: Any, wanted: Space, last_seen: Any, same_columns: bool) -> bool:
    if wanted.shape != (spaces.flatdim(parts),):
        return False
    if not fits(wanted, spaces.flatten_space(parts), same_columns):
        return False
    if last_seen is None:
        return True
    try:
        again: Any = spaces.flatten(parts, spaces.unflatten(parts, last_seen))
    except ValueError:  # no one-hot flag is set where there must be one
        return False
    return np.allclose(again, last_seen)


def fits(wanted: Space, offered: Space, same_columns: bool) -> bool:
    """Whether the spaces are equal, but perhaps for the bounds that a table's length sets."""
    if isinstance(wanted, spaces.Dict) and isinstance(offered, spaces.Dict):
        if set(wanted) != set(offered):
            return False
        return all(fits(wanted[key], offered[key], same_columns) for key in wanted)
    if wanted.shape != offered.shape or wanted.dtype != offered.dtype:
        return False
    if wanted == offered:
        return True
    if not all(isinstance(box, spaces.Box) and box.is_bounded() for box in (wanted, offered)):
        return False
    if not np.array_equal(_bounds(wanted), _bounds(offered)):
        return False
    if not same_columns:
        raise InputError(
            "the model was trained on another table; if this one has the same features in the "
            "same order, give same_columns=True, to ModelAgent or in a study file"
        )
    return True


def _bounds(box: Any) -> Any:
    """With those of a standardised feature, which are symmetric, as ±1."""
    return np.where(box.low == -box.high, np.sign([box.low, box.high]), [box.low, box.high])
