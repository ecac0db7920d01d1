"""A guesser that is strong on random streams. It is not from the paper, and has no proof."""

import math

import numpy as np

from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_gym.checks import Array, Mask

NOISES = np.array([0, 0.05, 0.1, 0.2, 0.3, 0.4])
PRIOR = np.array([5, 1, 1, 1, 1, 1])
MAX_GAP = 200  # so many more mistakes than the best leave a hypothesis 1e-35 of its weight
# By noise and gap: the likelihood of a hypothesis, over that of one with the fewest mistakes.
_RATIOS = (NOISES / (1 - NOISES))[:, None] ** np.arange(MAX_GAP + 1)


class Posterior(AppleAgent):
    """Keep a posterior over hypotheses and noise, and accept while a label is worth its risk.

    The prior is uniform over the class. It gives a half to no noise, and a tenth each to flips with
    the probabilities 0.05, 0.1, 0.2, 0.3 and 0.4. It accepts if the target says 1 with a
    probability above 1 / (1 + sqrt(rounds left)), so it explores early. A hostile stream can make
    it err in nearly every round, which is why `Auto` guards it.

    With unequal costs, it asks in the same way how likely it is that an accept pays, and weighs the
    two sides of that threshold by the costs.

    Example:
        >>> import gymnasium as gym
        >>> from setlearn_agents import run_episode
        >>> env = gym.make("AppleTasting-v0", n_items=16, noise=0.1, horizon=1000)
        >>> run_episode(env, Posterior(), seed=0).regret < 30
        True
    """

    deterministic = True
    ignores_costs = False
    learns_from_discards = True

    def start(self) -> None:
        hypotheses = self.task.hypotheses
        hypotheses.check_countable("Posterior")
        hypotheses.advice(0)  # a class that cannot advise says so now
        self.rounds_left = self.task.horizon
        self.labels = 0
        self.mistakes = np.zeros(hypotheses.size, dtype=int)
        self._compare()
        self.weights = np.full(hypotheses.size, 1 / hypotheses.size)

    def decide(self, item: int) -> bool:
        advice = self.task.hypotheses.advice(item)
        false_positive, false_negative = self.item_costs
        if false_positive == false_negative:  # an accept pays exactly if the target says 1
            pays = float(np.einsum("i,i", self.weights, advice))
        else:
            pays = self._probability_that_it_pays(advice, false_positive / false_negative)
        threshold = 1 / (1 + false_negative / false_positive * math.sqrt(max(1, self.rounds_left)))
        self.rounds_left -= 1
        return bool(pays > threshold)

    def update(self, item: int, label: bool) -> None:
        self.labels += 1
        self.mistakes += self.task.hypotheses.advice(item) != label
        self._compare()
        self.weights = (self.by_noise @ _RATIOS)[self.gaps]
        self.weights /= self.weights.sum()

    def _compare(self) -> None:
        """Each hypothesis's gap to the fewest mistakes, and the weights of one without a gap."""
        fewest = int(self.mistakes.min())
        self.gaps = np.minimum(self.mistakes - fewest, MAX_GAP)
        self.by_noise = _noise_weights(fewest, self.labels)

    def _probability_that_it_pays(self, advice: Mask, odds: float) -> float:
        """An accept pays where the odds of a good label are above these, which the costs set."""
        ones = self.by_noise * (_RATIOS @ np.bincount(self.gaps[advice], minlength=MAX_GAP + 1))
        zeros = self.by_noise * (_RATIOS @ np.bincount(self.gaps[~advice], minlength=MAX_GAP + 1))
        paying = ones[odds * NOISES < 1 - NOISES].sum() + zeros[odds * (1 - NOISES) < NOISES].sum()
        return float(paying / (ones.sum() + zeros.sum()))


def _noise_weights(mistakes: int, labels: int) -> Array:
    """The prior times the likelihood of one hypothesis at each noise, up to a common factor."""
    logs = (labels - mistakes) * np.log1p(-NOISES)
    logs[1:] += mistakes * np.log(NOISES[1:])
    if mistakes:
        logs[0] = -np.inf
    weights: Array = PRIOR * np.exp(logs - logs.max())
    return weights
