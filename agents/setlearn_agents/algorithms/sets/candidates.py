"""The hypotheses that APRIL may still play, with their counts of recall draws."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from setlearn_gym import SetTask
from setlearn_gym.checks import Array
from setlearn_gym.hypotheses.frontier import Vertex, best_vertex

MAX_LISTED_HYPOTHESES = 2048
MAX_LISTED_CELLS = 4_000_000

Formula = Callable[[Any, Any], Any]  # of a hypothesis's recall r̂ and its size, or of arrays of them


class Candidates(ABC):
    growth: ClassVar[float]  # by what factor t must grow between two searches

    def __init__(self) -> None:
        self.draws = 0

    @abstractmethod
    def add(self, item: int) -> None:
        """Count a recall draw."""

    @abstractmethod
    def keep(self, least_recall: float, least_density: float) -> None:
        """Drop for good the hypotheses whose r̂, or r̂ / size, is below these values now."""

    @abstractmethod
    def best(self, score: Formula) -> Vertex | None: ...


def candidates_for(task: SetTask) -> Candidates:
    small = task.hypotheses.fits(MAX_LISTED_HYPOTHESES, MAX_LISTED_CELLS)
    return Listed(task) if small else Frontier(task)


def _passes(recall: Any, size: Any, least_recall: float, least_density: float) -> Any:
    return (recall >= least_recall) & (recall >= least_density * size)


class Listed(Candidates):
    """Every hypothesis, searched exactly in every round."""

    growth = 1.0

    def __init__(self, task: SetTask) -> None:
        super().__init__()
        self.members = np.logical_and(task.hypotheses.matrix(), task.available)
        self.sizes = self.members.sum(axis=1)
        self.hits = np.zeros(len(self.members), dtype=int)

    def add(self, item: int) -> None:
        self.draws += 1
        self.hits += self.members[:, item]

    def keep(self, least_recall: float, least_density: float) -> None:
        kept = _passes(self.hits / self.draws, self.sizes, least_recall, least_density)
        self.members = self.members[kept]
        self.sizes = self.sizes[kept]
        self.hits = self.hits[kept]

    def best(self, score: Formula) -> Vertex | None:
        if not len(self.members):
            return None
        index = score(self.hits / self.draws, self.sizes).argmax()
        return Vertex(self.members[index], int(self.hits[index]), int(self.sizes[index]))


class Frontier(Candidates):
    """Only the vertices of the frontier, each tested against the filters when it comes up."""

    growth = 1.01

    def __init__(self, task: SetTask) -> None:
        super().__init__()
        self.task = task
        self.hits = np.zeros(task.n_items, dtype=np.int32)
        self.filters: list[tuple[Array, Array, float, float]] = []

    def add(self, item: int) -> None:
        self.draws += 1
        self.hits[item] += 1

    def keep(self, least_recall: float, least_density: float) -> None:
        items = np.flatnonzero(self.hits)
        self.filters.append((items, self.hits[items], least_recall, least_density))

    def best(self, score: Formula) -> Vertex | None:
        return best_vertex(
            self.task.hypotheses,
            self.hits,
            self.task.available,
            lambda hits, size: score(hits / self.draws, size) if size else 0.0,
            self._allowed,
        )

    def _allowed(self, vertex: Vertex) -> bool:
        return all(
            _passes(hits[vertex.mask[items]].sum() / hits.sum(), vertex.size, *floors)
            for items, hits, *floors in self.filters
        )
