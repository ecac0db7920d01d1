"""Algorithm 2 of Raman et al. (2024)."""

import math
from abc import abstractmethod
from collections import deque

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_gym.checks import number

MAX_RATE = 0.499  # the analysis needs a rate below 1/2


class ExpertTasting(AppleAgent):
    """EXP4.AT's rule, over any way of keeping the experts' weights.

    Args:
        eta: η, both the learning rate and the probability of exploring; by default sqrt(ln N / 2T).
    """

    importance_weighted = True

    def __init__(self, eta: float | None = None) -> None:
        self.eta = None if eta is None else number("eta", eta, 0, 0.5, "()")

    @abstractmethod
    def support(self, item: int) -> float:
        """Ask the experts for their advice on an item.

        Args:
            item: The item on offer.

        Returns:
            The share of the total weight that is on the experts who say 1.
        """

    @abstractmethod
    def penalise(self, label: bool, penalty: float) -> None:
        """Lower the log weights of the experts who were wrong on the item last given to `support`.

        Args:
            label: That item's true label.
            penalty: What each loses: η over the probability with which the item was tasted.
        """

    def tune(self, n_experts: int) -> None:
        """Set the learning rate `rate` for this task. A subclass calls this in `start`.

        Args:
            n_experts: The number of experts, N.
        """
        self.n_experts = n_experts
        self.rate = self.eta or min(
            MAX_RATE, math.sqrt(math.log(n_experts) / (2 * self.task.horizon))
        )

    def decide(self, item: int) -> bool:
        self.probability = (1 - self.rate) * self.support(item) + self.rate
        return self.rng.random() < self.probability

    def update(self, item: int, label: bool) -> None:
        self.penalise(label, self.rate / self.probability)

    def bound(self) -> float | None:
        if self.task.delay:
            return None
        if self.eta:
            return math.log(self.n_experts) / self.eta + 2 * self.eta * self.task.horizon
        return bounds.exp4at(self.n_experts, self.task.horizon)


class EXP4AT(ExpertTasting):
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

    def start(self) -> None:
        hypotheses = self.task.hypotheses
        hypotheses.check_countable("EXP4AT")
        self.advice = hypotheses.advice(0)  # a class that cannot advise says so now
        self.tune(hypotheses.size)
        self.log_weights = np.zeros(hypotheses.size)
        self.weights = np.full(hypotheses.size, 1 / hypotheses.size)
        self.awaited: deque[float] = deque(maxlen=self.task.delay + 1)

    def decide(self, item: int) -> bool:
        taste = super().decide(item)
        if self.task.delay:
            self.awaited.append(self.probability)
        return taste

    def update(self, item: int, label: bool) -> None:
        if self.task.delay:  # a late label is weighted by the propensity of its own round
            self.advice, self.probability = self.task.hypotheses.advice(item), self.awaited[0]
        super().update(item, label)

    def support(self, item: int) -> float:
        self.advice = self.task.hypotheses.advice(item)
        return float(np.einsum("i,i", self.weights, self.advice))

    def penalise(self, label: bool, penalty: float) -> None:
        self.log_weights -= penalty * (self.advice != label)
        self.log_weights -= self.log_weights.max()
        self.weights = np.exp(self.log_weights)
        self.weights /= self.weights.sum()
