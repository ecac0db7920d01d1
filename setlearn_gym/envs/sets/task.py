"""What a learner of sets may know."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from setlearn_gym.checks import Array, Mask, frozen
from setlearn_gym.envs.sets.features import Features
from setlearn_gym.task import NO_LABEL, ItemTask


@dataclass(frozen=True, eq=False)
class SetTask(ItemTask):
    """The task of `PrecisionRecallSet-v0`. With `hide_available`, `available` holds every item."""

    available: Mask
    table_features: Features | None = None
    recall_weight: float = 0.5
    score: str = "mean"
    uneven_weights: Array | None = None
    hide_available: bool = False

    problem = "PrecisionRecallSet-v0"

    @cached_property
    def features(self) -> Features:
        """The table's standardised rows. Without a table, an item's position is its one feature."""
        return self.table_features or Features.of_positions(self.n_items)

    @cached_property
    def weights(self) -> Array:
        even = self.uneven_weights is None
        return frozen(np.ones(self.n_items) if even else np.asarray(self.uneven_weights))

    @property
    def variants(self) -> list[str]:
        """The arguments by which it departs from the paper's model."""
        departures = {
            "recall_weight": self.recall_weight != 0.5,
            "score": self.score != "mean",
            "weights": self.uneven_weights is not None,
            "hide_available": self.hide_available,
        }
        return [name for name, departs in departures.items() if departs]

    def value(self, precision: Any, recall: Any) -> Any:
        """g: the mean of the two, with `recall_weight` on recall; for "f", their harmonic mean."""
        weight = self.recall_weight
        if self.score == "mean":
            return weight * recall + (1 - weight) * precision
        divisor = weight * precision + (1 - weight) * recall
        return precision * recall / (divisor + (divisor == 0))

    def action_space(self) -> spaces.MultiBinary:
        return spaces.MultiBinary(self.n_items)

    def observation_space(self) -> spaces.Dict:
        return spaces.Dict({key: spaces.Discrete(none + 1) for key, none in self.silence().items()})

    def silence(self) -> dict[str, int]:
        """The observation that shows nothing."""
        n = self.n_items
        return {"precision_item": n, "precision_label": NO_LABEL, "recall_item": n}

    def reveals(self, observation: Mapping[str, Any], offered: Any) -> Iterable[tuple[Any, Any]]:
        return (
            (observation["recall_item"], 1),
            (observation["precision_item"], observation["precision_label"]),
        )

    def implied_reward(self, action: Any, observation: Any) -> float:
        # A draw that was not made, or showed no item, counts as a 1.
        item = observation["recall_item"]
        recall = bool(item == self.n_items or action[item])
        precision = bool(observation["precision_label"] != 0)
        if self.feedback == "both":
            return self.recall_weight * recall + (1 - self.recall_weight) * precision
        return float(recall and precision)

    def random_action(self, rng: np.random.Generator) -> Array:
        return rng.integers(2, size=self.n_items, dtype=np.int8) & self.available
