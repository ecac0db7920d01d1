"""A decision's reasons: the columns whose typical value would raise its probability most."""

from collections.abc import Sequence

import numpy as np

from setlearn_agents.algorithms.apples.logistic import probabilities_of
from setlearn_agents.screener.fit import Fit
from setlearn_agents.screener.terms import Terms
from setlearn_gym.checks import Array

NOT_RECORDED = "(not recorded)"


def reasons_of(fit: Fit, cells: Array, old: Array) -> list[bytes]:
    """For each case, all such columns' places, as the file stores them."""
    found = []
    for block in fit.blocks(cells, old):
        rises = _rises(fit, block)
        order = np.argsort(-rises, axis=1, kind="stable").astype("<u2")
        counts = (rises > 1e-12).sum(axis=1)
        found += [bytes(places[:count]) for places, count in zip(order, counts, strict=True)]
    return found


def reason_columns(terms: Terms, stored: Sequence[bytes | None], count: int) -> dict[str, Array]:
    """`reason_1` to `reason_{count}`, with "" where a case has no more.

    A decision of format 1 or 2 has None `stored`, which must not read as "no reason".
    """
    names = np.array([coding.name for coding in terms.schema.codings], dtype=object)
    table = np.full((len(stored), count), "", dtype=object)
    for row, places in zip(table, stored if count else (), strict=False):
        if places is None:
            row[:] = NOT_RECORDED
            continue
        first = np.frombuffer(places, "<u2")[:count]
        row[: len(first)] = names[first]
    return {f"reason_{number}": column for number, column in enumerate(table.T, 1)}


def _rises(fit: Fit, features: Array) -> Array:
    """A column changes only a few terms, so the log odds are updated, and not worked out anew."""
    basis = fit.model.basis
    belief = fit.model.belief
    copy = fit.model.copy
    terms = fit.model.terms(features)
    typical = basis(fit.scales.features(fit.typical[None]))
    covariances = terms @ belief.covariance
    means, variances = belief.scores(terms)
    own = probabilities_of(means, variances)
    if copy:
        scores = terms[:, :-2] @ copy.weights

    rises = []
    for span in fit.terms.feature_spans:
        places = np.flatnonzero((basis.feature >= span.start) & (basis.feature < span.stop))
        change = typical[:, places] - terms[:, places]
        if copy:
            added = copy.terms(scores + change @ copy.weights[places], features[:, -1])
            change = np.column_stack([change, added - terms[:, -2:]])
            places = np.r_[places, -2, -1]
        slopes = 2 * covariances[:, places] + change @ belief.covariance[np.ix_(places, places)]
        changed = (variances + (change * slopes).sum(axis=1)).clip(min=0)
        rises.append(probabilities_of(means + change @ belief.mean[places], changed) - own)
    return np.column_stack(rises)
