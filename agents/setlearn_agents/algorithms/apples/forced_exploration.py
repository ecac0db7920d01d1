"""Forced exploration after many discards, so that a bad start cannot stall a learner for good."""

import numpy as np

PATIENCE = 20  # discards in a row before forced exploration begins
MAX_FORCED = 0.1  # the largest probability of a forced accept


class ForcedExploration:
    """Forced exploration, whose probability falls to 1/k after k `forced_accepts`.

    A forced accept that turns out good is followed by another.
    """

    rng: np.random.Generator
    refusals = forced_accepts = 0
    follow_up = False

    def _force(self, favour: float = 1) -> bool:
        """Whether to accept a row that the model would discard; `favour` scales the probability."""
        self.refusals += 1
        probability = favour * min(MAX_FORCED, 1 / (1 + self.forced_accepts))
        accept = self.refusals > PATIENCE and (self.follow_up or self.rng.random() < probability)
        self.forced_accepts += accept
        self.follow_up = False
        return accept
