"""When `adaptive-logistic` accepts, in an environment and in a screener alike."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from setlearn_agents.algorithms.apples.adaptive_model import BLOCK, AdaptiveModel
from setlearn_agents.algorithms.apples.forced_exploration import PATIENCE, ForcedExploration
from setlearn_agents.algorithms.apples.logistic import moderated, sigmoid
from setlearn_agents.core.coins import toss_unless_sure
from setlearn_gym.checks import Array

OPTIMISM = 0.35
# Moderated log odds are bounded. Where labels are nearly separable v is not, so an uncapped bonus
# would in the end outweigh any evidence.
MAX_DEVIATION = 2.0
MAX_CHEAPNESS = 3.0  # the mean total cost over a row's, which scales the bonus too
WARM_UP_GOOD = 3
WARM_UP_ACCEPTS = 60


def robust_mean(total_costs: list[float]) -> float:
    """The mean of total costs, with those above the 95th percentile lowered to it (winsorised).

    >>> robust_mean([1, 3, 5, 1e9])
    3.5
    """
    return float(np.minimum(total_costs, np.quantile(total_costs, 0.95, method="lower")).mean())


class Assessment(NamedTuple):
    """What the rule makes of a row, before any coin is tossed."""

    propensity: float  # the probability of accepting
    left_to_force: bool  # whether forced exploration decides
    against_model: bool  # whether an accept would be
    direction: Array | None  # under a delay, how an accept would shrink the outlook
    shrinking: float


class AdaptiveRule(ForcedExploration):
    """Accept if m / sqrt(1 + πv/8) + κ min(sqrt(v'), 2) min(mean of c / the row's c, 3) >= θ.

    m and v are the mean and variance of the row's log odds, and θ the log of its false-positive
    cost over its false-negative cost. c is their sum, the row's total cost, so it explores on cheap
    rows. `mean_total_cost` is the `robust_mean` of c. v' is v as it will be when the `pending`
    labels have come, so it does not ask twice while it waits.
    κ = `optimism` + max(θ, 0) × 5 / (5 + the rows `accepted`).

    A model that has seen only bad labels is soon sure that all are. So it warms up: it accepts
    until 3 labels are `good`, for 60 accepts at most, or fewer by the factor exp(-θ) if θ > 0.
    The warm-up passes over a row of more than twice the mean total cost.

    Forced exploration pauses while a label is pending. It picks a row that came nearer to being
    accepted than the 19 discarded before it, which is as frequent as a blind pick, and cheaper.
    """

    good = 0  # the good labels so far

    def __init__(
        self,
        model: AdaptiveModel,
        mean_total_cost: float,
        rng: np.random.Generator,
        optimism: float = OPTIMISM,
    ) -> None:
        self.model = model
        self.mean_total_cost = mean_total_cost
        self.rng = rng
        self.optimism = optimism
        self.accepted = self.pending = 0
        self.near_misses: deque[float] = deque(maxlen=PATIENCE - 1)
        self.outlook: Array | None = None  # the covariance of v', where labels come late

    def expect(self, rows: Array) -> None:
        """Under a delay, call this after each fit, with the rows whose labels are pending."""
        belief = self.model.belief
        precision = np.linalg.inv(belief.covariance)
        for at in range(0, len(rows), BLOCK):
            precision += belief.information(self.model.terms(rows[at : at + BLOCK]))
        self.outlook = np.linalg.inv(precision)

    def decide(self, features: Array, false_positive: float, false_negative: float) -> bool:
        """Whether to accept a row with these costs."""
        return self.settle(self.assess(features, false_positive, false_negative))

    def assess(self, features: Array, false_positive: float, false_negative: float) -> Assessment:
        """It leaves the row's `terms`, its `probability` of being good and its `margin` over θ."""
        self.terms = terms = self.model.terms(features)
        mean, variance = self.model.belief.score(terms)
        odds = moderated(mean, variance)
        threshold = math.log(false_positive / false_negative)
        direction = None
        shrinking = 0.0
        if self.outlook is not None:
            direction = self.outlook @ terms
            variance = max(0.0, float(terms @ direction))
            curvature = sigmoid(mean) * sigmoid(-mean)
            shrinking = curvature / (1 + curvature * variance)
        optimism = self.optimism + max(threshold, 0) * 5 / (5 + self.accepted)
        cheapness = min(self.mean_total_cost / (false_positive + false_negative), MAX_CHEAPNESS)
        bonus = optimism * min(math.sqrt(variance), MAX_DEVIATION) * cheapness
        self.margin = odds + bonus - threshold
        self.probability = sigmoid(odds)

        wanted = self.margin >= 0 or (cheapness >= 0.5 and self._warming_up(threshold))
        left_to_force = not (wanted or self._forcing_pauses())
        propensity = float(wanted)
        if left_to_force:
            nearest = self.margin >= max(self.near_misses, default=self.margin)
            propensity = self._forced_probability(PATIENCE * nearest)
        return Assessment(propensity, left_to_force, odds < threshold, direction, shrinking)

    def settle(self, row: Assessment) -> bool:
        """Decide on the row that was last assessed, and note if that is `exploring` or `forced`."""
        if row.left_to_force:
            accept = self._force(row.propensity)
        else:
            accept = toss_unless_sure(self.rng, row.propensity)
            self.refusals += 1  # it counts negative margins, as a screener's file does
        if self.margin >= 0:
            self.refusals = 0
        else:
            self.near_misses.append(self.margin)
        self.forced = accept and row.left_to_force
        self.exploring = accept and row.against_model
        self.accepted += accept
        self.pending += accept
        if accept and self.outlook is not None and row.direction is not None:
            self.outlook -= row.shrinking * np.outer(row.direction, row.direction)
        return accept

    def _forcing_pauses(self) -> bool:
        return self.pending > 0

    def _warming_up(self, threshold: float) -> bool:
        if self.accepted >= WARM_UP_ACCEPTS * math.exp(-max(threshold, 0)):
            return False
        # Pending labels count as good at the rate so far (Laplace's rule of succession).
        rate = (self.good + 1) / (max(0, self.accepted - self.pending) + 2)
        return self.good + rate * self.pending < WARM_UP_GOOD
