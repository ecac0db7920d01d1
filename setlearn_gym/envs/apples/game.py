"""The rules of apple tasting (Raman et al., 2024, Section 2.2)."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from setlearn_gym.checks import (
    Array,
    Mask,
    as_array,
    binary,
    choice,
    wrong,
)
from setlearn_gym.core import Comparators, ItemGame
from setlearn_gym.core.item_game import best_listed, only_one, read_weights
from setlearn_gym.core.scene import Scene
from setlearn_gym.core.streams import Stream, read_horizon, uniform_items
from setlearn_gym.envs.apples.task import AppleTask
from setlearn_gym.errors import InputError, LimitError
from setlearn_gym.limits import MAX_BATCH_CELLS, MAX_COST_SPAN, check_limit
from setlearn_gym.task import NO_LABEL


class Streams(NamedTuple):
    items: Array  # (rounds, copies)
    labels: Mask  # (rounds, copies)
    targets: Mask  # (copies, items): the labels before any noise


class AppleGame(ItemGame):
    task: AppleTask
    headings: ClassVar[Mapping[str, str]] = {
        "false_positives": "false +",
        "false_negatives": "false -",
    }

    def __init__(
        self,
        *,
        hypotheses: object = None,
        n_items: int | None = None,
        horizon: int | None = None,
        target: object = None,
        targets: object = None,
        noise: float = 0.0,
        data: object = None,
        stream: object = None,
        order: str = "shuffle",
        costs: object = (1.0, 1.0),
        feedback: str = "apple",
        weights: object = None,
    ) -> None:
        if hypotheses is None:
            hypotheses = "thresholds" if data is None else "stumps"
        only_one(stream=stream, target=target, targets=targets, data=data)
        if choice("order", order, ("shuffle", "file")) == "file" and data is None:
            raise InputError("order is 'file', which applies to a table; give data too")
        choice("feedback", feedback, ("apple", "full"))
        super().__init__(hypotheses, n_items, target, targets, noise, data)
        self.order = order
        self.stream = None if stream is None else Stream(stream, self.n_items, binary)
        if weights is not None and (self.stream or self.table):
            raise InputError("weights say how often items are drawn, but stream and data list them")
        uneven = read_weights(weights, self.n_items)
        self.chances = (
            None if uneven is None else uneven / uneven.max() / (uneven / uneven.max()).sum()
        )
        if self.stream is None:
            self.check_targets_can_be_drawn()

        width = len(self.table.feature_names) if self.table else 0
        length = self.stream.length if self.stream else len(self.table) if self.table else None
        rounds = read_horizon(horizon, length)
        self.task = AppleTask(
            self.hypotheses, self.n_items, rounds, feedback, read_costs(costs, rounds), width
        )
        # outcomes[taste][label]
        self.outcomes = [[self.task.outcome(taste, label) for label in (0, 1)] for taste in (0, 1)]

    def with_target(self, target: object) -> ItemGame:
        if self.stream:
            raise InputError("stream sets the labels, so reset cannot take a target")
        return super().with_target(target)

    def draw(self, rng: np.random.Generator, copies: int) -> Streams:
        n, shape = self.n_items, (self.task.horizon, copies)
        if self.stream:
            items, labels = self.stream.draw(rng, *shape)
            targets = np.zeros((copies, n), dtype=bool)
            targets[labels.nonzero()[1], items[labels]] = True
        else:
            targets = self.draw_targets(rng, copies)
            items = self._draw_items(rng, copies)
            labels = targets.take(items + np.arange(0, copies * n, n, dtype=np.int32))
        return Streams(items, self.flip(rng, labels), targets)

    def _draw_items(self, rng: np.random.Generator, copies: int) -> Array:
        n, rounds = self.n_items, self.task.horizon
        if self.chances is not None:
            return rng.choice(n, (rounds, copies), p=self.chances)
        if self.table is None:
            return uniform_items(rng, n, (rounds, copies))
        rows = np.broadcast_to(np.arange(n, dtype=np.int32)[:, None], (n, copies))
        return (rng.permuted(rows, axis=0) if self.order == "shuffle" else rows)[:rounds]

    def observation(self, item: Any, label: Any) -> dict[str, Any]:
        if self.table is None:
            return {"item": item, "label": label}
        return {"features": self.table.standardised(item), "item": item, "label": label}

    def loss(self, info: Mapping[str, Any]) -> Any:
        return info["loss"]

    def first_rounds(self, truth: Streams, rounds: int) -> Streams:
        return Streams(truth.items[:rounds], truth.labels[:rounds], truth.targets)

    def blank_info(self) -> dict[str, Any]:
        return {"label": NO_LABEL, "loss": 0.0}

    def comparators(self, truth: Streams) -> Comparators:
        copies, n = truth.targets.shape
        cells = truth.items + np.arange(copies) * n
        good, rotten = (
            np.bincount(cells[chosen], minlength=copies * n).reshape(copies, n)
            for chosen in (truth.labels, ~truth.labels)
        )
        weights = good * self.outcomes[1][1].reward + rotten * self.outcomes[1][0].reward
        listed = self.listed_for(copies)
        if listed is None:
            masks = np.array([self.hypotheses.heaviest(row) for row in weights])
        else:
            masks = best_listed(listed, weights, lambda block: block @ listed.T)
        table = np.array([result.loss for row in self.outcomes for result in row])
        losses = table[2 * masks.take(cells).astype(np.uint8) + truth.labels]
        return Comparators(masks, losses.sum(axis=0), losses)

    def counts(self, truth: Streams, copy: int, losses: Array) -> dict[str, int]:
        missed = truth.labels[: len(losses), copy][losses > 0]
        return {
            "mistakes": len(missed),
            "false_positives": int((~missed).sum()),
            "false_negatives": int(missed.sum()),
        }

    @property
    def loss_unit(self) -> float | None:
        false_positive, false_negative = self.task.costs
        return false_positive if false_positive == false_negative else None

    @property
    def score_format(self) -> str:
        return "{:,.10g} mistakes" if self.loss_unit == 1 else super().score_format

    def scene(self, truth: Streams, observation: Any) -> Scene:
        return Scene(self.task, truth.targets, observation)

    def check_copies(self, copies: int) -> None:
        super().check_copies(copies)
        check_limit(copies * self.task.horizon, MAX_BATCH_CELLS, "num_envs x horizon")


def read_costs(costs: object, horizon: int = 1) -> tuple[float, float]:
    expected = "two positive numbers: of a false positive and of a false negative"
    array = as_array("costs", costs, expected)
    if array.shape != (2,) or not (np.isfinite(array) & (array > 0)).all():
        raise wrong("costs", costs, expected)
    low, high = sorted(map(float, array))
    if high * horizon > min(MAX_COST_SPAN * low, 1e300):  # a sum would swallow the smaller cost
        raise LimitError(
            f"costs of {low:g} and {high:g} cannot be added up exactly over {horizon:,} rounds: "
            f"their ratio times the rounds must stay below {MAX_COST_SPAN:g}, and their sum finite"
        )
    return float(array[0]), float(array[1])
