"""A log's propensities, checked against the decisions that they are said to have made."""

import math
from typing import Any

import numpy as np
from scipy.special import rel_entr

from setlearn_agents.evaluation.rules import numbers
from setlearn_gym import InputError
from setlearn_gym.checks import Array, Mask, counted
from setlearn_gym.data.schema import column_names, find_column

# By Chernoff's bound, true propensities fail one of the 11 tests in under 1 of 100,000 logs.
_SURPRISE = math.log(2 * 11 * 100_000)


def read_propensities(name: str, cases: Any, accepted: Mask) -> Array:
    values = numbers("propensity", name, cases)
    cells = cases.iloc[:, find_column("propensity", name, column_names(cases))]
    if cells.dtype.kind == "O":
        values[cells.astype(str).str.contains("%", na=False).to_numpy(bool)] /= 100
    for faulty, cause in (
        (~((values >= 0) & (values <= 1)), "it must be a probability from 0 to 1"),
        (accepted & (values == 0), "that case was accepted"),
    ):
        if faulty.any():
            value = values[faulty][0]
            shown = "empty" if np.isnan(value) else f"{value:g}"
            raise InputError(
                f"the propensity {name!r} is {shown} in row {cases.index[faulty][0]}, but {cause}"
            )
    values = np.where(~accepted & (values == 1), 0.0, values)  # a person refused it, and no coin

    drawn = (values > 0) & (values < 1)
    tenths = np.floor(values * 10)
    for group in (drawn, *(drawn & (tenths == tenth) for tenth in range(10))):
        if group.any():
            _check_coins(name, values[group], accepted[group])
    return values


def _check_coins(name: str, propensities: Array, accepted: Mask) -> None:
    """Some libraries log the probability of the action that was taken, even of a refusal."""
    share = accepted.mean()
    expected = propensities.mean()
    divergence = rel_entr(share, expected) + rel_entr(1 - share, 1 - expected)
    if len(accepted) * divergence > _SURPRISE:
        raise InputError(
            f"the log contradicts the propensities {name!r}: of {counted(len(accepted), 'case')} "
            f"with a mean propensity of {expected:.3g}, it accepted {accepted.sum():,}; each must "
            "be the probability of an accept, even where the case was refused, or else leave "
            "out propensity for the bounds that need none"
        )
