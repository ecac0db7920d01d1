"""A table of features and labels, as both environments take it."""

import hashlib
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.columns import Column, Standardiser
from setlearn_gym.data.frames import read_frame, read_new_rows
from setlearn_gym.errors import TableWarning


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of features, each with a 0/1 label. Build one with `from_frame` or `read_table`.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"age": [30, None, 50], "job": list("aba"), "paid": ["Y", "n", "y"]})
    >>> table = Table.from_frame(frame, label="paid")
    >>> table.feature_names
    ('age', 'age=(empty)', 'job=a', 'job=b')
    >>> table.features[1].tolist(), table.labels.tolist()
    ([40.0, 1.0, 0.0, 1.0], [True, False, True])
    """

    columns: tuple[Column, ...] = field(repr=False)
    labels: Mask = field(repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    warnings: tuple[str, ...] = field(default=(), repr=False)
    name: str = "table"

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        label: str,
        positive: object = None,
        *,
        drop: Iterable[str] = (),
        decimal: str | None = None,
        name: str = "table",
    ) -> "Table":
        """A table from a pandas DataFrame.

        `label` names the column of labels and `positive` its value that counts as 1, which the
        usual spellings (0/1, -1/1, yes/no, true/false) do not need. Text columns become one-hot;
        an empty number becomes the median, with a flag. What deserves a look, such as a row
        without a label, raises a `TableWarning`.
        """
        table = cls(*read_frame(frame, label, positive, drop, decimal), name=name)
        for warning in table.warnings:
            warnings.warn(f"{name}: {warning}", TableWarning, stacklevel=2)
        return table

    def __len__(self) -> int:
        return len(self.labels)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Table":
        # Gymnasium copies an environment's arguments for each wrapper, and a table never changes.
        return self

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(name for column in self.columns for name in column.feature_names)

    @property
    def features(self) -> Array:
        """Every row's features in their own units, as a new matrix."""
        return np.hstack([column.dense() for column in self.columns], dtype=float)

    def standardised(self, rows: int | Array) -> Array:
        """The features of one row or of several, at mean 0 and variance 1 over the table."""
        return self._standardiser(rows)

    def encode(self, frame: Any, *, decimal: str = ".") -> Array:
        """The standardised features of new rows, from a DataFrame with this table's columns."""
        return read_new_rows(frame, self.columns, decimal)

    @cached_property
    def _standardiser(self) -> Standardiser:
        return Standardiser(self.columns)

    @cached_property
    def digest(self) -> str:
        """A hash of the contents, whatever file they came from."""
        digest = hashlib.sha256(self.labels.tobytes())
        for column in self.columns:
            digest.update(f"{type(column).__name__} {len(column.feature_names)}".encode())
            digest.update(column.values.tobytes())
        return digest.hexdigest()

    def describe(self) -> str:
        """What was read, what was left out and why."""
        positives = int(self.labels.sum())
        summary = (
            f"{self.name}: {len(self):,} rows, {positives:,} positive "
            f"({positives / len(self):.1%}), {len(self.feature_names):,} features"
        )
        return "\n  ".join([summary, *self.notes, *(f"warning: {w}" for w in self.warnings)])
