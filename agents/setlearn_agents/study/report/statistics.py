"""Confidence intervals. One seed gives none, and nor do seeds that all agree."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, stdtrit

from setlearn_agents.output.figures import ROUNDING, Estimate
from setlearn_gym.checks import Array


def student_half_width(values: ArrayLike) -> Any:
    """Half the width of Student's 95% interval for the mean along the first axis.

    >>> round(float(student_half_width([1.0, 3.0])), 3)
    12.706
    """
    array = np.asarray(values, dtype=float)
    if len(array) < 2:
        return np.full(array.shape[1:], np.nan)[()]
    return stdtrit(len(array) - 1, 0.975) * array.std(axis=0, ddof=1) / math.sqrt(len(array))


def agree(values: Any, scale: float = 0.0) -> bool:
    """Whether values differ only by the rounding of numbers as large as they are, or as `scale`."""
    return not len(_steps(np.sort(np.asarray(values, dtype=float)), scale))


def _steps(ordered: Array, scale: float) -> Array:
    return np.flatnonzero(np.diff(ordered) > ROUNDING * abs(ordered).max(initial=scale))


def half_width(values: ArrayLike, comparisons: int = 1, scale: float = 0.0) -> float:
    """The half-width of a study's 95% confidence interval for a mean.

    The interval is Student's, or Clopper and Pearson's if there are only two distinct values and
    that is wider. A Bonferroni correction makes it hold for so many `comparisons` at once. Values
    that all agree give NaN: they say nothing of the size of a rare loss that they have missed.

    >>> round(half_width([1, 2, 3]), 2), half_width([2] * 100)
    (2.48, nan)
    """
    array = np.sort(np.asarray(values, dtype=float))
    count = len(array)
    miss = 0.05 / comparisons
    steps = _steps(array, scale)
    if not len(steps):
        return math.nan
    student = stdtrit(count - 1, 1 - miss / 2) * array.std(ddof=1) / math.sqrt(count)
    if len(steps) > 1:
        return float(student)
    # Between two values the mean is a proportion, which has Clopper and Pearson's exact interval.
    commoner = max(steps[0] + 1, count - steps[0] - 1)
    least = betaincinv(commoner, count - commoner + 1, miss / 2)
    return float(max(student, (commoner / count - least) * np.ptp(array)))


def estimate(
    tables: Sequence[Array], comparisons: int = 1, scale: float = 0.0, exact: bool = False
) -> Estimate:
    """The sum of the means of tables that have a row for each training and a column for each seed.

    The seeds are the same in all. The spread between seeds, and that between each table's own
    trainings, each give a half-width, and their squares add up. If the figures are `exact`, no
    seed could change them.
    """
    if not tables[0].size:
        return Estimate(math.nan, math.nan)
    scale = max(scale, *(float(abs(table).max()) for table in tables))
    by_seed = np.sum([table.mean(axis=0) for table in tables], axis=0)
    of_seeds = 0.0 if exact else half_width(by_seed, comparisons, scale)
    of_trainings = [half_width(table.mean(axis=1), comparisons, scale) for table in tables]
    combined = math.hypot(of_seeds, *np.nan_to_num(of_trainings))
    mean = float(by_seed.mean())
    if abs(mean) <= ROUNDING * scale:
        mean = 0.0
    return Estimate(mean, combined, math.isnan(combined) and len(by_seed) > 1)


def log_slope(xs: ArrayLike, ys: ArrayLike) -> float:
    """The slope of log y against log x by least squares; NaN unless all of them are positive.

    >>> round(log_slope([1, 4, 16], [3, 6, 12]), 9)
    0.5
    """
    points = np.array([xs, ys], dtype=float)
    if len(set(points[0])) < 2 or not (points > 0).all():
        return math.nan
    return float(np.polyfit(np.log(points[0]), np.log(points[1]), 1)[0])
