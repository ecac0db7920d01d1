"""Intervals, always over seeds. One seed gives none."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

RESAMPLES = 2000


def margin(values: ArrayLike) -> Any:
    """Half the width of Student's 95% interval for the mean along the first axis.

    >>> round(float(margin([1.0, 3.0])), 3)
    12.706
    """
    array = np.asarray(values, dtype=float)
    if len(array) < 2:
        return np.full(array.shape[1:], np.nan)[()]
    return stdtrit(len(array) - 1, 0.975) * array.std(axis=0, ddof=1) / math.sqrt(len(array))


def bootstrap(values: ArrayLike) -> tuple[float, float]:
    """The 95% percentile interval for the mean, from seeded resamples."""
    array = np.asarray(values, dtype=float)
    if len(array) < 2:
        return math.nan, math.nan
    rng = np.random.default_rng(0)
    chunk = max(1, min(RESAMPLES, 2_000_000 // len(array)))
    means = [rng.choice(array, (chunk, len(array))).mean(axis=1) for _ in range(RESAMPLES // chunk)]
    low, high = np.quantile(np.concatenate(means), (0.025, 0.975))
    return float(low), float(high)


def log_slope(xs: ArrayLike, ys: ArrayLike) -> float:
    """The slope of log y against log x by least squares; NaN unless all of them are positive.

    >>> round(log_slope([1, 4, 16], [3, 6, 12]), 9)
    0.5
    """
    points = np.array([xs, ys], dtype=float)
    if len(set(points[0])) < 2 or not (points > 0).all():
        return math.nan
    return float(np.polyfit(np.log(points[0]), np.log(points[1]), 1)[0])
