"""One agent's runs in one environment, and sums of such rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from setlearn_agents.output.figures import Estimate
from setlearn_agents.study.report.statistics import estimate
from setlearn_agents.study.store.records import CONSTANT, ONLINE, PRETRAINED, Description, Run
from setlearn_gym.checks import Array


@dataclass(frozen=True)
class Runs:
    """The finished runs, of which there is at least one.

    With several `trainings` they come training by training, on the seeds that all have finished.
    `failed` counts the runs that raised. If it is `exact`, no seed could change its regret.
    """

    agent: Description
    results: list[Run]
    trainings: int = 1
    failed: int = 0
    exact: bool = False

    @classmethod
    def of(cls, agent: Description, trainings: list[list[Run]], exact: bool) -> "Runs | None":
        finished = [{run.seed: run for run in runs if not run.error} for runs in trainings]
        seeds = [seed for seed in finished[0] if all(seed in runs for runs in finished)]
        failed = sum(bool(run.error) for runs in trainings for run in runs)
        results = [runs[seed] for runs in finished for seed in seeds]
        if results:
            return cls(agent, results, len(trainings), failed, exact)
        return None

    def values(self, field: str) -> list[float]:
        return [getattr(result, field) for result in self.results]

    @cached_property
    def seeds(self) -> list[int]:
        return [result.seed for result in self.results[: len(self.results) // self.trainings]]

    def table(self, seeds: Iterable[int]) -> Array:
        """The regret of each training on each of these seeds."""
        places = {seed: place for place, seed in enumerate(self.seeds)}
        regrets = np.reshape(self.values("regret"), (self.trainings, -1))
        return regrets[:, [places[seed] for seed in seeds]].astype(float)

    def mean(self, field: str = "regret") -> float:
        return float(np.mean(self.values(field)))

    def mean_count(self, name: str) -> float:
        return float(np.mean([result.counts.get(name, 0) for result in self.results]))

    def mean_metric(self, key: str) -> float:
        return float(np.mean([result.metrics.get(key, np.nan) for result in self.results]))

    @cached_property
    def regret(self) -> Estimate:
        return estimate([self.table(self.seeds)], exact=self.exact)._replace(mean=self.mean())

    @cached_property
    def band(self) -> tuple[Array, Array]:
        """The mean curve, and the half-width of its band; 0 wherever there is none."""
        curves = np.reshape(self.values("curve"), (self.trainings, len(self.seeds), -1))
        half_widths = [estimate([table]).half_width for table in np.moveaxis(curves, -1, 0)]
        return curves.mean(axis=(0, 1)), np.nan_to_num(half_widths)

    @property
    def bound(self) -> float | None:
        """The theorem's bound, if it covers every run."""
        covered = all(result.bound is not None for result in self.results)
        return max(self.values("bound")) if covered else None

    @property
    def is_baseline(self) -> bool:
        return self.kind == CONSTANT or self.agent.source == "random"

    @cached_property
    def kind(self) -> str:
        kinds = {result.kind for result in self.results}
        return kinds.pop() if len(kinds) == 1 else ONLINE

    @property
    def is_pretrained(self) -> bool:
        return self.kind == PRETRAINED


def common_seeds(rows: list[Runs]) -> list[int]:
    shared = set.intersection(*(set(row.seeds) for row in rows))
    return [seed for seed in rows[0].seeds if seed in shared]
