"""Numbers as a report writes them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

ROUNDING = 1e-9
SIGNIFICANT = 3
MOST_SIGNIFICANT = 8


class Estimate(NamedTuple):
    """The `half_width` of the interval is NaN for one seed, or if several `agree`."""

    mean: float
    half_width: float
    agree: bool = False

    @property
    def low(self) -> float:
        return self.mean - self.half_width

    @property
    def high(self) -> float:
        return self.mean + self.half_width


@dataclass(frozen=True)
class Figures:
    """All the figures of one table have at least these `decimals`."""

    decimals: int = 0

    @classmethod
    def apart(cls, values: Iterable[float]) -> "Figures":
        """With three digits of the largest value, and as many more as tell the values apart.

        >>> [Figures.apart(values)(values[0]) for values in ([14.11, 14.13], [2e-4, 3e-3], [5, 9])]
        ['14.11', '0.00020', '5.00']
        """
        ordered = sorted(value for value in values if math.isfinite(value))
        largest = max(map(abs, ordered), default=0)
        if not largest:
            return cls()
        first = -1 - math.floor(math.log10(largest))
        pairs = [pair for pair in pairwise(ordered) if pair[1] - pair[0] > ROUNDING * largest]
        for digits in range(SIGNIFICANT, MOST_SIGNIFICANT + 1):
            figures = cls(max(0, first + digits))
            if all(figures.rounded(one) != figures.rounded(other) for one, other in pairs):
                break
        return figures

    def rounded(self, value: float) -> float:
        return round(value, self._decimals(value)) + 0.0  # adding 0.0 turns -0.0 to 0.0

    def __call__(self, value: float | None, signed: bool = False) -> str:
        if value is None or math.isnan(value):
            return ""
        return f"{self.rounded(value):{'+' if signed else ''},.{self._decimals(value)}f}"

    def interval(self, found: Estimate) -> str:
        if found.half_width == 0:
            return "exact"
        if math.isfinite(found.half_width):
            return f"{self(found.low)} to {self(found.high)}"
        return "seeds agree" if found.agree else "one seed"

    def outwards(self, low: float, high: float) -> str:
        """A proved range, which rounding must not narrow.

        >>> figure.outwards(6.578, 8.921), figure.outwards(0.29, 16.000000000000014)
        ('6.57 to 8.93', '0.29 to 16.00')
        """
        decimals = self._decimals(low)
        scale = 10**decimals
        low = math.floor(low * scale * (1 + ROUNDING)) / scale
        high = math.ceil(high * scale * (1 - ROUNDING)) / scale
        return f"{low:,.{decimals}f} to {high:,.{decimals}f}"

    def with_half_width(self, found: Estimate, signed: bool = False) -> str:
        if not 0 < found.half_width < math.inf:
            return self(found.mean, signed)
        decimals = self._decimals(max(abs(found.mean), found.half_width))
        mean = round(found.mean, decimals) + 0.0
        return f"{mean:{'+' if signed else ''},.{decimals}f} ± {found.half_width:,.{decimals}f}"

    def _decimals(self, value: float) -> int:
        return max(self.decimals, int(abs(value) < 10) + (abs(value) < 10_000))


figure = Figures()
