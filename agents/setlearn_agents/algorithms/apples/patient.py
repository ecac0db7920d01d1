"""A deterministic learner for any finite class. It is not from the paper."""

import math

import numpy as np

from setlearn_agents.algorithms.apples.base import AppleAgent


class Patient(AppleAgent):
    """Let the overruled hypotheses gain weight, and accept when those that say 1 weigh N.

    It is deterministic, and makes about 2 sqrt(T ln N) mistakes at most on a realizable stream, for
    any class of N hypotheses. It is not from the paper.

    With γ = sqrt(ln N / T), a discard adds less than γN to the total weight and a false positive
    takes at least N, so there are at most 1 + γT of those. The true hypothesis gains a factor
    1 + γ from each false negative, so there are at most 1 + ln N / ln(1 + γ) of them.
    """

    needs_realizable = deterministic = True
    needs_labels_at_once = True

    def start(self) -> None:
        hypotheses = self.task.hypotheses
        hypotheses.check_countable("Patient")
        self.advice = hypotheses.advice(0)  # a class that cannot advise says so now
        self.weights = np.ones(hypotheses.size)
        self.growth = math.sqrt(math.log(hypotheses.size) / self.task.horizon)  # γ
        self.refuted = False

    def decide(self, item: int) -> bool:
        self.advice = self.task.hypotheses.advice(item)
        return self.refuted or bool(self.weights[self.advice].sum() >= len(self.weights))

    def skip(self, item: int) -> None:
        self.weights[self.advice] *= 1 + self.growth

    def update(self, item: int, label: bool) -> None:
        self.weights[self.advice != label] = 0
        self.refuted = not self.weights.any()

    def bound(self) -> float:
        if not self.growth:
            return 0
        waiting = math.log(len(self.weights)) / math.log1p(self.growth)
        return 2 + self.growth * self.task.horizon + waiting
