"""What every set agent does with an observation."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from setlearn_agents.core.agent import Agent
from setlearn_gym import SETS, SetTask
from setlearn_gym.checks import Array, Mask

WITH_RECALL = ("random", "both", "recall")
EVERY_VARIANT = ("recall_weight", "score", "weights", "hide_available")


class Feedback(NamedTuple):
    """One round's draws, as `SetAgent.update` gets them.

    Attributes:
        recall_item: The item drawn from the target, or None if no recall draw showed one.
        precision_item: The item drawn from the played set, or None if no precision draw showed one.
        label: Whether the precision item is in the target; False if there is no such item.
        reward: The round's reward.
        target_is_empty: Whether a recall draw is known to have come up empty, which shows that the
            target is empty.
    """

    recall_item: int | None
    precision_item: int | None
    label: bool
    reward: float
    target_is_empty: bool


def decode(task: SetTask, played: Array, observation: Any, reward: float) -> Feedback:
    recall: int | None = int(observation["recall_item"])
    if recall == task.n_items:
        recall = None
    precision: int | None = int(observation["precision_item"])
    if precision == task.n_items:
        precision = None
    # With one draw a round, silence could also be a precision draw from an empty play, or from
    # one that was cut to nothing.
    if task.feedback == "random":
        empty = recall is None and precision is None and played.any() and not task.hide_available
    else:
        empty = recall is None and task.feedback != "precision"
    label = bool(observation["precision_label"] == 1)
    return Feedback(recall, precision, label, reward, bool(empty))


class SetAgent(Agent):
    """The base class of agents for set learning, which decodes the observations for you.

    A subclass keeps its next set in `self.play`: it sets that in `start`, and changes it in
    `update`.

    Attributes:
        play: The next set, as a boolean mask over the items. Unavailable items are dropped from it.
        played_instead: In `update`, the set that was really played if the round was overridden, and
            otherwise None.
        importance_weighted: If True, any `override` sets `played_instead`, even one with the same
            set, since the update would need the agent's own propensity for that set.

    Example:
        >>> import gymnasium as gym
        >>> from setlearn_agents import run_episode
        >>> class Collector(SetAgent):
        ...     def start(self):
        ...         self.play = self.nothing()
        ...     def update(self, feedback):
        ...         if feedback.recall_item is not None:
        ...             self.play[feedback.recall_item] = True
        >>> env = gym.make("PrecisionRecallSet-v0", n_items=4, target=[2], feedback="both")
        >>> run_episode(env, Collector(), seed=0).regret  # the first, empty set scores 1/2
        0.5
    """

    problems: ClassVar[tuple[str, ...]] = (SETS,)
    needs_plain_spaces = True
    importance_weighted: ClassVar[bool] = False
    task: SetTask
    play: Mask
    played_instead: Mask | None = None
    _in_round = False

    def update(self, feedback: Feedback) -> None:
        """Learn from a round's draws, and leave the next set in `self.play`.

        Args:
            feedback: The draws on `self.play`, or on `self.played_instead` if that is not None.
        """

    def nothing(self) -> Mask:
        """A new mask of the empty set, which the caller may change."""
        return np.zeros(self.task.n_items, dtype=bool)

    def act(self, observation: Any) -> Array:
        self._played = np.logical_and(self.play, self.task.available)
        self._in_round = True
        self.played_instead = None
        return self._played.view(np.int8)

    def override(self, action: Any) -> None:
        self._check_override(action)
        available = self.task.available
        self._played = np.logical_and(action, available)
        same = np.array_equal(self._played, np.logical_and(self.play, available))
        self.played_instead = None if same and not self.importance_weighted else self._played
        self.overridden |= self.played_instead is not None

    def learn(self, observation: Any, reward: float) -> None:
        self._in_round = False
        self.update(decode(self.task, self._played, observation, reward))

    def _own_draws(self, feedback: Feedback) -> Feedback:
        """What the round shows of `self.play`: a recall draw is the same whatever is played."""
        if self.played_instead is None:
            return feedback
        item = feedback.recall_item
        reward = float(item is None or self.play[item])
        return feedback._replace(precision_item=None, label=False, reward=reward)
