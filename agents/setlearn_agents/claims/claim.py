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

from setlearn_agents.algorithms.registry import make_agent
from setlearn_agents.claims.lab import Lab
from setlearn_agents.core.agent import Agent
from setlearn_agents.study.report.statistics import log_slope, student_half_width
from setlearn_gym import InputError

HOLDS = "holds"
FAILS = "fails"
FAILS_AS_PRINTED = "fails as printed"
Side = Literal["<=", ">=", "="]


@dataclass(frozen=True)
class Check:
    """A measured value against a bound. An experiment yields one or more of these.

    Attributes:
        what: What was measured, in the words that the tables and the figures show.
        measured: The value, such as a mean regret over seeds, or a fitted slope.
        side: How the value must relate to the bound: "<=", ">=" or "=".
        bound: What the theorem promises. With NaN, the check fails.
        margin: The half-width of the value's 95% confidence interval over seeds, and 0 for an exact
            value. It is reported, but plays no part in whether the check holds.
        printed: Whether it tests the printed form of a result that has an erratum.
        tolerance: How far the value may be on the wrong side of the bound.
        curve: The points that a slope was fitted to, as pairs of a size and a mean.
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
        """Whether the value is on the right side of the bound, to within the tolerance."""
        return bool(self.slack >= 0)

    def measurement(self) -> str:
        """The value as text, with ± the half-width of its confidence interval if it has one."""
        return _short(self.measured) + (
            f" ± {_short(self.margin, 2)}" if self.margin > 1e-9 else ""
        )

    def limit(self) -> str:
        """The side and the bound as text, such as `<= 0.85`, with ± any tolerance that was set."""
        loose = f" ± {self.tolerance:g}" if self.tolerance > 1e-9 else ""
        return f"{self.side} {_short(self.bound)}{loose}"


def _short(value: float, digits: int = 3) -> str:
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return f"{round(value, 9) + 0.0:.{digits}g}"


def mean(what: str, values: ArrayLike, side: Side, bound: float, printed: bool = False) -> Check:
    """A check of the mean over seeds."""
    array = np.asarray(values, dtype=float)
    return Check(
        what,
        float(array.mean()),
        side,
        bound,
        float(np.nan_to_num(student_half_width(array))),
        printed,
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
    means = np.maximum(array.mean(axis=1), floor)
    seeds = array.shape[1]
    half_width = 0.0
    if seeds > 1:
        without = np.maximum((array.sum(axis=1) - array.T) / (seeds - 1), floor)
        half_width = (seeds - 1) * float(
            student_half_width([log_slope(sizes, row) for row in without])
        )
    curve = list(zip(sizes, means.tolist(), strict=True))
    return Check(
        f"slope: {what}",
        log_slope(sizes, means),
        side,
        bound,
        half_width,
        printed,
        tolerance,
        curve,
    )


def informative(bound: float, trivial: float) -> float:
    """`bound` if it is below what anything at all would meet, such as T; else NaN, which fails."""
    return bound if bound < trivial else math.nan


Experiment = Callable[[Lab], Iterator[Check]]


@dataclass(frozen=True, eq=False)
class Control:
    """A negative control: a plausible wrong algorithm, formula or instance, to fail a claim on.

    If the claim holds all the same, its experiment is too weak to tell right from wrong.

    Attributes:
        what: What is wrong in it, in a few words. It is the control's key in `Finding.controls`.
        agent: Builds the agents in place of `Lab.agent`. It gets the name and the parameters that
            the experiment asks for, and by default builds just that agent.
        swaps: For each function or class that the experiment passes to `Lab.part`, the wrong one
            to use instead.
    """

    what: str
    agent: Callable[..., Agent] = make_agent
    swaps: Mapping[Any, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Claim:
    """A theorem as an experiment that can fail.

    Attributes:
        experiment: A function that takes a `Lab` and yields `Check` objects. Its name is the
            claim's name, and the first paragraph of its docstring is the claim's statement.
        expected: The verdict that it should get: "holds", "fails as printed" or "fails".
        axes: The labels of the x axis and the y axis, in the figure of its slopes.
        controls: The negative controls, on each of which the claim must fail.
    """

    experiment: Experiment
    expected: str = HOLDS
    axes: tuple[str, str] = ("rounds, T", "mean regret")
    controls: Sequence[Control] = ()

    @property
    def name(self) -> str:
        """The experiment's name, with hyphens for underscores, such as `sets-theorem-1`."""
        name = getattr(self.experiment, "func", self.experiment).__name__
        return re.sub(r"[\W_]", "-", name).strip("-")

    @property
    def statement(self) -> str:
        """The first paragraph of the experiment's docstring, on one line."""
        return " ".join((inspect.getdoc(self.experiment) or "").split("\n\n")[0].split())

    def test(self, lab: Lab) -> "Finding":
        """Run the experiment, without its controls. It silences the agents' warnings.

        Args:
            lab: The experiment's size and its agents. `Lab()` gives the full size and our agents.

        Returns:
            The finding, with every check that the experiment yielded.

        Raises:
            InputError: If the experiment yields nothing, or something that is not a `Check`.
        """
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # agents are put where they cannot cope
            return Finding(self, list(self.experiment(lab)))

    def test_control(self, control: Control, quick: bool = False) -> "Finding":
        """Run the experiment on a negative control, up to the first check that fails.

        A check of an erratum's printed form does not stop it.

        Args:
            control: The wrong agents or parts to put in the experiment's `Lab`.
            quick: Whether to run the experiment at its small size.

        Returns:
            The finding, whose verdict is "fails" if the experiment caught the control.

        Raises:
            InputError: If the experiment yields no check.
        """
        checks = []
        for check in self.experiment(Lab(quick, control.agent, control.swaps)):
            checks.append(check)
            if not (check.holds or check.printed):
                break
        return Finding(self, checks)


@dataclass(frozen=True)
class Finding:
    """The result of testing a claim.

    Attributes:
        claim: The claim that was tested.
        checks: What its experiment yielded, in order.
        controls: The finding on each control that was tried, by the control's `what`.

    Raises:
        InputError: If `checks` is empty, or holds something that is not a `Check`.
    """

    claim: Claim
    checks: list[Check]
    controls: Mapping[str, "Finding"] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.checks or not all(isinstance(check, Check) for check in self.checks):
            raise InputError(f"the claim {self.claim.name} must yield one or more Check objects")

    @property
    def verdict(self) -> str:
        """One of "holds", "fails as printed" and "fails".

        It is "fails as printed" if the only checks that fail are of an erratum's printed form.
        """
        broken = [check for check in self.checks if not check.holds]
        if not broken:
            return HOLDS
        if all(check.printed for check in broken):
            return FAILS_AS_PRINTED
        return FAILS

    @property
    def as_expected(self) -> bool:
        """Whether the verdict is the expected one, and the claim failed on each control tried."""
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
