"""Algorithm 4 of Raman et al. (2024)."""

import math
from collections import Counter

from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_agents.algorithms.full_information.dimension import dimensions_of
from setlearn_gym import InputError
from setlearn_gym.dimensions import BudgetError, littlestone


class Counting(AppleAgent):
    """Taste for a lone hypothesis once it has been overruled sqrt(T) times.

    Algorithm 4 of Raman et al. (2024), which is deterministic. On a realizable stream it makes at
    most 1 + 2 sqrt(T) mistakes (Theorem 19). It needs a class of Littlestone dimension L <= 1, and
    `reset` refuses any other.
    """

    needs_realizable = deterministic = True
    needs_labels_at_once = True

    def start(self) -> None:
        try:
            dimension = littlestone(self.task.hypotheses, budget=5_000_000)
        except BudgetError as error:
            if error.lower <= 1:
                raise
            dimension = error.lower
        if dimension > 1:
            raise InputError(
                "Counting needs a Littlestone dimension of at most 1, "
                f"but that of {self.task.hypotheses!r} is {dimension} or more; try patient"
            )
        self.spaces = dimensions_of(self.task.hypotheses).spaces
        self.alive = self.spaces.everyone
        self.overruled: Counter[int] = Counter()  # C(h)

    def decide(self, item: int) -> bool:
        zeros, ones = self.spaces.split(self.alive, item)
        if not zeros or not ones:
            return not zeros  # it tastes, too, once noise has refuted every hypothesis
        if not zeros & (zeros - 1):  # L(V0) = 0
            return True
        # L(V0) = 1, so V1 is a single hypothesis.
        lone = ones.bit_length()
        if self.overruled[lone] >= math.sqrt(self.task.horizon):
            return True
        self.overruled[lone] += 1
        return False

    def update(self, item: int, label: bool) -> None:
        self.alive = self.spaces.split(self.alive, item)[label]

    def bound(self) -> float:
        return 1 + 2 * math.sqrt(self.task.horizon)
