"""The labels that the draws have shown."""

import math

import numpy as np

from setlearn_agents.algorithms.sets.base import Feedback
from setlearn_gym import SetTask

GROWTH = 1.2


def block_end(round_: int) -> int:
    """The last round of the block that follows this one. In a block, t grows by a fifth.

    >>> block_end(0), block_end(4), block_end(100)
    (1, 5, 120)
    """
    return max(round_ + 1, math.floor(GROWTH * round_))


def shown(feedback: Feedback) -> list[tuple[int, bool]]:
    """The round's items, with their labels."""
    draws = ((feedback.recall_item, True), (feedback.precision_item, feedback.label))
    return [(item, label) for item, label in draws if item is not None]


class Memory:
    """Each available item is in one of three masks."""

    def __init__(self, task: SetTask) -> None:
        self.unknown = task.available.copy()
        self.positives, self.negatives = np.zeros((2, task.n_items), dtype=bool)
        self.found = 0  # K, the number of known positives

    def note(self, item: int, label: bool) -> bool:
        """Whether the item is new."""
        if not self.unknown[item]:
            return False
        self.unknown[item] = False
        (self.positives if label else self.negatives)[item] = True
        self.found += label
        return True
