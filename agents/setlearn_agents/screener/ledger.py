"""A screener's decisions as a log: for `evaluate`, and for figures that rest on no model."""

import json
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from setlearn_agents.evaluation.intervals import Interval, total, worst_case
from setlearn_agents.screener.facts import Facts
from setlearn_agents.screener.terms import Terms
from setlearn_agents.screener.words import Words
from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.cells import heading
from setlearn_gym.data.coding import EMPTY

_NUMBERS = ("accept", "decision", "exploring", "chance", "propensity", "good")
_MORE = ("false_positive", "false_negative", "old", "number")


class Ledger:
    """Each array has the decided cases in their order. `good` is NaN without an outcome.

    `accepted` is what was really done. `drawn_in` and `shown` are the screener's own accepts and
    their outcomes. Only those have known propensities, so they alone can stand for the other cases.
    """

    def __init__(self, facts: Facts, terms: Terms) -> None:
        assert terms.schema.label
        self.terms = terms
        self.words = Words.of(terms.schema.label)
        self._frame = facts.decided(*_NUMBERS, *_MORE, "typed", "decided")
        *flags, self.probabilities, logged, self.good = self._frame[[*_NUMBERS]].to_numpy(float).T
        self.losses, self.earnings, self.old, numbers = self._frame[[*_MORE]].to_numpy(float).T
        self.dates = self._frame["decided"].str[:10].to_numpy(object)
        self.cells = facts.cells(numbers)
        self.accepted, decision, self.exploring = (flag == 1 for flag in flags)
        # A vetoed audit was drawn all the same, so its outcome stays pending for ever.
        vetoed = ~self.accepted & (logged == 1)
        self.drawn_in = decision & ~vetoed
        self.propensities = np.where(vetoed, 0.0, logged)
        self.shown = np.where(self.drawn_in, self.good, np.nan)
        self.drawn = (self.propensities > 0) & (self.propensities < 1)

    def of_refused(self, weights: Array) -> Interval:
        """The total of these weights over the good cases that were refused."""
        # Which of the drawn cases were refused is up to the coins, so take all, less the accepted.
        labels = np.where(self.drawn, self.shown, self.good)
        counted = weights * (self.drawn | ~self.accepted)
        found = total(counted, labels, self.drawn_in, self.propensities, self.probabilities)
        found = found.plus(worst_case(-weights * (self.drawn & self.accepted), self.good))
        return found.within(worst_case(weights * ~self.accepted, self.good))

    def gain_over(self, rule: Mask, among: Mask) -> Interval:
        """What the accepts earned beyond those of another rule, on some of the cases."""
        totals = self.losses + self.earnings
        added = among & self.accepted & ~rule
        gain = worst_case(totals * added, self.good).plus(-self.losses @ added)
        forgone = among & rule
        saved = self.losses @ (forgone & ~self.accepted)
        return gain.plus(self.of_refused(-totals * forgone)).plus(saved)

    @cached_property
    def typed(self) -> Any:
        """Format 1 kept only the coded values, so its cases are read back from those."""
        kept = self._frame["typed"].notna().to_numpy()
        rows = pd.DataFrame(map(json.loads, self._frame["typed"][kept]), np.flatnonzero(kept))
        decoded = self.terms.decoded(self.cells[~kept]).set_axis(np.flatnonzero(~kept))
        parts = [part for part in (decoded, rows) if len(part)] or [decoded]
        names = dict.fromkeys([*decoded.columns, *self.terms.groups, *rows.columns])
        return pd.concat(parts).sort_index().reindex(columns=list(names))

    def export(self) -> Any:
        own = {
            "accept": self.drawn_in,
            "chance": self.probabilities,
            "propensity": self.propensities,
            self.words.column: pd.array(self.shown, "Int64"),
            "false_positive_cost": self.losses,
            "false_negative_cost": self.earnings,
        }
        if self.terms.baseline:
            own["baseline"] = pd.array(self.old, "Int64")
        frame = self.typed.rename(columns=lambda n: f"{n} (column)" if heading(n) in own else n)
        frame.insert(0, self.terms.id, self._frame.index, allow_duplicates=True)
        return frame.assign(**own)

    def groups(self, labels: Array) -> Any:
        """For each group: its cases, accepts and bad outcomes, and the counts of these `labels`."""
        counts = {
            "decided": np.ones(len(self.good), bool),
            "accepted": self.accepted,
            "bad": self.accepted & (self.good == 0),
            "outcomes": self.accepted & ~np.isnan(labels),
            "bad_of_those": self.accepted & (labels == 0),
        }
        rows = []
        for column in self.terms.groups:
            values = self.typed[column].astype(object).fillna(EMPTY)
            for _, places in sorted(values.groupby(values.map(heading)).indices.items()):
                sums = (int(flags[places].sum()) for flags in counts.values())
                rows.append((column, values.iloc[places[0]], *sums))
        return pd.DataFrame(rows, columns=["column", "group", *counts])
