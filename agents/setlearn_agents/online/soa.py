"""Littlestone's Standard Optimal Algorithm, and its one-sided form."""

from setlearn_agents.online.gauge import Gauge, gauges_of
from setlearn_agents.online.learner import Learner
from setlearn_gym import HypothesisClass
from setlearn_gym.checks import flag, whole_number
from setlearn_gym.dimensions import best_width


def soa_says(gauge: Gauge, zeros: int, ones: int) -> bool:
    """The label whose side has the larger Littlestone dimension; 0 on a tie."""
    return gauge(ones) > gauge(zeros) if zeros and ones else bool(ones)


class _VersionSpaceLearner(Learner):
    """Keeps the members that fit every label. If noise refutes them all, it predicts 1."""

    def _start(self, gauge: Gauge) -> None:
        self.gauge, self.alive = gauge, gauge.spaces.everyone

    def update(self, item: int, label: bool) -> None:
        self.alive = self.gauge.spaces.split(self.alive, item)[label]

    def rules_out(self, item: int) -> bool:
        return bool(self.alive) and not self.alive & self.gauge.spaces.ones(item)


class SOALearner(_VersionSpaceLearner):
    """Predict the label that leaves the larger Littlestone dimension: at most L mistakes.

    Where the dimension is out of reach it weighs the sides by log2 of their sizes, and the bound
    is log2 of the class's size. `exact=True` refuses such a class; `exact=False` never searches.
    """

    def __init__(self, exact: bool | None = None) -> None:
        self.exact = None if exact is None else flag("exact", exact)

    def reset(self, hypotheses: HypothesisClass, horizon: int) -> None:
        self._start(gauges_of(hypotheses).get(None, self.exact))
        self.max_mistakes = self.gauge(self.alive)
        self.max_false_positives = self.max_false_negatives = self.max_mistakes

    def predict(self, item: int) -> bool:
        return not self.alive or soa_says(self.gauge, *self.gauge.spaces.split(self.alive, item))


class ConstrainedSOALearner(_VersionSpaceLearner):
    """Algorithm 1 of Raman et al. (2024): at most w - 1 false negatives and AL_w false positives.

    `width` is by default the useful width for the horizon. `exact` is as in `SOALearner`, with
    E_w of the class's size as the larger bound.
    """

    def __init__(self, width: int | None = None, exact: bool | None = None) -> None:
        self.width = None if width is None else whole_number("width", width)
        self.exact = None if exact is None else flag("exact", exact)

    def reset(self, hypotheses: HypothesisClass, horizon: int) -> None:
        gauges = gauges_of(hypotheses)

        def dimension(width: int) -> int:
            return gauges.get(width, self.exact)(gauges.spaces.everyone, width)

        self.width_left = self.width or best_width(dimension, horizon)
        self._start(gauges.get(self.width_left, self.exact))
        self.max_mistakes = self.max_false_positives = dimension(self.width_left)
        self.max_false_negatives = self.width_left - 1

    def predict(self, item: int) -> bool:
        zeros, ones = self.gauge.spaces.split(self.alive, item)
        if not zeros or not ones:
            return not zeros
        width = self.width_left
        # At width 1, losing a member always lowers the dimension.
        return width == 1 or self.gauge(zeros, width) < self.gauge(self.alive, width)

    def update(self, item: int, label: bool) -> None:
        if label and self.width_left > 1 and not self.predict(item):
            self.width_left -= 1
        super().update(item, label)
