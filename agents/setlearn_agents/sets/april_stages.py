"""The three stages of APRIL, Algorithm 2 of Cohen et al. (2026).

Their lengths count draws, not rounds, so that one code serves both feedback models. A stage's
`play` is its next set; None is the empty set.
"""

import math

from setlearn_agents.sets.base import Feedback
from setlearn_agents.sets.candidates import candidates_for
from setlearn_agents.sets.target_size import TargetSize
from setlearn_gym import SetTask
from setlearn_gym.checks import Mask
from setlearn_gym.hypotheses import Vertex


class Screening:
    """Stages 1 and 2: drop the members of low recall, and then those of low precision.

    When it is `done`, `best` is the best member left by its estimates, or None if none is left.
    """

    def __init__(
        self, task: SetTask, alpha: float, recall_draws: int, precision_draws: int
    ) -> None:
        self.alpha, self.recall_draws, self.precision_draws = alpha, recall_draws, precision_draws
        self.candidates, self.sizer = candidates_for(task), TargetSize()
        self.play: Mask = task.available
        self.stage, self.done = 1, False
        self.best: Vertex | None = None
        self.spare_recalls: list[int] = []  # of stage 2, whose filter uses the frozen r̂ of stage 1

    def update(self, feedback: Feedback) -> None:
        if self.stage == 1:
            if feedback.recall_item is not None:
                self.candidates.add(feedback.recall_item)
            if self.candidates.draws == self.recall_draws:
                self._filter_by_recall()
            return
        if feedback.recall_item is not None:
            self.spare_recalls.append(feedback.recall_item)
        if feedback.precision_item is not None:
            self.sizer.add_precision(feedback.label)
        if self.sizer.precision_draws == self.precision_draws:
            self._filter_by_precision()

    def _filter_by_recall(self) -> None:
        self.candidates.keep(least_recall=7 * self.alpha / 8, least_density=0)  # H1
        densest = self.candidates.best(lambda recall, size: recall / size)  # N1
        if densest is None:
            self.done = True
        else:
            self.stage, self.play = 2, densest.mask
            self.sizer.play(densest)

    def _filter_by_precision(self) -> None:
        self.done = True
        self.target_size = estimate = self.sizer.estimate(self.recall_draws)  # n̂0
        if estimate:
            self.candidates.keep(least_recall=0, least_density=7 * self.alpha / 16 / estimate)  # Ĥ
            self.best = self.candidates.best(lambda recall, size: recall + recall * estimate / size)


class Refining:
    """Stage 3: play the member of Ĥ with the largest r̂ + p̂, and keep estimating."""

    def __init__(self, task: SetTask, screening: Screening, best: Vertex, *, repair: bool) -> None:
        self.candidates, self.sizer = screening.candidates, screening.sizer
        self.log_horizon, self.repair = math.log(task.horizon), repair
        self.sizer.play(best)
        self.play: Mask | None = best.mask
        for item in screening.spare_recalls:
            self._add_recall(item)
        self.seen_recall = self.seen_precision = False
        self.next_search = 0.0

    def update(self, feedback: Feedback, now: int) -> None:
        if feedback.recall_item is not None:
            self._add_recall(feedback.recall_item)
            self.seen_recall = True
        if feedback.precision_item is not None:
            self.sizer.add_precision(feedback.label)
            self.seen_precision = True
        if self.seen_recall and self.seen_precision and now >= self.next_search:
            self.next_search = now * self.candidates.growth
            self._search()

    def _add_recall(self, item: int) -> None:
        self.candidates.add(item)
        self.sizer.add_recall(item)

    def _search(self) -> None:
        estimate = self.sizer.estimate(self.candidates.draws)
        best = self.candidates.best(lambda recall, size: recall + recall * estimate / size)
        if best is None:
            return
        score = best.hits / self.candidates.draws * (1 + estimate / best.size)
        doubt = 2 * math.sqrt(self.log_horizon / self.sizer.precision_draws)
        if self.repair and score + doubt < 1:  # the empty set has r + p = 1
            self.play = None
        else:
            self.play = best.mask
            self.sizer.play(best)
