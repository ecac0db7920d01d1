"""A rule that is given, such as the one in use today."""

from typing import Any

import numpy as np

from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_gym import InputError
from setlearn_gym.checks import as_array, wrong


class Fixed(AppleAgent):
    """Accept the rows that a given rule accepts, and never learn.

    It puts an existing policy, such as the one in use today, into a comparison.

    Args:
        accept: 1 to accept or 0 to discard, for each item or each labelled row of the table.
            `reset` refuses a task with another number of items.

    Raises:
        InputError: If `accept` is not a sequence of zeros and ones.
    """

    deterministic = True
    ignores_costs = ignores_history = False

    def __init__(self, accept: Any) -> None:
        expected = "0 or 1 for each row"
        self.accept = as_array("accept", accept, expected).copy()
        if self.accept.ndim != 1 or not np.isin(self.accept, (0, 1)).all():
            raise wrong("accept", accept, expected)

    def start(self) -> None:
        if len(self.accept) != self.task.n_items:
            raise InputError(
                f"fixed has a decision for {len(self.accept):,} rows, but the task has "
                f"{self.task.n_items:,}; rows without a label are not among them"
            )

    def decide(self, item: int) -> bool:
        return bool(self.accept[item])
