"""A log of decisions with selective labels, from a data frame or a file."""

import os
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from setlearn_agents.evaluation.rules import decisions, in_order, numbers
from setlearn_gym import InputError, TableWarning
from setlearn_gym.checks import Array, Mask, counted, wrong
from setlearn_gym.data.files import read_rows
from setlearn_gym.data.labels import LabelCoding
from setlearn_gym.data.rows import filled, only_cases
from setlearn_gym.data.schema import column_names, find_column
from setlearn_gym.envs.apples.costs import item_costs


class Rows:
    """A frame, and those of its rows that are `cases`."""

    def __init__(self, log: Any, label: str, reading: dict[str, Any]) -> None:
        if isinstance(log, str | os.PathLike):
            log = read_rows(log, label, **reading)
        elif not isinstance(log, pd.DataFrame):
            raise wrong("log", log, "a pandas DataFrame or a file")
        elif reading:
            raise InputError(f"{min(reading)} applies only when log names a file")
        self.frame, self.label = log, find_column("label", label, column_names(log))
        numbered = log.set_axis(range(len(log)))[filled(log)]
        self.kept = only_cases(numbered, self.label)[0].index.to_numpy()
        self.cases = log.iloc[self.kept].infer_objects()
        if others := len(numbered) - len(self.kept):
            message = f"left out as totals, notes or repeated headers: {counted(others, 'row')}"
            warnings.warn(message, TableWarning, stacklevel=3)
        if not len(self.kept):
            raise InputError("the log has no cases")

    def decisions(self, argument: str, rule: Any) -> Mask:
        """An array may have a value for each case, or for each row."""
        if not isinstance(rule, str) and np.shape(rule) == (len(self.frame),):
            rule = np.asarray(in_order(rule, self.frame))[self.kept]
        return decisions(argument, rule, self.cases)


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
        cases, taken = rows.cases, rows.decisions("accepted", accepted)
        column, name = cases.iloc[:, rows.label][taken], column_names(cases)[rows.label]
        coding = LabelCoding.of(name, column, positive, negative, unlabelled, partial=True)
        good, labelled, _ = coding.read(column)
        labels = np.full(len(cases), np.nan)
        labels[taken] = np.where(labelled, good, np.nan)
        pairs = item_costs(
            costs,
            len(cases),
            lambda name: numbers("a cost's column", name, cases),
            lambda place: f"row {cases.index[place]}",
        )
        logged = taken * 1.0 if propensity is None else _propensities(propensity, cases, taken)
        return cls(taken, labels, logged, *np.broadcast_to(pairs, (len(cases), 2)).T)

    @property
    def drawn(self) -> Mask:
        return (self.propensities > 0) & (self.propensities < 1)


def _propensities(name: str, cases: Any, accepted: Mask) -> Array:
    values = numbers("propensity", name, cases)
    cells = cases.iloc[:, find_column("propensity", name, column_names(cases))]
    if cells.dtype.kind == "O":
        values[cells.astype(str).str.contains("%", na=False).to_numpy(bool)] /= 100
    for faulty, cause in (
        (~((values >= 0) & (values <= 1)), "it must be a probability from 0 to 1"),
        (accepted & (values == 0), "that case was accepted"),
    ):
        if faulty.any():
            value, row = values[faulty][0], cases.index[faulty][0]
            shown = "empty" if np.isnan(value) else f"{value:g}"
            raise InputError(f"the propensity {name!r} is {shown} in row {row}, but {cause}")
    # Some libraries log the probability of the action that was taken, even of a refusal.
    expected, deviation = values.sum(), np.sqrt(values @ (1 - values))
    if abs(accepted.sum() - expected) > 5 * (deviation + 1):
        warnings.warn(
            f"the propensities {name!r} add up to {expected:,.0f} accepts, but the log has "
            f"{accepted.sum():,}; each must be the probability of an accept, or the interval "
            "is wrong",
            TableWarning,
            stacklevel=4,
        )
    return np.where(~accepted & (values == 1), 0.0, values)  # a person refused it, and no coin
