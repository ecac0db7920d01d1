"""A screener's model, which is a function of its past and its outcomes alone."""

import numpy as np

from setlearn_agents.apple.adaptive_model import BLOCK, MAX_SEEN, AdaptiveModel
from setlearn_agents.screener.facts import Facts
from setlearn_agents.screener.terms import Terms
from setlearn_gym import Table
from setlearn_gym.checks import Array
from setlearn_gym.data.columns import standardised_like

PASSES = 4  # it starts from the first prior each time, where the agent goes on from its last


class Fit:
    """Scales and ranks are those of the cases up to the latest that has an outcome.

    So a decision changes no chance, and the order in which outcomes came leaves no trace.
    """

    def __init__(self, facts: Facts, terms: Terms) -> None:
        cells, (good,) = facts.select(
            "past OR number <= (SELECT max(number) FROM outcomes)", "good"
        )
        self.terms, self.table = terms, Table(terms.columns(cells), good == 1)
        self.model = AdaptiveModel(len(self.table.feature_names))
        known = np.flatnonzero(~np.isnan(good))[-self.model.room :]
        seen = self.table.standardised(np.arange(0, len(good), -(-len(good) // MAX_SEEN)))
        self.model.fit(seen, self.table.standardised(known), self.table.labels[known], PASSES)

    def features(self, cells: Array) -> Array:
        return standardised_like(self.table.columns, self.terms.columns(cells))

    def chances(self, cells: Array) -> Array:
        blocks = np.split(cells, range(16 * BLOCK, len(cells), 16 * BLOCK))
        return np.concatenate([self.model.chances(self.features(block)) for block in blocks])
