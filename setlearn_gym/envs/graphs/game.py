"""The rules of prediction under a feedback graph, an open direction of Raman et al. (2024)."""

import copy
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from setlearn_gym.checks import Array, as_array, frozen, number, wrong
from setlearn_gym.core import Comparators, Game
from setlearn_gym.core.streams import Stream, read_horizon, uniform_items
from setlearn_gym.dimensions.graphs import make_graph
from setlearn_gym.envs.graphs.scene import GraphScene
from setlearn_gym.envs.graphs.task import NOT_SHOWN, GraphTask
from setlearn_gym.errors import InputError
from setlearn_gym.limits import MAX_BATCH_CELLS, MAX_CELLS, check_limit


class Labelled(NamedTuple):
    """The hidden truth of an episode, with a stream for each sub-environment."""

    items: Array  # (rounds, sub-environments)
    labels: Array  # (rounds, sub-environments)


class GraphGame(Game):
    """The arguments and the rules of `FeedbackGraph-v0`, for single and vector environments alike.

    A wrong label costs 1, and the comparator is the hypothesis with the fewest mistakes.

    Args:
        graph: Whose losses a prediction shows: under "bandit" its own, under "full" all, and under
            "blind" none. Under "revealing" the label 0 shows all, under "apple" the label 1 shows
            both of two, and the others show none. Or a square 0/1 matrix, whose row a marks the
            losses that predicting a shows.
        n_labels: The number of labels of a named graph, from 2 to 100; by default 3, but "apple"
            always has 2.
        hypotheses: A matrix of labels, with a row for each hypothesis and a column for each item.
            By default there is one item, and a constant hypothesis for each label.
        horizon: The number of rounds in an episode; by default 200, or the length of a fixed
            `stream`. Of that, a shorter horizon takes a prefix and a longer one is refused.
        noise: The probability that a round's label is replaced by one of the others, uniformly.
        stream: The rounds themselves: a fixed pair of sequences `(items, labels)`, or a function
            `f(rng, horizon)` that returns such a pair at each reset. By default the items are
            uniform, and a hypothesis that is drawn at each reset labels them.

    Raises:
        InputError: If an argument is invalid, or two contradict each other.
        LimitError: If a size is past its limit, such as 100 labels or 10,000,000 rounds.
    """

    task: GraphTask
    headings: ClassVar[Mapping[str, str]] = {"mistakes": "mistakes"}
    comparator_phrase = "the best hypothesis in hindsight"
    score_format = "{:,.10g} mistakes"

    def __init__(
        self,
        *,
        graph: object = "bandit",
        n_labels: int | None = None,
        hypotheses: object = None,
        horizon: int | None = None,
        noise: float = 0.0,
        stream: object = None,
    ) -> None:
        matrix = make_graph(graph, n_labels)
        self.n_labels = len(matrix)
        self.noise = number("noise", noise, 0, 1)
        constants = np.arange(self.n_labels)[:, None]
        self.targets = self._labels(
            "hypotheses", constants if hypotheses is None else hypotheses, 2
        )
        n_items = self.targets.shape[1]
        self.stream = None if stream is None else Stream(stream, n_items, self._labels)
        rounds = read_horizon(horizon, self.stream.length if self.stream else None)
        self.task = GraphTask(matrix, self.targets, rounds)

        # By action and label: what is shown, and what is paid.
        losses = 1 - np.eye(self.n_labels, dtype=np.int64)
        self.shown = np.where(matrix[:, None], losses, NOT_SHOWN)
        if self.task.payments is None:
            self.rewards = 0.0 * losses
        else:
            self.rewards = self.task.payments @ losses

    def _labels(self, name: str, given: object, ndim: int = 1) -> Array:
        shape = "a matrix, hypotheses by items," if ndim == 2 else "a row"
        expected = f"{shape} of labels from 0 to {self.n_labels - 1}"
        array = as_array(name, given, expected)
        check_limit(array.size, MAX_CELLS, f"the number of cells in {name}")
        if array.ndim != ndim or not array.size or not np.isin(array, range(self.n_labels)).all():
            raise wrong(name, given, expected)
        return frozen(array.astype(np.uint8))

    def draw(self, rng: np.random.Generator, copies: int) -> Labelled:
        shape = (self.task.horizon, copies)
        if self.stream:
            items, labels = self.stream.draw(rng, *shape)
        else:
            drawn = rng.integers(len(self.targets), size=copies)
            items = uniform_items(rng, self.task.n_items, shape)
            labels = self.targets[drawn, items]
        if self.noise:  # a label becomes one of the others, uniformly
            flips = rng.random(shape) < self.noise
            labels = (labels + flips * rng.integers(1, self.n_labels, shape)) % self.n_labels
        return Labelled(items, labels)

    def with_target(self, target: object) -> "GraphGame":
        if self.stream:
            raise InputError("stream sets the labels, so reset cannot take a target")
        fixed = copy.copy(self)
        fixed.targets = self._labels("target", target)[None]
        if fixed.targets.shape[1] != self.task.n_items:
            raise wrong("target", target, f"a label for each of {self.task.n_items} items")
        return fixed

    def first_rounds(self, truth: Labelled, rounds: int) -> Labelled:
        return Labelled(truth.items[:rounds], truth.labels[:rounds])

    def blank_info(self) -> dict[str, Any]:
        return {"label": self.n_labels, "loss": 0.0}

    def loss(self, info: Mapping[str, Any]) -> Any:
        return info["loss"]

    def comparators(self, truth: Labelled) -> Comparators:
        pairs = zip(truth.items.T, truth.labels.T, strict=True)
        members = np.array([self._best(items, labels) for items, labels in pairs])
        losses = 1.0 * (members[np.arange(len(members)), truth.items] != truth.labels)
        return Comparators(members, losses.sum(axis=0), losses)

    def _best(self, items: Array, labels: Array) -> Any:
        cases, times = np.unique(
            items.astype(np.int64) * self.n_labels + labels, return_counts=True
        )
        hypotheses = self.task.hypotheses
        right = np.zeros(len(hypotheses), dtype=np.int64)
        step = max(1, 5_000_000 // len(hypotheses))
        for at in range(0, len(cases), step):
            seen, label = np.divmod(cases[at : at + step], self.n_labels)
            right += (hypotheses[:, seen] == label) @ times[at : at + step]
        return hypotheses[right.argmax()]

    def counts(self, truth: Labelled, copy: int, losses: Array) -> dict[str, int]:
        return {"mistakes": int(losses.sum())}

    def describe(self, member: Array) -> str:
        if member.min() == member.max():
            return f"always {member[0]}"
        return f"hypothesis {(self.task.hypotheses == member).all(axis=1).argmax()}"

    def scene(self, truth: Labelled, observation: Any) -> GraphScene:
        return GraphScene(self.task, truth.labels)

    def check_copies(self, copies: int) -> None:
        widest = max(self.task.horizon, self.task.n_items)
        check_limit(
            copies * widest, MAX_BATCH_CELLS, "num_envs x the larger of horizon and n_items"
        )
