"""Remark 1 of Cohen et al. (2026)."""

import numpy as np

from setlearn_agents.algorithms.sets.april import APRIL
from setlearn_agents.algorithms.sets.april_estimates import Estimates


class APRILSearch(APRIL):
    """Bisect [α*, 1] for the class's margin, then run APRIL at the last α that was accepted.

    Remark 1 of Cohen et al. (2026): the regret is Õ(sqrt(d T)) if the margin is a constant. Each
    trial, and the last screening too, takes fresh draws and the stage lengths of α*, since those of
    a large α are too short to tell the hypotheses apart.

    Args:
        delta: δ in (0, 1), the probability of failure that the stage lengths and α* allow for.
        constant: The leading factor of the stage lengths T1 and T2, above 0. The paper's is 64.
        repair: Whether a trial needs some survivor that shows the margin, r̂ + min(p̂, 1) - 1 >= α.
            As printed, any survivor will do, which can accept an α that filters the best hypothesis
            out. It also turns on `APRIL`'s repair of stage 3.

    Raises:
        InputError: If a number is outside its range.
    """

    def __init__(self, delta: float = 0.05, constant: float = 0.25, repair: bool = True) -> None:
        super().__init__(None, delta, constant, repair)

    def start(self) -> None:
        super().start()
        self.low = self.first_alpha
        self.high = 1.0
        self._next_trial()

    def _end_screening(self) -> None:
        """End a trial by halving the range of α; after the last screening, go on as APRIL does."""
        if not self.searching:
            super()._end_screening()
            return
        if self._accepts(self.estimates):
            self.low = self.estimates.alpha
        else:
            self.high = self.estimates.alpha
        self._next_trial()

    def _next_trial(self) -> None:
        self.searching = self.high - self.low > self.first_alpha
        if self.searching:
            self._screen((self.low + self.high) / 2)
        else:
            self._screen(self.low)

    def _accepts(self, screening: Estimates) -> bool:
        if screening.best is None or not self.repair:
            return screening.best is not None

        def margin(recall: float, size: float) -> float:
            value: float = recall + np.minimum(recall * screening.target_size / size, 1) - 1
            return value

        best = screening.candidates.best(margin) or screening.best
        return margin(best.hits / screening.recall_draws, best.size) >= screening.alpha
