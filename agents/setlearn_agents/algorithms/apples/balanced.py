"""Exponential weights that accept just often enough. docs/proofs.md has the proof."""

import math

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_gym.checks import Mask

MAX_DROP = 2.0  # of a log weight, after a bad item: a rare accept must not bury a hypothesis


class Balanced(AppleAgent):
    """Accept so that a good and a bad label would gain the hypotheses the same total weight.

    On any stream that is fixed in advance, its expected regret is at most L/η + T sinh(η)/2, with
    L = ln N and η = sqrt(2L / T). That is about sqrt(2 T ln N), under half the bound of `EXP4AT`.
    It is not from the paper.

    A1 and A0 are the weights that say 1 and 0 on the item. With s = asinh(sinh(η) A0 / A1), it
    accepts with the probability η / (η + s). A good item multiplies the weights that said 1 by
    exp(s), and the others by exp(-η); a bad one by exp(-min(s, 2)) and exp(η).

    Example:
        >>> import gymnasium as gym
        >>> from setlearn_agents import run_episode
        >>> env = gym.make("AppleTasting-v0", n_items=16, noise=0.1, horizon=1000)
        >>> agent = Balanced()
        >>> run_episode(env, agent, seed=0).regret < agent.bound() < 76
        True
    """

    importance_weighted = True
    needs_labels_at_once = True

    def start(self) -> None:
        hypotheses = self.task.hypotheses
        hypotheses.check_countable("Balanced")
        hypotheses.advice(0)  # a class that cannot advise says so now
        self._begin(math.log(max(2, hypotheses.size)))

    def accept_probability(self, item: int) -> float:
        self.votes = self._votes(item)
        self.log_for = self._log_total(self.votes)  # ln A1
        self.log_against = self._log_total(~self.votes)  # ln A0
        self.step = _asinh_exp(math.log(math.sinh(self.rate)) + self.log_against - self.log_for)
        self.probability = self.rate / (self.rate + self.step)  # p; it is 0 if nothing says 1
        return self.probability

    def update(self, item: int, label: bool) -> None:
        if label:
            self.log_weights += np.where(self.votes, self.step, -self.rate)
        else:
            self.log_weights += np.where(self.votes, -min(self.step, MAX_DROP), self.rate)
        self._rescale()

    def bound(self) -> float:
        return bounds.balanced(self.log_prior, self.task.horizon)

    def _begin(self, log_prior: float) -> None:
        self.log_prior = log_prior  # L
        self.rate = bounds.balanced_rate(log_prior, self.task.horizon)  # η
        self.log_weights = np.full(self.task.hypotheses.size, -log_prior)
        self._rescale()

    def _votes(self, item: int) -> Mask:
        return self.task.hypotheses.advice(item)

    def _rescale(self) -> None:
        self._top = float(self.log_weights.max())
        self._scaled = np.exp(self.log_weights - self._top)

    def _log_total(self, side: Mask) -> float:
        total = float(np.einsum("i,i", self._scaled, side))
        if total > 1e-200:
            return self._top + math.log(total)
        # Its weights have rounded to 0 beside the largest, or the side is empty.
        return float(np.logaddexp.reduce(self.log_weights[side]))


def _asinh_exp(exponent: float) -> float:
    """asinh(exp(x)), also where exp(x) would overflow."""
    if exponent > 30:
        return exponent + math.log(2)
    return math.asinh(math.exp(exponent))
