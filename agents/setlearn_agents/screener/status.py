"""A live screener's status: its alarm, what is known, and what only its model believes."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setlearn_agents.apple.account import account, effects
from setlearn_agents.evaluation.intervals import Interval
from setlearn_agents.report.cost_report import EXPLORING, CostReport
from setlearn_agents.report.text import plain, text_table
from setlearn_agents.screener.alarm import is_raised
from setlearn_agents.screener.facts import CASES, Facts
from setlearn_agents.screener.fit import Fit
from setlearn_agents.screener.ledger import Ledger
from setlearn_agents.screener.progress import Figure, Progress
from setlearn_agents.screener.words import Words
from setlearn_agents.store.files import check_outputs, write_atomically
from setlearn_agents.store.store import OUTPUTS
from setlearn_gym import Table
from setlearn_gym.checks import counted
from setlearn_gym.hypotheses import make_class

POLICY = "the screener"
ESTIMATED = (
    "These rest on the model alone: where no outcome is known, as for every refused case, its own "
    "probability stands in for one. They can be far off, in either direction."
)
RESTART = "That is setlearn screen restart --keep N, or restart(keep=N)."
Lines = list[list[str]]


@dataclass(frozen=True)
class Status:
    """What a screener has done, and how it is doing. Print it, or `save` it as a page.

    Attributes:
        title: The name of the screener's file.
        facts: Sentences about what is known without the model.
        books: The cost report, which rests on the model. It is None before the first decision.
        about: How the columns of the past were read, with the warnings that this gave.
        alarm: Whether accepted cases have turned out clearly worse than predicted. It stays true
            until `Screener.restart`.
        missed: The number of false negatives, the good cases that were refused: `estimate`, `low`
            and `high`. With audits the bounds hold at 95%, however often you look, and without them
            they are certain. The estimate is NaN unless every refusal could be audited and no audit
            is pending.
        groups: A DataFrame with, for each `column` and `group`, the cases `decided`, those
            `accepted`, and the accepted ones that turned out `bad`.
        bad_rates: A DataFrame over spans of the accepted cases since the latest restart: the
            `cases` so far, the span's `predicted` and `observed` bad rate, and its last `date`. It
            takes pending outcomes as the model does.
        group_rates: A table of the groups' acceptance and bad rates, as lines of text cells. The
            header comes first.
        profit: What the accepted cases with an outcome have earned, less what they have lost.
        gain: The profit beyond the old rule's, or without one beyond that of accepting everything:
            `estimate`, `low` and `high`. It covers the calls of `decide` before the first that
            still waits for an outcome, or all if that is the first.
        figures: The figures that head the status, each as its `name`, `value` and `detail`.
        acceptance: A DataFrame over spans of the decided cases: the `cases` so far, the shares that
            the `screener` and any `old rule` accept, and the last `date`.
        warning: The alarm in words, with its day and what to keep; or "" without an alarm.
        words: The user's words for a `good` and a `bad` outcome.
    """

    title: str
    facts: list[str]
    books: CostReport | None
    about: str
    alarm: bool = False
    missed: Interval = Interval(0.0, 0.0, 0.0)  # noqa: RUF009  (a tuple)
    groups: Any = field(default_factory=pd.DataFrame, compare=False)
    bad_rates: Any = field(default_factory=pd.DataFrame, compare=False)
    group_rates: Lines = field(default_factory=list)
    profit: float = 0.0
    gain: Interval = Interval(0.0, 0.0, 0.0)  # noqa: RUF009
    figures: list[Figure] = field(default_factory=list)
    acceptance: Any = field(default_factory=pd.DataFrame, compare=False)
    warning: str = ""
    words: Words = Words("good", "bad", "good")  # noqa: RUF009

    @classmethod
    def of(cls, title: str, facts: Facts, fit: Fit) -> "Status":
        """Work out the status within one transaction. Users get it from `Screener.status`.

        Args:
            title: The heading of the printed status and of its page.
            facts: The open transaction on the screener's file.
            fit: The model, fitted to the outcomes in that file.

        Returns:
            The status as that transaction sees it.
        """
        progress = Progress(facts, fit)
        ledger = progress.ledger
        groups = ledger.groups(progress.labels)
        alarm = is_raised(facts)
        return cls(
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

    def __str__(self) -> str:
        blocks = [f"ALARM: {self.warning} {RESTART}"] if self.alarm else []
        lines = (f"{name}: {value} ({detail})" for name, value, detail in self.figures)
        blocks += ["\n".join([self.title, *lines]), "\n".join(self.facts)]
        if len(self.bad_rates):
            table = [["up to", "cases so far", f"predicted {self.words.bad}", "observed"]]
            for cases, predicted, observed, date in self.bad_rates.itertuples(index=False):
                table.append([date, f"{cases:,}", f"{predicted:.0%}", f"{observed:.0%}"])
            blocks.append(text_table(table))
        if self.group_rates:
            blocks.append(text_table(self.group_rates))
        if self.books:
            blocks.append(f"{self.books.note}\n{text_table(self.books.table)}\n{EXPLORING}")
            shares = " ".join(f"{share:.0%}" for share in self.acceptance["screener"])
            blocks.append(f"The share accepted, from the first cases to the latest:\n  {shares}")
            learnt = [f"The model's probability of “{self.words.good}”, by the main columns:"]
            for column, values, probabilities in self.books.effects:
                names = (value if isinstance(value, str) else f"{value:,g}" for value in values)
                pairs = (f"{name}: {p:.0%}" for name, p in zip(names, probabilities, strict=True))
                learnt.append(f"  {column}  {'; '.join(pairs)}")
            blocks.append("\n".join(learnt))
        return plain("\n\n".join(blocks))

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the status as an HTML page, with plots.

        Args:
            file: The path of the page. Missing folders are made.

        Raises:
            InputError: If the file cannot be written, or exists and is not a status or a report.
        """
        from setlearn_agents.screener.page import render

        path = Path(file)
        check_outputs(path.parent, {path.name: OUTPUTS["report.html"]})
        write_atomically(path, render(self).encode())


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
    p_good = np.where(np.isnan(ledger.good), fit.chances(ledger.cells, ledger.old), ledger.good)
    if_accepted, if_refused = ledger.losses * (1 - p_good), ledger.earnings * p_good
    table = Table(fit.terms.columns(ledger.cells), ledger.good == 1)
    best = (stumps := make_class("stumps", None, data=table)).heaviest(if_refused - if_accepted)
    own = account(ledger.accepted, if_accepted, if_refused, ledger.exploring)
    own["effects"] = effects(
        fit.scales.table, lambda rows: fit.model.chances(np.c_[rows, np.full(len(rows), np.nan)])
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
    return [["group", "decided", "accepted", "outcomes", words.bad], *lines] if lines else []
