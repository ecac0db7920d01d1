"""A budget of work, since the dimensions of a matrix are hard to compute in general."""

from setlearn_gym.errors import LimitError

BUDGET = 30_000_000  # splits of a version space by an item; some seconds of work


class BudgetError(LimitError):
    """The search stopped. The dimension lies between `lower` and `upper`."""

    def __init__(self, dimension: str, lower: int, upper: int, reason: str) -> None:
        super().__init__(dimension, lower, upper, reason)
        self.dimension, self.lower, self.upper, self.reason = dimension, lower, upper, reason

    def __str__(self) -> str:
        return f"{self.dimension} is between {self.lower:,} and {self.upper:,}: {self.reason}"


class SpentError(Exception):
    """Unwinds a search; its caller knows the bounds found."""


class Meter:
    """Counts splits. One of a large version space counts as several, since it takes longer."""

    def __init__(self, budget: int, n_members: int) -> None:
        self.budget = self.left = budget
        self.price = 1 + n_members // 1000

    def spend(self, splits: int) -> None:
        self.left -= splits * self.price
        if self.left < 0:
            raise SpentError(f"the search passed its budget of {self.budget:,} splits")
