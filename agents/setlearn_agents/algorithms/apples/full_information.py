"""Full-information learners as agents. They need `feedback="full"`."""

from typing import Any

from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_agents.algorithms.full_information.learner import Learner
from setlearn_agents.algorithms.full_information.soa import ConstrainedSOALearner, SOALearner


class FullInformation(AppleAgent):
    """Play a `Learner`'s predictions, and show it every label. It needs `feedback="full"`.

    Args:
        learner: The full-information learner. Its `max_mistakes` is the agent's bound.
    """

    feedbacks = ("full",)
    learns_from_discards = True
    needs_realizable = deterministic = True
    needs_labels_at_once = True

    def __init__(self, learner: Learner) -> None:
        self.learner = learner

    def start(self) -> None:
        self.learner.reset(self.task.hypotheses, self.task.horizon)

    def decide(self, item: int) -> bool:
        return self.learner.predict(item)

    def update(self, item: int, label: bool) -> None:
        self.learner.update(item, label)

    def bound(self) -> float | None:
        return self.learner.max_mistakes


class SOA(FullInformation):
    """Littlestone's Standard Optimal Algorithm: at most L mistakes, given every label.

    It needs `feedback="full"`, and the bound assumes a realizable stream.

    Args:
        exact: Whether to search for exact Littlestone dimensions, as in `SOALearner`. With None it
            does if that takes about a second. Without them, the bound is log2 of the class's size.
    """

    def __init__(self, exact: bool | None = None) -> None:
        super().__init__(SOALearner(exact))

    def get_params(self) -> dict[str, Any]:
        return self.learner.get_params()


class ConstrainedSOA(FullInformation):
    """At most w - 1 false negatives and AL_w false positives, given every label (Lemma 12).

    Algorithm 1 of Raman et al. (2024). It needs `feedback="full"`, and the bounds assume a
    realizable stream.

    Args:
        width: w, at least 1. With None it is the least w that minimises AL_w + 2 sqrt((w - 1) T).
        exact: Whether to search for exact dimensions, as in `ConstrainedSOALearner`.

    Raises:
        InputError: If `width` is not a whole number of at least 1.
    """

    def __init__(self, width: int | None = None, exact: bool | None = None) -> None:
        super().__init__(ConstrainedSOALearner(width, exact))

    def get_params(self) -> dict[str, Any]:
        return self.learner.get_params()
