"""The exact guard, for small realizable apple games."""

from contextlib import suppress

from setlearn_agents.algorithms.guards.base import AppleGuard
from setlearn_agents.algorithms.solver.budgets import Solver, solve
from setlearn_agents.algorithms.solver.minimax import columns_of
from setlearn_gym import AppleTask, InputError


class Shield(AppleGuard):
    """Play the proposal if the game can still be kept to its minimax value, and else the other.

    Each hypothesis starts with that value as its budget of mistakes. From a safe state one of the
    two actions is always safe, so any agent makes at most that many.
    """

    needs_realizable = deterministic = True

    @staticmethod
    def fits(task: AppleTask) -> bool:
        with suppress(InputError):
            return solve(columns_of(task.hypotheses)[0], task.horizon) is not None
        return False

    def start(self) -> None:
        super().start()
        self.columns, self.places = columns_of(self.task.hypotheses)
        self.budgets = dict.fromkeys(range(len(self.columns[0])), self._solved()[0])
        self.rounds_left = self.task.horizon

    def accept_probability(self, item: int) -> float:
        wanted = bool(self.proposal)
        # Neither is safe only after noise or an override.
        keeps = self._is_safe(item, wanted) or not self._is_safe(item, not wanted)
        return float(wanted if keeps else not wanted)

    def decide(self, item: int) -> bool:
        accept = super().decide(item)
        self.rounds_left -= 1
        return accept

    def update(self, item: int, label: bool) -> None:
        self.budgets = self._after(item, label)

    def skip(self, item: int) -> None:
        self.budgets = self._after(item, None)

    def bound(self) -> float:
        return self._solved()[0]

    def _after(self, item: int, label: bool | None) -> dict[int, int]:
        """The budgets after an accept that shows this label, or after a discard."""
        votes = self.columns[self.places[item]]
        if label is None:
            return {h: left - votes[h] for h, left in self.budgets.items()}
        return {h: left - (not label) for h, left in self.budgets.items() if votes[h] == label}

    def _is_safe(self, item: int, accept: bool) -> bool:
        is_safe = self._solved()[1].is_safe
        labels = (True, False) if accept else (None,)
        return all(is_safe(self._after(item, label), self.rounds_left - 1) for label in labels)

    def _solved(self) -> tuple[int, Solver]:
        """The solver is shared, and no part of the guard's state."""
        solved = solve(self.columns, self.task.horizon)
        assert solved
        return solved
