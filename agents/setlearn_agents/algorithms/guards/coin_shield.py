"""The randomized guard for small realizable apple games. docs/proofs.md has the proof."""

import numpy as np

from setlearn_agents.algorithms.guards.base import AppleGuard
from setlearn_agents.algorithms.solver.bracket import upper_end
from setlearn_agents.algorithms.solver.minimax import columns_of
from setlearn_gym.checks import Array, Mask


class CoinShield(AppleGuard):
    """Follow the proposal with as large a probability as keeps the expected mistakes to U.

    U is the upper end of `minimax_bounds`. Each survivor has a slack: what is left of U, in
    expectation, if it is the target. A round's probability may use up slack, but not overdraw it.
    """

    needs_realizable = True

    def start(self) -> None:
        super().start()
        self.columns, self.places = columns_of(self.task.hypotheses)
        graph, _ = upper_end(self.columns, self.task.horizon)
        self.space = 0
        self.survivors = graph.order  # in the order of that space's rows
        self.slacks = np.zeros(len(self.survivors))
        self.rounds_left = self.task.horizon

    def accept_probability(self, item: int) -> float:
        votes = self._votes(item)
        if not len(votes):  # noise has refuted them all
            return float(self.proposal)
        if votes.all() or not votes.any():
            return float(votes[0])
        slacks = self._topped_up()
        gain, cost = self._effects(votes)
        if not self.proposal:
            probability = (1 - slacks[votes].min()) / gain
        elif cost > 0:
            probability = slacks[~votes].min() / cost
        else:
            probability = 1
        return float(min(max(probability, 0), 1))

    def _toss(self, probability: float) -> bool:
        votes = self._votes(self._item)
        self.slacks = self._topped_up()
        if votes.any() and not votes.all():
            gain, cost = self._effects(votes)
            self.slacks -= np.where(votes, 1 - probability * gain, probability * cost)
        self.rounds_left -= 1
        return super()._toss(probability)

    def update(self, item: int, label: bool) -> None:
        right = self._votes(item) == label
        if right.all():
            return
        kept = np.flatnonzero(right)
        if right.any():
            graph, _ = upper_end(self.columns, self.task.horizon)
            self.space, order = graph.part(self.space, right)
            kept = kept[order]
        self.survivors = self.survivors[kept]
        self.slacks = self.slacks[kept]

    def bound(self) -> float:
        _, upper = upper_end(self.columns, self.task.horizon)
        return float(upper[-1, 0])

    def _votes(self, item: int) -> Mask:
        votes: Mask = np.array(self.columns[self.places[item]], dtype=bool)[self.survivors]
        return votes

    def _topped_up(self) -> Array:
        """The slacks with this round's share of U."""
        _, upper = upper_end(self.columns, self.task.horizon)
        later, now = upper[self.rounds_left - 1 : self.rounds_left + 1, self.space]
        slacks: Array = self.slacks + (now - later)
        return slacks

    def _effects(self, votes: Mask) -> tuple[float, float]:
        """G and C: what an accept saves if the item is good, and what it costs if it is bad."""
        graph, upper = upper_end(self.columns, self.task.horizon)
        later = upper[self.rounds_left - 1]
        after_good = later[graph.part(self.space, votes)[0]]
        after_bad = later[graph.part(self.space, ~votes)[0]]
        return 1 + later[self.space] - after_good, 1 + after_bad - later[self.space]
