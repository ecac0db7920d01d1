"""Whether a deterministic learner can keep within a budget of mistakes for each hypothesis.

A discard hides its label, so a version space alone is no state of the game: the learner has made
more mistakes if one survivor is the target than if another is.
"""

import math
from functools import lru_cache
from operator import sub

from setlearn_gym import LimitError

MAX_WORK = 20_000_000  # in steps over one hypothesis; a few seconds
MAX_DEPTH = 600  # of the recursion

Budgets = tuple[int, ...]  # the mistakes that are left, for each survivor
Votes = tuple[int, ...]  # what each survivor says on one item
Places = tuple[int, ...]  # some of the survivors


class Space:
    """A version space, known by its distinct columns: two equal ranges of thresholds share one."""

    def __init__(self, columns: tuple[Votes, ...]) -> None:
        self.columns = columns
        self.known: dict[Budgets, list[float]] = {}  # the most rounds found safe; the fewest unsafe
        self.parts: dict[Places, Space] = {}
        self.splits: list[tuple[Votes, Space, Places, Space, Places]] = []


class Solver:
    """The game on the hypotheses whose votes are `columns`. It remembers what it has found."""

    def __init__(self, columns: tuple[Votes, ...]) -> None:
        self._spaces: dict[tuple[Votes, ...], Space] = {}
        self._root = self._space(list(columns))
        self.work_left = math.inf

    def is_safe(self, budgets: dict[int, int], rounds: int) -> bool:
        """Whether it can last so many rounds, given the budget of each survivor, in their order."""
        if not budgets:
            return True
        return self._safe(self._part(self._root, tuple(budgets)), (*budgets.values(),), rounds)

    def _safe(self, space: Space, budgets: Budgets, rounds: int) -> bool:
        least = min(budgets)
        if least < 0:
            return False
        if least >= rounds or least >= len(budgets) - 1:  # a bad accept refutes a survivor
            return True
        if max(budgets) >= rounds:  # those cannot run out
            places = tuple([at for at, left in enumerate(budgets) if left < rounds])
            space = self._part(space, places)
            budgets = tuple([budgets[at] for at in places])
        known = space.known.get(budgets) or space.known.setdefault(budgets, [0, math.inf])
        if not known[0] < rounds < known[1]:
            return rounds <= known[0]

        safe = self._safe
        later = rounds - 1
        for votes, good, ones, bad, zeros in space.splits or self._split(space):
            self._spend(16 + len(budgets))
            if not (
                (  # it accepts
                    safe(bad, tuple([budgets[at] - 1 for at in zeros]), later)
                    and safe(good, tuple([budgets[at] for at in ones]), later)
                )
                or safe(space, tuple(map(sub, budgets, votes)), later)  # it discards
            ):
                known[1] = rounds
                return False
        known[0] = rounds
        return True

    def _split(self, space: Space) -> list[tuple[Votes, Space, Places, Space, Places]]:
        splits = []
        for votes in space.columns:
            ones = tuple(at for at, vote in enumerate(votes) if vote)
            zeros = tuple(at for at, vote in enumerate(votes) if not vote)
            splits.append((votes, self._part(space, ones), ones, self._part(space, zeros), zeros))
        space.splits = splits
        return splits

    def _part(self, space: Space, places: Places) -> Space:
        if places not in space.parts:
            self._spend(len(space.columns) * (4 + len(places)))
            columns = [tuple([column[at] for at in places]) for column in space.columns]
            space.parts[places] = self._space(columns)
        return space.parts[places]

    def _space(self, columns: list[Votes]) -> Space:
        key = tuple(sorted({column for column in columns if 0 < sum(column) < len(column)}))
        if key not in self._spaces:
            self._spaces[key] = Space(key)
        return self._spaces[key]

    def _spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise LimitError


@lru_cache(maxsize=4)  # a study plays one game on many seeds
def solve(columns: tuple[Votes, ...], horizon: int) -> tuple[int, Solver] | None:
    """The least budget that is safe for all, and the solver that found it; None past the limits."""
    solver = Solver(columns)
    size = len(columns[0])
    value = 0
    solver.work_left = MAX_WORK
    try:
        while not solver.is_safe(dict.fromkeys(range(size), value), horizon):
            value += 1
            if min(horizon, size * (value + 1)) > MAX_DEPTH:
                return None
    except LimitError:
        return None
    solver.work_left = math.inf
    return value, solver
