"""What `evaluate` found, in numbers and in words."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from setlearn_agents.evaluation.intervals import Interval
from setlearn_agents.output import html
from setlearn_agents.output.figures import Figures
from setlearn_agents.output.files import check_outputs, write_atomically
from setlearn_gym.checks import counted

TITLE = "A rule on a log"
SCOPE = (
    "These figures are about the cases in the log, and not about future ones. They hold only if "
    "the rule was not fitted to the outcomes of these cases."
)


class Audit(NamedTuple):
    """Accepting `size` of the `cases` at random would show the sign of a gain beyond ± `gap`."""

    size: int
    cases: int
    gap: float


@dataclass(frozen=True)
class Evaluation:
    """The off-policy evaluation of a rule on a log. Print it, or `save` it as a page.

    Attributes:
        profit: What the rule would have earned: `estimate`, `low` and `high`. The estimate is NaN
            if it would rest on a blind or a pending case.
        gain: That profit, less what the log's decisions or the other rule earned.
        blind: The number of cases that the rule accepts and whose outcome the log could not show:
            they were refused for certain, or were accepted for certain and are pending.
        break_even: Of the total cost of the blind cases on which the two sides differ, the share
            that must turn out in the rule's favour for a gain of 0. Below 0 the rule wins in any
            case, and above 1 it cannot. It is NaN without such cases.
        cases: The number of cases in the log.
        accepts: How many of them the rule accepts.
        pending: How many the log accepted that have no outcome yet.
        drawn: How many were decided at random, with a propensity strictly between 0 and 1.
        against_log: Whether the gain is over the log's own decisions.
        unknown: How many blind cases only the rule accepts, and how many only the other side does.
        at_stake: The total cost of those cases: the sum of both costs of each.
        audit: The random audit that would decide the question: accepting `size` of the refused
            `cases` on which the two sides differ would show a gain or a loss beyond `gap`, in about
            9 of 10 audits. It is None if the log decides the question, or there is no such case.
        rule: The rule's expression, or the name of its column or function. It may be empty.
        against: The same for the other rule.
        log: The name of the log's file, if it has one.
    """

    profit: Interval
    gain: Interval
    blind: int
    break_even: float
    cases: int
    accepts: int
    pending: int
    drawn: int
    against_log: bool
    unknown: tuple[int, int]
    at_stake: float
    audit: Audit | None
    rule: str = field(default="", compare=False)
    against: str = field(default="", compare=False)
    log: str = field(default="", compare=False)

    def __str__(self) -> str:
        return "\n".join([self.verdict, *self.details()])

    @property
    def verdict(self) -> str:
        """Whether the log decides the question, in one sentence."""
        other = "the log's own decisions" if self.against_log else "the other rule"
        if self.gain.low == self.gain.high == 0:
            return f"The log decides it: the rule earns the same as {other}."
        if self.gain.low <= 0 <= self.gain.high:
            return f"The log does not decide whether the rule earns more than {other}."
        sure = ", at 95% confidence" if self.drawn else ""
        way = "more" if self.gain.low > 0 else "less"
        return f"The log decides it{sure}: the rule earns {way} than {other}."

    def details(self) -> Iterator[str]:
        """The sentences that follow the verdict: the profit, the gain, and what is left open."""
        yield f"The rule accepts {self.accepts:,} of {counted(self.cases, 'case')}."
        yield f"Its profit is {self._in_words(self.profit)}."
        yield f"Its gain is {self._in_words(self.gain)}."
        if self.blind:
            yield (
                f"The log could not show the outcome of {counted(self.blind, 'case')} that "
                "the rule accepts, so the bounds allow for every outcome there."
            )
        if self.pending:
            yield f"Pending, and so counted both ways: {counted(self.pending, 'accepted case')}."
        if 0 <= self.break_even <= 1:
            way = "turn out in its favour" if self.unknown[1] else "are good"
            yield (
                f"Of the {counted(sum(self.unknown), 'case')} without an outcome on which the two "
                f"differ, the rule breaks even if {self.break_even:.1%} {way}, weighted by cost."
            )
        if self.audit:
            ways = ["a gain"] * (self.gain.high > 0) + ["a loss"] * (self.gain.low < 0)
            when = ", once the pending outcomes are in" if self.pending else ""
            yield (
                f"A random audit would decide it{when}: accept about {self.audit.size:,} of the "
                f"{counted(self.audit.cases, 'refused case')} on which the two differ, and record "
                f"the propensities. That shows {' or '.join(ways)} of over "
                f"{self._money(self.audit.gap)} in about 9 of 10 audits."
            )

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the verdict and its details as an HTML page, with a plot.

        Args:
            file: The path of the page. Missing folders are made.

        Raises:
            InputError: If the file cannot be written, or exists and this method did not write it.
        """
        path = Path(file)
        check_outputs(path.parent, {path.name: html.tag("title", TITLE).encode()})
        write_atomically(path, html.page(TITLE, self._page()).encode())

    def _page(self) -> Iterator[str]:
        from setlearn_agents.evaluation.plots import gain_picture  # matplotlib is slow to import

        for what, name in {"Rule": self.rule, "Other rule": self.against, "Log": self.log}.items():
            if name:
                yield html.tag("p", f"{what}: {name}", "note")
        yield html.tag("p", self.verdict, "answer")
        picture = gain_picture(
            {"gain": self.gain, "profit": self.profit},
            self.break_even,
            self.at_stake,
            way="favour the rule" if self.unknown[1] else "are good",
            gain="estimated gain" if self.drawn else "gain",
        )
        yield html.picture(picture, "The rule's profit and gain, with their bounds")
        for sentence in self.details():
            yield html.tag("p", sentence)
        yield html.tag("p", SCOPE, "note")

    @cached_property
    def _figures(self) -> Figures:
        return Figures.apart([max(map(abs, (*self.profit[1:], *self.gain[1:])))])

    def _money(self, value: float) -> str:
        text = self._figures(value)
        return text.rstrip("0").rstrip(".") if "." in text else text

    def _in_words(self, found: Interval) -> str:
        estimate, low, high = map(self._money, found)
        if found.low == found.high:
            return f"exactly {low}"
        if not self.drawn:
            return f"between {low} and {high}"
        if math.isnan(found.estimate):
            return f"between {low} and {high}, at 95% confidence"
        return f"about {estimate}, with a 95% confidence interval from {low} to {high}"
