"""A live screener's status: its alarm, what is known, and what only its model believes."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from setlearn_agents.evaluation.intervals import Interval
from setlearn_agents.output import html
from setlearn_agents.output.cost_report import EXPLORING, CostReport
from setlearn_agents.output.files import check_outputs, write_atomically
from setlearn_agents.output.text import plain, text_table
from setlearn_agents.screener.progress import Figure
from setlearn_agents.screener.words import Words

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
        path = Path(file)
        check_outputs(path.parent, {path.name: html.MARK})
        write_atomically(path, html.page(self.title, self._page()).encode())

    def _page(self) -> Iterator[str]:
        """First what a manager needs, and then the workings, folded away."""
        from setlearn_agents.output.cost_page import effects_html  # matplotlib is slow to import
        from setlearn_agents.screener.plots import course_picture

        bad = f"“{self.words.bad}”"
        if self.alarm:
            yield html.box("alarm", html.tag("strong", "Alarm"), html.tag("p", self.warning))
        else:
            calm = f"Nothing so far shows clearly more {bad} outcomes than were predicted."
            yield html.box("calm", html.tag("strong", "No alarm"), html.tag("p", calm))
        cards = (
            html.box(
                "card", html.tag("p", name), html.tag("strong", value), html.tag("small", detail)
            )
            for name, value, detail in self.figures
        )
        yield html.box("cards", *cards)

        if len(self.bad_rates):
            yield html.tag("h2", f"Predicted and observed shares of {bad}")
            yield html.picture(
                course_picture(self.bad_rates, "of the accepted"), "Both shares, by date"
            )
            yield html.tag("p", "The latest days join this plot once their outcomes have had time.")
        if len(self.acceptance):
            yield html.tag("h2", "The share accepted")
            yield html.picture(
                course_picture(self.acceptance, "of all cases"), "That share, by date"
            )
        if self.group_rates:
            yield html.tag("h2", "Groups")
            yield html.table(self.group_rates)

        yield html.tag("h2", "Details")
        yield html.folded("Counts and bounds", *(html.tag("p", fact) for fact in self.facts))
        if self.books:
            yield html.folded(
                "What the model believes",
                html.tag("p", f"{self.books.note} {EXPLORING}"),
                html.table(self.books.table),
                *effects_html(self.books, f"“{self.words.good}”"),
            )
        yield html.folded("What was read", html.tag("pre", self.about))
