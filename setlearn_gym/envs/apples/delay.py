"""Labels and rewards that come late."""

from collections import deque
from typing import Any

from setlearn_gym.task import NO_LABEL


class Pending:
    """The pending labels and rewards of one episode, in a single or a vector environment."""

    def __init__(self, delay: int) -> None:
        self.delay = delay
        self.waiting: deque[tuple[Any, Any]] = deque()

    def exchange(self, shown: Any, reward: Any, last: bool) -> tuple[Any, Any]:
        """Take in this round's label and reward, and give out those that are due.

        A reward waits with its label, which it would tell. The `last` round pays all that is left.
        """
        self.waiting.append((shown, reward))
        if len(self.waiting) > self.delay:
            shown, reward = self.waiting.popleft()
        else:
            shown = 0 * shown + NO_LABEL
            reward = 0.0 * abs(reward)  # -0.0 would tell the label
        if last:
            reward = sum((late for _, late in self.waiting), reward)
        return shown, reward
