"""What a learner in apple tasting may know."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from setlearn_gym.envs.apples.history import History
from setlearn_gym.errors import InputError
from setlearn_gym.task import NO_LABEL, ItemTask


class Outcome(NamedTuple):
    shown: int
    reward: float
    loss: float


@dataclass(frozen=True, eq=False)
class AppleTask(ItemTask):
    """What a learner may know in `AppleTasting-v0`, which keeps it as `env.unwrapped.task`.

    Attributes:
        hypotheses: The hypothesis class; a hypothesis is a guess at which items are good.
        n_items: The number of items, which are numbered from 0. In a table they are its rows.
        horizon: The number of rounds in an episode, T.
        feedback: "apple" if only an accept shows the label, or "full" if every label is shown.
        costs: The costs of a false positive and of a false negative. If each item has its own,
            these are their means.
        n_features: The length of an observation's `features`, which is 0 without a table.
        delay: The number of rounds by which a label and its reward come late.
        history: The `features` and `labels` of cases accepted before the episode, or None.
        dearest: If each item has its own costs, the largest of either kind; otherwise None.
    """

    costs: tuple[float, float]
    n_features: int
    delay: int = 0
    history: History | None = field(default=None, repr=False)
    dearest: tuple[float, float] | None = None

    problem = "AppleTasting-v0"
    offers_items = True

    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(2)

    def observation_space(self) -> spaces.Dict:
        parts: dict[str, spaces.Space[Any]] = {
            "item": spaces.Discrete(self.n_items),
            "label": spaces.Discrete(3),
        }
        if self.n_features:
            largest = math.sqrt(self.n_items) + 1  # no standard score among n values can be larger
            parts["features"] = spaces.Box(-largest, largest, (self.n_features,), np.float32)
        if self.dearest:
            parts["costs"] = spaces.Box(np.zeros(2), np.array(self.dearest), dtype=np.float64)
        return spaces.Dict(parts)

    def outcome(self, taste: int, label: int, costs: Any = None) -> Outcome:
        """What a round shows, pays and costs.

        A discard pays 0 whatever the label, since -1 for a mistake would give the label away. The
        loss differs from -reward by the false-negative cost of each good item, which no policy
        changes.

        Args:
            taste: 1 if the item is accepted, and 0 if it is discarded.
            label: 1 if the item is good, and 0 if it is bad.
            costs: The item's costs of a false positive and a false negative; by default the task's.

        Returns:
            A named tuple of the label that is `shown` (2 for none), the `reward` and the `loss`.
        """
        if costs is None:
            false_positive, false_negative = self.costs
        else:
            false_positive, false_negative = costs
        if taste:
            reward = false_negative if label else -false_positive
        else:
            reward = 0.0
        shown = label if taste or self.feedback == "full" else NO_LABEL
        return Outcome(shown, reward, false_negative * label - reward)

    def reveals(self, observation: Mapping[str, Any], offered: Any) -> Iterable[tuple[Any, Any]]:
        return ((offered, observation["label"]),)

    def implied_reward(self, action: Any, observation: Any) -> float:
        if self.dearest:
            raise InputError("the reward depends on the costs of the item on offer; use reward_for")
        return self.reward_for({}, action, observation)

    def reward_for(self, offer: Any, action: Any, observation: Any) -> float:
        good = int(observation["label"] == 1)
        return float(self.outcome(int(action), good, offer.get("costs")).reward)

    def random_action(self, rng: np.random.Generator) -> int:
        return int(rng.random() < 0.5)
