"""The dimension of a version space: exact where that is within reach, and by counting if not."""

from collections import deque
from functools import lru_cache

from setlearn_gym import HypothesisClass
from setlearn_gym.dimensions import BUDGET, BudgetError
from setlearn_gym.dimensions.bitsets import VersionSpaces
from setlearn_gym.dimensions.counting import depth_limit
from setlearn_gym.dimensions.trees import TreeSearch

_TRIAL_BUDGET = 5_000_000  # about a second
_TRIAL_HYPOTHESES = 20_000
_TRIAL_CELLS = 2_000_000
_MAX_KNOWN = 200_000


class Dimension:
    """AL_w, or without a width L, of the version spaces of one class.

    Without a search it gives the largest value that so many hypotheses allow. That value obeys the
    same recursion, so every guarantee holds with it in place of the dimension.
    """

    def __init__(self, spaces: VersionSpaces, search: TreeSearch | None) -> None:
        self.spaces = spaces
        self.search = search
        self._known: dict[tuple[int, int | None], int] = {}

    def __call__(self, alive: int, width: int | None = None) -> int:
        if self.search is None:
            return depth_limit(alive.bit_count(), width)
        known = self._known.get((alive, width))
        if known is None:
            if len(self._known) > _MAX_KNOWN:
                self._known.clear()
            known = self._known[alive, width] = self.search.dimension(alive, width)
        return known


class Dimensions:
    """A class's `Dimension` at each width. Agents share it, since a search outlasts a game."""

    def __init__(self, hypotheses: HypothesisClass) -> None:
        self.spaces = VersionSpaces(hypotheses)
        self._made: dict[tuple[int | None, bool | None], Dimension] = {}

    def get(self, width: int | None, exact: bool | None) -> Dimension:
        """`exact=None` searches if the whole class's dimension can be found in about a second."""
        if (width, exact) not in self._made:
            self._made[width, exact] = Dimension(self.spaces, self._search(width, exact))
        return self._made[width, exact]

    def _search(self, width: int | None, exact: bool | None) -> TreeSearch | None:
        if exact is None and not self.spaces.hypotheses.fits(_TRIAL_HYPOTHESES, _TRIAL_CELLS):
            return None
        if exact is False:
            return None
        return _searched(tuple(self.spaces.columns), self.spaces.everyone, width, bool(exact))


@lru_cache(maxsize=32)  # a search for a worst case makes the class anew for each instance
def _searched(
    columns: tuple[int, ...], everyone: int, width: int | None, exact: bool
) -> TreeSearch | None:
    search = TreeSearch(list(columns))
    try:
        search.dimension(everyone, width, BUDGET if exact else _TRIAL_BUDGET)
    except BudgetError:
        if exact:
            raise
        return None
    return search


_recent: deque[Dimensions] = deque(maxlen=4)


def dimensions_of(hypotheses: HypothesisClass) -> Dimensions:
    for dimensions in tuple(_recent):
        if dimensions.spaces.hypotheses is hypotheses:
            return dimensions
    dimensions = Dimensions(hypotheses)
    _recent.append(dimensions)
    return dimensions
