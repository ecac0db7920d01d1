"""From a study file to the cells of a table in the docs."""

from functools import cache
from pathlib import Path

from harness import ROOT
from setlearn_agents.output.figures import Estimate
from setlearn_agents.study import read_study_file, run_study


class Results:
    """One environment of a study, by the agents' labels."""

    def __init__(self, section):
        self.section = section
        self.rows = {row.agent.name: row for row in section.rows}
        self.best_score = section.rows[0].mean("best_score")

    def mean(self, agent):
        return self.rows[agent].regret

    def loss(self, agent):
        """Mistakes, or money lost. The comparator's is the same in every shuffle of a table."""
        return Estimate(self.mean(agent).mean + self.best_score, self.mean(agent).half_width)

    def worst(self, agent):
        return Estimate(*self.section.worst_of(self.rows[agent]).estimate)

    def difference(self, agent, other):
        return self.section.difference(self.rows[agent], self.rows[other])

    def regrets(self, agent):
        return self.rows[agent].table(self.rows[agent].seeds)

    def is_best(self, agent):
        """Whether it is the best, or not significantly behind the best."""
        behind = self.section.behind.get(agent)
        if behind is None:
            return True
        return self.rows[agent] in self.section.contenders and (behind.mean <= 0 or behind.low <= 0)


@cache
def study(name):
    """The results of benchmarks/NAME.toml, by each environment's name, or else its table's."""
    plan = read_study_file(ROOT / f"benchmarks/{name}.toml")
    found = run_study(plan, ROOT / "results" / name, jobs=2)
    if found.failures:
        raise SystemExit(f"{name}.toml has failed runs:\n{found}")
    return {
        Path(data).stem
        if (data := part.environment.swept.get("data"))
        else part.environment.name: (Results(part))
        for part in found.sections
    }


def cell(found, bold=False):
    """A mean, with the half-width of its 95% interval unless that is 0."""
    digits = sum(abs(found.mean) < size for size in (10, 100))
    mean = f"{round(found.mean, digits) + 0.0:,.{digits}f}".replace("-", "−")
    plus_minus = f" ± {found.half_width:,.{digits}f}" if found.half_width > 0 else ""
    return (f"**{mean}**" if bold else mean) + plus_minus


def mean_cell(results, agent):
    return cell(results.mean(agent), results.is_best(agent)) if agent in results.rows else ""
