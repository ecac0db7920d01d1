"""Work out a screener's status, within one transaction."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from setlearn_agents.algorithms.apples.account import account, effects
from setlearn_agents.output.cost_report import CostReport
from setlearn_agents.screener.alarm import is_raised
from setlearn_agents.screener.facts import CASES, Facts
from setlearn_agents.screener.fit import Fit
from setlearn_agents.screener.ledger import Ledger
from setlearn_agents.screener.progress import Progress
from setlearn_agents.screener.status import Lines, Status
from setlearn_agents.screener.words import Words
from setlearn_gym import Table
from setlearn_gym.checks import counted
from setlearn_gym.hypotheses import make_class

POLICY = "the screener"
ESTIMATED = (
    "These rest on the model alone: where no outcome is known, as for every refused case, its own "
    "probability stands in for one. They can be far off, in either direction."
)


def status_of(title: str, facts: Facts, fit: Fit) -> Status:
    progress = Progress(facts, fit)
    ledger = progress.ledger
    groups = ledger.groups(progress.labels)
    alarm = is_raised(facts)
    return Status(
        title=title,
        facts=[*_on_record(facts), *progress.facts()],
        books=_cost_report(ledger, fit) if len(ledger.good) else None,
        about=fit.terms.about,
        alarm=alarm,
        missed=progress.missed,
        groups=groups[["column", "group", "decided", "accepted", "bad"]],
        bad_rates=progress.bad_rates(),
        group_rates=_group_rates(groups, ledger.words),
        profit=progress.earned - progress.paid,
        gain=progress.gain,
        figures=list(progress.figures()),
        acceptance=progress.acceptance(),
        warning=_warning(ledger.words, *progress.change()) if alarm else "",
        words=ledger.words,
    )


def _on_record(facts: Facts) -> Iterator[str]:
    past, history = facts.one(f"SELECT count(*), count(good) FROM {CASES} WHERE past")
    yield f"Cases of the past: {past:,}; with an outcome: {history:,}."
    erased, date = facts.one("SELECT sum(count), date(max(dated)) FROM erasures")
    if erased:
        yield f"Cases erased: {erased:,}, the latest on {date}."


def _warning(words: Words, day: str, accepted: int) -> str:
    since = f" since about {day}" if day else ""
    return (
        f"Cases accepted{since} have turned out “{words.bad}” clearly more often than predicted. "
        "Check that their outcomes were recorded rightly. If so, the cases have changed: restart "
        f"the screener, and keep the latest {counted(accepted, 'accepted case')}."
    )


def _cost_report(ledger: Ledger, fit: Fit) -> CostReport:
    p_good = np.where(
        np.isnan(ledger.good), fit.probabilities(ledger.cells, ledger.old), ledger.good
    )
    if_accepted = ledger.losses * (1 - p_good)
    if_refused = ledger.earnings * p_good
    table = Table(fit.terms.columns(ledger.cells), ledger.good == 1)
    stumps = make_class("stumps", None, data=table)
    best = stumps.heaviest(if_refused - if_accepted)
    own = account(ledger.accepted, if_accepted, if_refused, ledger.exploring)
    own["effects"] = effects(
        fit.scales.table,
        lambda rows: fit.model.probabilities(np.c_[rows, np.full(len(rows), np.nan)]),
    )
    rule_lost = float(np.where(best, if_accepted, if_refused).sum())
    return CostReport({POLICY: [own]}, stumps.describe(best), rule_lost, ESTIMATED)


def _group_rates(groups: Any, words: Words) -> Lines:
    lines = [
        [
            f"{row.column}: {row.group}",
            f"{row.decided:,}",
            f"{row.accepted / row.decided:.0%}",
            f"{row.outcomes:,}",
            f"{row.bad_of_those / row.outcomes:.0%}" if row.outcomes else "",
        ]
        for row in groups.itertuples()
    ]
    if lines:
        return [["group", "decided", "accepted", "outcomes", words.bad], *lines]
    return []
