"""The guard for realizable apples on any listed class."""

import math

import numpy as np

from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_agents.algorithms.apples.patient import Patient
from setlearn_agents.algorithms.apples.version_space import VersionSpace
from setlearn_agents.algorithms.guards.base import AppleGuard


class MistakeBudget(AppleGuard):
    """Follow the proposals while they cost no survivor more than B = ⌈log₂ N⌉ mistakes.

    An item on which the survivors agree is played as they say. A round that could take some
    survivor's count past B goes to the fallback: `version-space` or `patient`, whichever has the
    smaller bound. The target is a survivor, and the fallback's rounds are a realizable stream, so
    there are at most B mistakes more than that bound.
    """

    needs_realizable = deterministic = True

    def start(self) -> None:
        super().start()
        size = self.task.hypotheses.size
        self.budget = math.ceil(math.log2(size))
        self.alive = np.ones(size, dtype=bool)
        self.counts = np.zeros(size, dtype=int)
        fallbacks: list[AppleAgent] = [VersionSpace(), Patient()]
        for agent in fallbacks:
            agent.reset(self.task)
        self.fallback = min(fallbacks, key=lambda agent: agent.bound() or 0)

    def accept_probability(self, item: int) -> float:
        wanted = bool(self.proposal)
        self.votes = self.task.hypotheses.advice(item)
        self.falls_back = False
        left = self.votes[self.alive]
        if left.all() or not left.any():
            return float(left[0] if len(left) else wanted)  # noise can refute them all
        self.falls_back = self.counts[self.alive & (self.votes != wanted)].max() >= self.budget
        return float(self.fallback.decide(item) if self.falls_back else wanted)

    def update(self, item: int, label: bool) -> None:
        self.alive &= self.votes == label
        if self.falls_back:
            self.fallback.update(item, label)
        else:
            self.counts += not label

    def skip(self, item: int) -> None:
        if self.falls_back:
            self.fallback.skip(item)
        else:
            self.counts += self.votes

    def bound(self) -> float:
        return self.budget + (self.fallback.bound() or 0)
