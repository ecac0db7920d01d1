"""How far a screener departs from the old rule: as far as a share of its gains can pay for."""

import numpy as np
from scipy.special import expit

from setlearn_agents.algorithms.apples.logistic import probabilities_of
from setlearn_gym.checks import Array, Mask

BUDGET = 0.1  # the share of the expected gain of safe accepts that risks may take
POOLED = 50  # a smaller call shares a budget with the cases before it, up to so many in all


def cautious(
    wanted: Mask, old: Mask, means: Array, deviations: Array, costs: Array, carried: float = 0.0
) -> tuple[Mask, Array]:
    """The cases to accept, and what each of those adds to the budget or takes from it.

    `means` and `deviations` are of the log odds. A case that the `old` rule accepts has the benefit
    of the doubt. A `wanted` one that it refuses has a risk: its expected loss if the log odds are
    one deviation lower. `carried` is the budget that earlier calls have left.

    >>> means = np.array([4, 0.9, 0.5, 2.5, 2, 1.9, 1.5])
    >>> costs = np.tile([300, 100], (7, 1))
    >>> cautious(means > 1.3, np.arange(7) < 3, means, np.ones(7), costs)[0].astype(int)
    array([1, 1, 0, 1, 1, 0, 0])
    """
    losses, earnings = costs.T
    totals = losses + earnings
    wanted = wanted | (old & (means + deviations / 2 >= np.log(losses / earnings)))
    risks = np.where(old, 0, np.maximum(0, losses - totals * expit(means - deviations)))
    gains = totals * probabilities_of(means, deviations**2) - losses
    credits = np.where(risks > 0, -risks, BUDGET * gains)

    accepts = wanted & (risks == 0)
    budget = max(0.0, carried + credits[accepts].sum())
    risky = np.flatnonzero(wanted & (risks > 0))
    risky = risky[np.argsort((risks / totals)[risky], kind="stable")]
    accepts[risky[np.cumsum(risks[risky]) <= budget]] = True
    return accepts, np.where(accepts, credits, 0.0)
