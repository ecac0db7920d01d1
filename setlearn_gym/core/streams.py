"""Labelled items in a row, as a user gives them: a pair of sequences, or a function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from setlearn_gym.checks import Array, as_array, item_indices, whole_number, wrong
from setlearn_gym.core.item_game import DEFAULT_HORIZON
from setlearn_gym.errors import InputError
from setlearn_gym.limits import MAX_HORIZON, check_limit


class Stream:
    """A stream of labelled items. For a function f(rng, horizon), `length` is None.

    Such a function gives each episode its own pair of items and labels.
    """

    def __init__(
        self, given: Any, n_items: int, read_labels: Callable[[str, Array], Array]
    ) -> None:
        self._n_items = n_items
        self._read_labels = read_labels
        self._source: Any = given if callable(given) else self._pair(given)
        self.length = None if callable(given) else len(self._source[0])

    @property
    def items(self) -> Array | None:
        """The items, if they are the same in every episode."""
        return None if self.length is None else self._source[0]

    def draw(self, rng: np.random.Generator, rounds: int, copies: int) -> tuple[Array, Array]:
        """The items and the labels, each of the shape (rounds, sub-environments)."""
        if self.length is not None:
            items, labels = (
                np.broadcast_to(p[:rounds, None], (rounds, copies)) for p in self._source
            )
            return items, labels
        pairs = [self._pair(self._source(rng, rounds)) for _ in range(copies)]
        wrong_lengths = {len(items) for items, _ in pairs} - {rounds}
        if wrong_lengths:
            raise InputError(
                f"stream returned {min(wrong_lengths):,} items, but the horizon is {rounds:,}"
            )
        items, labels = (np.column_stack(part) for part in zip(*pairs, strict=True))
        return items, labels

    def _pair(self, given: Any) -> tuple[Array, Array]:
        expected = "a pair of sequences of the same length: the items and their labels"
        try:
            items, labels = (as_array("stream", part, expected) for part in given)
        except (TypeError, ValueError):
            raise wrong("stream", given, expected) from None
        if items.ndim != 1 or items.shape != labels.shape or not len(items):
            raise wrong("stream", given, expected)
        check_limit(len(items), MAX_HORIZON, "the length of stream")
        known = item_indices("stream", items, self._n_items)
        return known, self._read_labels("stream's labels", labels)


def read_horizon(horizon: int | None, length: int | None) -> int:
    """By default the `length` of a fixed stream or a table, of which a shorter one is a prefix."""
    if horizon is None:
        horizon = length or DEFAULT_HORIZON
    horizon = whole_number("horizon", horizon, limit=MAX_HORIZON)
    if length is not None and horizon > length:
        raise wrong("horizon", horizon, f"at most {length}, the length of the stream or data")
    return horizon


def uniform_items(rng: np.random.Generator, n_items: int, shape: tuple[int, int]) -> Array:
    return rng.integers(n_items, size=shape, dtype=np.uint16 if n_items < 2**16 else np.int32)
