"""Regret against a swept argument."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from setlearn_agents.output.figures import Estimate, figure
from setlearn_agents.study.report.rows import Runs, common_seeds
from setlearn_agents.study.report.statistics import estimate, log_slope
from setlearn_agents.study.report.summary import Section
from setlearn_agents.study.store.records import Description, swept_name


@dataclass
class Sweep:
    """For each agent, its row at each value of one argument, with all the others held."""

    title: str  # the environment, without this argument
    argument: str
    lines: dict[str, dict[float, Runs]] = field(default_factory=lambda: defaultdict(dict))

    def slope(self, agent: str) -> Estimate:
        """Of log mean regret against the log of the argument; NaN unless all are positive.

        To first order it is a weighted sum of the mean regrets, which gives its interval.
        """
        values = list(self.lines[agent])
        rows = list(self.lines[agent].values())
        seeds = common_seeds(rows)
        tables = [row.table(seeds) for row in rows]
        means = [float(table.mean()) for table in tables if seeds]
        if not seeds or math.isnan(slope := log_slope(values, means)):
            return Estimate(math.nan, math.nan)
        centred = np.log(values) - np.log(values).mean()
        weights = centred / (centred @ centred) / means
        terms = [weight * table for weight, table in zip(weights, tables, strict=True)]
        same_trainings = len({len(term) for term in terms}) == 1
        scale = max(float(abs(term).max()) for term in terms)
        if same_trainings:
            terms = [np.sum(terms, axis=0)]
        return estimate(terms, 1, scale, all(row.exact for row in rows))._replace(mean=slope)

    def label(self, agent: str) -> str:
        slope = self.slope(agent)
        if math.isnan(slope.mean):
            return agent
        return f"{agent}: slope {figure.with_half_width(slope)}"


def find_sweeps(sections: list[Section]) -> list[Sweep]:
    """One for each numeric argument, of an environment or an agent, that has several values."""
    sweeps: dict[tuple[str, str], Sweep] = {}

    def add(title: str, argument: str, agent: str, value: Any, row: Runs) -> None:
        if isinstance(value, int | float) and not isinstance(value, bool):
            sweeps.setdefault((title, argument), Sweep(title, argument)).lines[agent][value] = row

    for section in sections:
        environment = section.environment
        for row in section.rows:
            for argument, value in environment.swept.items():
                add(_without(environment, argument), argument, row.agent.name, value, row)
            for argument, value in row.agent.swept.items():
                add(environment.name, argument, _without(row.agent, argument), value, row)
    return [s for s in sweeps.values() if any(len(points) > 1 for points in s.lines.values())]


def _without(described: Description, argument: str) -> str:
    return swept_name(described.family, {k: v for k, v in described.swept.items() if k != argument})
