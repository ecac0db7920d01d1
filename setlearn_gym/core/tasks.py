"""The arguments that say how an episode's task is drawn: its noise, and its target."""

from collections.abc import Iterable, Sequence

import numpy as np

from setlearn_gym.checks import Mask, as_array, binary, comma_list, item_set, number, wrong
from setlearn_gym.errors import InputError
from setlearn_gym.hypotheses import HypothesisClass, make_class
from setlearn_gym.limits import MAX_CELLS, check_limit

MAX_CLASSES = 1_000


def read_noise(noise: object) -> tuple[float, float]:
    """The low and the high end, which for one number are the same."""
    if not _is_listed(noise):
        level = number("noise", noise, 0, 1)
        return level, level
    assert isinstance(noise, Sequence | np.ndarray)
    if len(noise) != 2:
        raise wrong("noise", noise, "a number from 0 to 1, or a range (low, high)")
    low, high = (number("each end of noise", end, 0, 1) for end in noise)
    if low > high:
        raise InputError(f"noise is ({low:g}, {high:g}), which is upside down; give (low, high)")
    return low, high


def read_classes(targets: object, n_items: int) -> tuple[HypothesisClass, ...]:
    """The classes that `targets` names, or none if it holds masks."""
    if isinstance(targets, str):
        targets = comma_list(targets) or [targets]
    elif isinstance(targets, HypothesisClass):
        targets = [targets]
    if not isinstance(targets, list | tuple):
        return ()
    if not any(isinstance(each, str | HypothesisClass) for each in targets):
        return ()
    check_limit(len(targets), MAX_CLASSES, "the number of classes in targets")
    classes = []
    for each in targets:
        try:
            found = make_class(each, n_items if isinstance(each, str) else None)
        except InputError as error:
            raise type(error)(f"a class in targets: {error}") from None
        if found.n_items != n_items:
            raise InputError(f"targets has {found!r}, but the environment has {n_items:,} items")
        classes.append(found)
    return tuple(classes)


def read_masks(targets: object, n_items: int) -> Mask:
    expected = f"one or more masks of {n_items} items, or a list of classes"
    rows = list(targets) if isinstance(targets, Iterable) else targets
    array = as_array("targets", rows, expected)
    if array.ndim != 2 or array.shape[1] != n_items or not len(array):
        raise wrong("targets", targets, expected)
    check_limit(array.size, MAX_CELLS, "the number of cells in targets")
    return binary("targets", array)


def read_target(target: object, n_items: int) -> tuple[Mask, bool]:
    """A reset's target as rows of masks, and whether it gave one for each sub-environment."""
    if isinstance(target, np.ndarray) and target.dtype == bool and target.shape[1:] == (n_items,):
        return target, True
    if _is_listed(target):
        assert isinstance(target, Sequence | np.ndarray)
        if len(target) and (_is_listed(target[0]) or isinstance(target[0], set | frozenset)):
            rows = [item_set(f"target[{at}]", row, n_items) for at, row in enumerate(target)]
            return np.array(rows), True
    return item_set("target", target, n_items)[None], False


def _is_listed(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)
