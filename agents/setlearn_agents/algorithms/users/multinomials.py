"""A mixture of multinomials over the items, fitted to what each user is known to want."""

from typing import Any, NamedTuple

import numpy as np

from setlearn_gym.checks import Array

STARTS = 4
STEPS = 25
SMOOTHING = 0.02
PULLS = (0.0, 0.1, 0.3, 1.0, 3.0)  # in counts for each item


class Fit(NamedTuple):
    log_shares: Array  # by component
    log_thetas: Array  # by item and component


def posterior(log_weights: Array) -> tuple[Array, float]:
    """Each row normalised, and the sum of the rows' log totals."""
    top = log_weights.max(axis=-1, keepdims=True)
    weights = np.exp(log_weights - top)
    totals = weights.sum(axis=-1, keepdims=True)
    return weights / totals, float((top + np.log(totals)).sum())


def fit_mixture(counts: Any, components: int, rng: np.random.Generator) -> Fit:
    """By EM from random starts, on a sparse 0/1 matrix of users by items.

    Where users fall into no clear kinds, components only learn noise. So they can be pulled towards
    the items' overall popularity, and the pull is kept that best predicts a user who is left out.
    """
    by_item = counts.T.tocsr()
    n_users, n_items = counts.shape
    popularity = (by_item.sum(axis=1)[:, None] + 1) * n_items / (counts.nnz + n_items)

    def fitted(belongs: Array, pull: float) -> Fit:
        shares = belongs.sum(axis=0) + SMOOTHING
        thetas = by_item @ belongs + SMOOTHING + pull * popularity
        return Fit(np.log(shares / shares.sum()), np.log(thetas / thetas.sum(axis=0)))

    def climbed(pull: float) -> tuple[Array, float]:
        belongs = rng.dirichlet(np.ones(components), n_users)
        for _ in range(STEPS):
            fit = fitted(belongs, pull)
            belongs, likelihood = posterior(fit.log_shares + counts @ fit.log_thetas)
        return belongs, likelihood

    tried = [(np.ones((n_users, 1)), 0.0)]
    if components > 1:
        sharp, _ = max((climbed(0) for _ in range(STARTS)), key=lambda found: found[1])
        tried += [(sharp, pull) for pull in PULLS] + [(climbed(p)[0], p) for p in PULLS[2:]]
    return fitted(*max(tried, key=lambda t: _left_out(counts, t[0], SMOOTHING + t[1] * popularity)))


def _left_out(counts: Any, belongs: Array, prior: Array) -> float:
    """The log-likelihood of each user's items, under components fitted to the other users."""
    users, items = counts.nonzero()
    thetas = counts.T @ belongs + prior
    totals = thetas.sum(axis=0) - belongs * counts.sum(axis=1)[:, None]
    logs = np.log((thetas[items] - belongs[users]) / totals[users])
    shares = np.log(belongs.sum(axis=0) - belongs + SMOOTHING)
    return posterior(shares + np.add.reduceat(logs, counts.indptr[:-1]))[1]
