"""A screener's results so far: the few figures that head its status, and their course."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from setlearn_agents.evaluation.intervals import Interval, worst_case
from setlearn_agents.screener.alarm import onset, watched
from setlearn_agents.screener.delays import Standing
from setlearn_agents.screener.facts import Facts
from setlearn_agents.screener.fit import Fit
from setlearn_agents.screener.ledger import Ledger
from setlearn_gym.checks import Array, counted

SPANS = 10
SPAN = 50  # the cases in a span, until there are `SPANS` of those


class Figure(NamedTuple):
    name: str
    value: str
    detail: str


class Progress:
    """Each array has the decided cases in their order, as in the `ledger`.

    `labels` are those that the model may use. The `closed` cases are the calls before the first
    that still waits for an outcome. Bounds never count a pending case as good, so the gain is given
    on those, where only lost outcomes widen it.
    """

    def __init__(self, facts: Facts, fit: Fit) -> None:
        self.ledger = ledger = Ledger(facts, fit.terms)
        self._cases = cases = Standing(facts)
        self._watched = watched(facts, cases)
        self.has_old_rule = bool(fit.terms.baseline)
        self.old = fit.old_accepts(ledger.cells, ledger.old)
        self.labels = cases.for_model[cases.decided]
        self.lost = cases.lost[cases.decided]
        self.pending = ledger.accepted & np.isnan(ledger.good) & ~self.lost

        calls = cases.call[cases.decided]
        self.closed = calls < calls[self.pending].min(initial=calls.max(initial=0) + 1)
        if not self.closed.any():
            self.closed = ~self.closed
        self.gain = ledger.gain_over(self.old, self.closed)
        # These bounds hold at every look, so the closed cases' lower bound holds for all cases too.
        self.missed_early = ledger.of_refused(1.0 * self.closed)
        missed = ledger.of_refused(np.ones(len(ledger.good)))
        self.missed = missed._replace(low=min(missed.high, max(missed.low, self.missed_early.low)))
        self.earned = float(ledger.earnings @ (ledger.accepted & (ledger.good == 1)))
        self.paid = float(ledger.losses @ (ledger.accepted & (ledger.good == 0)))

    def figures(self) -> Iterator[Figure]:
        ledger = self.ledger
        if not len(ledger.good):
            return
        outcomes = counted(int((ledger.accepted & ~np.isnan(ledger.good)).sum()), "outcome")
        detail = f"from {outcomes} on record"
        if self.pending.any():
            detail += f"; the pending cases can add at most {ledger.earnings @ self.pending:,.0f}"
        yield Figure("Net profit so far", _whole(self.earned - self.paid), detail)

        other = "the old rule" if self.has_old_rule else "accepting everything"
        if ledger.drawn.any():
            sure = "at 95%"
        else:
            sure = "whatever the unknown outcomes are"
        yield Figure(
            f"Gain over {other}", in_words(self.gain), f"on {self._closed_cases()}, {sure}"
        )

        detail = f"of {counted(len(ledger.good), 'case')}"
        if self.has_old_rule:
            copied = ", as copied," if ledger.terms.baseline is True else ""
            detail += f"; the old rule{copied} accepts {self.old.mean():.0%}"
        yield Figure("Accepted", f"{ledger.accepted.mean():.0%}", detail)

        told = ledger.accepted & ~np.isnan(self.labels)
        name = f"Turned out “{ledger.words.bad}”"
        if told.any():
            predicted = 1 - ledger.probabilities[told].mean()
            detail = f"of {told.sum():,} accepted long enough ago; {predicted:.1%} were predicted"
            yield Figure(name, f"{1 - self.labels[told].mean():.1%}", detail)
        else:
            yield Figure(name, "not known yet", "no day's outcomes have had time to come")

        detail = "accepted cases that wait for an outcome"
        if self.lost.any():
            detail += f"; {self.lost.sum():,} more are overdue, and left out"
        yield Figure("Pending", f"{self.pending.sum():,}", detail)

    def facts(self) -> Iterator[str]:
        ledger = self.ledger
        accepted = self.ledger.accepted
        good = self.ledger.good
        yield (
            f"Decided: {len(good):,}; accepted: {accepted.sum():,}, of which exploring: "
            f"{(accepted & ledger.exploring).sum():,}; still pending: {self.pending.sum():,}."
        )
        if not len(good):
            return
        words = ledger.words
        yield (
            f"Accepted and “{words.good}”: {(accepted & (good == 1)).sum():,}, which earned "
            f"{self.earned:,.0f}; accepted and “{words.bad}”: {(accepted & (good == 0)).sum():,}, "
            f"which lost {self.paid:,.0f}."
        )
        refused = f"Refused, but would have been “{words.good}”"
        yield f"{refused}: {in_words(self.missed)}, of {(~accepted).sum():,} refusals."
        if ledger.drawn.any() and not self.closed.all():
            yield f"The same among {self._closed_cases()}: {in_words(self.missed_early)}."
        wrongly_accepted = worst_case(ledger.losses * accepted, 1 - good)
        cost = ledger.of_refused(ledger.earnings).plus(wrongly_accepted)
        yield f"The cost of all mistakes, wrongly accepted or refused: {in_words(cost)}."
        if ledger.drawn.any():
            audits = ledger.drawn & ledger.drawn_in
            unknown = (audits & np.isnan(ledger.shown)).sum()
            yield f"Those bounds hold at 95%. Audits: {audits.sum():,}; no outcome: {unknown:,}."
        else:
            yield "Without audits, those bounds allow for any outcome of a refused case."

    def change(self) -> tuple[str, int]:
        """The day on which the alarm's evidence began, and the accepted cases since."""
        cases = self._cases
        turns = np.r_[cases.turn[self._watched], np.inf]
        since = cases.turn[cases.decided] >= turns[onset(cases, self._watched)]
        days = self.ledger.dates[since]
        return days[0] if len(days) else "", int((since & self.ledger.accepted).sum())

    def bad_rates(self) -> Any:
        ledger = self.ledger
        is_watched = np.isin(self._cases.decided, self._watched)
        places = np.flatnonzero(is_watched & ~np.isnan(self.labels))
        columns = {"predicted": 1 - ledger.probabilities, "observed": 1 - self.labels}
        return self._spans(places, columns)

    def acceptance(self) -> Any:
        columns = {"screener": self.ledger.accepted}
        if self.has_old_rule:
            columns["old rule"] = self.old
        return self._spans(np.arange(len(self.old)), columns)

    def _spans(self, places: Array, columns: dict[str, Array]) -> Any:
        """For each span of these cases: how many there are so far, each mean, and the last day."""
        count = min(SPANS, math.ceil(len(places) / SPAN))
        spans = np.array_split(places, count) if count else []
        frame = pd.DataFrame({"cases": np.cumsum([*map(len, spans)], dtype=int)})
        for name, values in columns.items():
            frame[name] = [values[span].mean() for span in spans]
        return frame.assign(date=[self.ledger.dates[span[-1]] for span in spans])

    def _closed_cases(self) -> str:
        cases = counted(int(self.closed.sum()), "case")
        if self.closed.all():
            return f"all {cases}"
        return f"the {cases} up to {self.ledger.dates[self.closed][-1]}"


def in_words(found: Interval) -> str:
    estimate, low, high = map(_whole, found)
    if low == high:
        return low
    if math.isnan(found.estimate):
        return f"{low} to {high}"
    return f"about {estimate} ({low} to {high})"


def _whole(value: float) -> str:
    return f"{round(value, 0) + 0.0:,.0f}"
