"""Forced exploration after many discards, so that a bad start cannot stall a learner for good."""

import numpy as np

PATIENCE = 20  # discards in a row before forced exploration begins
PROBING = 0.1  # the largest probability of a forced accept


class Probing:
    """Forced exploration, whose probability falls to 1/k after k forced accepts (`probes`).

    A forced accept that turns out good is followed by another.
    """

    rng: np.random.Generator
    refusals = probes = 0
    follow_up = False

    def probe(self, favour: float = 1) -> bool:
        """Count a row that the model would discard, and decide on forced exploration.

        Args:
            favour: A factor on the probability of accepting this row.

        Returns:
            Whether to accept the row after all; never within the first 20 discards in a row.
        """
        self.refusals += 1
        probability = favour * min(PROBING, 1 / (1 + self.probes))
        probe = self.refusals > PATIENCE and (self.follow_up or self.rng.random() < probability)
        self.probes += probe
        self.follow_up = False
        return probe
