"""Algorithm 2 of Raman et al. (2024)."""

import math
from collections import deque

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_gym.checks import number

MAX_RATE = 0.499  # the analysis needs a rate below 1/2


def best_rate(n_experts: int, horizon: int) -> float:
    """η of Theorem 16: sqrt(ln N / 2T)."""
    return min(MAX_RATE, math.sqrt(math.log(n_experts) / (2 * horizon)))


class EXP4AT(AppleAgent):
    """Exponential weights over the class, with a floor on the probability of tasting.

    EXP4.AT, Algorithm 2 of Raman et al. (2024), with an expert for each of the N hypotheses. On any
    stream that is fixed in advance, its expected regret is at most 3 sqrt(T ln N) (Theorem 16). It
    also plays with a delay, but then has no bound.

    Args:
        eta: η in (0, 1/2), both the learning rate and the least probability of tasting. With None
            it is sqrt(ln N / 2T), but below 1/2. For a given η the bound is ln N / η + 2ηT.

    Raises:
        InputError: If `eta` is outside (0, 1/2).
    """

    importance_weighted = True

    def __init__(self, eta: float | None = None) -> None:
        self.eta = None if eta is None else number("eta", eta, 0, 0.5, "()")

    def start(self) -> None:
        hypotheses = self.task.hypotheses
        hypotheses.check_countable("EXP4AT")
        self.advice = hypotheses.advice(0)  # a class that cannot advise says so now
        self.n_experts = hypotheses.size
        self.rate = self.eta or best_rate(self.n_experts, self.task.horizon)  # η
        self.log_weights = np.zeros(self.n_experts)
        self.weights = np.full(self.n_experts, 1 / self.n_experts)  # q
        self.pending: deque[float] = deque(maxlen=self.task.delay + 1)  # the latest propensities

    def accept_probability(self, item: int) -> float:
        self.advice = self.task.hypotheses.advice(item)
        support = float(np.einsum("i,i", self.weights, self.advice))  # the weight that says 1
        self.probability = (1 - self.rate) * support + self.rate  # p
        return self.probability

    def decide(self, item: int) -> bool:
        accept = super().decide(item)
        if self.task.delay:
            self.pending.append(self.probability)
        return accept

    def update(self, item: int, label: bool) -> None:
        if self.task.delay:  # a late label is weighted by the propensity of its own round
            self.advice = self.task.hypotheses.advice(item)
            self.probability = self.pending[0]
        # An expert who was wrong has the estimated loss 1 / p.
        self.log_weights -= self.rate / self.probability * (self.advice != label)
        self.log_weights -= self.log_weights.max()
        self.weights = np.exp(self.log_weights)
        self.weights /= self.weights.sum()

    def bound(self) -> float | None:
        if self.task.delay:
            return None
        return bounds.exp4at(self.n_experts, self.task.horizon, self.eta)
