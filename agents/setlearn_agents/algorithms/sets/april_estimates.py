"""APRIL's estimates r̂, p̂ and n̂, kept up to date at a cost that does not grow with time."""

from setlearn_agents.algorithms.sets.base import Feedback
from setlearn_agents.algorithms.sets.candidates import candidates_for
from setlearn_agents.algorithms.sets.target_size import TargetSize
from setlearn_gym import SetTask
from setlearn_gym.hypotheses.frontier import Vertex


class Estimates:
    """The hypotheses left in one run of APRIL at `alpha`, and the draws that rank them."""

    def __init__(self, task: SetTask, alpha: float, recall_draws: int) -> None:
        self.alpha = alpha
        self.recall_draws = recall_draws
        self.candidates = candidates_for(task)
        self.sizer = TargetSize()
        self.target_size = 0.0  # n̂
        self.best: Vertex | None = None  # at the end of stage 2, if any hypothesis is left
        self.spare_recalls: list[int] = []
        self.seen_recall = self.seen_precision = False
        self.next_search = 0.0

    def count_recall(self, item: int | None) -> None:
        if item is not None:
            self.candidates.add(item)
            self.sizer.add_recall(item)
            self.seen_recall = True

    def count_precision(self, feedback: Feedback) -> None:
        if feedback.precision_item is not None:
            self.sizer.add_precision(feedback.label)
            self.seen_precision = True

    def set_aside(self, item: int | None) -> None:
        """Keep a recall draw for `thaw`: stage 2's filter uses the frozen r̂ of stage 1."""
        if item is not None:
            self.spare_recalls.append(item)

    def thaw(self) -> None:
        for item in self.spare_recalls:
            self.count_recall(item)
        self.seen_recall = self.seen_precision = False

    def estimate_target_size(self) -> float:
        self.target_size = self.sizer.estimate(self.candidates.draws)
        return self.target_size

    def keep(self, *, recall: float = 0, precision: float = 0) -> None:
        """Drop for good the hypotheses whose r̂ or p̂ is below these."""
        self.candidates.keep(recall, precision and precision / self.target_size)

    def densest(self) -> Vertex | None:
        """The hypothesis with the largest r̂ / size."""
        return self.candidates.best(lambda recall, size: recall / size)

    def leader(self) -> Vertex | None:
        """The hypothesis with the largest r̂ + p̂, where p̂ = r̂ n̂ / size."""
        return self.candidates.best(lambda recall, size: recall + recall * self.target_size / size)

    def score(self, hypothesis: Vertex) -> float:
        """r̂ + p̂."""
        return hypothesis.hits / self.candidates.draws * (1 + self.target_size / hypothesis.size)

    def search_is_due(self, now: int) -> bool:
        """Once both kinds of draw have come since `thaw`; on a large class, as t grows by 1%."""
        due = self.seen_recall and self.seen_precision and now >= self.next_search
        if due:
            self.next_search = now * self.candidates.growth
        return due
