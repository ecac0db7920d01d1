"""Who won in an environment, by how much, and whether the seeds settle it."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from setlearn_agents.report.statistics import margin
from setlearn_agents.report.summary import Runs, Section, figure
from setlearn_agents.store.records import PRETRAINED
from setlearn_gym.checks import counted

_EQUAL = 1e-9


@dataclass(frozen=True)
class Verdict:
    """`leads` has, for each rival in order, its regret less the best's on each seed of both.

    The yardstick knows the prior, so it is no rival. The seeds settle it if the lead over every
    rival is larger than its 95% margin.
    """

    section: Section
    best: Runs
    leads: dict[str, list[float]]

    @classmethod
    def of(cls, section: Section) -> "Verdict | None":
        if not section.rows:
            return None
        best, *rivals = [
            row for row in section.rows if row is not section.yardstick
        ] or section.rows
        return cls(section, best, {row.agent.name: section.difference(row, best) for row in rivals})

    @property
    def close(self) -> list[str]:
        """The rivals that could be as good."""
        return [
            name
            for name, leads in self.leads.items()
            if len(leads) < 2 or np.mean(leads) - margin(leads) <= _EQUAL
        ]

    @property
    def settled(self) -> bool:
        return bool(self.leads) and not self.close

    @property
    def lead(self) -> str:
        """Over the next agent, with its margin."""
        if not (leads := next(iter(self.leads.values()), [])):
            return ""
        reach = float(margin(leads))
        return figure(float(np.mean(leads))) + f" ± {figure(reach)}" * (not math.isnan(reach))

    def __str__(self) -> str:
        best, section = self.best, self.section
        name = best.agent.name + " (trained beforehand)" * (best.results[0].kind == PRETRAINED)
        regret, seeds = f"a mean regret of {figure(best.mean())}", len(best.results)
        second, leads = next(iter(self.leads.items()), ("", []))
        if not second:
            words = [f"With no rival, {name} has {regret}."]
        elif not leads:
            words = [f"The best is {name}, with {regret}, but on other seeds than {second}."]
        elif np.abs(leads).max() <= _EQUAL:
            words = [f"It is a tie: {name} and {second} have {regret}, and agree on every seed."]
        else:
            opening = "The winner is" if self.settled else "The best is"
            words = [f"{opening} {name}, with {regret}.", f"It leads {second} by {self.lead}."]
            if seeds == 1:
                words.append("One seed cannot settle it.")
            elif self.settled:
                words.append(f"The {seeds:,} seeds settle it, at 95%.")
            else:
                words.append(
                    f"The {seeds:,} seeds do not settle it: {_some(self.close)} could be as good."
                )
        if section.yardstick and section.yardstick is not best:
            name, mean = section.yardstick.agent.name, figure(section.yardstick.mean())
            words.append(f"The yardstick, {name}, has {mean}.")
        if failed := sum(len(runs) for _, runs in section.failures):
            words.append(f"This leaves out {counted(failed, 'failed run')}.")
        return " ".join(words)


def overview(verdicts: list[Verdict]) -> list[list[str]]:
    lines = [
        [
            verdict.section.environment.name,
            verdict.best.agent.name,
            "yes" if verdict.settled else "no" * bool(verdict.leads),
            f"{verdict.lead} over {next(iter(verdict.leads))}" if verdict.lead else "",
        ]
        for verdict in verdicts
    ]
    return [["environment", "best", "settled", "lead in regret"], *lines]


def tally(verdicts: list[Verdict]) -> str:
    """The answer of a study with several environments."""
    winners = Counter(verdict.best.agent.name for verdict in verdicts if verdict.settled)
    among = counted(len(verdicts), "environment")
    if not winners:
        return f"The seeds settle no winner in {among}."
    wins = _some([f"{name} wins {count:,}" for name, count in winners.most_common()], most=6)
    return f"The seeds settle {winners.total():,} of {among}, at 95%: {wins}."


def _some(names: list[str], most: int = 3) -> str:
    *first, last = (
        names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} others"]
    )
    return f"{', '.join(first)} and {last}" if first else last
