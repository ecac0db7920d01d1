"""The interface of a hypothesis class."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from setlearn_gym.checks import Array, Mask, frozen, whole_number, wrong
from setlearn_gym.errors import InputError
from setlearn_gym.limits import MAX_CELLS, MAX_ITEMS, MAX_MEMBERS, check_limit, format_count

TradeOff = Callable[[float, float], Mask]


class MissingMethodError(InputError):
    """A custom hypothesis class lacks an optional method that this use of it needs."""


class HypothesisClass(ABC):
    """A family of hypotheses: subsets of the items 0..n-1, each given as a boolean mask.

    A subclass must define `n_items` and the argmax oracle, `heaviest`. The rest is optional:
    `matrix` alone, or `size` with `member`, is enough for all of it. Whatever needs a missing part
    raises a `MissingMethodError` that names it.

    Attributes:
        n_items: The number of items, n, which is the length of every mask.

    Example:
        >>> class OneItem(HypothesisClass):
        ...     n_items = 3
        ...
        ...     def heaviest(self, weights):
        ...         return np.arange(3) == np.argmax(weights)
        >>> OneItem().heaviest([1, 5, 2]).tolist()
        [False, True, False]
    """

    n_items: int

    @abstractmethod
    def heaviest(self, weights: Array) -> Mask:
        """The argmax oracle: the hypothesis whose items have the largest total weight.

        Args:
            weights: A number of either sign for each item.

        Returns:
            A boolean mask of the items. The built-in classes break a tie by their order.
        """

    @cached_property
    def name(self) -> str:
        """What messages and reports call the class; by default the name of its Python class."""
        return type(self).__name__

    @cached_property
    def size(self) -> int:
        """The number of hypotheses, N. By default it is the number of rows of `matrix()`."""
        if not self._defines("matrix"):
            raise self._missing("size")
        return len(self._listed)

    @cached_property
    def vc_bound(self) -> int:
        """The VC dimension if it has a closed form, or else an upper bound."""
        try:
            return self.size.bit_length() - 1
        except MissingMethodError:
            raise self._missing("vc_bound or size") from None

    def member(self, index: int) -> Mask:
        """The hypothesis at one place in the order of the class.

        Args:
            index: The place, from 0 to `size - 1`.

        Returns:
            A boolean mask of the items.

        Raises:
            InputError: If `index` is not a whole number in that range.
            MissingMethodError: If a subclass defines neither this method nor `matrix`.
        """
        if not self._defines("matrix"):
            raise self._missing("member(index) or matrix()")
        return np.array(self._listed[self._index(index)])

    def matrix(self) -> Mask:
        """The whole class as a boolean matrix, with a row for each hypothesis in order.

        Raises:
            LimitError: If it would have more than 200,000,000 cells.
            MissingMethodError: If a subclass defines neither this method nor `size` with `member`.
        """
        self.check_listable()
        return np.array([self.member(index) for index in range(self.size)], dtype=bool)

    def advice(self, item: int) -> Mask:
        """The experts' advice on one item: the label that each hypothesis gives it.

        Args:
            item: The item, from 0 to `n_items - 1`.

        Returns:
            A boolean array with an entry for each hypothesis, in order.

        Raises:
            LimitError: If the class is too large to list or to count.
            MissingMethodError: If a subclass defines neither this method nor a way to list it.
        """
        return self._listed[:, item]

    def sample(self, rng: np.random.Generator) -> Mask:
        """Draw a hypothesis uniformly at random.

        Args:
            rng: The generator to draw from.

        Returns:
            A boolean mask of the items.

        Raises:
            MissingMethodError: If a subclass defines neither this method nor a way to list it.
        """
        try:
            return self.member(int(rng.integers(self.size)))
        except MissingMethodError:
            raise self._missing(
                "sample(rng), which an environment without `target` needs"
            ) from None

    def samples(self, rng: np.random.Generator, count: int) -> Mask:
        """Draw several hypotheses, each uniformly and independently.

        Args:
            rng: The generator to draw from.
            count: How many to draw.

        Returns:
            A boolean matrix of the shape `(count, n_items)`.

        Raises:
            MissingMethodError: If a subclass defines neither `sample` nor a way to list it.
        """
        return np.array([self.sample(rng) for _ in range(count)], dtype=bool)

    def consistent(self, required: Mask, available: Mask, *, largest: bool = False) -> Mask | None:
        """The smallest hypothesis that holds some given items, from one call of the oracle.

        Args:
            required: A mask of the items that it must hold.
            available: A mask of the items that count towards its size.
            largest: Whether to find the largest such hypothesis instead.

        Returns:
            A boolean mask of the items, or None if no hypothesis holds all of `required`.
        """
        others = available * (1.0 if largest else -1.0)
        found = self.heaviest(np.where(required, self.n_items + 1.0, others))
        return found if found[required].all() else None

    def trade_off(self, hits: Array, available: Mask) -> TradeOff:
        """The argmax oracle for weights of the form `gain * hits - cost * available`.

        A class may override this to share work between the calls of the function that it returns.

        Args:
            hits: A whole number, 0 or more, for each item: how much holding it counts.
            available: A mask of the items that count towards a hypothesis's size.

        Returns:
            A function from `gain` and `cost`, both 0 or more, to the best hypothesis's mask.
        """
        return lambda gain, cost: self.heaviest(float(gain) * hits - float(cost) * available)

    def weighted_trade_off(self, hits: Array, sizes: Array) -> TradeOff:
        """As `trade_off`, for items whose hits and sizes need not be whole numbers.

        Args:
            hits: A number, 0 or more, for each item: how much holding it counts.
            sizes: A number, 0 or more, for each item: what it adds to a hypothesis's size.

        Returns:
            A function from `gain` and `cost` to the argmax under `gain * hits - cost * sizes`.
        """
        return HypothesisClass.trade_off(self, hits, sizes)

    def describe(self, member: Mask) -> str:
        """Put a hypothesis in words, for a report.

        Args:
            member: The hypothesis, as a boolean mask of the items.

        Returns:
            Text such as "items 3..7" or "{0, 4}"; for a table's classes, such as "income > 1200".
        """
        items = np.flatnonzero(member)
        if len(items) > 2 and items[-1] - items[0] == len(items) - 1:
            return f"items {items[0]}..{items[-1]}"
        if len(items) > 8:
            return f"a set of {len(items):,} items"
        return "{" + ", ".join(map(str, items)) + "}"

    def check_countable(self, purpose: str) -> None:
        """Refuse to keep a number for each hypothesis if there are too many.

        Args:
            purpose: What would keep the numbers, such as an agent's name; the message begins with
                it.

        Raises:
            LimitError: If the class has more than 5,000,000 hypotheses.
            MissingMethodError: If the class does not know its `size`.
        """
        what = f"{purpose} keeps a value for each hypothesis, but the size of {self!r}"
        check_limit(self.size, MAX_MEMBERS, what, "use fewer items or a smaller class")

    def check_listable(self) -> None:
        """Refuse to list a class whose matrix would be too large.

        Raises:
            LimitError: If hypotheses × items is more than 200,000,000.
            MissingMethodError: If the class does not know its `size`.
        """
        what = f"{self!r} is too large to list: hypotheses x items"
        check_limit(self.size * self.n_items, MAX_CELLS, what, "use fewer items")

    def fits(self, members: int, cells: int) -> bool:
        """Whether the class can be listed as a matrix of a given size.

        Args:
            members: The most hypotheses to allow.
            cells: The largest product of hypotheses and items to allow.

        Returns:
            False if it is past either number, or defines no way to list its hypotheses.
        """
        listable = self._defines("matrix") or (self._defines("member") and self._has_size())
        return listable and self.size <= members and self.size * self.n_items <= cells

    def __repr__(self) -> str:
        return f"{self.name} on {self.n_items:,} items"

    @cached_property
    def _listed(self) -> Mask:
        return frozen(np.array(self.matrix(), dtype=bool, order="F"))

    def _has_size(self) -> bool:
        return "size" in vars(self) or self._defines("size")

    def _defines(self, name: str) -> bool:
        return getattr(type(self), name) is not getattr(HypothesisClass, name)

    def _missing(self, what: str) -> MissingMethodError:
        return MissingMethodError(f"the class {self.name} does not define {what}")

    def _index(self, index: int) -> int:
        if whole_number("index", index, least=0) >= self.size:
            raise wrong("index", index, f"below the class's size, {format_count(self.size)}")
        return int(index)


class Indexed(HypothesisClass):
    """A built-in class whose hypotheses can be written down, many at once, from their indices."""

    def __init__(self, n_items: int) -> None:
        self.n_items = whole_number("n_items", n_items, limit=MAX_ITEMS)

    @abstractmethod
    def rows(self, indices: Array) -> Mask:
        """Several hypotheses at once, by their places in the order of the class.

        Args:
            indices: A 1-D integer array of places, from 0 to `size - 1`. They are not checked.

        Returns:
            A boolean matrix of the shape `(len(indices), n_items)`.
        """

    def member(self, index: int) -> Mask:
        mask: Mask = self.rows(np.array([self._index(index)]))[0]
        return mask

    def matrix(self) -> Mask:
        self.check_listable()
        return self.rows(np.arange(self.size))

    def samples(self, rng: np.random.Generator, count: int) -> Mask:
        return self.rows(rng.integers(self.size, size=count))

    def _between(self, starts: Array, stops: Array) -> Mask:
        """One row for each pair: the items with start <= item < stop."""
        items = np.arange(self.n_items, dtype=np.int32)
        return (starts.astype(np.int32)[:, None] <= items) & (
            items < stops.astype(np.int32)[:, None]
        )
