"""EXP4.AT on the experts of Appendix F of Raman et al. (2024), without listing them."""

import math
from itertools import accumulate

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_agents.algorithms.apples.exp4at import best_rate
from setlearn_agents.algorithms.full_information.dimension import dimensions_of
from setlearn_agents.algorithms.full_information.soa import soa_says
from setlearn_gym.checks import Array, Mask, flag, number
from setlearn_gym.dimensions.counting import leaves
from setlearn_gym.limits import check_limit

MAX_COVERED = 25_000
_STAY_OR_FLIP = np.array([[0], [1]])

State = tuple[int, int]  # a version space, and the flips made so far


class EXP4ATCover(AppleAgent):
    """EXP4.AT on a cover of the class: expected regret at most 3 sqrt(L T ln T) (Theorem 15).

    The experts are those of Appendix F of Raman et al. (2024). Each follows SOA on its own
    predictions, but flips it in at most L chosen rounds. Experts with one version space and the
    same number j of flips so far will behave alike, so they share a weight, which stands for
    C(rounds left, <= L - j) futures. The version spaces partition the class, so there are never
    more than N + L + 1 states. The class may have at most 25,000 hypotheses.

    Args:
        eta: η in (0, 1/2), as in `EXP4AT`. With None it is tuned to the number of experts.
        exact: Whether to search for exact Littlestone dimensions, as in `SOALearner`. Without them,
            log2 N takes the place of L.

    Raises:
        InputError: If `eta` is outside (0, 1/2).
    """

    importance_weighted = True
    needs_labels_at_once = True

    def __init__(self, eta: float | None = None, exact: bool | None = None) -> None:
        self.eta = None if eta is None else number("eta", eta, 0, 0.5, "()")
        self.exact = None if exact is None else flag("exact", exact)

    def start(self) -> None:
        hypotheses = self.task.hypotheses
        what = f"EXP4ATCover may keep a state per hypothesis, but the size of {hypotheses!r}"
        check_limit(hypotheses.size, MAX_COVERED, what, "use exp4at")
        self.dimension = dimensions_of(hypotheses).get(None, self.exact)
        self.max_flips = self.dimension(self.dimension.spaces.everyone)
        self.rounds_left = self.task.horizon
        self.n_experts = leaves(self.task.horizon, self.max_flips)
        self.rate = self.eta or best_rate(self.n_experts, self.task.horizon)
        self._take_up({(self.dimension.spaces.everyone, 0): 0.0})

    def accept_probability(self, item: int) -> float:
        self._predict(item)
        logs = self.log_weights + self._log_futures().take(self.flips + _STAY_OR_FLIP)
        stay, flip = np.exp(logs - logs.max())
        support = float((stay @ self.says + flip @ ~self.says) / (stay + flip).sum())
        self.probability = (1 - self.rate) * support + self.rate
        return self.probability

    def decide(self, item: int) -> bool:
        accept = super().decide(item)
        self._branch(item)
        return accept

    def update(self, item: int, label: bool) -> None:
        self._end_round(label, self.rate / self.probability)

    def skip(self, item: int) -> None:
        self._end_round(False, 0.0)

    def bound(self) -> float | None:
        return bounds.exp4at(self.n_experts, self.task.horizon, self.eta)

    def _take_up(self, states: dict[State, float]) -> None:
        """The experts whose version space is empty come first, so that their flips index them."""
        states = (
            dict.fromkeys(((0, flips) for flips in range(self.max_flips + 1)), -math.inf) | states
        )
        self.spaces = [space for space, _ in states]
        self.flips = np.array([flips for _, flips in states])
        self.log_weights = np.array([*states.values()])
        self.says: Mask = np.zeros(0, dtype=bool)

    def _end_round(self, label: bool, penalty: float) -> None:
        """Lower the log weights of those who were wrong, and move those who flipped."""
        self.rounds_left -= 1
        losses = penalty * (self.says != label)
        free = self.flips < self.max_flips
        flipped = self.log_weights - (penalty - losses)
        self.log_weights -= losses
        np.logaddexp.at(self.log_weights, self.heirs[free], flipped[free])

    def _predict(self, item: int) -> None:
        """What SOA `says` in each state, and which states the item leaves `contested`."""
        spaces = self.dimension.spaces
        ones = spaces.ones(item)
        self.says = np.array([space & ones != 0 for space in self.spaces])
        self.contested = [i for i, space in enumerate(self.spaces) if 0 != space & ones != space]
        for state in self.contested:
            self.says[state] = soa_says(self.dimension, *spaces.split(self.spaces[state], item))

    def _branch(self, item: int) -> None:
        """Split the contested states. Each state's experts who flip go to its `heirs`."""
        heirs = self.flips + 1
        for state in self.contested:
            sides = self.dimension.spaces.split(self.spaces[state], item)
            says = bool(self.says[state])
            self.spaces[state] = sides[says]
            self.spaces.append(sides[not says])
            self.says = np.append(self.says, False)  # it has no weight until this round ends
            self.flips = np.append(self.flips, heirs[state])
            self.log_weights = np.append(self.log_weights, -math.inf)
            heirs = np.append(heirs, 0)
            heirs[state] = len(heirs) - 1
        self.heirs = heirs

    def _log_futures(self) -> Array:
        """By the flips made so far, from none to one too many."""
        ways = accumulate(math.comb(self.rounds_left - 1, k) for k in range(self.max_flips + 1))
        return np.array([-math.inf, *map(math.log, ways)])[::-1]
