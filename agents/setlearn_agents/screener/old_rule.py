"""The rule that made a screener's past, and the model that starts from it."""

import numpy as np
from scipy.special import expit

from setlearn_agents.algorithms.apples.adaptive_model import AdaptiveModel
from setlearn_gym.checks import Array, Mask

PASSES = 4  # a fit starts from the first prior each time, where the agent goes on from its last


class Copy:
    """Two models of the old rule's decisions, as weights on the terms of `Basis(seen)`.

    The first keeps its prior, so its log odds rank the cases; `spread` is their standard deviation.
    The second adapts its prior, which makes it a step. It is the copy, and is right on the share
    `agreement` of these decisions.
    """

    def __init__(self, seen: Array, features: Array, accepted: Mask) -> None:
        model = AdaptiveModel(seen.shape[1])
        model.fit(seen, features, accepted, passes=0)
        smooth = model.belief.mean
        model.fit(seen, features, accepted, PASSES)
        self.weights = np.column_stack([smooth, model.belief.mean])
        log_odds, votes = (model.basis(features) @ self.weights).T
        self.spread = float(log_odds.std())
        self.agreement = float(np.mean((votes >= 0) == accepted))

    def accepts(self, scores: Array, old: Array) -> Mask:
        """The `old` decisions, and where one is NaN the copy's. `scores` are terms x `weights`."""
        accepts: Mask = np.where(np.isnan(old), scores[..., 1] >= 0, old == 1)
        return accepts

    def terms(self, scores: Array, old: Array) -> Array:
        """One says that the old rule ranks sensibly, and one that it knows what no column shows."""
        log_odds = scores[..., 0]
        surprise = self.accepts(scores, old) - expit(log_odds)
        return np.stack([log_odds / max(self.spread, 1), surprise], axis=-1)


class InformedModel(AdaptiveModel):
    """A row's last feature is the old rule's decision, or NaN. Without a `copy` it is ignored."""

    def __init__(self, width: int, copy: Copy | None) -> None:
        super().__init__(width)
        self.copy = copy

    def terms(self, features: Array) -> Array:
        own = self.basis(features[..., :-1])
        if self.copy is None:
            return own
        added = self.copy.terms(own @ self.copy.weights, features[..., -1])
        return np.concatenate([own, added], axis=-1)
