"""Who won in an environment, by how much, and whether that is statistically significant."""

import math
from collections import Counter
from dataclasses import dataclass

from setlearn_agents.output.figures import Estimate
from setlearn_agents.study.report.costs import cost_report
from setlearn_agents.study.report.rows import Runs
from setlearn_agents.study.report.summary import Section
from setlearn_agents.study.store.records import NO_PRIOR
from setlearn_gym.checks import counted


@dataclass(frozen=True)
class Verdict:
    """`leads` has each rival's regret less the best's, in order.

    The best is the winner if the interval of every one of those lies above 0.
    """

    section: Section
    best: Runs
    leads: dict[str, Estimate]

    @classmethod
    def of(cls, section: Section) -> "Verdict | None":
        if not section.contenders:
            return None
        best, *rivals = section.contenders
        return cls(
            section, best, {row.agent.name: section.behind[row.agent.name] for row in rivals}
        )

    @property
    def close(self) -> list[str]:
        """The rivals that could be as good."""
        return [name for name, lead in self.leads.items() if not lead.low > 0]

    @property
    def significant(self) -> bool:
        return bool(self.leads) and not self.close

    @property
    def lead(self) -> str:
        """Over the next agent, with the half-width of its interval."""
        leads = list(self.leads.values())
        return self.section.figure.with_half_width(leads[0]) if leads else ""

    def __str__(self) -> str:
        best = self.best
        section = self.section
        name = best.agent.name + (" (trained beforehand)" if best.is_pretrained else "")
        regret = f"a mean regret of {section.figure(best.mean())}"
        seeds = len(best.seeds)
        costs = cost_report(section)
        if costs and costs.has_money:
            lost = section.figure(best.mean() + best.mean("best_score"))
            regret = f"a loss of {lost} in money and {regret}"
        second, lead = next(iter(self.leads.items()), ("", Estimate(math.nan, math.nan)))
        if not second:
            words = [f"With no rival, {name} has {regret}."]
        elif math.isnan(lead.mean):
            words = [f"The best is {name}, with {regret}, but on other seeds than {second}."]
        elif lead.mean == 0:
            words = [f"It is a tie: {name} and {second} have {regret}."]
        else:
            opening = "The winner is" if self.significant else "The best is"
            words = [f"{opening} {name}, with {regret}.", f"It leads {second} by {self.lead}."]
            agreed = [name for name, each in self.leads.items() if each.agree]
            if all(row.exact for row in section.contenders):
                words.append("No seed could change these figures.")
            elif seeds == 1:
                words.append("One seed is too few to test for statistical significance.")
            elif agreed and agreed == self.close:
                words.append(
                    f"All {seeds:,} seeds agree on its lead over {_some(agreed)}, which gives no "
                    "interval and so no test of significance."
                )
            elif self.significant:
                words.append(
                    f"With {seeds:,} seeds, its lead over every rival is statistically significant "
                    "at the 5% level."
                )
            else:
                words.append(
                    f"With {seeds:,} seeds, its lead over {_some(self.close)} is not statistically "
                    "significant."
                )
        baseline = section.bayes_optimal
        if baseline and baseline is not best:
            name = baseline.agent.name
            mean = section.figure(baseline.mean())
            optimal = "" if NO_PRIOR in baseline.results[0].notes else "Bayes-optimal "
            words.append(f"The {optimal}baseline, {name}, has a mean regret of {mean}.")
        failed = [agent.name for agent, _ in section.failures]
        if failed:
            runs = counted(sum(len(runs) for _, runs in section.failures), "failed run")
            words.append(f"This leaves out {_some(failed)}, with {runs}.")
        return " ".join(words)


def overview(verdicts: list[Verdict]) -> list[list[str]]:
    lines = [
        [
            verdict.section.environment.name,
            verdict.best.agent.name,
            ("yes" if verdict.significant else "no") if verdict.leads else "",
            f"{verdict.lead} over {next(iter(verdict.leads))}" if verdict.lead else "",
        ]
        for verdict in verdicts
    ]
    return [["environment", "best", "significant", "lead in regret"], *lines]


def tally(verdicts: list[Verdict]) -> str:
    """The answer of a study with several environments."""
    winners = Counter(verdict.best.agent.name for verdict in verdicts if verdict.significant)
    if not winners:
        return "No environment has a statistically significant winner, at the 5% level."
    among = f"{winners.total():,} of {counted(len(verdicts), 'environment')}"
    wins = _some([f"{name} wins {count:,}" for name, count in winners.most_common()], most=6)
    return f"There is a statistically significant winner, at the 5% level, in {among}: {wins}."


def _some(names: list[str], most: int = 3) -> str:
    if len(names) <= most + 1:
        *first, last = names
    else:
        *first, last = [*names[:most], f"{len(names) - most} others"]
    return f"{', '.join(first)} and {last}" if first else last
