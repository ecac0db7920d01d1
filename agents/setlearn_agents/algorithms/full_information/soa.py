"""Littlestone's Standard Optimal Algorithm, and its one-sided form."""

from setlearn_agents.algorithms.full_information.dimension import Dimension, dimensions_of
from setlearn_agents.algorithms.full_information.learner import Learner
from setlearn_gym import HypothesisClass
from setlearn_gym.checks import flag, whole_number
from setlearn_gym.dimensions import best_width


def soa_says(dimension: Dimension, zeros: int, ones: int) -> bool:
    """The label whose side has the larger Littlestone dimension; 0 on a tie."""
    if zeros and ones:
        return dimension(ones) > dimension(zeros)
    return bool(ones)


class _VersionSpaceLearner(Learner):
    """Keeps the hypotheses that fit every label. If noise refutes them all, it predicts 1."""

    def _start(self, dimension: Dimension) -> None:
        self.dimension = dimension
        self.alive = dimension.spaces.everyone

    def update(self, item: int, label: bool) -> None:
        self.alive = self.dimension.spaces.split(self.alive, item)[label]

    def rules_out(self, item: int) -> bool:
        return bool(self.alive) and not self.alive & self.dimension.spaces.ones(item)


class SOALearner(_VersionSpaceLearner):
    """Predict the label that leaves the larger Littlestone dimension: at most L mistakes.

    This is Littlestone's Standard Optimal Algorithm (SOA). Without the exact dimension of a version
    space it uses log2 of its size, and the bound is then log2 of the class's size.

    Args:
        exact: Whether to search for exact dimensions. With None it does if the whole class's can be
            found in about a second. With True, `reset` raises a `LimitError` if that is out of
            reach.

    Example:
        >>> from setlearn_gym import make_class
        >>> learner = SOALearner()
        >>> learner.reset(make_class("thresholds", 7), horizon=10)
        >>> learner.max_mistakes  # a binary search among 8 hypotheses
        3
        >>> learner.update(2, True)
        >>> learner.predict(5)
        True
    """

    def __init__(self, exact: bool | None = None) -> None:
        self.exact = None if exact is None else flag("exact", exact)

    def reset(self, hypotheses: HypothesisClass, horizon: int) -> None:
        self._start(dimensions_of(hypotheses).get(None, self.exact))
        self.max_mistakes = self.dimension(self.alive)
        self.max_false_positives = self.max_false_negatives = self.max_mistakes

    def predict(self, item: int) -> bool:
        return not self.alive or soa_says(
            self.dimension, *self.dimension.spaces.split(self.alive, item)
        )


class ConstrainedSOALearner(_VersionSpaceLearner):
    """Algorithm 1 of Raman et al. (2024): at most w - 1 false negatives and AL_w false positives.

    AL_w is the Apple Littlestone dimension at width w.

    Args:
        width: w, at least 1. With None it is the least w that minimises AL_w + 2 sqrt((w - 1) T),
            which is the bound of `Conversion`.
        exact: Whether to search for exact dimensions, as in `SOALearner`. Without them, the largest
            AL_w that the class's size allows takes the place of AL_w in the bound.

    Raises:
        InputError: If `width` is not a whole number of at least 1.
    """

    def __init__(self, width: int | None = None, exact: bool | None = None) -> None:
        self.width = None if width is None else whole_number("width", width)
        self.exact = None if exact is None else flag("exact", exact)

    def reset(self, hypotheses: HypothesisClass, horizon: int) -> None:
        dimensions = dimensions_of(hypotheses)

        def at_width(width: int) -> int:
            return dimensions.get(width, self.exact)(dimensions.spaces.everyone, width)

        self.width_left = self.width or best_width(at_width, horizon)
        self._start(dimensions.get(self.width_left, self.exact))
        self.max_mistakes = self.max_false_positives = at_width(self.width_left)
        self.max_false_negatives = self.width_left - 1

    def predict(self, item: int) -> bool:
        zeros, ones = self.dimension.spaces.split(self.alive, item)
        if not zeros or not ones:
            return not zeros
        width = self.width_left
        # At width 1, losing a hypothesis always lowers the dimension.
        return width == 1 or self.dimension(zeros, width) < self.dimension(self.alive, width)

    def update(self, item: int, label: bool) -> None:
        if label and self.width_left > 1 and not self.predict(item):
            self.width_left -= 1
        super().update(item, label)
