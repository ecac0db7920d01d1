"""Bayesian logistic regression on a `Basis`, whose prior follows the data."""

import numpy as np

from setlearn_agents.algorithms.apples.basis import MAX_TERMS, WAVES, Basis
from setlearn_agents.algorithms.apples.logistic import Belief
from setlearn_gym.checks import Array, Mask
from setlearn_gym.limits import check_limit

MAX_WIDTH = 2_000
MAX_FIT_CELLS = 30_000_000  # labels x terms; a fit takes the latest that there is room for
MAX_SEEN = 8_192  # an even sample of so many rows gives the ranks well enough
BLOCK = 4_096


class AdaptiveModel:
    """A term's prior variance is that of its group, times a multiplier for its feature.

    Both move to where the evidence puts them (MacKay's updates), held back by their first values.
    """

    def __init__(self, width: int) -> None:
        advice = "drop some text columns, or use optimistic-logistic"
        check_limit(width, MAX_WIDTH, "for adaptive-logistic, the number of features", advice)
        self.first_variances = np.array([4, 2 / width, 2 / width, 1 / width])
        self.variances = self.first_variances
        self.multipliers = np.ones(width + 1)
        self.weights = np.zeros((1 + len(WAVES)) * width + 1)  # by slot: where a fit begins
        self.room = MAX_FIT_CELLS // max(width, min(len(self.weights), MAX_TERMS))

    def fit(self, seen: Array, features: Array, labels: Mask, passes: int = 2) -> None:
        """`seen` has rows with and without labels. Each pass moves the prior once."""
        self.basis = basis = Basis(seen[:: -(-len(seen) // MAX_SEEN)])
        terms = self.terms(features[-self.room :])
        own = len(basis.slot)
        ones = np.ones(terms.shape[1] - own)
        centre = np.r_[np.zeros(own), ones]
        weights = np.r_[self.weights[basis.slot], ones]
        for left in range(passes, -1, -1):
            prior = np.r_[self.variances[basis.group] * self.multipliers[basis.feature], ones]
            self.belief = Belief.fitted(terms, labels[-self.room :], prior, weights, centre)
            weights = self.belief.mean
            if left:
                determined = 1 - self.belief.covariance.diagonal() / prior
                self._follow(weights[:own] ** 2, determined[:own])
        self.weights[basis.slot] = weights[:own]

    def terms(self, features: Array) -> Array:
        """Those of the basis. Any that a subclass adds after them have the fixed prior N(1, 1)."""
        return self.basis(features)

    def probabilities(self, features: Array) -> Array:
        blocks = np.split(features, range(BLOCK, len(features), BLOCK))
        return np.concatenate([self.belief.probabilities(self.terms(block)) for block in blocks])

    def _follow(self, squares: Array, determined: Array) -> None:
        """`determined` is γ: the share of each weight that the data has settled."""
        group = self.basis.group
        feature = self.basis.feature
        sizes = np.bincount(group, squares / self.multipliers[feature], 4)
        self.variances = (sizes + 2 * self.first_variances) / (
            np.bincount(group, determined, 4) + 2
        )
        sizes = np.bincount(feature, squares / self.variances[group])
        self.multipliers = (sizes + 1) / (np.bincount(feature, determined) + 1)
        self.multipliers[-1] = 1  # the intercept has a group of its own
