"""EST, equation (1) of Cohen et al. (2026): the size of the target, from recall and precision."""

from dataclasses import dataclass

import numpy as np

from setlearn_gym.hypotheses.frontier import Vertex


@dataclass(slots=True)
class _Tally:
    size: int
    recall_hits: int
    positives: int = 0


class TargetSize:
    """Counts for each distinct set played, so that a round's cost does not grow with time."""

    def __init__(self) -> None:
        self.precision_draws = 0
        self._tallies: dict[bytes, _Tally] = {}

    def play(self, hypothesis: Vertex) -> None:
        """The next precision draws are from `hypothesis`, whose hits count all recalls so far."""
        bits = np.packbits(hypothesis.mask, bitorder="little").tobytes()
        self._current = self._tallies.setdefault(bits, _Tally(hypothesis.size, hypothesis.hits))

    def add_recall(self, item: int) -> None:
        byte, bit = divmod(item, 8)
        for bits, tally in self._tallies.items():
            tally.recall_hits += bits[byte] >> bit & 1

    def add_precision(self, label: bool) -> None:
        self.precision_draws += 1
        self._current.positives += label

    def estimate(self, recall_draws: int) -> float:
        """n̂: the mean of y |N| / r̂(N) over the precision draws, in which a term with r̂ = 0 is 0."""
        total = sum(
            tally.positives * tally.size / tally.recall_hits
            for tally in self._tallies.values()
            if tally.recall_hits
        )
        return total * recall_draws / self.precision_draws
