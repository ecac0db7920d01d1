"""What to make of outcomes that come late or never, when one label comes sooner than the other.

The clock counts the calls of `decide`. An outcome *came* at 1 + the latest call before it.
"""

import math
from typing import NamedTuple

import numpy as np

from setlearn_agents.screener.facts import Facts
from setlearn_gym.checks import Array, Mask

USUAL = 0.95  # the share of a label's outcomes that have come by its horizon


class Reading(NamedTuple):
    """The labels that each reader may use: 1 for good, 0 for bad, and NaN for none."""

    for_model: Array
    for_alarm: Array
    lost: Mask


def read_outcomes(call: Array, came: Array, good: Array, accepted: Mask) -> Reading:
    """A pending accept counts as good until both horizons have passed, and is then lost.

    The model waits for a call with anything pending until the bad outcomes' horizon has passed.

    >>> came, good = np.full((2, 8), np.nan)
    >>> came[::2], good[::2] = [2, 5, 4, 5], [0, 1, 0, 0]
    >>> read_outcomes(np.repeat([1, 2, 3, 4], 2), came, good, np.ones(8, bool)).for_model
    array([ 0., nan,  1.,  1.,  0.,  1., nan, nan])
    """
    bad_horizon = _horizon((came - call)[good == 0])
    good_horizon = _horizon((came - call)[good == 1])
    age = came[~np.isnan(good)].max(initial=0) - call
    pending = accepted & np.isnan(good)
    lost = pending & (age > max(bad_horizon, good_horizon))
    for_alarm = np.where(pending & ~lost, 1.0, good)

    waiting = call[pending & (age <= bad_horizon)]
    young = np.isin(call, waiting)
    if math.isfinite(bad_horizon):
        # Among small calls, those that are complete this early hold only the quicker label.
        young = call >= waiting.min(initial=call.max() + 1)
    return Reading(np.where(young, np.nan, for_alarm), for_alarm, lost)


def _horizon(delays: Array) -> float:
    if len(delays):
        return float(np.quantile(delays, USUAL, method="higher"))
    return math.inf


class Standing:
    """Each case that is not withdrawn, in the order of their numbers.

    `decided` has the places of the decided ones, in the order of the decisions. An outcome of the
    past is always used. `old` is NaN where the old rule was not asked.
    """

    def __init__(self, facts: Facts) -> None:
        self.number, self.turn, self.assured, self.good, self.old, entry, *flags = facts.numbers(
            *("TRUE", "number", "turn", "assured", "good", "old", "entry"),
            *("past", "accept", "remembered"),
        )
        self.past, self.accepted, self.remembered = (flag == 1 for flag in flags)
        self.decided = np.argsort(self.turn)[: np.count_nonzero(~np.isnan(self.turn))]

        calls = facts.file.execute("SELECT turn, entry FROM calls ORDER BY call").fetchall()
        first_turns, entries_before = np.reshape(calls, (-1, 2)).T
        self.call = np.searchsorted(first_turns, self.turn, side="right")
        # A migrated file's dates may put an outcome into the very second of its call.
        came = 1 + np.maximum(np.searchsorted(entries_before, entry), self.call)
        own = self.decided
        reading = read_outcomes(self.call[own], came[own], self.good[own], self.accepted[own])

        self.for_model = self.good.copy()
        self.for_alarm = np.full(len(self.good), np.nan)
        self.lost = np.zeros(len(self.good), bool)
        self.for_model[own], self.for_alarm[own], self.lost[own] = reading
