"""The rules of set learning for many users, an open direction of Cohen et al. (2026)."""

import copy
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from setlearn_gym.checks import Array, Mask, as_array, binary, frozen, number, whole_number, wrong
from setlearn_gym.core import Comparators, Game
from setlearn_gym.core.deferred import Deferred, DeferredComparators
from setlearn_gym.envs.sets.game import SetGame
from setlearn_gym.envs.users.scene import UserScene
from setlearn_gym.envs.users.task import UserTask
from setlearn_gym.errors import InputError
from setlearn_gym.limits import MAX_BATCH_CELLS, MAX_USER_CELLS, MAX_USERS, check_limit

DEFAULT_HORIZON = 2_000
DEFAULT_TYPES = 4


class Population(NamedTuple):
    """The hidden truth of an episode, with users of its own for each sub-environment."""

    users: Array  # (rounds, sub-environments): whose turn it is
    targets: Mask  # (sub-environments, users, items)


class UserGame(Game):
    """The arguments and the rules of `ManyUserSet-v0`, for single and vector environments alike.

    The comparator gives each user their own best hypothesis.

    Args:
        users: The number of users, whose targets each reset draws; or their targets, as a 0/1
            matrix with a row for each user and a column for each item, such as `user_targets`
            makes.
        types: For a number of users, how many hypotheses each reset draws; each user then gets one
            of them at random as their target. By default 4.
        hypotheses: The hypothesis class: a name that `make_class` knows, a 0/1 matrix with a row
            for each hypothesis, or a `HypothesisClass`.
        n_items: The number of items of a named class; by default 32, or the columns of `users`.
        horizon: The number of rounds in an episode, over all users together; by default 2,000.
        noise: The probability that an item is flipped into or out of a user's target, once at each
            reset.
        feedback: The draws of a round. "random" makes a recall draw or a precision draw by a coin;
            "both" makes one of each; "recall" and "precision" make one of that kind.
        recall_weight: λ, strictly between 0 and 1: recall's share of the score, and the probability
            of a recall draw under "random".
        score: What regret is counted in: "mean" is λ recall + (1 − λ) precision, and "f" is the
            F-measure with the same weights.

    Raises:
        InputError: If an argument is invalid, or two contradict each other.
        LimitError: If a size is past its limit, such as 1,000,000 users or 100,000,000 for users ×
            items.
    """

    task: UserTask
    comparator_phrase = "each user's own best hypothesis"
    score_format = "a mean g* of {:.3f}"

    def __init__(
        self,
        *,
        users: object = 40,
        types: int | None = None,
        hypotheses: object = "powerset",
        n_items: int | None = None,
        horizon: int | None = None,
        noise: float = 0.0,
        feedback: str = "random",
        recall_weight: float = 0.5,
        score: str = "mean",
    ) -> None:
        self.targets = None if isinstance(users, Real) else _matrix("users", users)
        if self.targets is None:
            n_users = whole_number("users", users, limit=MAX_USERS)
            self.types = whole_number("types", DEFAULT_TYPES if types is None else types)
        elif types is not None:
            raise InputError("types applies to a number of users, but users is a matrix")
        else:
            n_users, width = self.targets.shape
            if n_items not in (None, width):
                raise wrong("n_items", n_items, f"{width}, the width of users")
            n_items = width if isinstance(hypotheses, str) else n_items
        self.each = SetGame(
            hypotheses=hypotheses,
            n_items=n_items,
            horizon=DEFAULT_HORIZON if horizon is None else horizon,
            target=None if self.targets is None else [],  # so that the class need not draw one
            feedback=feedback,
            recall_weight=recall_weight,
            score=score,
        )
        self.n_items = self.each.n_items
        self.noise = number("noise", noise, 0, 1)
        if self.targets is None:
            check_limit(max(n_users, self.types) * self.n_items, MAX_USER_CELLS, "users x n_items")
        elif self.targets.shape[1] != self.n_items:
            raise InputError(
                f"users has {self.targets.shape[1]} items, but hypotheses has {self.n_items}"
            )
        self.task = UserTask(self.each.task, n_users, self.each.task.horizon)

    def draw(self, rng: np.random.Generator, copies: int) -> Population:
        n_users = self.task.n_users
        n = self.n_items
        if self.targets is None:
            types = self.task.hypotheses.samples(rng, copies * self.types)
            chosen = rng.integers(self.types, size=(copies, n_users))
            targets = types[chosen + self.types * np.arange(copies)[:, None]]
        else:
            targets = np.broadcast_to(self.targets, (copies, n_users, n))
        if self.noise:
            targets = targets.copy()
            for block in np.array_split(targets.reshape(-1, n), 1 + targets.size // 1_000_000):
                block ^= rng.random(block.shape) < self.noise
        return Population(rng.integers(n_users, size=(self.task.horizon, copies)), targets)

    def with_target(self, target: object) -> "UserGame":
        fixed = copy.copy(self)
        fixed.targets = _matrix("target", target)
        shape = (self.task.n_users, self.n_items)
        if fixed.targets.shape != shape:
            raise wrong("the shape of target", fixed.targets.shape, f"{shape}: users by items")
        return fixed

    def first_rounds(self, truth: Population, rounds: int) -> Population:
        return Population(truth.users[:rounds], truth.targets)

    def blank_info(self) -> dict[str, Any]:
        return self.each.blank_info()

    def loss(self, info: Mapping[str, Any]) -> Any:
        return self.each.loss(info)

    def comparators(self, truth: Population) -> Comparators:
        # Regret needs only the users who come. The others wait until `members` is read.
        turns = np.arange(len(truth.targets)), truth.users
        came = np.zeros(truth.targets.shape[:2], dtype=bool)
        came[turns] = True
        members = np.array(truth.targets, dtype=bool, order="C")
        scores = np.empty(came.shape)
        members[came], scores[came] = self._best_of_each(members[came])
        by_round = scores[turns]
        figures = by_round.mean(axis=0), 1 - by_round
        if came.all():
            return Comparators(members, *figures)
        deferred: Any = Deferred(members, ~came, self._best_members)
        return DeferredComparators(deferred, *figures)

    def _best_members(self, targets: Mask) -> Mask:
        return self._best_of_each(targets)[0]

    def _best_of_each(self, targets: Mask) -> tuple[Mask, Array]:
        members = np.empty_like(targets)
        scores = np.empty(len(targets))
        known: dict[bytes, tuple[Mask, float]] = {}  # users often share a target
        for place, target in enumerate(targets):
            key = np.packbits(target).tobytes()
            if key not in known:
                known[key] = self._best(target)
            members[place], scores[place] = known[key]
        return members, scores

    def _best(self, target: Mask) -> tuple[Mask, float]:
        if np.array_equal(self.task.hypotheses.heaviest(2.0 * target - 1), target):
            return target, 1.0
        best = self.each.comparators(target[None])
        return best.members[0], float(best.scores[0])

    def realizable(self, best_score: float) -> bool:
        return best_score == 1

    def describe(self, member: Mask) -> str:
        return f"one of {self.task.hypotheses!r} for each of {len(member):,}"

    def scene(self, truth: Population, observation: Any) -> UserScene:
        return UserScene(self.task, truth.targets, truth.users)

    def check_copies(self, copies: int) -> None:
        rows = max(self.task.n_users, self.types if self.targets is None else 0)
        check_limit(copies * rows * self.n_items, MAX_USER_CELLS, "num_envs x users x n_items")
        check_limit(copies * self.task.horizon, MAX_BATCH_CELLS, "num_envs x horizon")


def _matrix(name: str, given: object) -> Mask:
    expected = "a 0/1 matrix with one row for each user" + ", or a number" * (name == "users")
    array = as_array(name, given, expected)
    if array.ndim != 2 or not array.size:
        raise wrong(name, given, expected)
    check_limit(len(array), MAX_USERS, f"the number of rows in {name}")
    check_limit(array.size, MAX_USER_CELLS, f"the number of cells in {name}")
    return frozen(binary(name, array))
