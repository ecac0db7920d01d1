"""Bounds on a total, the sum of weight x label, over cases of which only some show their label.

A label is 1 for good, 0 for bad, and NaN if it is unknown. A case is *drawn* if a coin decided
whether it was accepted, so that its propensity is strictly between 0 and 1. The total is over these
very cases, so only the coins are random. The drawn cases get a betting interval, by Ville's
inequality, and the unknown labels of the others are taken at their worst.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp, ndtri

from setlearn_gym.checks import Array, Mask

BETS = 12  # each is half the one before
_EVIDENCE = math.log(2 / 0.05)  # the two sides share the 5%
# Without a model, the bets are spread over these guesses of the share of good labels, by these
# weights. A running share of the earlier rows would fail on a log that is not in order of time.
_GUESSES = {0.05: 0.25, 0.5: 0.5, 0.95: 0.25}


class Interval(NamedTuple):
    """An estimate with bounds, which are either certain or a 95% confidence interval.

    Attributes:
        estimate: The point estimate. It is NaN where it would rest on a guess at unknown outcomes.
        low: The lower bound.
        high: The upper bound.
    """

    estimate: float
    low: float
    high: float

    def plus(self, other: "Interval | float") -> "Interval":
        """Add another interval, or a constant, to this one.

        Args:
            other: An interval, whose estimate and bounds are added to these, or a number.

        Returns:
            The interval of the sum. It holds whenever those of both terms do.
        """
        return Interval(*np.add(self, other).tolist())

    def within(self, certain: "Interval") -> "Interval":
        """Clip this interval to bounds that are known to hold.

        Args:
            certain: An interval for the same quantity, whose bounds hold in any case.

        Returns:
            The estimate and both bounds, clipped; or `certain` itself, if it is a single value.
        """
        if certain.low == certain.high:
            return certain
        return Interval(*np.clip(self, certain.low, certain.high).tolist())


def worst_case(weights: Array, labels: Array) -> Interval:
    """The least and the greatest total that the unknown labels allow.

    >>> worst_case(np.array([3.0, 3.0, -2.0]), np.array([1, np.nan, np.nan]))
    Interval(estimate=nan, low=1.0, high=6.0)
    """
    unknown = np.isnan(labels)
    known = float(weights[~unknown] @ labels[~unknown])
    open_ = weights[unknown]
    low = known + float(open_[open_ < 0].sum())
    high = known + float(open_[open_ > 0].sum())
    return Interval(math.nan if open_.any() else known, low, high)


def total(
    weights: Array, labels: Array, accepted: Mask, propensities: Array, guesses: Array | None = None
) -> Interval:
    """By `betting` on the drawn cases, and by the `worst_case` of the others.

    Neither a weight nor a guess may depend on its case's coin.
    """
    drawn = (propensities > 0) & (propensities < 1) & (weights != 0)
    others = worst_case(weights[~drawn], labels[~drawn])
    if not drawn.any():
        return others
    if guesses is not None:
        guesses = guesses[drawn]
    bet = betting(weights[drawn], labels[drawn], accepted[drawn], propensities[drawn], guesses)
    return others.plus(bet)


def betting(
    weights: Array, labels: Array, accepted: Mask, propensities: Array, guesses: Array | None = None
) -> Interval:
    """A 95% interval for drawn cases, in any order and under a policy that learns.

    An accepted case without a label is pending, and counts against each side. The estimate is
    self-normalised inverse propensity weighting; it needs an outcome, and none pending.
    `guesses` are probabilities of a good label. Poor ones cost width, and never coverage.
    """
    # Where a weight k is negative, k y = k + |k| (1 - y).
    sizes = abs(weights)
    offset = float(weights[weights < 0].sum())
    flipped = np.where(weights < 0, 1 - labels, labels)
    ones = accepted & (flipped == 1)
    zeros = accepted & (flipped == 0)
    if guesses is None:
        spread: list[tuple[Array | float, float]] = [*_GUESSES.items()]
    else:
        spread = [(np.clip(guesses, 0.05, 0.95), 1.0)]
    of_ones = [(np.where(weights < 0, 1 - guess, guess), share) for guess, share in spread]
    of_zeros = [(1 - guess, share) for guess, share in of_ones]
    low = _at_least(sizes, ones, accepted, propensities, of_ones)
    high = float(sizes.sum()) - _at_least(sizes, zeros, accepted, propensities, of_zeros)
    if low > high:  # one side is wrong, so keep to what is certain
        low = float(sizes[ones].sum())
        high = float(sizes[~zeros].sum())
    estimate = math.nan
    if accepted.any():
        share = np.average(flipped[accepted], weights=sizes[accepted] / propensities[accepted])
        estimate = float(np.clip(sizes.sum() * share, low, high))
    return Interval(estimate, low, high).plus(offset)


def log_factors(
    wagers: Array, good: Mask, accepted: Mask, propensities: Array, guesses: Array | float = 0.5
) -> Array:
    """ln f for each case, where f has the mean exp(wager x label) over the coin, for either label.

    A wager is the bet λ times the case's weight. The value u of f on a refusal makes the expected
    ln f largest if the label is good with the probability of its guess.

    >>> factors = log_factors(np.log([3, 3, 3]), *np.array([[0, 0, 1], [0, 1, 1]]) == 1, 0.5)
    >>> np.allclose(np.exp(factors), [3 - 3**0.5, 3**0.5 - 1, 3 + 3**0.5])
    True
    """
    p = propensities
    r = np.exp(-wagers)
    b = (1 - p) * (1 + r) + p * (guesses * r + 1 - guesses)
    u = 2 / (b + np.sqrt(np.maximum(0, b**2 - 4 * (1 - p) * r)))
    if_accepted = np.maximum(0, 1 - (1 - p) * u * np.where(good, r, 1)) / p
    with np.errstate(divide="ignore"):  # rounding can take a tiny factor to 0
        factors: Array = np.log(np.where(accepted, if_accepted, u)) + wagers * good
    return factors


def _at_least(
    sizes: Array,
    good: Mask,
    accepted: Mask,
    propensities: Array,
    guesses: list[tuple[Array, float]],
) -> float:
    """The least total at which the bets' mean wealth is below 40, so that Ville's bound holds.

    A bet's wealth is the product of its factors, times exp(-λ total). At the true total it is a
    martingale, and so is a weighted mean over the bets and the guesses.
    """
    unit = sizes.mean()
    bets = 0.5 ** np.arange(BETS)
    products = np.empty((len(guesses), BETS))  # in logarithms, each times its weight
    for row, (guess, share) in zip(products, guesses, strict=True):
        for place, bet in enumerate(bets):
            row[place] = log_factors(bet / unit * sizes, good, accepted, propensities, guess).sum()
        row += math.log(share / BETS)

    def excess(total: float) -> float:
        return float(logsumexp(products - bets * total)) - _EVIDENCE

    seen = float(sizes[good].sum())
    if excess(seen / unit) <= 0:
        return seen
    if excess(len(sizes)) >= 0:
        return math.inf
    return float(unit * brentq(excess, seen / unit, len(sizes)))


def audit_size(weights: Array, gap: float) -> int:
    """How many of these cases a random audit must accept to tell their total from a given one.

    It does so in about 9 of 10 logs, if the two differ by the share `gap` of the sum of the
    weights' sizes. It takes the labels to be as hard to guess as fair coins.
    """
    sizes = abs(weights) / abs(weights).mean()
    errors = math.sqrt(2 * (_EVIDENCE + math.log(BETS))) + ndtri(0.9)  # that the gap must span
    among_many = float(np.mean(sizes**2) * (errors / 2 / gap) ** 2)
    return math.ceil(among_many / (1 + among_many / len(weights)))
