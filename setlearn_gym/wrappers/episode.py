"""The record of a finished episode."""

from dataclasses import dataclass, field
from typing import Any

from setlearn_gym.checks import Array, Mask
from setlearn_gym.core.game import Comparators
from setlearn_gym.envs.apples.game import Streams


@dataclass(frozen=True, eq=False)
class Episode:
    """`best_score` is the comparator's g* for sets, and its total loss for apples.

    The counts of mistakes are None for sets.
    """

    regret: float
    regret_curve: Array = field(repr=False)
    best_hypothesis: Mask = field(repr=False)
    best_score: float
    mistakes: int | None = None
    false_positives: int | None = None
    false_negatives: int | None = None


def finish(truth: Any, best: Comparators, copy: int, losses: Array) -> Episode:
    """One copy's episode, from the learner's loss in each of its rounds."""
    rounds = len(losses)
    curve = (losses - best.losses[:rounds, copy]).cumsum()
    counts: tuple[int, ...] = ()
    if isinstance(truth, Streams):
        missed = truth.labels[:rounds, copy][losses > 0]
        counts = (len(missed), int((~missed).sum()), int(missed.sum()))
    mask, score = best.masks[copy].copy(), float(best.scores[copy])
    return Episode(float(curve[-1]), curve, mask, score, *counts)
