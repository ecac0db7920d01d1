"""Regret against a swept argument."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from setlearn_agents.output.figures import Estimate, figure
from setlearn_agents.study.report.rows import Runs, common_seeds
from setlearn_agents.study.report.statistics import estimate, log_slope
from setlearn_agents.study.report.summary import Section
from setlearn_agents.study.store.finds import WorstRow
from setlearn_agents.study.store.records import Description, swept_name
from setlearn_gym.checks import Array


@dataclass
class Sweep(ABC):
    """For each agent, a figure at each value of one argument, with all the others held."""

    title: str  # the environment, without this argument
    argument: str
    points: dict[str, dict[float, Estimate]] = field(default_factory=lambda: defaultdict(dict))
    quantity: ClassVar[str]

    @abstractmethod
    def slope(self, agent: str) -> Estimate:
        """Of the figure's log against the argument's; NaN unless all of them are positive.

        To first order it is a weighted sum of the figures, which gives its interval.
        """

    def label(self, agent: str) -> str:
        slope = self.slope(agent)
        if math.isnan(slope.mean):
            return agent
        return f"{agent}: slope {figure.with_half_width(slope)}"


class WorstSweep(Sweep):
    """The worst found. Each value has a search of its own, so their errors count as independent."""

    quantity = "worst regret found"

    def slope(self, agent: str) -> Estimate:
        points = self.points.get(agent, {})
        values = list(points)
        means = [point.mean for point in points.values()]
        slope = log_slope(values, means)
        if math.isnan(slope):
            return Estimate(math.nan, math.nan)
        half_widths = [point.half_width for point in points.values()]
        half_width = math.hypot(*_weights(values, means) * half_widths)
        return Estimate(slope, half_width, math.isnan(half_width))


class MeanSweep(Sweep):
    """The mean regret, which is paired by seed. Its `worst` is empty unless there was a search."""

    quantity = "mean regret"

    def __init__(self, title: str, argument: str) -> None:
        super().__init__(title, argument)
        self.lines: dict[str, dict[float, Runs]] = defaultdict(dict)
        self.worst = WorstSweep(title, argument)

    def add(self, agent: str, value: float, row: Runs, found: WorstRow) -> None:
        self.lines[agent][value] = row
        self.points[agent][value] = row.regret
        if found.estimate:
            self.worst.points[agent][value] = Estimate(*found.estimate)

    def with_worst(self) -> list[Sweep]:
        return [self, self.worst] if self.worst.points else [self]

    def slope(self, agent: str) -> Estimate:
        values = list(self.lines[agent])
        rows = list(self.lines[agent].values())
        seeds = common_seeds(rows)
        tables = [row.table(seeds) for row in rows]
        means = [float(table.mean()) for table in tables if seeds]
        if not seeds or math.isnan(slope := log_slope(values, means)):
            return Estimate(math.nan, math.nan)
        weights = _weights(values, means)
        terms = [weight * table for weight, table in zip(weights, tables, strict=True)]
        same_trainings = len({len(term) for term in terms}) == 1
        scale = max(float(abs(term).max()) for term in terms)
        if same_trainings:
            terms = [np.sum(terms, axis=0)]
        return estimate(terms, 1, scale, all(row.exact for row in rows))._replace(mean=slope)


def _weights(values: list[float], means: list[float]) -> Array:
    """How much the slope changes with each of the means."""
    centred = np.log(values) - np.log(values).mean()
    weights: Array = centred / (centred @ centred) / means
    return weights


def find_sweeps(sections: list[Section]) -> list[MeanSweep]:
    """One for each numeric argument, of an environment or an agent, that has several values."""
    sweeps: dict[tuple[str, str], MeanSweep] = {}

    def add(title: str, argument: str, agent: str, value: Any, row: Runs, found: WorstRow) -> None:
        if isinstance(value, int | float) and not isinstance(value, bool):
            sweep = sweeps.setdefault((title, argument), MeanSweep(title, argument))
            sweep.add(agent, value, row, found)

    for section in sections:
        environment = section.environment
        for row in section.rows:
            found = section.worst_of(row)
            for argument, value in environment.swept.items():
                add(_without(environment, argument), argument, row.agent.name, value, row, found)
            for argument, value in row.agent.swept.items():
                add(environment.name, argument, _without(row.agent, argument), value, row, found)
    return [s for s in sweeps.values() if any(len(points) > 1 for points in s.lines.values())]


def _without(described: Description, argument: str) -> str:
    return swept_name(described.family, {k: v for k, v in described.swept.items() if k != argument})
