"""A claim, its checks and its verdict."""

import inspect
import math
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from setlearn_agents.agent import Agent
from setlearn_agents.claims.lab import Lab
from setlearn_agents.registry import make_agent
from setlearn_agents.report.statistics import log_slope, margin
from setlearn_gym import InputError

HOLDS, FAILS, FAILS_AS_PRINTED = "holds", "fails", "fails as printed"
Side = Literal["<=", ">=", "="]


@dataclass(frozen=True)
class Check:
    """A measured value against a bound.

    `margin` is half its 95% interval over seeds, and 0 for an exact value. A `printed` check tests
    the printed form of an erratum. `curve` holds the points that a slope was fitted to.
    """

    what: str
    measured: float
    side: Side
    bound: float
    margin: float = 0.0
    printed: bool = False
    tolerance: float = 1e-9
    curve: Sequence[tuple[float, float]] = field(default=(), repr=False)

    @property
    def slack(self) -> float:
        """How far the value is on the right side; negative if it is on the wrong one."""
        gap = self.bound - self.measured
        return self.tolerance + {"<=": gap, ">=": -gap, "=": -abs(gap)}[self.side]

    @property
    def holds(self) -> bool:
        return bool(self.slack >= 0)

    def measurement(self) -> str:
        return _short(self.measured) + (
            f" ± {_short(self.margin, 2)}" if self.margin > 1e-9 else ""
        )

    def limit(self) -> str:
        loose = f" ± {self.tolerance:g}" if self.tolerance > 1e-9 else ""
        return f"{self.side} {_short(self.bound)}{loose}"


def _short(value: float, digits: int = 3) -> str:
    return (
        f"{value:,.0f}"
        if abs(value) >= 10 ** (digits - 1)
        else f"{round(value, 9) + 0.0:.{digits}g}"
    )


def mean(what: str, values: ArrayLike, side: Side, bound: float, printed: bool = False) -> Check:
    """A check of the mean over seeds."""
    array = np.asarray(values, dtype=float)
    return Check(
        what, float(array.mean()), side, bound, float(np.nan_to_num(margin(array))), printed
    )


def slope(
    what: str,
    sizes: Sequence[int],
    values: ArrayLike,
    side: Side,
    bound: float,
    *,
    printed: bool = False,
    tolerance: float = 1e-9,
    floor: float = 1.0,
) -> Check:
    """A check of a growth rate, for a bound that hides a constant.

    `values` has a row of seeds for each size. A mean below `floor` counts as `floor`, so that it
    has a logarithm. The interval is the jackknife's.
    """
    array = np.asarray(values, dtype=float)
    means, seeds = np.maximum(array.mean(axis=1), floor), array.shape[1]
    spread = 0.0
    if seeds > 1:
        without = np.maximum((array.sum(axis=1) - array.T) / (seeds - 1), floor)
        spread = (seeds - 1) * float(margin([log_slope(sizes, row) for row in without]))
    curve = list(zip(sizes, means.tolist(), strict=True))
    return Check(
        f"slope: {what}", log_slope(sizes, means), side, bound, spread, printed, tolerance, curve
    )


def informative(bound: float, trivial: float) -> float:
    """`bound` if it is below what anything at all would meet, such as T; else NaN, which fails."""
    return bound if bound < trivial else math.nan


Experiment = Callable[[Lab], Iterator[Check]]


@dataclass(frozen=True, eq=False)
class Control:
    """A plausible wrong twin of a claim's algorithm, formula or instance, on which it must fail.

    `agent` and `swaps` take the place of the `Lab`'s.
    """

    what: str
    agent: Callable[..., Agent] = make_agent
    swaps: Mapping[Any, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Claim:
    """An experiment, whose name is the claim's and whose docstring is its statement.

    `axes` says what its slopes are of, and against what.
    """

    experiment: Experiment
    expected: str = HOLDS
    axes: tuple[str, str] = ("rounds, T", "mean regret")
    controls: Sequence[Control] = ()

    @property
    def name(self) -> str:
        name = getattr(self.experiment, "func", self.experiment).__name__
        return re.sub(r"[\W_]", "-", name).strip("-")

    @property
    def statement(self) -> str:
        return " ".join((inspect.getdoc(self.experiment) or "").split("\n\n")[0].split())

    def test(self, lab: Lab) -> "Finding":
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # agents are put where they cannot cope
            return Finding(self, list(self.experiment(lab)))

    def test_control(self, control: Control, quick: bool = False) -> "Finding":
        """It stops at the first check that fails."""
        checks = []
        for check in self.experiment(Lab(quick, control.agent, control.swaps)):
            checks.append(check)
            if not (check.holds or check.printed):
                break
        return Finding(self, checks)


@dataclass(frozen=True)
class Finding:
    claim: Claim
    checks: list[Check]
    controls: Mapping[str, "Finding"] = field(default_factory=dict)  # of those that were tried

    def __post_init__(self) -> None:
        if not self.checks or not all(isinstance(check, Check) for check in self.checks):
            raise InputError(f"the claim {self.claim.name} must yield one or more Check objects")

    @property
    def verdict(self) -> str:
        broken = [check for check in self.checks if not check.holds]
        if not broken:
            return HOLDS
        return FAILS_AS_PRINTED if all(check.printed for check in broken) else FAILS

    @property
    def as_expected(self) -> bool:
        caught = all(found.verdict == FAILS for found in self.controls.values())
        return self.verdict == self.claim.expected and caught

    @property
    def decisive(self) -> Check:
        """The first check behind a failure, or else the one nearest to its bound."""

        def rank(check: Check) -> tuple[bool, float]:
            if not check.holds:
                return False, check.printed
            scale = abs(check.bound) + abs(check.measured)
            return True, check.slack / scale if scale else math.inf

        return min(self.checks, key=rank)
