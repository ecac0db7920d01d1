"""What a taster of apples may know."""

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
    """The task of `AppleTasting-v0`. `n_features` is 0 without a table.

    If each item has its own costs, `costs` has their means and `dearest` their largest.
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
            reach = math.sqrt(self.n_items) + 1  # no standard score among n values can be larger
            parts["features"] = spaces.Box(-reach, reach, (self.n_features,), np.float32)
        if self.dearest:
            parts["costs"] = spaces.Box(np.zeros(2), np.array(self.dearest), dtype=np.float64)
        return spaces.Dict(parts)

    def outcome(self, taste: int, label: int, costs: Any = None) -> Outcome:
        """What a round shows, pays and costs.

        A discard pays 0 whatever the label, since -1 for a mistake would give the label away. The
        loss differs from -reward by the false-negative cost of each good apple, which no policy
        changes.
        """
        false_positive, false_negative = self.costs if costs is None else costs
        reward = (false_negative if label else -false_positive) if taste else 0.0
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
