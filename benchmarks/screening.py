"""A screener on real tables: its limit and audits, and its speed.

Name some of its parts to run only those. Nothing was chosen on these seeds.
"""

import sys
import tempfile
import warnings
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import tables
from harness import report, seconds
from lending import applicants
from setlearn_agents import Screener
from setlearn_agents.study.report.statistics import student_half_width
from setlearn_gym import TableWarning
from setlearn_gym.data.bundled import path_of

COSTS = {"credit": ("Amount", "0.4*Amount"), "spam7": (1, 1), "recid": (1.5, 1), "phishing": (1, 1)}
PAST, DAY = 400, 200


@cache
def frame(name):
    if name == "phishing":
        return pd.read_csv(path_of(name)).rename(columns={"label": "good"}).astype({"good": bool})
    return tables.frame(name)


@contextmanager
def running(name, seed, days, **options):
    """A screener with a past, and the whole days of a shuffle that follow it."""
    rows = (
        frame(name).sample(frac=1, random_state=seed, ignore_index=True).reset_index(names="case")
    )
    terms = {"id": "case", "label": "good", "costs": COSTS[name], "seed": seed}
    starts = range(PAST, len(rows) - DAY + 1, DAY)[:days]
    with tempfile.TemporaryDirectory() as folder:
        screener = Screener.create(Path(folder, "a.db"), rows[:PAST], **terms, **options)
        yield screener, [rows[start : start + DAY] for start in starts]


def granted(screener, day, **options):
    return day[screener.decide(day, force=True, **options)["accept"].to_numpy()]


def earned(seed, by_rank):
    total = 0
    with running("credit", seed, 15) as (screener, days):
        for day in days:
            taken = granted(screener, day, at_most=DAY // 10 if by_rank else None)
            screener.override(taken["case"][DAY // 10 :], False)
            screener.record(taken := taken[: DAY // 10])
            total += taken["Amount"] @ np.where(taken["good"], 0.4, -1)
    return total


def limit():
    ranked, first = np.array([[earned(seed, way) for seed in range(10)] for way in (True, False)])
    report(
        f"a tenth of each day on credit: earned (± {student_half_width(ranked):,.0f})",
        ranked.mean(),
    )
    report(f"first come, first served (± {student_half_width(first):,.0f})", first.mean())
    report("their ratio", ranked.mean() / first.mean(), at_least=1.3)


def audited(name, seed, audit, late):
    """Whether the bounds held at every look, the last interval's width, and the money lost.

    If outcomes are `late`, a bad one comes the next day and a good one after three.
    """
    held, missed, taken = True, 0, []
    with running(name, seed, 6, audit=audit) as (screener, days):
        for day in days:
            taken.append(granted(screener, day))
            missed += day["good"].sum() - taken[-1]["good"].sum()
            for age, cases in enumerate(taken[::-1]):
                if not late or age in (1, 3):
                    screener.record(cases[cases["good"] == (age == 3)] if late else cases)
            if audit:
                found = screener.status().missed
                held &= found.low <= missed <= found.high
        log, good = screener.export(), pd.concat(days)["good"].to_numpy()
        if audit and not late:
            saved = np.where(good, -log["false_negative_cost"], log["false_positive_cost"])
            gain = screener.status().gain
            held &= gain.low <= saved @ ~log["accept"] <= gain.high
    lost = np.where(good, log["false_negative_cost"], log["false_positive_cost"]) @ (
        log["accept"] != good
    )
    return held, (found.high - found.low) / (~log["accept"]).sum() if audit else 1, lost


def audits():
    every = []
    for name in COSTS:
        plain, prompt, late = (
            np.array([audited(name, seed, *way) for seed in range(10)]).T
            for way in ((0, False), (0.05, False), (0.05, True))
        )
        every.append([prompt[0], late[0]])
        report(
            f"{name}: width, as a share of the refusals (late: {late[1].mean():.2f})",
            prompt[1].mean(),
        )
        rise = 100 * (prompt[2] - plain[2]) / plain[2].mean()
        report(
            f"{name}: % more money lost with the audit (± {student_half_width(rise):.1f})",
            rise.mean(),
        )
    for what, held in zip(("at once", "late"), np.mean(every, axis=(0, 2)), strict=True):
        report(f"outcomes {what}: % of 40 runs that held the truth at every look", 100 * held, 95)


def times(rows):
    """From opening a file with so many decided cases, to deciding 1,000 more; and to its status."""
    with tempfile.TemporaryDirectory() as folder:
        path, past = Path(folder, "a.db"), applicants(0, 1000)
        screener = Screener.create(path, past, id="loan", label="good", audit=0.05, groups="kind0")
        screener.record(granted(screener, applicants(1000, rows)))
        today = applicants(10**7, 1000)
        return seconds(lambda: Screener(path).decide(today)), seconds(Screener(path).status)


def speed():
    for what, small, large in zip(("decide", "status"), times(10_000), times(100_000), strict=True):
        report(f"{what}, with 100,000 cases on record: seconds", large, at_most=10)
        report(f"{what}: cost of ten times the cases", large / small, at_most=10)


if __name__ == "__main__":
    warnings.simplefilter("ignore", TableWarning)
    for part in (limit, audits, speed):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
