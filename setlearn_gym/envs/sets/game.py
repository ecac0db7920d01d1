"""The rules of set learning from precision and recall (Cohen et al., 2026, Section 2)."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from setlearn_gym.checks import Mask, choice, flag, frozen, item_set, number
from setlearn_gym.core import Comparators, ItemGame
from setlearn_gym.core.item_game import best_listed, read_weights
from setlearn_gym.core.scene import Scene
from setlearn_gym.core.streams import read_horizon
from setlearn_gym.envs.sets.features import Features
from setlearn_gym.envs.sets.task import SetTask
from setlearn_gym.errors import InputError
from setlearn_gym.hypotheses.frontier import best_vertex, best_weighted
from setlearn_gym.task import NO_LABEL


def either(condition: Any, yes: Any, no: int) -> Any:
    """`yes if condition else no`, for whole numbers or arrays of them, and faster than np.where."""
    return no + condition * (yes - no)


def share(hits: Any, total: Any) -> Any:
    """Precision or recall: hits / total, and 1 for an empty set."""
    empty = total == 0
    return (hits + empty) / (total + empty)


def expected_reward(hits: Any, size: Any, target_size: Any) -> Any:
    """g: the mean of precision and recall.

    >>> expected_reward(hits=3, size=4, target_size=6), expected_reward(0, 0, 6)
    (0.625, 0.5)
    """
    return (share(hits, size) + share(hits, target_size)) / 2


class SetGame(ItemGame):
    """The arguments and rules of `PrecisionRecallSet-v0`, for single and vector environments.

    At most one of `target`, `targets` and `data` may set the target. The comparator is the
    hypothesis with the highest score, g*, and a round's loss is 1 less the score of the set played.

    Args:
        hypotheses: The hypothesis class: a name that `make_class` knows, a 0/1 matrix with a row
            for each hypothesis, or a `HypothesisClass`. By default "intervals", or "stumps" with
            `data`.
        n_items: The number of items of a named class; by default 32, or the rows of `data`.
        horizon: The number of rounds in an episode; by default 200.
        target: The hidden set, as distinct indices or a mask. By default each reset draws a
            hypothesis uniformly from the class.
        targets: Masks of the items, from which each reset draws the target uniformly. Or classes,
            such as `["thresholds", "intervals"]`: a reset draws one, and the target from that. The
            comparator is still from `hypotheses`.
        noise: The probability that an item is flipped into or out of the target, once at each
            reset. With a range `(low, high)`, each episode draws its own level uniformly.
        data: "phishing", "breast-cancer" or a `Table`. Its rows are the items, and those with the
            positive label are the target.
        available: The items that can be proposed, as distinct indices or a mask; by default all. A
            given `target` must lie inside them, and any other target is cut to them.
        feedback: The draws of a round. "random" makes one, of either kind by a coin; "both" makes
            one of each; "recall" and "precision" make one of that kind.
        recall_weight: λ, strictly between 0 and 1: recall's share of the score, and the probability
            of a recall draw under "random".
        score: What regret is counted in: "mean" is λ recall + (1 − λ) precision, and "f" is the
            F-measure, 1 / (λ / recall + (1 − λ) / precision). The rewards are the same under both.
        weights: A positive number for each item, which the learner knows. Draws, precision and
            recall all go by weight. By default the items weigh the same.
        hide_available: Whether to keep `available` from the learner, whose `task.available` then
            holds every item.

    Raises:
        InputError: If an argument is invalid, or two contradict each other.
        LimitError: If a size is past its limit, or the weights differ too much to add up.
    """

    task: SetTask
    takes_noise_range = True

    def __init__(
        self,
        *,
        hypotheses: object = None,
        n_items: int | None = None,
        horizon: int | None = None,
        target: object = None,
        targets: object = None,
        noise: float | tuple[float, float] = 0.0,
        data: object = None,
        available: object = None,
        feedback: str = "random",
        recall_weight: float = 0.5,
        score: str = "mean",
        weights: object = None,
        hide_available: bool = False,
    ) -> None:
        if hypotheses is None:
            hypotheses = "intervals" if data is None else "stumps"
        horizon = read_horizon(horizon, None)
        weight = number("recall_weight", recall_weight, 0, 1, "()")
        # A round's coin, uniform in [0, 1), gives a recall draw below the first number and a
        # precision draw from the second on. The others are the two draws' shares of the reward.
        rules = {
            "random": (weight, weight, 1.0, 1.0),
            "both": (1.0, 0.0, weight, 1 - weight),
            "recall": (1.0, 1.0, 1.0, 1.0),
            "precision": (0.0, 0.0, 1.0, 1.0),
        }
        self.recall_below, self._precision_from, self._recall_pay, self._precision_pay = rules[
            choice("feedback", feedback, rules)
        ]
        super().__init__(hypotheses, n_items, target, targets, noise, data)
        self.check_targets_can_be_drawn()

        n = self.n_items
        if available is None:
            offer = frozen(np.ones(n, bool))
        else:
            offer = item_set("available", available, n)
        if not offer.any():
            raise InputError("available is empty; it must hold at least one item")
        self.available = offer
        self.all_available = bool(offer.all())
        if target is not None:
            self._check_available(self.targets)

        uneven = read_weights(weights, n)
        hidden = flag("hide_available", hide_available)
        self.weights = None if uneven is None else uneven / uneven.max()
        self.task = SetTask(
            self.hypotheses,
            n,
            horizon,
            feedback,
            frozen(np.ones(n, bool)) if hidden else offer,
            None if self.table is None else Features(self.table.columns),
            weight,
            choice("score", score, ("mean", "f")),
            uneven,
            hidden,
        )

    def _check_available(self, targets: Any) -> None:
        lost = (targets > self.available).any(axis=0)
        if lost.any():
            raise InputError(f"target holds the item {lost.argmax()}, which is not in available")

    def with_target(self, target: object) -> ItemGame:
        fixed = super().with_target(target)
        self._check_available(fixed.targets)
        return fixed

    def draw(self, rng: np.random.Generator, copies: int) -> Mask:
        return self.flip(rng, self.draw_targets(rng, copies), axis=0) & self.available

    def feedback(
        self, coin: Any, recall_item: Any, in_play: Any, precision_item: Any, in_target: Any
    ) -> tuple[dict[str, Any], Any]:
        """Make a round's observation and reward from a recall draw and a precision draw.

        A draw from an empty set has the item `n_items` and counts as a hit. In a vector environment
        each argument is an array.

        Args:
            coin: A uniform number in [0, 1), which picks the draw under `feedback="random"`.
            recall_item: The item that was drawn from the target.
            in_play: Whether the set played holds that item.
            precision_item: The item that was drawn from the set played.
            in_target: Whether the target holds that item.

        Returns:
            The observation and the reward.
        """
        none = self.n_items
        recall = coin < self.recall_below
        precision = coin >= self._precision_from
        labelled = precision & (precision_item != none)
        observation = {
            "precision_item": either(precision, precision_item, none),
            "precision_label": either(labelled, in_target, NO_LABEL),
            "recall_item": either(recall, recall_item, none),
        }
        recall_pays = recall & in_play
        precision_pays = precision & in_target
        if self._recall_pay == 1:  # one draw a round, which is paid in full
            return observation, 1.0 * (recall_pays | precision_pays)
        return observation, self._recall_pay * recall_pays + self._precision_pay * precision_pays

    def loss(self, info: Mapping[str, Any]) -> Any:
        return 1 - self.task.value(info["precision"], info["recall"])

    def first_rounds(self, truth: Mask, rounds: int) -> Mask:
        return truth

    def blank_info(self) -> dict[str, Any]:
        return {"precision": 0.0, "recall": 0.0}

    def comparators(self, truth: Mask) -> Comparators:
        listed = self.listed_for(len(truth))
        if listed is None:
            masks = np.array([self._best(target) for target in truth])
        else:
            heavy = listed if self.weights is None else listed * self.weights
            offered = heavy @ self.available
            masks = best_listed(
                listed,
                truth,
                lambda block: self._value(block @ heavy.T, offered, self._total(block)[:, None]),
            )
        scores = self._value(*map(self._total, (masks & truth, masks & self.available, truth)))
        return Comparators(
            masks, scores, np.broadcast_to(1 - scores, (self.task.horizon, len(truth)))
        )

    def _total(self, masks: Mask) -> Any:
        return (masks if self.weights is None else masks * self.weights).sum(axis=-1)

    def _value(self, hits: Any, size: Any, target_size: Any) -> Any:
        return self.task.value(share(hits, size), share(hits, target_size))

    def realizable(self, best_score: float) -> bool:
        return best_score == 1

    @property
    def score_format(self) -> str:
        return "g* = {:.3f}"

    def scene(self, truth: Mask, observation: Any) -> Scene:
        return Scene(self.task, truth, observation, self.available)

    def _best(self, target: Mask) -> Mask:
        score = partial(self._value, target_size=self._total(target).item())
        if self.weights is not None:
            hits = self.weights * target
            sizes = self.weights * self.available
            return best_weighted(self.hypotheses, hits, sizes, score)
        best = best_vertex(self.hypotheses, target, self.available, score)
        assert best is not None
        return best.mask
