"""EXP4.AT on the experts of Appendix F of Raman et al. (2024), without listing them."""

import math
from collections.abc import Iterator

import numpy as np

from setlearn_agents.apple.exp4at import ExpertTasting
from setlearn_agents.online.gauge import gauges_of
from setlearn_agents.online.soa import soa_says
from setlearn_gym.checks import flag
from setlearn_gym.dimensions import leaves
from setlearn_gym.limits import check_limit

MAX_COVERED = 25_000

State = tuple[int, int]  # a version space, and the flips made so far


class EXP4ATCover(ExpertTasting):
    """EXP4.AT on a cover of the class: expected regret at most 3 sqrt(L T ln T) (Theorem 15).

    Each expert follows SOA on its own predictions, but flips it in at most L chosen rounds.
    Experts with one version space and the same number j of flips so far will behave alike, so they
    share a weight, which stands for C(rounds left, <= L - j) futures. The version spaces part the
    class, so there are never more than N + L + 1 states. `exact` is as in `SOALearner`.
    """

    needs_labels_at_once = True

    def __init__(self, eta: float | None = None, exact: bool | None = None) -> None:
        super().__init__(eta)
        self.exact = None if exact is None else flag("exact", exact)

    def start(self) -> None:
        hypotheses = self.task.hypotheses
        what = f"EXP4ATCover may keep a state for each member, but the size of {hypotheses!r}"
        check_limit(hypotheses.size, MAX_COVERED, what, "use exp4at")
        self.gauge = gauges_of(hypotheses).get(None, self.exact)
        self.max_flips = self.gauge(self.gauge.spaces.everyone)
        self.rounds_left = self.task.horizon
        self.tune(leaves(self.task.horizon, self.max_flips))
        self.log_weights: dict[State, float] = {(self.gauge.spaces.everyone, 0): 0.0}

    def support(self, item: int) -> float:
        self.branches = list(self._branches(item))
        log_futures = [
            math.log(leaves(self.rounds_left - 1, self.max_flips - flips))
            for flips in range(self.max_flips + 1)
        ]
        logs = np.array([weight + log_futures[state[1]] for state, _, weight in self.branches])
        weights = np.exp(logs - logs.max())
        return float(weights @ [says for _, says, _ in self.branches] / weights.sum())

    def penalise(self, label: bool, penalty: float) -> None:
        self.rounds_left -= 1
        self.log_weights = {}
        for state, says, weight in self.branches:
            weight -= penalty * (says != label)
            if state in self.log_weights:
                weight = float(np.logaddexp(weight, self.log_weights[state]))
            self.log_weights[state] = weight

    def skip(self, item: int) -> None:
        self.penalise(False, 0.0)

    def _branches(self, item: int) -> Iterator[tuple[State, bool, float]]:
        """Where the experts of each state go, what they say, and their log weight."""
        for (members, flips), weight in self.log_weights.items():
            sides = self.gauge.spaces.split(members, item)
            says = soa_says(self.gauge, *sides)
            yield (sides[says], flips), says, weight
            if flips < self.max_flips:
                yield (sides[not says], flips + 1), not says, weight
