"""What a screener fixes at its start, and the settings that can change."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from setlearn_gym.checks import Array, wrong
from setlearn_gym.data.cells import heading, tidy
from setlearn_gym.data.coding import EMPTY, Coding, LevelCoding, NumberCoding
from setlearn_gym.data.columns import Column
from setlearn_gym.data.labels import LabelCoding
from setlearn_gym.data.ngrams import TextCoding
from setlearn_gym.data.origin import origin
from setlearn_gym.data.schema import Schema, column_names, find_column, find_columns
from setlearn_gym.envs.apples.costs import item_costs, split_cost, two_parts


@dataclass(frozen=True)
class Terms:
    id: str
    schema: Schema
    costs: list[float | str]
    seed: int
    about: str  # what was read from the past
    audit: float = 0.0
    groups: list[str] = field(default_factory=list)
    priced_after: int = 0  # the number of the last case before these costs
    # The old rule as text; True if it is learnt from the past; False for none; None until it shows.
    baseline: str | bool | None = None
    names: list[str] = field(default_factory=list)  # all the columns of the past

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str, *settings: str) -> "Terms":
        """Each of the `settings` changes some fields."""
        fields = json.loads(text)
        for changes in settings:
            fields |= json.loads(changes)
        schema = fields.pop("schema")
        codings = tuple(
            (LevelCoding if "levels" in c else TextCoding if "ngrams" in c else NumberCoding)(**c)
            for c in schema.pop("codings")
        )
        return cls(schema=Schema(codings, LabelCoding(**schema.pop("label")), **schema), **fields)

    @cached_property
    def _parts(self) -> list[tuple[Column, ...]]:
        """Each coding's columns, without rows."""
        codings = self.schema.codings
        return [Schema((each,)).columns(pd.DataFrame(columns=[each.name])) for each in codings]

    @property
    def layout(self) -> list[tuple[Coding, slice]]:
        """Where each column is among a case's cells."""
        ends = np.cumsum([0, *map(len, self._parts)]).tolist()
        return list(zip(self.schema.codings, map(slice, ends, ends[1:]), strict=True))

    @property
    def feature_spans(self) -> list[slice]:
        """Where each column is among a case's features."""
        widths = [sum(len(part.feature_names) for part in parts) for parts in self._parts]
        ends = np.cumsum([0, *widths]).tolist()
        return list(map(slice, ends, ends[1:]))

    @property
    def cost_columns(self) -> list[str]:
        return [name for part in self.costs if (name := split_cost(str(part))[1])]

    def columns(self, cells: Array) -> tuple[Column, ...]:
        """Stored cases as a table's columns."""
        pairs = zip((part for parts in self._parts for part in parts), cells.T, strict=True)
        return tuple(replace(part, values=own.astype(part.values.dtype)) for part, own in pairs)

    def decoded(self, cells: Array) -> Any:
        """The values that stored cases had, as far as their cells show them."""
        found: dict[str, Any] = {}
        for coding, place in self.layout:
            own = cells[:, place]
            if isinstance(coding, NumberCoding):
                found[coding.name] = np.where(own[:, 1:].all(axis=1), own[:, 0], np.nan)
            elif isinstance(coding, LevelCoding):
                words = [None if level == EMPTY else level for level in (*coding.levels, EMPTY)]
                found[coding.name] = np.array(words, dtype=object)[own[:, 0].astype(int)]
            else:
                found[coding.name] = np.full(len(cells), None)
        return pd.DataFrame(found)

    def typed(self, frame: Any) -> Any:
        """The features, the groups and the columns of costs, before any coding."""
        found: dict[str, Array] = {}
        names = column_names(frame)
        texts = [*self.schema.texts, *self.groups]
        for name in [
            *(each.name for each in self.schema.codings),
            *self.groups,
            *self.cost_columns,
        ]:
            if heading(name) in map(heading, found):
                continue
            column = frame.iloc[:, find_columns("a column of the past", name, names)[0]]
            if name in texts:
                cells = column.astype(object).where(column.notna(), "").tolist()
                found[name] = np.array([tidy(cell) or None for cell in cells], dtype=object)
            else:
                values = self._coding(name).numbers(column, origin(frame).decimal)
                found[name] = np.where(np.isfinite(values), values, np.nan)
        return pd.DataFrame(found)

    def costs_of(self, frame: Any, ids: list[str]) -> Array:
        """The two costs of each row."""

        def numbers(name: str) -> Array:
            column = frame.iloc[:, find_column("a cost's column", name, column_names(frame))]
            return self._coding(name).numbers(column, origin(frame).decimal)

        costs = item_costs(self.costs, len(ids), numbers, lambda row: f"the id {ids[row]!r}")
        return np.broadcast_to(costs, (len(ids), 2))

    def coins(self, ids: list[str]) -> Array:
        """A uniform number for each id. An id that is decided again gets no second toss."""
        return np.array([self.coin(id) for id in ids])

    def coin(self, key: str | list[str]) -> float:
        digest = hashlib.sha256(json.dumps([self.seed, key]).encode()).digest()
        return int.from_bytes(digest[:6], "big") / 2**48

    def _coding(self, name: str) -> NumberCoding:
        known = {heading(c.name): c for c in self.schema.codings if isinstance(c, NumberCoding)}
        return known.get(heading(name), NumberCoding(name, self.schema.decimal))


def cost_terms(costs: object) -> list[float | str]:
    parts = two_parts(costs)
    if not all(isinstance(part, str | Real) for part in parts):
        raise wrong("a screener's costs", costs, "two numbers or columns, which hold for new cases")
    # This checks the numbers and the factors; the columns come with the cases.
    item_costs([p if isinstance(p, Real) else split_cost(p)[0] for p in parts], 1, None, str)
    return [part if isinstance(part, str) else float(part) for part in parts]


def cells_of(columns: tuple[Column, ...]) -> Array:
    return np.column_stack([column.values for column in columns]).astype("<f8")
