"""Which of a day's cases are accepted, under a limit and an audit."""

import math

import numpy as np

from setlearn_gym.checks import Array, Mask


def allot(
    wanted: Mask,
    gains: Array,
    coins: Array,
    audit: float,
    at_most: int | None,
    rounding: float,
) -> tuple[Mask, Array]:
    """The accepts, and each case's propensity. `coins` and `rounding` are uniform on [0, 1).

    Under a limit the audits take their places first. Their number is then its own mean, rounded
    at random. The `wanted` cases with the largest `gains` get the other places, so only the last
    of those is in doubt.

    >>> gains = np.array([2.6, 12, -3])
    >>> [allot(gains > 0, gains, np.ones(3), 0, k, 0.5)[0] for k in (1, 3)]
    [array([False,  True, False]), array([ True,  True, False])]
    """
    if at_most is None or at_most >= len(wanted):
        return wanted | (coins < audit), np.where(wanted, 1.0, audit)
    ranked = np.flatnonzero(wanted)[np.argsort(-gains[wanted], kind="stable")]
    chosen = ranked[:at_most]
    while True:  # a case that gives its place to an audit may itself be audited
        mean = min(at_most, audit * (len(wanted) - len(chosen)))
        if len(chosen) + math.floor(mean) <= at_most:
            break
        chosen = chosen[:-1]
    others = np.setdiff1d(np.arange(len(wanted)), chosen)
    audits = math.floor(mean + rounding)
    accepts = np.zeros(len(wanted), bool)
    propensities = np.full(len(wanted), mean / len(others))
    accepts[others[np.argsort(coins[others])[:audits]]] = True
    accepts[chosen[: at_most - audits]] = True
    propensities[chosen] = np.minimum(1, at_most - mean - np.arange(len(chosen)))
    return accepts, propensities
