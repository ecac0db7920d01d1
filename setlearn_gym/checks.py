"""Checks of arguments. Each returns the value in its working form, or names what is wrong."""

import math
import reprlib
from collections.abc import Collection, Mapping
from inspect import Parameter
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from setlearn_gym.errors import InputError
from setlearn_gym.limits import check_limit

Array: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]

_FLAGS = dict.fromkeys(("true", "yes", "on", "1", "1.0"), True)
_FLAGS |= dict.fromkeys(("false", "no", "off", "0", "0.0", "none"), False)
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80


def wrong(name: str, value: object, expected: str) -> InputError:
    """The error for an argument that is not what it must be."""
    if isinstance(value, np.ndarray | np.generic) and value.size <= 1000:
        value = value.tolist()
    return InputError(f"{name} must be {expected}, not {' '.join(_brief.repr(value).split())}")


def whole_number(name: str, value: object, least: int = 1, limit: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise wrong(name, value, f"a whole number of at least {least}")
    if limit is not None:
        check_limit(int(value), limit, name)
    return int(value)


def number(
    name: str, value: object, low: float = 0, high: float = math.inf, ends: str = "[]"
) -> float:
    """A finite number between `low` and `high`; `ends` says which of the two are allowed."""
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        found = float(value)
        excluded = (ends[0] == "(" and found == low) or (ends[1] == ")" and found == high)
        if low <= found <= high and not excluded:
            return found
    closing = ")" if high == math.inf else ends[1]
    raise wrong(name, value, f"a number in {ends[0]}{low:g}, {high:g}{closing}")


def choice(name: str, value: object, known: Collection[str]) -> str:
    if not isinstance(value, str) or value not in known:
        raise wrong(name, value, f"one of {', '.join(known)}")
    return value


def flag(name: str, value: object) -> bool:
    """True or False, also as a word, which Python would take for True whatever it says."""
    word = str(value).strip().lower()
    if word not in _FLAGS:
        raise wrong(name, value, "true or false")
    return _FLAGS[word]


def read_flags(taken: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments, with a word made True or False wherever a function takes one of those."""

    def is_flag(parameter: Parameter) -> bool:
        annotated = parameter.annotation in (bool, bool | None, "bool", "bool | None")
        return annotated or (
            isinstance(parameter.default, bool) and parameter.annotation is Parameter.empty
        )

    words = {name for name, value in given.items() if isinstance(value, str) and name in taken}
    return {**given, **{name: flag(name, given[name]) for name in words if is_flag(taken[name])}}


def counted(count: int, noun: str) -> str:
    """A count with its noun, which is in the plural unless the count is 1.

    >>> counted(1, "seed"), counted(2000, "run")
    ('1 seed', '2,000 runs')
    """
    return f"{count:,} {noun}{'s' * (int(count) != 1)}"


def comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def as_array(name: str, value: object, expected: str) -> Array:
    """A rectangular array of numbers or booleans."""
    try:
        array = np.asarray(sorted(value) if isinstance(value, set | frozenset) else value)
    except (TypeError, ValueError):
        raise wrong(name, value, expected) from None
    if array.dtype.kind not in "biuf":
        raise wrong(name, value, expected)
    return array


def binary(name: str, array: Array) -> Mask:
    """A boolean copy of an array that holds only 0 and 1."""
    mask: Mask = array.astype(bool)
    if array.dtype != bool and np.count_nonzero(bad := mask != array):
        where = ", ".join(map(str, np.unravel_index(bad.argmax(), bad.shape)))
        raise wrong(f"{name}[{where}]" if where else name, array.flat[bad.argmax()], "0 or 1")
    return mask


def bits(name: str, value: Any, shape: tuple[int, ...]) -> Mask:
    """An action of this shape as a mask, which may share the caller's memory."""
    if type(value) is not np.ndarray or value.dtype.kind not in "biuf":
        value = as_array(name, value, f"zeros and ones of shape {shape}" if shape else "0 or 1")
    if value.shape != shape:
        raise InputError(f"{name} has the shape {value.shape}; it must have the shape {shape}")
    # Most steps bring single bytes, which need no copy. On few, bytes are quicker than NumPy.
    if value.itemsize == 1 and (
        value.view(np.uint8).max() < 2
        if value.size > 2000
        else not value.tobytes().translate(None, b"\0\1")
    ):
        mask: Mask = value.view(bool)
        return mask
    return binary(name, value)


def indices(name: str, value: object, shape: tuple[int, ...], count: int) -> Array:
    """A discrete action of this shape."""
    expected = f"{f'{shape[0]} whole numbers' if shape else 'a whole number'} from 0 to {count - 1}"
    array = as_array(name, value, expected)
    whole = array.dtype.kind != "f" or (array == array.round()).all()
    if array.shape != shape or not whole or array.min() < 0 or array.max() >= count:
        raise wrong(name, value, expected)
    return array.astype(np.int64)


def item_indices(name: str, array: Array, n_items: int) -> Array:
    if array.size and array.dtype.kind not in "iu":
        raise wrong(name, array, "whole numbers")
    outside = (array < 0) | (array >= n_items)
    if outside.any():
        raise InputError(
            f"{name} holds the item {array[outside][0]}, but the items are 0..{n_items - 1}"
        )
    return array.astype(np.int64)


def item_set(name: str, value: object, n_items: int) -> Mask:
    """A read-only mask, from distinct indices or from a mask.

    A row of `n_items` zeros and ones is a mask whenever it cannot be distinct indices. Where it may
    be either, as [0, 1] on two items, it is refused; a range or a set is always indices.
    """
    expected = f"distinct indices or a boolean mask of {n_items} items"
    array = as_array(name, value, expected)
    if array.ndim != 1:
        raise wrong(name, value, expected)
    zeros_and_ones = len(array) == n_items and np.isin(array, (0, 1)).all()
    lone_item = n_items == 1 and isinstance(value, list) and not array.any()  # [0] names the item
    if lone_item or isinstance(value, range | set | frozenset):
        zeros_and_ones = False
    if zeros_and_ones and array.dtype != bool and sorted(array.tolist()) in ([0], [0, 1]):
        raise InputError(
            f"{name} is {array.tolist()}, which could be indices or a mask; give booleans, as in "
            f"{array.astype(bool).tolist()} for that mask, or {[True] * n_items} for every item"
        )
    if array.dtype == bool or zeros_and_ones:
        if len(array) != n_items:
            raise InputError(f"{name} is a mask of {len(array)} items, but there are {n_items}")
        return frozen(array.astype(bool))
    counts = np.bincount(item_indices(name, array, n_items), minlength=n_items)
    if counts.max() > 1:
        raise InputError(f"{name} repeats the item {counts.argmax()}; it must be {expected}")
    return frozen(counts > 0)


def as_item_set(mask: Mask) -> Array:
    """A mask in a short form that `item_set` reads back: its indices, where those are clear."""
    return np.flatnonzero(mask) if len(mask) > 2 else mask


def frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array
