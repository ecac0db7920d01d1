"""The rules of apple tasting (Raman et al., 2024, Section 2.2)."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from setlearn_gym.checks import Array, Mask, binary, choice, whole_number
from setlearn_gym.core import Comparators, ItemGame
from setlearn_gym.core.item_game import best_listed, only_one, read_weights
from setlearn_gym.core.scene import Scene
from setlearn_gym.core.streams import Stream, read_horizon, uniform_items
from setlearn_gym.envs.apples.adversary import Adversary, BestSoFar, read_adversary
from setlearn_gym.envs.apples.costs import check_span, item_costs
from setlearn_gym.envs.apples.history import read_history
from setlearn_gym.envs.apples.task import AppleTask
from setlearn_gym.errors import InputError
from setlearn_gym.limits import MAX_BATCH_CELLS, MAX_HORIZON, check_limit
from setlearn_gym.task import NO_LABEL


class Streams(NamedTuple):
    """The hidden truth of an episode, with a stream for each sub-environment."""

    items: Array  # (rounds, sub-environments)
    labels: Mask  # (rounds, sub-environments)
    targets: Mask  # (sub-environments, items): the labels before any noise


class AppleGame(ItemGame):
    """The arguments and the rules of `AppleTasting-v0`, for single and vector environments alike.

    At most one of `target`, `targets`, `data` and `stream` may set the labels. The comparator is
    the hypothesis with the least total cost.

    Args:
        hypotheses: The hypothesis class: a name that `make_class` knows, a 0/1 matrix with a row
            for each hypothesis, or a `HypothesisClass`. By default "thresholds", or "stumps" with
            `data`.
        n_items: The number of items of a named class; by default 32, or the rows of `data`.
        horizon: The number of rounds in an episode; by default 200, or the length of `data` or of a
            fixed `stream`. Of those, a shorter horizon takes a prefix and a longer one is refused.
        target: The good items, as distinct indices or a mask. By default each reset draws a
            hypothesis uniformly from the class.
        targets: Masks of the items, from which each reset draws the target uniformly. Or classes,
            such as `["thresholds", "intervals"]`: a reset draws one, and the target from that. The
            comparator is still from `hypotheses`.
        noise: The probability that a round's label is flipped, from 0 to 1. With a range
            `(low, high)`, each episode draws its own level uniformly.
        data: "phishing", "breast-cancer" or a `Table`. Its rows are the items, each offered at most
            once with its features, and its labels say which are good.
        stream: The rounds themselves: a fixed pair of sequences `(items, labels)`, or a function
            `f(rng, horizon)` that returns such a pair at each reset.
        order: The order of the rows of `data`: "shuffle" draws one at each reset, and "file" keeps
            the table's.
        costs: The positive costs of a false positive and of a false negative. Each is a number, has
            a number for each item, or names a column of `data`, as in `("amount", "0.15*amount")`.
        feedback: "apple" shows a label only after an accept, and "full" shows every label.
        weights: A positive number for each item, in proportion to which the items are drawn; by
            default uniformly. The learner is not told. It cannot go with `stream` or `data`.
        delay: The number of rounds by which a label and its reward come late.
        history: A DataFrame of earlier accepted cases, with the columns of `data`. The learner gets
            them in `task.history`, and they are not scored.
        adversary: An adaptive adversary: a function `f(rng, items, labels, actions)` of the earlier
            rounds, as read-only arrays, that returns the next `(item, label)`. With `data` it
            chooses a row and its label, and may repeat rows, so any `horizon` will do. It cannot go
            with `stream`, `target`, `targets`, `weights` or `order="file"`.

    Raises:
        InputError: If an argument is invalid, or two contradict each other.
        LimitError: If a size is past its limit, or the costs or weights differ too much to add up.
    """

    task: AppleTask
    takes_noise_range = True
    item_costs: Array | None = None  # (items, 2), unless all have `task.costs`
    adversary: Adversary | None = None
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
        noise: float | tuple[float, float] = 0.0,
        data: object = None,
        stream: object = None,
        order: str = "shuffle",
        costs: object = (1.0, 1.0),
        feedback: str = "apple",
        weights: object = None,
        delay: int = 0,
        history: object = None,
        adversary: object = None,
    ) -> None:
        if hypotheses is None:
            hypotheses = "thresholds" if data is None else "stumps"
        only_one(stream=stream, target=target, targets=targets, data=data)
        if adversary is not None:
            only_one(adversary=adversary, stream=stream, target=target, targets=targets)
            if weights is not None or order == "file":
                other = "order='file'" if weights is None else "weights"
                raise InputError(f"adversary chooses the items, so it cannot go with {other}")
            self.adversary = read_adversary(adversary)
            self.truth_follows_play = True
        if choice("order", order, ("shuffle", "file")) == "file" and data is None:
            raise InputError("order is 'file', which applies to a table; give data too")
        choice("feedback", feedback, ("apple", "full"))
        super().__init__(hypotheses, n_items, target, targets, noise, data)
        self.order = order
        self.stream = None if stream is None else Stream(stream, self.n_items, binary)
        if weights is not None and (self.stream or self.table):
            raise InputError("weights say how often items are drawn, but stream and data list them")
        uneven = read_weights(weights, self.n_items)
        if uneven is None:
            self.item_probabilities = None
        else:
            self.item_probabilities = uneven / uneven.max() / (uneven / uneven.max()).sum()
        if self.stream is None and self.adversary is None:
            self.check_targets_can_be_drawn()

        width = len(self.table.feature_names) if self.table else 0
        if self.stream:
            length = self.stream.length
        elif self.table:
            length = len(self.table)
        else:
            length = None
        if self.adversary is not None and horizon is not None:
            length = None  # it may offer a row more than once
        rounds = read_horizon(horizon, length)
        given = self._read_costs(costs)
        pairs = np.atleast_2d(given)
        check_span(
            float(pairs.min()), float(pairs.max()), rounds, self._largest_total(pairs, rounds)
        )
        means = pairs.mean(axis=0).tolist()
        dearest = pairs.max(axis=0).tolist()
        self.item_costs = given if given.ndim == 2 else None
        self.task = AppleTask(
            self.hypotheses,
            self.n_items,
            rounds,
            feedback,
            (means[0], means[1]),
            width,
            whole_number("delay", delay, least=0, limit=MAX_HORIZON),
            None if history is None else read_history(history, self.table),
            None if self.item_costs is None else (dearest[0], dearest[1]),
        )
        # outcomes[action][label]
        self.outcomes = [
            [self.task.outcome(action, label) for label in (0, 1)] for action in (0, 1)
        ]

    def _read_costs(self, costs: object) -> Array:
        if self.table is None:
            return item_costs(costs, self.n_items, None, "the item {}".format)
        columns = partial(self.table.numbers, argument="a cost's column of numbers")
        return item_costs(costs, self.n_items, columns, lambda row: f"the table's case {row + 1:,}")

    def _largest_total(self, pairs: Array, rounds: int) -> float | None:
        """The largest total of either cost in an episode; None if one item can fill every round."""
        if len(pairs) == 1 or self.adversary is not None:
            return None
        if self.table is not None:  # no row comes twice
            met = np.partition(pairs, -rounds, axis=0)[-rounds:]
        elif self.stream and self.stream.items is not None:
            met = pairs[self.stream.items[:rounds]]
        else:
            return None
        with np.errstate(over="ignore"):
            return float(met.sum(axis=0).max())

    @property
    def seed_decides(self) -> str:
        if self.noise or self.adversary is not None:
            return "rounds"
        if self.order == "file" or (self.stream and self.stream.items is not None):
            return "nothing"
        if self.table is not None and self.task.horizon == self.n_items:
            return "order"
        return "rounds"

    def with_target(self, target: object) -> ItemGame:
        if self.stream:
            raise InputError("stream sets the labels, so reset cannot take a target")
        if self.adversary is not None:
            raise InputError("adversary sets the labels, so reset cannot take a target")
        return super().with_target(target)

    def draw(self, rng: np.random.Generator, copies: int) -> Streams:
        n = self.n_items
        shape = (self.task.horizon, copies)
        if self.adversary is not None:  # the environment fills these in, round by round
            return Streams(
                np.zeros(shape, np.int32), np.zeros(shape, bool), np.zeros((copies, n), bool)
            )
        if self.stream:
            items, labels = self.stream.draw(rng, *shape)
            targets = np.zeros((copies, n), dtype=bool)
            targets[labels.nonzero()[1], items[labels]] = True
        else:
            targets = self.draw_targets(rng, copies)
            items = self._draw_items(rng, copies)
            labels = targets.take(items + np.arange(0, copies * n, n, dtype=np.int32))
        return Streams(items, self.flip(rng, labels, axis=1), targets)

    def _draw_items(self, rng: np.random.Generator, copies: int) -> Array:
        n = self.n_items
        rounds = self.task.horizon
        if self.item_probabilities is not None:
            return rng.choice(n, (rounds, copies), p=self.item_probabilities)
        if self.table is None:
            return uniform_items(rng, n, (rounds, copies))
        rows = np.broadcast_to(np.arange(n, dtype=np.int32)[:, None], (n, copies))
        return (rng.permuted(rows, axis=0) if self.order == "shuffle" else rows)[:rounds]

    def observation(self, item: Any, label: Any) -> dict[str, Any]:
        """Put an observation together, for a single environment or a vector environment.

        Args:
            item: The item on offer, or an array with one for each sub-environment.
            label: The label that is shown of an earlier round, with 2 for none; or an array of
                them.

        Returns:
            A dictionary of `item` and `label`, with any `features` and `costs` of the item.
        """
        seen = {"item": item, "label": label}
        if self.table is not None:
            seen = {"features": self.table.standardised(item), "item": item, "label": label}
        if self.item_costs is not None:
            seen = {"costs": self.item_costs.take(item, axis=0), **seen}
        return seen

    def costs_of(self, items: Any) -> Any:
        """What a mistake on some items would cost.

        Args:
            items: An item, an array of items, or a slice.

        Returns:
            The costs of a false positive and of a false negative; numbers if all items share them.
        """
        if self.item_costs is None:
            return self.task.costs
        return self.item_costs[items, 0], self.item_costs[items, 1]

    def earnings(self, items: Array, accepts: Mask, labels: Mask) -> tuple[Array, Array]:
        """The rewards and the losses of many rounds, as `AppleTask.outcome` gives them for one.

        Args:
            items: The item of each round.
            accepts: Whether each was accepted.
            labels: Whether each was good.

        Returns:
            The rewards and the losses, each in the shape of `items`.
        """
        false_positive, false_negative = self.costs_of(items)
        rewards = np.where(accepts, np.where(labels, false_negative, -false_positive), 0.0)
        return rewards, false_negative * labels - rewards

    def loss(self, info: Mapping[str, Any]) -> Any:
        return info["loss"]

    def first_rounds(self, truth: Streams, rounds: int) -> Streams:
        return Streams(truth.items[:rounds], truth.labels[:rounds], truth.targets)

    def leader(self) -> BestSoFar:
        """A new tracker of the best hypothesis so far, for the regret under an `adversary`."""
        return BestSoFar(self.hypotheses, self.costs_of)

    def blank_info(self) -> dict[str, Any]:
        return {"label": NO_LABEL, "loss": 0.0}

    def comparators(self, truth: Streams) -> Comparators:
        copies, n = truth.targets.shape
        cells = truth.items + np.arange(copies) * n
        good = np.bincount(cells[truth.labels], minlength=copies * n).reshape(copies, n)
        bad = np.bincount(cells[~truth.labels], minlength=copies * n).reshape(copies, n)
        false_positive, false_negative = self.costs_of(slice(None))
        weights = good * false_negative - bad * false_positive
        listed = self.listed_for(copies)
        if listed is None:
            masks = np.array([self.hypotheses.heaviest(row) for row in weights])
        else:
            masks = best_listed(listed, weights, lambda block: block @ listed.T)
        if self.item_costs is None:
            table = np.array([result.loss for row in self.outcomes for result in row])
            losses = table[2 * masks.take(cells).astype(np.uint8) + truth.labels]
        else:
            _, losses = self.earnings(truth.items, masks.take(cells), truth.labels)
        return Comparators(masks, losses.sum(axis=0), losses)

    def counts(self, truth: Streams, copy: int, losses: Array) -> dict[str, int]:
        missed = truth.labels[: len(losses), copy][losses > 0]
        return {
            "mistakes": len(missed),
            "false_positives": int((~missed).sum()),
            "false_negatives": int(missed.sum()),
        }

    def traces(self, truth: Streams, copy: int, losses: Array) -> dict[str, Array]:
        if self.table is None:
            return {}
        items = truth.items[: len(losses), copy]
        labels = truth.labels[: len(losses), copy]
        false_positive, false_negative = self.costs_of(items)
        return {
            "accepted": labels ^ (losses > 0),
            "if_accepted": false_positive * ~labels,
            "if_refused": false_negative * labels,
        }

    @property
    def comparator_phrase(self) -> str:
        if self.adversary is None:
            stream = ""
        else:
            stream = " on each run's own stream from the adversary"
        return super().comparator_phrase + stream

    @property
    def loss_unit(self) -> float | None:
        false_positive, false_negative = self.task.costs
        if false_positive == false_negative and not self.task.dearest:
            return false_positive
        return None

    @property
    def score_format(self) -> str:
        if self.task.dearest and max(self.task.costs) * self.task.horizon >= 1e4:
            return "a loss of {:,.0f}"
        if self.loss_unit == 1:
            return "{:,.10g} mistakes"
        return super().score_format

    def scene(self, truth: Streams, observation: Any) -> Scene:
        return Scene(self.task, truth.targets, observation)

    def check_copies(self, copies: int) -> None:
        if self.adversary is not None:
            raise InputError(
                "the native vector environment cannot ask an adversary in each round; "
                'pass vectorization_mode="sync" to gym.make_vec'
            )
        super().check_copies(copies)
        check_limit(copies * self.task.horizon, MAX_BATCH_CELLS, "num_envs x horizon")
