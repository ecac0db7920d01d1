"""A table of features and labels, as the `data` argument of an environment takes it."""

import hashlib
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.columns import Column, Numbers, Standardiser, standardised_like
from setlearn_gym.data.frames import read_frame
from setlearn_gym.data.schema import Schema, find_column
from setlearn_gym.errors import TableWarning


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of features, each with a 0/1 label. Build one with `from_frame` or `read_table`.

    A table never changes, and `len(table)` is its number of rows.

    Attributes:
        columns: The features in compact form: a column of categories is one code for each row.
            `features` gives them as a matrix.
        labels: A boolean for each row; True is the positive label.
        notes: How the label and each column were read, as `describe` lists them.
        warnings: The text of each `TableWarning` that reading the table gave.
        name: What reports call the table.
        schema: How each column's cells are coded, so that `encode` reads new rows alike. None for a
            table that was built directly from `columns`.
        spare: The dropped columns of numbers, which are not features but can still hold costs.

    Example:
        >>> import pandas as pd
        >>> cases = {"age": [30, None, 50], "job": list("aba"), "paid": ["Y", "n", "y"]}
        >>> table = Table.from_frame(pd.DataFrame(cases), label="paid")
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
    schema: Schema | None = field(default=None, repr=False)
    spare: tuple[Column, ...] = field(default=(), repr=False)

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
        unlabelled: Iterable[object] = (),
        types: Mapping[str, str] | None = None,
        negative: object = None,
    ) -> "Table":
        """Make a table from a pandas DataFrame.

        Categories become one-hot, and an empty number becomes the median, with a flag. What
        is left out, such as a column of identifiers, gives a `TableWarning`.

        Args:
            frame: The DataFrame, with a row for each case.
            label: The name of the column of labels.
            positive: The label that counts as 1, or a list of them. The usual spellings (0/1, -1/1,
                yes/no, true/false) do not need it.
            drop: Columns not to use as features. They can still hold costs.
            decimal: The decimal mark, "." or ",", of numbers that are text, if they leave it open.
            name: What reports call the table.
            unlabelled: Labels that mean "no outcome", such as "declined", or "" for an empty cell.
                Their rows are left out. Unless "" is named, at most 2% of the rows may be empty.
            types: For some columns by name, "number", "category" or "text", in place of a guess.
                Free text becomes up to 32 features, and needs the `text` extra. A declared column
                is kept even if it counts the rows or gives the label away.
            negative: The label that counts as 0, or a list of them; "*" is every label that is not
                named. It is needed only where there are more than two labels.

        Returns:
            The table of the rows that have a label, for the `data` argument of an environment.

        Raises:
            InputError: If a named column is missing, no column can serve as a feature, or the frame
                leaves open what one of these arguments settles.
            LimitError: If it has more than 60,000,000 cells, or more than 5,000 features.
        """
        read = read_frame(
            frame,
            label,
            positive,
            negative=negative,
            unlabelled=unlabelled,
            drop=drop,
            decimal=decimal,
            types=types,
        )
        table = cls(**read._asdict(), name=name)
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
        """The name of each feature, in order; that of a one-hot feature is like "job=nurse"."""
        return tuple(name for column in self.columns for name in column.feature_names)

    @property
    def features(self) -> Array:
        """Every row's features in their own units, as a new matrix."""
        return np.hstack([column.dense() for column in self.columns], dtype=float)

    def standardised(self, rows: int | Array) -> Array:
        """The features of some rows, scaled to mean 0 and variance 1 over the whole table.

        Args:
            rows: The number of a row, from 0, or an array of such numbers.

        Returns:
            A float32 vector for one row, or a matrix for several. A constant feature is 0.
        """
        return self._standardiser(rows)

    def encode(self, frame: Any, *, decimal: str | None = None) -> Array:
        """Turn new rows into features, with each cell meaning what it did in this table.

        A category that the table never had counts as none of the known ones, with a `TableWarning`,
        unless its column already pools the rare ones.

        Args:
            frame: A DataFrame with this table's feature columns, in any order. Others are ignored.
            decimal: The decimal mark, "." or ",", if these rows have another than the table's.

        Returns:
            A float32 matrix, rows by features, standardised with this table's means and variances.

        Raises:
            InputError: If a column is missing, a numeric one holds a word that is new to it or
                has changed its scale, or an empty cell may be a "None" that pandas has emptied.

        Example:
            >>> import pandas as pd
            >>> table = Table.from_frame(pd.DataFrame({"age": [30, 50], "paid": [0, 1]}), "paid")
            >>> table.encode(pd.DataFrame({"age": [40, 60]})).tolist()
            [[0.0], [2.0]]
        """
        return standardised_like(self.columns, self.reader.columns(frame, decimal))

    @cached_property
    def reader(self) -> Schema:
        """What `encode` reads new rows with: `schema`, or else the one that `columns` imply."""
        return self.schema or Schema.implied_by(self.columns)

    def numbers(self, name: str, argument: str = "the column") -> Array:
        """A numeric column in its own units, even one that was dropped from the features.

        Args:
            name: The column's name, in any letter case.
            argument: What an error message calls `name`.

        Returns:
            A number for each row, with NaN where the cell was empty.

        Raises:
            InputError: If no numeric column has that name, or several do.
        """
        parts = (*self.columns, *self.spare)
        numeric = [index for index, part in enumerate(parts) if isinstance(part, Numbers)]
        place = numeric[find_column(argument, name, [parts[index].name for index in numeric])]
        column, *flags = (part for part in parts[place:][:2] if part.name == parts[place].name)
        if flags:
            return np.where(flags[0].values, column.values, np.nan)
        return column.values

    @cached_property
    def _standardiser(self) -> Standardiser:
        return Standardiser(self.columns)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 hash of the features and labels, whatever file they came from."""
        digest = hashlib.sha256(self.labels.tobytes())
        for column in self.columns:
            digest.update(f"{type(column).__name__} {len(column.feature_names)}".encode())
            digest.update(column.values.tobytes())
        return digest.hexdigest()

    def describe(self) -> str:
        """A report in text of what was read, what was left out and why."""
        positives = int(self.labels.sum())
        summary = (
            f"{self.name}: {len(self):,} rows, {positives:,} positive "
            f"({positives / len(self):.1%}), {len(self.feature_names):,} features"
        )
        return "\n  ".join([summary, *self.notes, *(f"warning: {w}" for w in self.warnings)])
