"""APRIL, Algorithm 2 of Cohen et al. (2026).

A stage's length counts draws, not rounds, so that one code serves both feedback models.
"""

import math
import warnings

from setlearn_agents.algorithms.bounds import best_alpha
from setlearn_agents.algorithms.sets.april_estimates import Estimates
from setlearn_agents.algorithms.sets.base import EVERY_VARIANT, Feedback, SetAgent
from setlearn_gym.checks import flag, number
from setlearn_gym.hypotheses.frontier import Vertex

PRINTED_CONSTANT = 64


def stage_lengths(dimension: int, alpha: float, delta: float, constant: float) -> tuple[int, int]:
    """T1, in recall draws, and T2, in precision draws.

    >>> stage_lengths(2, best_alpha(2, 1000, 0.05), 0.05, PRINTED_CONSTANT)[0]
    7083
    """
    scale = constant / alpha**2
    complexity = dimension * math.log(64 * dimension / alpha**2) + math.log(4 / delta)
    return math.ceil(scale * complexity), math.ceil(scale * math.log(1 / delta))


class APRIL(SetAgent):
    """Screen the class by recall and by precision, then follow the best estimate.

    Algorithm 2 of Cohen et al. (2026). For any target its regret is Õ(d^(1/4) T^(3/4)) (Theorem 5),
    where d is the class's `vc_bound`, or 1 if that is 0. `constant` and `repair` depart from the
    paper, and `APRILPrinted` is the algorithm as printed.

    On a class of more than 2,048 hypotheses it searches only the vertices of the frontier, and only
    when t has grown by 1%. That is approximate, since the filters can make another hypothesis the
    best. A vertex must pass them on the frozen estimates; if none does, the set stays.

    Args:
        alpha: α in (0, 1]. The filters drop hypotheses with an estimated recall below 7α/8 or
            precision below 7α/16. With None it is α* of Theorem 5.
        delta: δ in (0, 1), the probability of failure that the stage lengths and α* allow for.
        constant: The leading factor of the stage lengths T1 and T2, above 0. With the paper's 64,
            stage 1 outlasts any game of fewer than about 50,000 rounds.
        repair: Whether stage 3 plays the empty set while every hypothesis left is clearly worse.
            Without that the theorem fails when `alpha` is above the class's margin.

    Raises:
        InputError: If a number is outside its range.
    """

    refuses = EVERY_VARIANT
    feedbacks = ("random", "both")

    def __init__(
        self,
        alpha: float | None = None,
        delta: float = 0.05,
        constant: float = 0.25,
        repair: bool = True,
    ) -> None:
        self.alpha = None if alpha is None else number("alpha", alpha, 0, 1, "(]")
        self.delta = number("delta", delta, 0, 1, "()")
        self.constant = number("constant", constant, ends="(]")
        self.repair = flag("repair", repair)

    def start(self) -> None:
        dimension = max(1, self.task.hypotheses.vc_bound)
        self.round = 0
        self.first_alpha = self.alpha or best_alpha(dimension, self.task.horizon, self.delta)
        self.lengths = stage_lengths(dimension, self.first_alpha, self.delta, self.constant)
        self._screen(self.first_alpha)

    def _screen(self, alpha: float) -> None:
        """Begin stage 1, with the whole class and no draws."""
        self.stage: int | None = 1  # None once it plays the empty set for good
        self.estimates = Estimates(self.task, alpha, self.lengths[0])
        self.play = self.task.available

    def update(self, feedback: Feedback) -> None:
        self.round += 1
        feedback = self._own_draws(feedback)
        if feedback.target_is_empty:
            self._give_up()
        elif self.stage == 1:
            self._stage_1(feedback)
        elif self.stage == 2:
            self._stage_2(feedback)
        elif self.stage == 3:
            self._stage_3(feedback)

    def _stage_1(self, feedback: Feedback) -> None:
        """Lines 2 to 4: play everything, and drop the hypotheses of low recall."""
        estimates = self.estimates
        estimates.count_recall(feedback.recall_item)
        if estimates.candidates.draws != self.lengths[0]:  # T1
            return
        estimates.keep(recall=7 * estimates.alpha / 8)  # H1
        densest = estimates.densest()  # N1
        if densest is None:
            self._end_screening()
            return
        self.stage = 2
        self._play(densest)

    def _stage_2(self, feedback: Feedback) -> None:
        """Lines 5 and 6: play N1, estimate the target's size, and drop those of low precision."""
        estimates = self.estimates
        estimates.set_aside(feedback.recall_item)
        estimates.count_precision(feedback)
        if estimates.sizer.precision_draws != self.lengths[1]:  # T2
            return
        if estimates.estimate_target_size() > 0:  # n̂0
            estimates.keep(precision=7 * estimates.alpha / 16)  # Ĥ
            estimates.best = estimates.leader()
        self._end_screening()

    def _end_screening(self) -> None:
        """Lines 7 to 9: begin stage 3, unless no hypothesis is left."""
        if self.estimates.best is None:
            self._give_up()
            return
        self.stage = 3
        self._play(self.estimates.best)
        self.estimates.thaw()

    def _stage_3(self, feedback: Feedback) -> None:
        """Lines 10 to 16: keep estimating, and play the hypothesis in Ĥ with the largest r̂ + p̂."""
        estimates = self.estimates
        estimates.count_recall(feedback.recall_item)
        estimates.count_precision(feedback)
        if not estimates.search_is_due(self.round):
            return
        estimates.estimate_target_size()
        leader = estimates.leader()
        if leader is None:
            return
        doubt = 2 * math.sqrt(math.log(self.task.horizon) / estimates.sizer.precision_draws)
        if self.repair and estimates.score(leader) + doubt < 1:  # the empty set has r + p = 1
            self.play = self.nothing()
        else:
            self._play(leader)

    def _play(self, hypothesis: Vertex) -> None:
        self.play = hypothesis.mask
        self.estimates.sizer.play(hypothesis)

    def _give_up(self) -> None:
        self.stage = None
        self.play = self.nothing()


class APRILPrinted(APRIL):
    """APRIL exactly as printed: the constant 64 and no repair. It warns if stage 1 cannot end.

    Args:
        alpha: α in (0, 1], which sets the filters as in `APRIL`. With None it is α* of Theorem 5.
        delta: δ in (0, 1), the probability of failure that the stage lengths and α* allow for.

    Raises:
        InputError: If a number is outside its range.
    """

    def __init__(self, alpha: float | None = None, delta: float = 0.05) -> None:
        super().__init__(alpha, delta, PRINTED_CONSTANT, repair=False)

    def start(self) -> None:
        super().start()
        rounds = self.lengths[0] * (2 if self.task.feedback == "random" else 1)
        if rounds >= self.task.horizon:
            warnings.warn(
                f"stage 1 of APRIL as printed takes about {rounds:,} rounds, but the horizon is "
                f"{self.task.horizon:,}: it will play everything throughout",
                stacklevel=3,
            )
