"""The rule of `adaptive-logistic`, brought to where a screener's facts leave it."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from setlearn_agents.algorithms.apples.adaptive_rule import WARM_UP_GOOD, AdaptiveRule, robust_mean
from setlearn_agents.algorithms.apples.forced_exploration import PATIENCE
from setlearn_agents.screener.allotment import allot
from setlearn_agents.screener.caution import POOLED, cautious
from setlearn_agents.screener.delays import Standing
from setlearn_agents.screener.facts import CASES, Facts
from setlearn_agents.screener.fit import Fit
from setlearn_gym.checks import Array, Mask

PAUSE = 100  # refusals in a row, for each forced exploration that has no outcome yet


class Decisions(NamedTuple):
    """A day's decisions, under the names of the file's columns.

    `chance` is the probability of a good outcome, `margin` the optimistic log odds less their
    threshold, and `probe` marks a forced exploration.
    """

    accept: Mask
    chance: Array
    exploring: Mask
    margin: Array
    probe: Mask
    propensity: Array


class Grounds(NamedTuple):
    """What each case adds to the budget for risks, and the probability that the alarm expects.

    Of the old rule's refusals, the model picks those that it overrates. So the alarm expects of
    them only what their risk allowed for.
    """

    credit: Array
    assured: Array


class DailyRule(AdaptiveRule):
    """An outcome may never come, so a pause in the forced exploration has an end."""

    def __init__(self, facts: Facts, fit: Fit) -> None:
        rng = np.random.default_rng([fit.terms.seed, *facts.one("SELECT count(*) FROM decisions")])
        (total_costs,) = facts.numbers("past OR turn", "false_positive + false_negative")
        super().__init__(fit.model, robust_mean(total_costs.tolist()), rng)
        self.fit = fit
        cases = f"FROM {CASES} WHERE remembered"

        counts = "count(*), total(good), total(probe), total(probe AND good ISNULL)"
        totals = facts.one(f"SELECT {counts} {cases} AND (accept OR good NOTNULL)")
        self.accepted, self.good, self.forced_accepts, self.open_forced = map(int, totals)
        order = f"turn DESC LIMIT {POOLED}"
        (self.credits,) = facts.numbers("remembered AND credit NOTNULL", "credit", order=order)
        latest = f"SELECT ifnull(max(turn), 0) {cases} AND margin >= 0"
        (self.refusals,) = facts.one(f"SELECT count(*) {cases} AND turn > ({latest})")
        latest = f"SELECT probe AND good {cases} AND accept ORDER BY turn DESC LIMIT 1"
        self.follow_up = facts.one(latest) == (1,)
        order = f"turn DESC LIMIT {PATIENCE}"
        (margins,) = facts.numbers("remembered AND margin < 0", "margin", order=order)
        self.near_misses.extend(margins[::-1].tolist())

        standing = Standing(facts)
        expected = standing.remembered & standing.accepted & ~standing.lost
        self.pending = int((expected & np.isnan(standing.good)).sum())
        unused = np.flatnonzero(expected & np.isnan(standing.for_model))[-fit.model.room :]
        self.expect(fit.features(facts.cells(standing.number[unused]), standing.old[unused]))

    def decide_all(
        self, ids: list[str], cells: Array, old: Array, costs: Array, at_most: int | None
    ) -> tuple[Decisions, Grounds]:
        """Decide on one case after another; then apply the old rule, the limit and the audit."""
        rows = []
        for features, pair in zip(self.fit.features(cells, old), costs.tolist(), strict=True):
            rows.append((self.decide(features, *pair), self.forced, self.probability, self.margin))
            self.open_forced += self.forced
        wanted, forced, probability, margin = map(np.array, zip(*rows, strict=True))
        terms = self.fit.terms
        credits = np.zeros(len(ids))
        assured = probability
        if terms.baseline:
            means, deviations = self.fit.log_odds(cells, old)
            carried = self.credits[: max(0, POOLED - len(ids))].sum()
            wanted, credits = cautious(wanted, old == 1, means, deviations, costs, carried)
            assured = np.where(old == 1, probability, expit(means - deviations))

        losses, earnings = costs.T
        gains = (losses + earnings) * expit(margin + np.log(losses / earnings)) - losses
        if self.good < WARM_UP_GOOD:  # a ranking by a model that knows nothing can stall for ever
            gains = self.rng.random(len(ids))
        coins = terms.coins(ids)
        rounding = terms.coin(sorted(ids))
        accept, propensity = allot(wanted, gains, coins, terms.audit, at_most, rounding)
        exploring = accept & (probability * (losses + earnings) < losses)
        made = Decisions(accept, probability, exploring, margin, forced & accept, propensity)
        return made, Grounds(credits * accept, np.minimum(assured, probability))

    def _forcing_pauses(self) -> bool:
        return self.refusals < PAUSE * self.open_forced
