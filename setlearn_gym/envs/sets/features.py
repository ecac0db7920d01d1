"""A table's standardised rows, without its labels."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from setlearn_gym.checks import Array
from setlearn_gym.data.columns import Column, Numbers, standard_scale


class Features:
    """A read-only matrix, items by features, each feature at mean 0 and variance 1.

    It shares the table's columns and works out only the rows that are asked for. Index it as an
    array; `np.asarray(features)` makes all of it.

    >>> features = Features.of_positions(2)
    >>> features.shape, features[1].tolist(), features[:, 0].tolist()
    ((2, 1), [1.0], [-1.0, 1.0])
    """

    dtype = np.dtype(np.float32)
    ndim = 2

    def __init__(self, columns: tuple[Column, ...]) -> None:
        # A view of a wider array would keep that array within reach, and the labels in it.
        self._columns = [
            replace(column, values=np.require(column.values, requirements="O"))
            for column in columns
        ]
        self.names = tuple(name for column in columns for name in column.feature_names)
        self.shape = (len(columns[0].values), len(self.names))

    @classmethod
    def of_positions(cls, n_items: int) -> "Features":
        return cls((Numbers("position", np.arange(n_items, dtype=float)),))

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Array:
        if isinstance(key, tuple):
            rows, *within = key
            if rows is Ellipsis or isinstance(rows, slice):
                return self[rows][(slice(None), *within)]
            rows = np.arange(len(self))[rows]  # NumPy pairs two lists of indices
            return self[rows.ravel()][(np.arange(rows.size).reshape(rows.shape), *within)]
        parts = [
            ((replace(column, values=column.values[key].ravel()).dense() - mean) / scale)
            for column, (mean, scale) in zip(self._columns, self._scales, strict=True)
        ]
        shape = (*np.shape(self._columns[0].values[key]), self.shape[1])
        return np.hstack(parts, dtype=self.dtype).reshape(shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype=dtype)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Features":
        return self

    def __repr__(self) -> str:
        return f"Features({self.shape[0]:,} items by {self.shape[1]:,})"

    @cached_property
    def _scales(self) -> list[tuple[Array, Array]]:
        return [standard_scale(column) for column in self._columns]
