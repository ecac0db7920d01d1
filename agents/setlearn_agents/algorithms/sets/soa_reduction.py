"""Algorithm 1 of Cohen et al. (2026)."""

from typing import Any

import numpy as np

from setlearn_agents.algorithms.full_information.learner import Learner
from setlearn_agents.algorithms.full_information.soa import ConstrainedSOALearner, SOALearner
from setlearn_agents.algorithms.sets.base import Feedback, SetAgent


class SOAReduction(SetAgent):
    """Play the items that a full-information learner calls positive, and feed it the draws.

    Algorithm 1 of Cohen et al. (2026). If the learner errs at most M times, then on a realizable
    target at most M rounds show a mistake, and the expected regret is at most M (Theorem 1). The
    class must be small enough to list.

    Args:
        learner: The full-information learner. With None it is `SOALearner()`, for which M is the
            Littlestone dimension.
    """

    feedbacks = ("random", "both")
    needs_realizable = True

    def __init__(self, learner: Learner | None = None) -> None:
        self.learner = learner or SOALearner()

    def get_params(self) -> dict[str, Any]:
        default = type(self.learner) is SOALearner and self.learner.exact is None
        return {"learner": None if default else self.learner}

    def start(self) -> None:
        self.task.hypotheses.check_listable()  # every lesson asks the learner about every item
        self.learner.reset(self.task.hypotheses, self.task.horizon)
        self.taught: set[int] = set()
        self._predict()

    def update(self, feedback: Feedback) -> None:
        if feedback.precision_item is not None and not feedback.label:
            item = feedback.precision_item
            label = False
        elif feedback.recall_item is not None:
            item = feedback.recall_item
            label = True
        else:
            return
        if item not in self.taught or self.play[item] != label:
            self.taught.add(item)
            before = self._belief()
            self.learner.update(item, label)
            if before is None or before != self._belief():
                self._predict()

    def _belief(self) -> object:
        """All that our own learners predict from: a lesson that leaves it costs nothing."""
        ours = type(self.learner) in (SOALearner, ConstrainedSOALearner)
        return dict(vars(self.learner)) if ours else None

    def _predict(self) -> None:
        self.play = self.nothing()
        items = np.flatnonzero(self.task.available)
        self.play[items] = [self.learner.predict(item) for item in items.tolist()]

    def bound(self) -> float | None:
        return self.learner.max_mistakes if self.task.score == "mean" else None
