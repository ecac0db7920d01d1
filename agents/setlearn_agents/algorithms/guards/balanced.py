"""The guard for apples on any stream. docs/proofs.md has the proof."""

import math

import numpy as np

from setlearn_agents.algorithms.apples.balanced import MAX_DROP, Balanced
from setlearn_agents.algorithms.guards.base import AppleGuard
from setlearn_gym.checks import Mask


class BalancedGuard(AppleGuard, Balanced):
    """`Balanced`, with the guarded agent as one more expert, who votes for its proposal.

    Each hypothesis starts with the weight 1/N², and the agent with the rest of 1. The proof lets
    the total weight W grow by λW in each round. What a round leaves of that goes to the agent.
    """

    def start(self) -> None:
        super().start()
        self.task.hypotheses.advice(0)  # a class that cannot advise says so now
        self._begin(2 * math.log(max(2, self.task.hypotheses.size)))
        rest = math.log1p(-self.task.hypotheses.size * math.exp(-self.log_prior))
        self.log_weights = np.append(self.log_weights, rest)
        self._rescale()

    def update(self, item: int, label: bool) -> None:
        super().update(item, label)
        self._give()

    def skip(self, item: int) -> None:
        self._give()

    def _votes(self, item: int) -> Mask:
        return np.concatenate([self.task.hypotheses.advice(item), [self.proposal]])

    def _give(self) -> None:
        """Add the gift to the agent's weight. It rests on the weights from before the update."""
        log_total = float(np.logaddexp(self.log_for, self.log_against))  # ln W
        if_bad = math.exp(self.log_for - log_total) * math.expm1(-min(self.step, MAX_DROP))
        if_bad += math.exp(self.log_against - log_total) * math.expm1(self.rate)
        share = self.rate * math.sinh(self.rate) / 2 - self.probability * if_bad
        if share <= 0:  # only by rounding
            return
        log_weight = float(np.logaddexp(self.log_weights[-1], log_total + math.log(share)))
        self.log_weights[-1] = log_weight
        if log_weight > self._top + 100:
            self._rescale()
        else:
            self._scaled[-1] = math.exp(log_weight - self._top)
