"""What every set agent does with an observation."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from setlearn_agents.agent import Agent
from setlearn_gym import SETS, SetTask
from setlearn_gym.checks import Array, Mask

WITH_RECALL = ("random", "both", "recall")
EVERY_VARIANT = ("recall_weight", "score", "weights", "hide_available")


class Feedback(NamedTuple):
    """One round's draws. An item is None if no draw of that kind showed one."""

    recall_item: int | None
    precision_item: int | None
    label: bool  # of the precision item
    reward: float
    target_is_empty: bool  # a recall draw is known to have come up empty


def decode(task: SetTask, played: Array, observation: Any, reward: float) -> Feedback:
    recall, precision = (
        None if (item := int(observation[kind])) == task.n_items else item
        for kind in ("recall_item", "precision_item")
    )
    # With one draw a round, silence could also be a precision draw from an empty play, or from
    # one that was cut to nothing.
    if task.feedback == "random":
        empty = recall is None and precision is None and played.any() and not task.hide_available
    else:
        empty = recall is None and task.feedback != "precision"
    return Feedback(
        recall, precision, bool(observation["precision_label"] == 1), reward, bool(empty)
    )


class SetAgent(Agent):
    """Keep the next set, a boolean mask, in `self.play`: set it in `start` and in `update`."""

    problems: ClassVar[tuple[str, ...]] = (SETS,)
    needs_plain_spaces = True
    task: SetTask
    play: Mask

    def update(self, feedback: Feedback) -> None:
        """Learn from the draws on `self.play`."""

    def nothing(self) -> Mask:
        return np.zeros(self.task.n_items, dtype=bool)

    def act(self, observation: Any) -> Array:
        self._played = np.logical_and(self.play, self.task.available)
        return self._played.view(np.int8)

    def learn(self, observation: Any, reward: float) -> None:
        self.update(decode(self.task, self._played, observation, reward))
