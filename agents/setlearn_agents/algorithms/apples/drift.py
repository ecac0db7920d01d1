"""Page's CUSUM tests, for a model that the latest labels contradict."""

import math

RESTART = math.log(10_000)  # the misfit at which a learner begins afresh
LEAST_PROBABILITY = 0.02  # no label counts as less likely, so one outlier cannot cause a restart
SHIFT = 3.0
SHIFTED = math.log(1_000_000)


def misfit_after(misfit: float, probability: float, label: bool) -> float:
    """The log odds of a coin against the model, over its worst latest run."""
    likelihood = max(LEAST_PROBABILITY, probability if label else 1 - probability)
    return max(0.0, misfit + math.log(0.5 / likelihood))


class Drift:
    """Two rivals of the model: a fair coin, and the model with `SHIFT` added to its log odds.

    A flexible model half follows a change for the better, so that the coin never wins.
    """

    def __init__(self) -> None:
        self.misfit = self.gloom = 0.0
        self.misfit_run = self.gloom_run = 0

    def new_labels(self, probability: float, label: bool) -> int:
        """If a rival has now won, the number of latest labels over which it won; or else 0."""
        self.misfit = misfit_after(self.misfit, probability, label)
        self.gloom = max(
            0.0, self.gloom + SHIFT * label - math.log1p(probability * math.expm1(SHIFT))
        )
        self.misfit_run = self.misfit_run + 1 if self.misfit else 0
        self.gloom_run = self.gloom_run + 1 if self.gloom else 0
        if self.misfit > RESTART:
            return self.misfit_run
        return self.gloom_run if self.gloom > SHIFTED else 0
