"""The two kinds of column that a table keeps, and the features that each stands for."""

from dataclasses import dataclass

import numpy as np

from setlearn_gym.checks import Array


@dataclass(frozen=True, eq=False)
class Numbers:
    """One feature, without gaps."""

    name: str
    values: Array

    @property
    def feature_names(self) -> tuple[str, ...]:
        return (self.name,)

    def dense(self) -> Array:
        return self.values[:, None]

    def moments(self) -> tuple[Array, Array]:
        """Each feature's mean and standard deviation."""
        low = self.values.min()
        high = self.values.max()
        if low == high:  # rounding would give a constant a tiny spread
            return np.array([low]), np.zeros(1)
        scale = max(-low, high)  # so that no square overflows
        scaled = self.values / scale
        return np.array([scaled.mean() * scale]), np.array([scaled.std() * scale])


@dataclass(frozen=True, eq=False)
class Categories:
    """One 0/1 feature for each level, kept as one code a row. `len(levels)` means none of them."""

    name: str
    values: Array
    levels: tuple[str, ...]

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(f"{self.name}={level}" for level in self.levels)

    def dense(self) -> Array:
        return np.equal.outer(self.values, np.arange(len(self.levels)))

    def counts(self) -> Array:
        return np.bincount(self.values, minlength=len(self.levels))[: len(self.levels)]

    def moments(self) -> tuple[Array, Array]:
        share = self.counts() / len(self.values)
        return share, np.sqrt(share * (1 - share))


Column = Numbers | Categories


def standard_scale(column: Column) -> tuple[Array, Array]:
    """What to subtract from a column's features and divide them by. A constant becomes 0."""
    mean, spread = column.moments()
    return mean, np.where(spread > 0, spread, np.inf)


def standardised_like(known: tuple[Column, ...], new: tuple[Column, ...]) -> Array:
    """The features of new rows, on the scale of the known ones."""
    scales = map(standard_scale, known)
    parts = [
        ((column.dense() - mean) / scale).astype(np.float32)
        for column, (mean, scale) in zip(new, scales, strict=True)
    ]
    return np.hstack(parts)


class Standardiser:
    """Standardised features, row by row, so that one-hot columns never take room."""

    def __init__(self, columns: tuple[Column, ...]) -> None:
        self._compact = np.empty((len(columns[0].values), len(columns)), dtype=np.float32)
        parts = []
        for index, column in enumerate(columns):
            mean, scale = standard_scale(column)
            if isinstance(column, Numbers):
                self._compact[:, index] = (column.values - mean) / scale
                parts.append(np.array([[index], [np.nan], [0], [0]]))
            else:
                self._compact[:, index] = column.values
                codes = np.arange(len(mean))
                source = np.full(len(mean), index)
                parts.append(np.array([source, codes, (1 - mean) / scale, -mean / scale]))
        source, self._code, self._hot, self._cold = np.hstack(parts).astype(np.float32)
        self._source = source.astype(np.intp)
        self._numeric = np.isnan(self._code)

    def __call__(self, rows: int | Array) -> Array:
        wide: Array = self._compact[rows].take(self._source, axis=-1)
        flags: Array = np.where(wide == self._code, self._hot, self._cold)
        return np.where(self._numeric, wide, flags)
