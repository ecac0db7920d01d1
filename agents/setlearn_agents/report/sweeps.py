"""Regret against a swept argument."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from setlearn_agents.report.statistics import log_slope
from setlearn_agents.report.summary import Runs, Section
from setlearn_agents.store.records import Description, swept_name


@dataclass
class Sweep:
    """For each agent, its row at each value of one argument, with all the others held."""

    title: str
    argument: str
    lines: dict[str, dict[float, Runs]] = field(default_factory=lambda: defaultdict(dict))

    def slope(self, agent: str) -> float:
        points = self.lines[agent]
        return log_slope(list(points), [row.mean() for row in points.values()])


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
