"""From the cells that a screener stores to the features that its models see."""

import numpy as np

from setlearn_agents.algorithms.apples.adaptive_model import MAX_SEEN
from setlearn_agents.screener.likeness import fences
from setlearn_agents.screener.terms import Terms
from setlearn_gym import Table
from setlearn_gym.checks import Array
from setlearn_gym.data.coding import NumberCoding
from setlearn_gym.data.columns import standardised_like


class Scales:
    """The means and deviations of some cases, of which `seen` has an even sample.

    A number counts as no further out than its column's `fences`, or one absurd value would set the
    scale, and all others would look alike.
    """

    def __init__(self, terms: Terms, cells: Array) -> None:
        self.terms = terms
        self.limits = np.tile([[-np.inf], [np.inf]], cells.shape[1])
        for coding, place in terms.layout:
            if isinstance(coding, NumberCoding):
                self.limits[:, place.start] = fences(cells[:, place.start])
        self.table = Table(terms.columns(cells.clip(*self.limits)), np.zeros(len(cells), bool))
        self.seen = self.table.standardised(even_sample(np.arange(len(cells))))

    def features(self, cells: Array) -> Array:
        return standardised_like(self.table.columns, self.terms.columns(cells.clip(*self.limits)))


def even_sample(places: Array) -> Array:
    return places[:: max(1, -(-len(places) // MAX_SEEN))]
