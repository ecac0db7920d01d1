"""A budget of work, since the dimensions of a matrix are hard to compute in general."""

from setlearn_gym.errors import LimitError

BUDGET = 30_000_000  # splits of a version space by an item; some seconds of work


class BudgetError(LimitError):
    """The search for a dimension gave up, and these are the bounds that it had found.

    Each argument is also an attribute.

    Args:
        dimension: The dimension in words, such as "the VC dimension".
        lower: A number that the dimension is known to reach.
        upper: A number that it is known not to exceed.
        reason: Why the search stopped: its budget was spent, or the class is too large to list.
    """

    def __init__(self, dimension: str, lower: int, upper: int, reason: str) -> None:
        super().__init__(dimension, lower, upper, reason)
        self.dimension = dimension
        self.lower = lower
        self.upper = upper
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.dimension} is between {self.lower:,} and {self.upper:,}: {self.reason}"


class SpentError(Exception):
    """Unwinds a search; its caller knows the bounds found."""


class Meter:
    """Counts splits. That of a large version space counts as several, since it takes longer."""

    def __init__(self, budget: int, n_hypotheses: int) -> None:
        self.budget = self.left = budget
        self.price = 1 + n_hypotheses // 1000

    def spend(self, splits: int) -> None:
        self.left -= splits * self.price
        if self.left < 0:
            raise SpentError(f"the search passed its budget of {self.budget:,} splits")
