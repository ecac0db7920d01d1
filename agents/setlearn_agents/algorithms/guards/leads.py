"""The guard for apples on any stream."""

import math

import numpy as np

from setlearn_agents.algorithms.apples.exp4at import EXP4AT
from setlearn_agents.algorithms.guards.base import AppleGuard


class LeadGuard(AppleGuard):
    """Follow the proposals while no hypothesis seems to lead by more than an allowance.

    The allowance grows from B/2 to B = sqrt(T ln N). D1 and D0 are the allowance less the largest
    lead among the hypotheses that say 1, and 0, on the item.

    1. If D0 < 1 and some hypothesis says 1, the round is `exp4at`'s, which sees only such rounds.
    2. Otherwise it accepts with the probability p = 1 if that is proposed, unless D0 is below both
       max(1, B/4) and D1. In every other case p = 2 / (2 + D1).
    3. After an accept that pays z = ±1, the lead of h gains z (h(x) / p - 1).

    In expectation that gain is the round's regret against h. It is at most D1/2 if h says 1 and at
    most 1 <= D0 if not, so no lead passes B. `exp4at` has at most 3B on its own rounds (Theorem 16
    of Raman et al.), so the expected regret is at most 4 sqrt(T ln N).
    """

    importance_weighted = True

    def start(self) -> None:
        super().start()
        size = self.task.hypotheses.size
        self.limit = math.sqrt(self.task.horizon * math.log(size))  # B
        self.leads = np.zeros(size)
        self.round = 0
        self.fallback = EXP4AT()
        self.fallback.reset(self.task, int(self.rng.integers(2**32)))

    def decide(self, item: int) -> bool:
        self.round += 1
        self.votes = votes = self.task.hypotheses.advice(item)
        allowance = self.limit * (1 + self.round / self.task.horizon) / 2
        room_1 = allowance - self.leads.max(where=votes, initial=-math.inf)
        room_0 = allowance - self.leads.max(where=~votes, initial=-math.inf)
        self.falls_back = room_0 < 1 and room_1 < math.inf
        if self.falls_back:
            return self.fallback.decide(item)
        trusted = self.proposal and room_0 >= min(max(1, self.limit / 4), room_1)
        self.probability = 1 if trusted else 2 / (2 + room_1)
        return bool(self.rng.random() < self.probability)

    def update(self, item: int, label: bool) -> None:
        if self.falls_back:
            self.fallback.update(item, label)
        else:
            self.leads += (2 * label - 1) * (self.votes / self.probability - 1)

    def bound(self) -> float:
        return 4 * self.limit
