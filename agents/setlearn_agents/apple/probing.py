"""Accept now and then after many refusals, so that a bad start cannot stall a learner for good."""

import numpy as np

PATIENCE = 20  # refusals in a row before it probes
PROBING = 0.1  # the largest chance of a probe


class Probing:
    """The chance of a probe falls to 1/k after k of them, and a good one is followed by another."""

    rng: np.random.Generator
    refusals = probes = 0
    follow_up = False

    def probe(self, favour: float = 1) -> bool:
        """Count a refusal, and say whether to accept after all. `favour` scales the chance."""
        self.refusals += 1
        chance = favour * min(PROBING, 1 / (1 + self.probes))
        probe = self.refusals > PATIENCE and (self.follow_up or self.rng.random() < chance)
        self.probes += probe
        self.follow_up = False
        return probe
