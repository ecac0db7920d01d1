"""What games about items share: a hypothesis class of subsets, and a hidden target."""

import copy
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from setlearn_gym.checks import Array, Mask, as_array, counted, frozen, item_set, number, wrong
from setlearn_gym.core.game import Game
from setlearn_gym.core.tasks import read_classes, read_masks, read_noise, read_target
from setlearn_gym.data import as_table
from setlearn_gym.errors import InputError, LimitError
from setlearn_gym.hypotheses import HypothesisClass, make_class
from setlearn_gym.limits import MAX_BATCH_CELLS, MAX_WEIGHT_SPAN, check_limit
from setlearn_gym.task import ItemTask

DEFAULT_HORIZON = 200
TYPED_AS = {"data": "table", "hypotheses": "matrix", "target": "items", "noise": "range"}


class ItemGame(Game):
    """The base of a game with a hidden set of positive items and a class of subsets.

    The comparator is the best hypothesis of the class. Give at most one of `target`, `targets` and
    `data`; with none of them, each reset draws a hypothesis uniformly as the target.

    Args:
        hypotheses: A name, a 0/1 matrix or a `HypothesisClass`, as `make_class` takes it.
        n_items: The number of items of a named family; with None, the rows of `data`, or else 32.
        target: The positive items, as distinct indices or a mask; or None.
        targets: Masks of the items, from which each reset draws the target uniformly; or classes,
            of which it draws one and then the target from that; or None.
        noise: The probability with which `flip` flips each bit, from 0 to 1. It may be a range
            `(low, high)` if the subclass sets `takes_noise_range`.
        data: A `Table` or a bundled table's name, whose rows are the items and whose labels are the
            target; or None.

    Attributes:
        noise: The noise, or the high end of its range.
        takes_noise_range: A subclass's promise that all its noise comes from `flip`, to which it
            names the axis of the sub-environments.

    Raises:
        InputError: If an argument is invalid, or two contradict each other.
        LimitError: If the class or `targets` is too large.
    """

    task: ItemTask
    takes_noise_range: ClassVar[bool] = False
    noise_range: tuple[float, float] | None = None
    target_classes: tuple[HypothesisClass, ...] = ()
    _target_for_each = False  # `targets` has a row for each sub-environment

    def __init__(
        self,
        hypotheses: object,
        n_items: int | None,
        target: object,
        targets: object,
        noise: object,
        data: object,
    ) -> None:
        only_one(target=target, targets=targets, data=data)
        self.table = None if data is None else as_table(data)
        self.hypotheses = make_class(hypotheses, n_items, data=self.table)
        self.n_items = int(self.hypotheses.n_items)
        if self.takes_noise_range:
            low, self.noise = read_noise(noise)
            if low < self.noise:
                self.noise_range = low, self.noise
        else:
            self.noise = number("noise", noise, 0, 1)

        self.targets: Mask | None = None
        if self.table is not None:
            self.targets = self.table.labels[None]
        elif target is not None:
            self.targets = item_set("target", target, self.n_items)[None]
        elif targets is not None:
            self.target_classes = read_classes(targets, self.n_items)
            if not self.target_classes:
                self.targets = read_masks(targets, self.n_items)

    @property
    def comparator_phrase(self) -> str:
        return f"the best hypothesis in hindsight of {self.hypotheses!r}"

    def describe(self, member: Mask) -> str:
        return self.hypotheses.describe(member)

    def with_target(self, target: object) -> "ItemGame":
        if self.table is not None:
            raise InputError("data sets the labels, so reset cannot take a target")
        fixed = copy.copy(self)
        fixed.targets, fixed._target_for_each = read_target(target, self.n_items)
        return fixed

    def check_copies(self, copies: int) -> None:
        check_limit(copies * self.n_items, MAX_BATCH_CELLS, "num_envs x n_items")

    def draw_targets(self, rng: np.random.Generator, copies: int) -> Mask:
        """Draw an episode's target, before any noise.

        Args:
            rng: The environment's generator.
            copies: The number of sub-environments, which is 1 in a single environment.

        Returns:
            A mask for each, drawn from the given targets or else from the class.

        Raises:
            InputError: If a reset's options gave a target for another number of sub-environments.
        """
        if self.targets is None:
            if self.target_classes:
                return self._draw_from_classes(rng, copies)
            return self.hypotheses.samples(rng, copies)
        if not self._target_for_each:
            return self.targets[rng.integers(len(self.targets), size=copies)]
        if len(self.targets) != copies:
            raise InputError(
                f"target has {counted(len(self.targets), 'row')}, not {copies:,}: give one target, "
                "or to a native vector environment one for each sub-environment"
            )
        return self.targets.copy()

    def _draw_from_classes(self, rng: np.random.Generator, copies: int) -> Mask:
        chosen = rng.integers(len(self.target_classes), size=copies)
        masks = np.empty((copies, self.n_items), dtype=bool)
        for place in np.unique(chosen):
            rows = np.flatnonzero(chosen == place)
            masks[rows] = self.target_classes[place].samples(rng, len(rows))
        return masks

    def check_targets_can_be_drawn(self) -> None:
        """Try one draw from the class, so that a fault shows now and not at the first reset.

        Raises:
            InputError: If no target is given, and the class has no `sample` that returns a mask of
                `n_items`.
        """
        if self.targets is None:
            for source in self.target_classes or [self.hypotheses]:
                shape = source.samples(np.random.default_rng(0), 1).shape
                if shape != (1, self.n_items):
                    raise wrong(f"the shape of {source.name}.sample()", shape[1:], "(n_items,)")

    def flip(self, rng: np.random.Generator, bits: Mask, axis: int | None = None) -> Mask:
        """Apply the noise: flip each bit independently, with the probability `noise`.

        Args:
            rng: The environment's generator. Without noise nothing is drawn from it.
            bits: A boolean array of any shape, which is not changed.
            axis: The axis of the sub-environments, each of which draws its own level from a range
                of noise. With None, all the bits are of one episode.

        Returns:
            The noisy bits, in the same shape.
        """
        if not self.noise:
            return bits
        level: Any = self.noise
        if self.noise_range:
            shape = [length if at == axis else 1 for at, length in enumerate(bits.shape)]
            level = rng.uniform(*self.noise_range, shape)
        noisy: Mask = bits ^ (rng.random(bits.shape) < level)
        return noisy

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
