"""The cost report of a table: what each policy lost, accepted, spent on exploring and learnt."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from setlearn_agents.output.figures import Figures

MAIN_COLUMNS = 6
Account = dict[str, Any]
EXPLORING = (
    "A case counts as explored if it was accepted in order to learn from its outcome. The "
    "exploring cost is what those cases lost beyond what refusing them would have lost; a negative "
    "cost is a gain."
)


class Effect(NamedTuple):
    column: str
    values: list[Any]  # numbers, or the names of categories
    probabilities: list[float]  # of a good outcome, at each value


@dataclass(frozen=True)
class CostReport:
    """`accounts` has each policy's runs. `rule` is the best fixed one, which lost `rule_lost`."""

    accounts: dict[str, list[Account]]
    rule: str
    rule_lost: float
    note: str = ""

    @property
    def has_money(self) -> bool:
        """Without costs, the table would only repeat the mistakes."""
        return not self.note

    def mean(self, policy: str, key: str) -> float:
        return float(np.mean([run.get(key, np.nan) for run in self.accounts[policy]]))

    def shares(self, policy: str) -> tuple[list[int], list[float]]:
        """The last case of each span, and the share of the span that was accepted."""
        ends = self.accounts[policy][0]["ends"]
        accepts = [run["accepts"] for run in self.accounts[policy] if run["ends"] == ends]
        return ends, (np.mean(accepts, axis=0) / np.diff(ends, prepend=0)).tolist()

    @property
    def table(self) -> list[list[str]]:
        """A header, and a line for each policy from the least loss on."""
        fullest = max(self.accounts, key=lambda policy: len(self.accounts[policy]))
        rule = "the best fixed rule, in hindsight" + (f": {self.rule}" if self.rule else "")
        lines = [
            (self.rule_lost, rule, "", np.nan, np.nan),
            (self.mean(fullest, "accept_all"), "accept everything", "100%", np.nan, np.nan),
            (self.mean(fullest, "refuse_all"), "refuse everything", "0%", np.nan, np.nan),
        ]
        for policy, runs in self.accounts.items():
            share = np.mean([sum(run["accepts"]) / run["ends"][-1] for run in runs])
            lost = self.mean(policy, "lost")
            count = self.mean(policy, "explored")
            cost = self.mean(policy, "exploring_cost")
            lines.append((lost, policy, f"{share:.0%}", count, cost))
        most = max(line[0] for line in lines)
        digits = 0 if most >= 1000 else max(2, Figures.apart([most]).decimals)

        def money(value: float, digits: int = digits) -> str:
            if np.isnan(value):
                return ""
            return f"{round(value, digits) + 0.0:,.{digits}f}"

        return [["policy", "money lost", "accepted", "cases explored", "exploring cost"]] + [
            [name, money(lost), share, money(count, 0), money(cost)]
            for lost, name, share, count, cost in sorted(lines, key=lambda line: line[0])
        ]

    @property
    def explained(self) -> str | None:
        """The policy that lost least, of those with a model to show."""
        modelled = [policy for policy, runs in self.accounts.items() if runs[0]["effects"]]
        return min(modelled, key=lambda policy: self.mean(policy, "lost"), default=None)

    @property
    def effects(self) -> list[Effect]:
        """The columns that move its predicted probability most, averaged over its runs."""
        curves = defaultdict(list)
        for run in self.accounts[self.explained] if self.explained else ():
            for effect in run["effects"]:
                curves[effect["column"], tuple(effect["values"])].append(effect["chances"])
        means = [
            Effect(column, list(values), np.mean(by_run, axis=0).tolist())
            for (column, values), by_run in curves.items()
        ]
        return sorted(means, key=lambda effect: -np.ptp(effect.probabilities))[:MAIN_COLUMNS]
