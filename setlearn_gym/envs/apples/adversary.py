"""An adaptive adversary, which chooses each round after it has seen the earlier ones."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from setlearn_gym.checks import Array, Mask, frozen, wrong
from setlearn_gym.errors import InputError
from setlearn_gym.hypotheses import HypothesisClass

Adversary = Callable[[np.random.Generator, Array, Array, Array], tuple[Any, Any]]
_FORM = "a function f(rng, items, labels, actions) that returns the next (item, label)"


def read_adversary(given: Any) -> Adversary:
    if not callable(given):
        raise wrong("adversary", given, _FORM)
    adversary: Adversary = given
    try:
        signature = inspect.signature(given)
    except (TypeError, ValueError):  # a compiled function may have none
        return adversary
    try:
        signature.bind(*range(4))
    except TypeError:
        names = ", ".join(signature.parameters)
        raise InputError(f"adversary must be {_FORM}, but it takes ({names})") from None
    return adversary


class Opponent:
    """An adversary in one episode. It sees arrays of its own, so it cannot change the truth."""

    def __init__(
        self, adversary: Adversary, n_items: int, flips: Mask, rng: np.random.Generator
    ) -> None:
        self._adversary = adversary
        self._n_items = n_items
        self._flips = flips
        self._rng = np.random.default_rng(rng.integers(2**63))
        self._past = np.zeros((3, len(flips)), dtype=np.int64)  # items, labels and actions

    def choose(self, truth: Any, now: int, last_action: bool = False) -> tuple[int, int]:
        """The item and the label of the round `now`, which it also writes into the `truth`."""
        if now:
            self._past[2, now - 1] = last_action
        past = frozen(self._past[:, :now])
        item, meant = self._checked(self._adversary(self._rng, past[0], past[1], past[2]), now)
        label = meant ^ self._flips.item(now)
        self._past[0, now] = item
        self._past[1, now] = label
        truth.items[now, 0] = item
        truth.labels[now, 0] = label
        truth.targets[0, item] = meant
        return item, label

    def _checked(self, answer: Any, now: int) -> tuple[int, int]:
        pair = answer.tolist() if isinstance(answer, np.ndarray) else answer
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise wrong(f"adversary's answer for round {now + 1:,}", pair, "a pair (item, label)")
        item, label = (p.tolist() if isinstance(p, np.ndarray | np.generic) else p for p in pair)
        if type(item) is bool or not isinstance(item, int) or not 0 <= item < self._n_items:
            expected = f"a whole number from 0 to {self._n_items - 1}"
            raise wrong(f"adversary's item for round {now + 1:,}", item, expected)
        if not isinstance(label, int | float) or label not in (0, 1):
            raise wrong(f"adversary's label for round {now + 1:,}", label, "0 or 1")
        return int(item), int(label)


class BestSoFar:
    """The best hypothesis of the rounds so far. The argmax oracle is called only when it errs."""

    def __init__(self, hypotheses: HypothesisClass, costs_of: Callable[[int], Any]) -> None:
        self._hypotheses = hypotheses
        self._costs_of = costs_of
        self._if_accepted = np.zeros(hypotheses.n_items)  # the total loss on each item
        self._if_refused = np.zeros(hypotheses.n_items)
        self.member: Any = None
        self.loss = 0.0

    def add(self, truth: Any, now: int) -> None:
        item = truth.items.item(now)
        label = truth.labels.item(now)
        (self._if_refused if label else self._if_accepted)[item] += self._costs_of(item)[label]
        if self.member is None or self.member[item] != label:
            self.member = np.array(self._hypotheses.heaviest(self._if_refused - self._if_accepted))
            self.loss = float(np.where(self.member, self._if_accepted, self._if_refused).sum())
