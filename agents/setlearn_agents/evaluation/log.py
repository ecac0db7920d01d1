"""A log of decisions with selective labels, from a data frame or a file."""

import os
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setlearn_agents.evaluation.propensities import read_propensities
from setlearn_agents.evaluation.rules import decisions, in_order, numbers, shape_of
from setlearn_gym import InputError, TableWarning
from setlearn_gym.checks import Array, Mask, counted, wrong
from setlearn_gym.data.files import read_rows
from setlearn_gym.data.labels import LabelCoding
from setlearn_gym.data.rows import filled, only_cases, without_footer
from setlearn_gym.data.schema import column_names, find_column
from setlearn_gym.envs.apples.costs import item_costs, two_parts

MAX_MONEY = 1e150  # its square is still a float


class Rows:
    """A frame, and those of its rows that are `cases`."""

    def __init__(self, log: Any, label: str, reading: dict[str, Any]) -> None:
        self.name = ""
        if isinstance(log, str | os.PathLike):
            self.name = Path(log).name
            log = read_rows(log, label, **reading)
        elif not isinstance(log, pd.DataFrame):
            raise wrong("log", log, "a pandas DataFrame or a file")
        elif reading:
            raise InputError(f"{min(reading)} applies only when log names a file")
        self.frame = log
        self.label = find_column("label", label, column_names(log))
        numbered = log.set_axis(range(len(log)))[filled(log)]
        self.kept = only_cases(without_footer(numbered), self.label)[0].index.to_numpy()
        self.cases = log.iloc[self.kept].infer_objects()
        others = len(numbered) - len(self.kept)
        if others:
            message = f"left out as totals, notes or repeated headers: {counted(others, 'row')}"
            warnings.warn(message, TableWarning, stacklevel=3)
        if not len(self.kept):
            raise InputError("the log has no cases")

    def decisions(self, argument: str, rule: Any, hidden: Collection[str] = ()) -> Mask:
        return decisions(argument, self.of_cases(argument, rule), self.cases, hidden)

    def of_cases(self, argument: str, values: Any) -> Any:
        """An array may have a value for each case, or for each row. Anything else passes."""
        if isinstance(values, str) or callable(values):
            return values
        if shape_of(values) == (len(self.frame),):
            return pd.Series(in_order(argument, values, self.frame.index)).to_numpy()[self.kept]
        if isinstance(values, pd.Series):
            return in_order(argument, values, self.cases.index).to_numpy()
        return values


@dataclass(frozen=True)
class Log:
    """A label is 1, 0, or NaN where the case was refused or is pending."""

    accepted: Mask
    labels: Array
    propensities: Array  # 0 or 1 wherever no coin decided
    losses: Array  # if it is accepted and bad
    earnings: Array  # if it is accepted and good

    @classmethod
    def of(
        cls,
        rows: Rows,
        accepted: Any,
        positive: object,
        negative: object,
        unlabelled: object,
        costs: object,
        propensity: str | None,
    ) -> "Log":
        cases = rows.cases
        taken = rows.decisions("accepted", accepted)
        column = cases.iloc[:, rows.label][taken]
        name = column_names(cases)[rows.label]
        coding = LabelCoding.of(name, column, positive, negative, unlabelled, partial=True)
        good, labelled, _ = coding.read(column)
        labels = np.full(len(cases), np.nan)
        labels[taken] = np.where(labelled, good, np.nan)
        pairs = item_costs(
            [rows.of_cases("a cost", part) for part in two_parts(costs)],
            len(cases),
            lambda name: numbers("a cost's column", name, cases),
            lambda place: f"row {cases.index[place]}",
        )
        if not pairs.max() < MAX_MONEY / len(cases):
            raise InputError(f"a cost of {pairs.max():g} is too large to add up; use a larger unit")
        if propensity is None:
            logged = taken * 1.0
        else:
            logged = read_propensities(propensity, cases, taken)
        return cls(taken, labels, logged, *np.broadcast_to(pairs, (len(cases), 2)).T)

    @property
    def drawn(self) -> Mask:
        return (self.propensities > 0) & (self.propensities < 1)
