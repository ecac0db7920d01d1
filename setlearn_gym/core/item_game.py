"""What games about items share: a hypothesis class of subsets, and a hidden target."""

import copy
from collections.abc import Callable, Iterable

import numpy as np

from setlearn_gym.checks import Array, Mask, as_array, binary, frozen, item_set, number, wrong
from setlearn_gym.core.game import Game
from setlearn_gym.data import as_table
from setlearn_gym.errors import InputError, LimitError
from setlearn_gym.hypotheses import make_class
from setlearn_gym.limits import MAX_BATCH_CELLS, MAX_CELLS, MAX_WEIGHT_SPAN, check_limit
from setlearn_gym.task import ItemTask

DEFAULT_HORIZON = 200
TYPED_AS = {"data": "table", "hypotheses": "matrix", "target": "items"}


class ItemGame(Game):
    """The base of a game with a hidden set of positive items and a class of subsets.

    The comparator is the best hypothesis of the class. Give at most one of `target`, `targets` and
    `data`; with none of them, each reset draws a hypothesis uniformly as the target.

    Args:
        hypotheses: A name, a 0/1 matrix or a `HypothesisClass`, as `make_class` takes it.
        n_items: The number of items of a named family; with None, the rows of `data`, or else 32.
        target: The positive items, as distinct indices or a mask; or None.
        targets: Masks of the items, from which each reset draws the target uniformly; or None.
        noise: The probability with which `flip` flips each bit, from 0 to 1.
        data: A `Table` or a bundled table's name, whose rows are the items and whose labels are the
            target; or None.

    Raises:
        InputError: If an argument is invalid, or two contradict each other.
        LimitError: If the class or `targets` is too large.
    """

    task: ItemTask

    def __init__(
        self,
        hypotheses: object,
        n_items: int | None,
        target: object,
        targets: object,
        noise: float,
        data: object,
    ) -> None:
        only_one(target=target, targets=targets, data=data)
        self.table = None if data is None else as_table(data)
        self.hypotheses = make_class(hypotheses, n_items, data=self.table)
        self.n_items = int(self.hypotheses.n_items)
        self.noise = number("noise", noise, 0, 1)

        self.targets: Mask | None = None
        if self.table is not None:
            self.targets = self.table.labels[None]
        elif target is not None:
            self.targets = item_set("target", target, self.n_items)[None]
        elif targets is not None:
            self.targets = _masks(targets, self.n_items)

    @property
    def comparator_phrase(self) -> str:
        return f"the best hypothesis in hindsight of {self.hypotheses!r}"

    def describe(self, member: Mask) -> str:
        return self.hypotheses.describe(member)

    def with_target(self, target: object) -> "ItemGame":
        if self.table is not None:
            raise InputError("data sets the labels, so reset cannot take a target")
        fixed = copy.copy(self)
        fixed.targets = item_set("target", target, self.n_items)[None]
        return fixed

    def check_copies(self, copies: int) -> None:
        check_limit(copies * self.n_items, MAX_BATCH_CELLS, "num_envs x n_items")

    def draw_targets(self, rng: np.random.Generator, copies: int) -> Mask:
        """Draw an episode's target, before any noise.

        Args:
            rng: The environment's generator.
            copies: The number of sub-environments, which is 1 in a single environment.

        Returns:
            A mask for each, drawn uniformly from the given targets or else from the class.
        """
        if self.targets is None:
            return self.hypotheses.samples(rng, copies)
        return self.targets[rng.integers(len(self.targets), size=copies)]

    def check_targets_can_be_drawn(self) -> None:
        """Try one draw from the class, so that a fault shows now and not at the first reset.

        Raises:
            InputError: If no target is given, and the class has no `sample` that returns a mask of
                `n_items`.
        """
        if self.targets is None:
            shape = self.draw_targets(np.random.default_rng(0), 1).shape
            if shape != (1, self.n_items):
                raise wrong(
                    f"the shape of {self.hypotheses.name}.sample()", shape[1:], "(n_items,)"
                )

    def flip(self, rng: np.random.Generator, bits: Mask) -> Mask:
        """Apply the noise: flip each bit independently, with the probability `noise`.

        Args:
            rng: The environment's generator. Without noise nothing is drawn from it.
            bits: A boolean array of any shape, which is not changed.

        Returns:
            The noisy bits, in the same shape.
        """
        if self.noise:
            return bits ^ (rng.random(bits.shape) < self.noise)
        return bits

    def listed_for(self, copies: int) -> Array | None:
        """The class as a matrix, if a product finds many comparators faster than the oracle would.

        Args:
            copies: The number of sub-environments that each need a comparator.

        Returns:
            A float matrix, hypotheses by items; None for one sub-environment or a large class.
        """
        if copies > 1 and self.hypotheses.fits(5000, 2_000_000):
            return np.asarray(self.hypotheses.matrix(), dtype=float)
        return None


def best_listed(listed: Array, rows: Array, score: Callable[[Array], Array]) -> Mask:
    """For each row, the hypothesis with the highest `score`. Blocks of rows stay in the cache."""
    step = max(1, 100_000 // len(listed))
    best = [score(rows[at : at + step]).argmax(axis=1) for at in range(0, len(rows), step)]
    masks: Mask = listed.astype(bool)[np.concatenate(best)]
    return masks


def read_weights(weights: object, n_items: int) -> Array | None:
    """The items' weights, checked; None if none are given or all are equal."""
    if weights is None:
        return None
    expected = f"a positive number for each of {n_items:,} items"
    array = as_array("weights", weights, expected).astype(float)
    if array.shape != (n_items,):
        raise wrong("weights", weights, expected)
    bad = np.flatnonzero(~(np.isfinite(array) & (array > 0)))
    if len(bad):
        raise wrong(f"weights[{bad[0]}]", array[bad[0]], "a positive number")
    if (array / array.max()).sum() > MAX_WEIGHT_SPAN * (array.min() / array.max()):
        raise LimitError(
            "weights cannot be added up exactly: their sum is over "
            f"{MAX_WEIGHT_SPAN:g} times the least"
        )
    return frozen(array) if np.ptp(array) else None


def only_one(**arguments: object) -> None:
    """Refuse two arguments that each say what the labels are."""
    given = [name for name, value in arguments.items() if value is not None]
    if len(given) > 1:
        raise InputError(f"{' and '.join(given)} each set the labels; give only one of them")


def _masks(targets: object, n_items: int) -> Mask:
    expected = f"one or more masks of {n_items} items"
    rows = list(targets) if isinstance(targets, Iterable) else targets
    array = as_array("targets", rows, expected)
    if array.ndim != 2 or array.shape[1] != n_items or not len(array):
        raise wrong("targets", targets, expected)
    check_limit(array.size, MAX_CELLS, "the number of cells in targets")
    return binary("targets", array)
