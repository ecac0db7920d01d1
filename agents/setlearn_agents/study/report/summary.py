"""What the runs in one environment add up to."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, combinations

import numpy as np

from setlearn_agents.output.figures import ROUNDING, Estimate, Figures
from setlearn_agents.study.report.rows import Runs, common_seeds
from setlearn_agents.study.report.statistics import estimate
from setlearn_agents.study.store.finds import Worst, WorstRow
from setlearn_agents.study.store.records import BAYES_OPTIMAL, CONSTANT, Description, Run
from setlearn_gym.checks import counted

_WORST = ("worst found", "its 95% interval")


@dataclass(frozen=True)
class Section:
    """One environment. Its rows are in the order of their mean regret, those that failed last."""

    environment: Description
    rows: list[Runs]
    failures: list[tuple[Description, list[Run]]]
    worst: Worst | None = None
    metrics: Mapping[str, str] = field(default_factory=dict)  # the key of each, by its name

    @cached_property
    def figure(self) -> Figures:
        return Figures.apart(row.regret.mean for row in self.rows)

    @cached_property
    def bayes_optimal(self) -> Runs | None:
        return next(
            (row for row in self.rows if row.kind == BAYES_OPTIMAL and not row.failed), None
        )

    @cached_property
    def contenders(self) -> list[Runs]:
        """Those that can win, the best first. The Bayes-optimal baseline knows the prior."""
        whole = [row for row in self.rows if not row.failed]
        return [row for row in whole if row is not self.bayes_optimal] or whole

    @cached_property
    def comparisons(self) -> int:
        """Each pair of agents is one; a constant policy or the baseline adds one in all."""
        fixed = sum(row.kind in (CONSTANT, BAYES_OPTIMAL) for row in self.rows)
        return max(1, math.comb(len(self.rows) - fixed, 2) + fixed)

    def difference(self, one: Runs, other: Runs) -> Estimate:
        """The first row's regret less the other's, paired by seed."""
        seeds = common_seeds([one, other])
        tables = [one.table(seeds), -other.table(seeds)]
        return estimate(tables, self.comparisons, exact=one.exact and other.exact)

    @cached_property
    def behind(self) -> dict[str, Estimate]:
        """Each other agent's regret less the best's."""
        others = (row for row in self.rows if self.contenders and row is not self.contenders[0])
        return {row.agent.name: self.difference(row, self.contenders[0]) for row in others}

    def gap(self, row: Runs) -> Estimate:
        """The row's regret less that of the Bayes-optimal baseline."""
        if not self.bayes_optimal:
            return Estimate(math.nan, math.nan)
        return self.difference(row, self.bayes_optimal)

    def worst_of(self, row: Runs) -> WorstRow:
        return (self.worst.rows if self.worst else {}).get(row.agent.name, WorstRow())

    def on_worst(self) -> str:
        """What the search says, and what it does not."""
        assert self.worst
        words = [
            "The worst found is the mean regret, on fresh seeds, on the worst instance that a "
            "search found. It is a lower bound: the true worst case can be larger."
        ]
        if self.worst.kind == "realizable":
            words.append(
                "The search was limited to realizable instances, as far as the arguments allow."
            )
        found = {row.agent.name: self.worst_of(row).regret for row in self.rows}
        known = {name: regret for name, regret in found.items() if regret is not None}
        if known:
            least = min(known.values())
            names = [name for name, regret in known.items() if regret == least]
            words.append(f"The smallest is {self.figure(least)}, for {', '.join(names)}.")
        value = self.worst.minimax
        if value is not None:
            words.append(f"No deterministic agent can guarantee less than {self.figure(value)}.")
        if self.worst.bracket:
            bracket = self.figure.outwards(*self.worst.bracket)
            words.append(f"The least that a randomized agent can guarantee is from {bracket}.")
        return " ".join(words)

    def comparator(self) -> str:
        if not self.rows:
            return "No run has finished."
        fullest = max(self.rows, key=lambda row: len(row.seeds))
        results = fullest.results
        comparators = {result.comparator for result in results}
        scores = [result.best_score or 0.0 for result in results]
        if len(comparators) == 1:
            which = f"here {comparators.pop()}"
        else:
            which = "which differs by seed"
        score = float(np.mean(scores))
        mean = " on average" if np.ptp(scores) > ROUNDING * abs(score) else ""
        if mean:
            score = round(score, 1) if abs(score) >= 10 else float(f"{score:.3g}")
        first = results[0]
        return (
            f"Comparator: {first.comparator_phrase}, {which}, "
            f"with {first.score_format.format(score)}{mean}. "
            f"T = {first.rounds[-1]:,}; {counted(len(fullest.seeds), 'seed')}."
        )

    @cached_property
    def table(self) -> list[list[str]]:
        """A header and a line for each agent; a mark after a name points to `notes`."""
        return self._lines(self._regrets(), self._means(), self._worst_and_bound())

    def two_tables(self) -> tuple[list[list[str]], list[list[str]]]:
        """The columns of `table` that are about regret, and those of the counts and the metrics."""
        return self._lines(self._regrets(), self._worst_and_bound()), self._lines(self._means())

    def _lines(self, *groups: Iterable[list[str]]) -> list[list[str]]:
        """From columns, each of which starts with its heading."""
        names = [row.agent.name + (" *" if self.remark(row) else "") for row in self.rows]
        return [list(line) for line in zip(["agent", *names], *chain(*groups), strict=True)]

    def _regrets(self) -> Iterator[list[str]]:
        rows = self.rows
        show = self.figure
        yield ["mean regret", *(show(row.regret.mean) for row in rows)]
        yield ["95% interval", *(show.interval(row.regret) for row in rows)]
        baseline = self.bayes_optimal
        if baseline:
            gaps = (
                "" if row is baseline else show.with_half_width(self.gap(row), signed=True)
                for row in rows
            )
            yield [f"gap to {baseline.agent.name}", *gaps]
        yield ["worst seed", *(show(max(row.values("regret"))) for row in rows)]

    def _means(self) -> list[list[str]]:
        rows = self.rows
        if not rows:
            return []
        headings = rows[0].results[0].headings
        means = [(title, [r.mean_count(name) for r in rows]) for name, title in headings.items()]
        means += [(name, [r.mean_metric(key) for r in rows]) for name, key in self.metrics.items()]
        return [[title, *map(Figures.apart([max(found)]), found)] for title, found in means]

    def _worst_and_bound(self) -> Iterator[list[str]]:
        if self.worst:
            yield from map(list, zip(_WORST, *map(self._worst_cells, self.rows), strict=True))
        yield ["bound", *(self.figure(row.bound) for row in self.rows)]

    def remark(self, row: Runs) -> str:
        """What a reader of this row must know."""
        first = row.results[0]
        bound = row.bound
        remarks = list(dict.fromkeys(note for result in row.results for note in result.notes))
        if row.failed:
            remarks.append("its figures leave out the seeds on which it failed, so it cannot win")
        if row.agent.tuned:
            remarks.append(row.agent.tuned)
        if row.trainings > 1:
            remarks.append(
                f"the mean of {row.trainings:,} agents or trainings, whose spread is "
                "part of its intervals"
            )
        if row.is_pretrained:
            steps = f"{first.training_steps:,} steps"
            remarks.append(f"trained beforehand for {steps}; not an online learner")
        if bound is not None and bound > first.loss_unit * (horizon := first.rounds[-1]):
            most = f"T = {horizon:,}"
            if first.loss_unit != 1:
                most = f"the cost of {most} mistakes"
            remarks.append(
                f"its bound, {self.figure(bound)}, is larger than {most}, so it is vacuous"
            )
        excess = _excess(row.regret, bound)
        if excess:
            remarks.append(f"its mean regret is {excess} its bound, {self.figure(bound)}")
        return "; ".join(remarks)

    def _worst_cells(self, row: Runs) -> tuple[str, str]:
        found = self.worst_of(row).estimate
        if not found:
            return "", ""
        return self.figure(found[0]), self.figure.interval(Estimate(*found, agree=True))

    def _worst_notes(self) -> Iterator[str]:
        yield self.on_worst()
        for row in self.rows:
            name = row.agent.name
            found = self.worst_of(row)
            if found.remark:
                yield f"{name} has no worst case, since {found.remark}."
            elif found.bound is None and row.bound is not None:
                yield f"The bound of {name} does not cover the worst instance found for it."
            elif found.estimate:
                excess = _excess(Estimate(*found.estimate, found.high is None), found.bound)
                bound = self.figure(found.bound)
                if excess:
                    yield f"The worst found for {name} is {excess} its bound, {bound}."

    def notes(self) -> Iterator[str]:
        yield from (
            f"* {row.agent.name}: {said}." for row in self.rows if (said := self.remark(row))
        )
        if any("seeds agree" in line for line in self.table):
            yield "Where the seeds agree there is no interval: all may have missed a rare case."
        constants = [row for row in self.contenders if row.kind == CONSTANT]
        learners = [r for r in self.contenders if not r.is_baseline and r is not self.bayes_optimal]
        if constants and learners:
            name = constants[0].agent.name
            lead = self.difference(constants[0], learners[0])
            if lead.mean <= 0:
                yield f"No learner beat the constant policy {name}."
            elif lead.low <= 0 or lead.agree:
                yield f"The lead over the constant policy {name} is not statistically significant."
        if self.worst:
            yield from self._worst_notes()
        for agent, failed in self.failures:
            first = failed[0]
            runs = counted(len(failed), "run")
            yield f"{agent.name} failed in {runs}. Seed {first.seed}: {first.error}"

    def differences(self, most: int = 10) -> list[list[str]]:
        """A table of every pair among the best `most` agents, and of the others with the best."""
        pairs = [
            *combinations(self.rows[:most], 2),
            *((self.rows[0], row) for row in self.rows[most:]),
        ]
        lines = [["agent", "against", "mean difference", "95% interval"]]
        for one, other in pairs:
            found = self.difference(one, other)
            if not math.isnan(found.mean):
                mean = self.figure(found.mean, signed=True)
                lines.append([one.agent.name, other.agent.name, mean, self.figure.interval(found)])
        return lines


def _excess(regret: Estimate, bound: float | None) -> str:
    """In words, how a regret is above a bound; nothing if that may be luck."""
    if bound is None:
        return ""
    if regret.agree and regret.mean > bound * (1 + ROUNDING):
        return "on every seed above"
    if regret.low > bound * (1 + ROUNDING):
        return "significantly above"
    return ""


def scorecards(sections: list[Section]) -> Iterator[list[list[str]]]:
    """For each problem, a table of mean regrets with a line for each environment."""
    for problem in dict.fromkeys(section.environment.source for section in sections):
        means = {
            section.environment.name: {
                row.agent.name: section.figure(row.mean()) for row in section.rows
            }
            for section in sections
            if section.environment.source == problem
        }
        agents = sorted({agent for line in means.values() for agent in line})
        lines = [[name, *(line.get(agent, "") for agent in agents)] for name, line in means.items()]
        yield [[problem, *agents], *lines]
