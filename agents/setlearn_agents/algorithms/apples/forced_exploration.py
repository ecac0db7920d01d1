"""Forced exploration after many discards, so that a bad start cannot stall a learner for good."""

import numpy as np

from setlearn_agents.core.coins import toss, toss_unless_sure

PATIENCE = 20  # discards in a row before forced exploration begins
MAX_FORCED = 0.1  # the largest probability of a forced accept


class ForcedExploration:
    """Forced exploration, whose probability falls to 1/k after k `forced_accepts`.

    A forced accept that turns out good is followed by another.
    """

    rng: np.random.Generator
    refusals = forced_accepts = 0
    follow_up = False

    def _forced_probability(self, favour: float = 1) -> float:
        """That of accepting a row that the model would discard; `favour` scales it."""
        if self.refusals < PATIENCE:
            return 0.0
        if self.follow_up:
            return 1.0
        return min(1.0, favour * min(MAX_FORCED, 1 / (1 + self.forced_accepts)))

    def _force(self, probability: float) -> bool:
        """Count such a row, and toss the coin for it."""
        self.refusals += 1
        if self.refusals > PATIENCE and not self.follow_up:
            accept = toss(self.rng, probability)
        else:
            accept = toss_unless_sure(self.rng, probability)
        self.forced_accepts += accept
        self.follow_up = False
        return accept
