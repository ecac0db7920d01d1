"""A screener's model, which is a function of the facts on record."""

from collections.abc import Iterator

import numpy as np

from setlearn_agents.algorithms.apples.adaptive_model import BLOCK
from setlearn_agents.screener.delays import Standing
from setlearn_agents.screener.facts import Facts
from setlearn_agents.screener.old_rule import PASSES, Copy, InformedModel
from setlearn_agents.screener.scales import Scales, even_sample
from setlearn_agents.screener.terms import Terms
from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.coding import LevelCoding, NumberCoding


class Fit:
    """Scales and ranks are those of the cases up to the latest whose label the model may use.

    So once all outcomes are in, their order has left no trace. A given old rule is learnt from
    every case that it was asked about, since the past may lack those that it refuses.
    """

    def __init__(self, facts: Facts, terms: Terms) -> None:
        self.terms = terms
        cases = Standing(facts)
        given = isinstance(terms.baseline, str)
        last = cases.number[given | ~np.isnan(cases.for_model)].max(initial=0)
        used = cases.past | (cases.number <= last)
        cells = facts.cells(cases.number[used])
        past = cases.past[used]
        self.scales = Scales(terms, cells)
        self.typical = _typical(terms, cells[past])

        old = cases.old[used]
        old = np.where(past & np.isnan(old), ~np.isnan(cases.good[used]), old)
        standardised = self.scales.table.standardised
        copy = None
        if terms.baseline:
            shown = even_sample(np.flatnonzero(~np.isnan(old) if given else past))
            copy = Copy(self.scales.seen, standardised(shown), old[shown] == 1)
        self.model = InformedModel(self.scales.seen.shape[1], copy)
        labels = np.where(cases.remembered, cases.for_model, np.nan)[used]
        known = np.flatnonzero(~np.isnan(labels))[-self.model.room :]
        features = np.column_stack([standardised(known), old[known]])
        self.model.fit(self.scales.seen, features, labels[known] == 1, PASSES)

    def features(self, cells: Array, old: Array) -> Array:
        """`old` has the old rule's decisions, with NaN to take its copy's."""
        return np.column_stack([self.scales.features(cells), old])

    def blocks(self, cells: Array, old: Array) -> Iterator[Array]:
        """The features, so few at a time that their terms fit into memory."""
        for start in range(0, max(1, len(cells)), BLOCK):
            yield self.features(cells[start : start + BLOCK], old[start : start + BLOCK])

    def probabilities(self, cells: Array, old: Array) -> Array:
        return np.concatenate(
            [self.model.probabilities(block) for block in self.blocks(cells, old)]
        )

    def log_odds(self, cells: Array, old: Array) -> tuple[Array, Array]:
        """Their means and their standard deviations."""
        model = self.model
        scores = [model.belief.scores(model.terms(block)) for block in self.blocks(cells, old)]
        means, variances = np.concatenate(scores, axis=1)
        return means, np.sqrt(variances)

    def old_accepts(self, cells: Array, old: Array) -> Mask:
        """What the old rule does. Without one, that is to accept everything."""
        copy = self.model.copy
        if copy is None:
            return np.ones(len(cells), bool)
        scores = [self.model.basis(part[:, :-1]) @ copy.weights for part in self.blocks(cells, old)]
        return copy.accepts(np.concatenate(scores), old)


def _typical(terms: Terms, past: Array) -> Array:
    """The cells of a case with each median, each commonest category and the mean text."""
    typical: Array = past.mean(axis=0)
    for coding, place in terms.layout:
        if isinstance(coding, NumberCoding):
            typical[place] = [coding.median, 1][: 1 + coding.flagged]
        elif isinstance(coding, LevelCoding):
            typical[place] = np.bincount(past[:, place.start].astype(int)).argmax()
    return typical
