"""A risk-adjusted CUSUM (Steiner et al., 2000): are there more bad outcomes than predicted?"""

import numpy as np

from setlearn_agents.screener.delays import Standing
from setlearn_agents.screener.facts import Facts
from setlearn_gym.checks import Array

THRESHOLD = 15
ALARM = (
    "ALARM: accepted cases have turned out worse than the model predicted. If the outcomes are "
    "right, the cases have changed; the status says since when, and how to restart."
)


def cusum(predicted: Array, bad: Array) -> Array:
    """After each outcome, the evidence that the odds of a bad one have doubled.

    >>> cusum(np.full(3, 0.1), np.array([1, 0, 1])).round(6).tolist()
    [0.597837, 0.502527, 1.100364]
    """
    sums = np.cumsum(np.log(2) * bad - np.log1p(predicted))
    kept_above_0: Array = sums - np.minimum.accumulate(np.minimum(sums, 0))
    return kept_above_0


def watched(facts: Facts, cases: Standing) -> Array:
    """The places of the accepts since the latest restart that are not lost, in their order."""
    (restart,) = facts.one("SELECT ifnull(max(turn), 0) FROM restarts")
    counted = cases.accepted & ~cases.lost & (cases.turn > restart)
    places: Array = cases.decided[counted[cases.decided]]
    return places


def sums(cases: Standing, places: Array) -> Array:
    return cusum(1 - cases.assured[places], 1 - cases.for_alarm[places])


def onset(cases: Standing, places: Array) -> int:
    """The index among `places` at which the sum left 0, on its way to its peak."""
    found = np.r_[0, sums(cases, places)]
    return int(np.flatnonzero(found[: found.argmax() + 1] == 0)[-1])


def is_raised(facts: Facts) -> bool:
    if facts.one("SELECT 1 FROM alarms WHERE restarts = (SELECT count(*) FROM restarts)"):
        return True
    cases = Standing(facts)
    return bool(sums(cases, watched(facts, cases)).max(initial=0) > THRESHOLD)


def keep_raised(facts: Facts) -> None:
    """Outcomes that come later could take the sum down again, but only a restart ends an alarm."""
    if is_raised(facts):
        facts.file.execute("INSERT OR IGNORE INTO alarms (restarts) SELECT count(*) FROM restarts")
