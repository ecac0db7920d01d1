"""APRIL, Algorithm 2 of Cohen et al. (2026). Its stages are in april_stages.py."""

import math
import warnings

from setlearn_agents.bounds import best_alpha
from setlearn_agents.sets.april_stages import Refining, Screening
from setlearn_agents.sets.base import Feedback, SetAgent
from setlearn_gym.checks import number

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

    For any target its regret is Õ(d^(1/4) T^(3/4)) (Theorem 5). It departs from the paper thus:

    - `constant` replaces the leading 64 of T1 and T2, with which stage 1 outlasts any game of
      fewer than about 50,000 rounds.
    - With `repair`, stage 3 plays the empty set while every member left is clearly worse than it.
      Without that the theorem fails when `alpha` is above the class's margin.
    - On a class of more than 2,048 members it searches only the vertices of the frontier, and only
      when t has grown by 1%. That is approximate, since the filters can make another member the
      best. A vertex must pass them on the frozen estimates; if none does, the set stays.

    `alpha` is α* by default, and d is the class's `vc_bound`, or 1 if that is 0.
    """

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
        self.repair = repair

    def start(self) -> None:
        dimension = max(1, self.task.hypotheses.vc_bound)
        self.round = 0
        self.first_alpha = self.alpha or best_alpha(dimension, self.task.horizon, self.delta)
        self.lengths = stage_lengths(dimension, self.first_alpha, self.delta, self.constant)
        self.screen(self.first_alpha)

    def screen(self, alpha: float) -> None:
        """Begin stage 1 afresh."""
        screening = Screening(self.task, alpha, *self.lengths)
        self.stage: Screening | Refining | None = screening
        self.play = screening.play

    def screened(self, screening: Screening) -> None:
        """Stage 2 has ended."""
        best = screening.best
        self.stage = best and Refining(self.task, screening, best, repair=self.repair)

    def update(self, feedback: Feedback) -> None:
        self.round += 1
        if feedback.target_is_empty:
            self.stage = None
        elif isinstance(self.stage, Refining):
            self.stage.update(feedback, self.round)
        elif self.stage:
            self.stage.update(feedback)
            if self.stage.done:
                self.screened(self.stage)
        play = self.stage.play if self.stage else None
        self.play = self.nothing() if play is None else play


class APRILPrinted(APRIL):
    """APRIL exactly as printed: the constant 64 and no repair. It warns if stage 1 cannot end."""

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
