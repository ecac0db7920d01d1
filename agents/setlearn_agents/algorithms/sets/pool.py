"""Weights on a list of sets, each thinned where it is rarely played. See docs/proofs.md."""

import math

import numpy as np

from setlearn_gym.checks import Array, Mask

MAX_RATE = 1 / 8


class Pool:
    """Distinct sets with weights w, which start equal. It learns at the `rate` η.

    Items that lie in the same sets are taken as one group, so a round's cost follows the groups.
    """

    def __init__(self, sets: Mask, updates: float) -> None:
        """The rate is tuned for so many `updates`."""
        sets = sets[_distinct(sets)[0]]
        first, self.groups = _distinct(sets.T)
        self.holds = sets[:, first].astype(float)  # by set and group
        self.sizes = sets.sum(axis=1)
        self.rate = min(MAX_RATE, math.sqrt(math.log(max(2, len(sets))) / (3 * updates)))
        self.log_weights = np.zeros(len(sets))
        self.weights = np.full(len(sets), 1 / len(sets))

    def draw(self, rng: np.random.Generator) -> Mask:
        """Draw h by its weight and thin it to S. Play S with the probability |S|/|h|, else ∅."""
        running = self.weights.cumsum()
        index = int(running.searchsorted(rng.random() * running[-1], side="right"))
        thinned = self.thinned(index, 1 - rng.random())
        if rng.random() * self.sizes[index] >= np.count_nonzero(thinned):
            thinned[:] = False
        return thinned

    def thinned(self, index: int, level: float) -> Mask:
        """The items of a set whose ρ is below the level ξ. That takes no root."""
        least = self.rate * (1 - level) / (level * max(1, self.sizes[index]))  # P at ρ = ξ
        totals = (self.weights / (self.sizes * least + self.rate)) @ self.holds
        kept: Mask = (totals > 1) & (self.holds[index] > 0)
        return kept[self.groups]

    def drop_probabilities(self, item: int) -> Array:
        """ρ: for each set, the probability that it drops this item; 0 if it does not hold it."""
        holds = self.holds[:, self.groups[item]]
        drawn = self._draw_probability(self.weights * holds)
        probabilities: Array = holds * self.rate / (self.sizes * drawn + self.rate)
        return probabilities

    def factors(self, recall_item: int, precision_item: int | None, label: bool) -> Array:
        """F: what these draws multiply each weight by."""
        factors: Array = np.exp(1.5 * self.rate * self.drop_probabilities(recall_item))
        if precision_item is not None:
            missed = 1 - self.holds[:, self.groups[recall_item]]
            factors *= 1 + self.drop_probabilities(precision_item) * (label - missed)
        return factors

    def update(self, recall_item: int, precision_item: int | None, label: bool) -> None:
        factors = self.factors(recall_item, precision_item, label)
        self.log_weights += np.log(np.maximum(factors, 1e-300))  # ρ can round to 1
        self.log_weights -= self.log_weights.max()
        self.weights = np.exp(self.log_weights)
        self.weights /= self.weights.sum()

    def _draw_probability(self, weights: Array) -> float:
        """P: the root of Σ w / (|h| P + η) = 1, or 0. Newton's method on 1 / Σ climbs to it."""
        probability = 0.0
        while True:
            inverses = 1 / (self.sizes * probability + self.rate)
            total = float(weights @ inverses)
            if total <= 1 + 1e-12:
                return probability
            probability += total * (total - 1) / float(weights @ (self.sizes * inverses**2))


def _distinct(rows: Mask) -> tuple[Array, Array]:
    """Where each distinct row first stands, in their order; and for each row, which one it is."""
    packed = np.ascontiguousarray(np.packbits(rows, axis=1))
    words = packed.view(f"V{packed.shape[1]}")[:, 0]
    _, first, kinds = np.unique(words, return_index=True, return_inverse=True)
    order = first.argsort()
    return first[order], order.argsort()[kinds]
