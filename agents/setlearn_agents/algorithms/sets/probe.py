"""Proposition 1 of Cohen et al. (2026)."""

from setlearn_agents.algorithms.sets.base import Feedback, SetAgent


class Probe(SetAgent):
    """Play one unknown item at a time until each has a label, and then the target.

    With d items on offer its regret is at most d (Proposition 1 of Cohen et al., 2026). Under
    random feedback it has to wait for each label, and the bound is 2d in expectation.
    """

    feedbacks = ("random", "both", "precision")

    def start(self) -> None:
        self.unknown = self.task.available.copy()
        self.positives = self.nothing()
        self._choose()

    def update(self, feedback: Feedback) -> None:
        if feedback.recall_item is not None:
            self.unknown[feedback.recall_item] = False
            self.positives[feedback.recall_item] = True
        if feedback.precision_item is not None:
            self.unknown[feedback.precision_item] = False
            self.positives[feedback.precision_item] = feedback.label
        elif feedback.recall_item is None or self.task.feedback == "both":
            # What was played is not on offer, or nothing is in the target.
            self.unknown &= ~(self.play if self.played_instead is None else self.played_instead)
        if feedback.target_is_empty:
            self.unknown[:] = False
        self._choose()

    def _choose(self) -> None:
        if self.unknown.any():
            self.play = self.nothing()
            self.play[self.unknown.argmax()] = True
        else:
            self.play = self.positives

    def bound(self) -> float:
        if self.task.feedback == "random":
            wait = 1 / (1 - self.task.recall_weight)
        else:
            wait = 1
        return int(self.task.available.sum()) * wait
