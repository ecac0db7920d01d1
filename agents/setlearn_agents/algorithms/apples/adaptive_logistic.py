"""The recommended learner for tables. It is not from the paper, and has no proof."""

from collections import deque
from typing import Any

import numpy as np

from setlearn_agents.algorithms.apples.adaptive_model import MAX_SEEN, AdaptiveModel
from setlearn_agents.algorithms.apples.adaptive_rule import OPTIMISM, AdaptiveRule, robust_mean
from setlearn_agents.algorithms.apples.base import TableLearner
from setlearn_agents.algorithms.apples.drift import Drift
from setlearn_agents.algorithms.apples.rows import Rows
from setlearn_gym.checks import Array, flag, number


class AdaptiveLogistic(TableLearner):
    """Accept when a logistic model with curves says that it pays, and explore on cheap rows.

    This is the recommended learner for a table. It honours the costs, learns from a history and
    copes with a delay. It is not from the paper, and has no proof.

    The model (`AdaptiveModel`) is Bayesian logistic regression on the features and on smooth curves
    of them. It is fitted to all labels again whenever they have grown by a quarter or the rounds
    have doubled, and takes one step for each label in between. The rule (`AdaptiveRule`) adds a
    bonus for uncertainty to a row's log odds, which is larger where the row's total cost is small.
    It also has a warm-up, and forced exploration after 20 discards in a row.

    It needs an environment with `data` of at most 2,000 features.

    Args:
        optimism: The bonus, in standard deviations of the log odds; at least 0. More explores more.
        restart: Whether to forget the labels from before a change, once Page's CUSUM tests find
            that the latest labels contradict the model.

    Raises:
        InputError: If `optimism` is not a finite number of at least 0.

    Example:
        >>> import gymnasium as gym
        >>> from setlearn_agents import run_episode
        >>> env = gym.make("AppleTasting-v0", data="phishing")
        >>> run_episode(env, AdaptiveLogistic(), seed=0).regret < 0
        True
    """

    revision = 1
    total_costs: list[float] | None = None  # of the rows `seen`, if each has its own

    def __init__(self, optimism: float = OPTIMISM, restart: bool = True) -> None:
        self.optimism = number("optimism", optimism)
        self.restart = flag("restart", restart)

    def start(self) -> None:
        self.known = Rows.of_history(self.task, "AdaptiveLogistic")
        self.seen = Rows.of_history(self.task, "AdaptiveLogistic")  # discards too, thinned
        self.total_costs = [] if self.task.dearest else None
        self.rounds = 0
        self.stride = 1
        self.pending: deque[Array] = deque()  # the features of the rows with pending labels
        self._begin(good=int(self.known.labels.sum()))

    def accept_probability(self, item: int) -> float:
        self._check_on_offer(item)
        self._assessment = self.rule.assess(self.features, *map(float, self.item_costs))
        return self._assessment.propensity

    def _toss(self, probability: float) -> bool:
        return self.rule.settle(self._assessment._replace(propensity=probability))

    def decide(self, item: int) -> bool:
        self._see()
        if self.rounds >= self.refit_round or len(self.known) >= self.refit_labels:
            self._refit()
        accept = super().decide(item)
        if accept:
            self.pending.append(self.features)
        self.explored.append(self.rule.exploring)
        return accept

    def override(self, action: Any) -> None:
        meant = self._in_round and self._tasted
        super().override(action)
        if self._tasted and not meant:
            self.pending.append(self.features)
            self._recount(accepted=1)
        elif meant and not self._tasted:
            self.pending.pop()
            self._recount(accepted=-1)

    def skip(self, item: int) -> None:
        if self._tasted:  # the accept was vetoed, so its label will never come
            self.pending.popleft()
            self._recount(accepted=-1)

    def update(self, item: int, label: bool) -> None:
        rule = self.rule
        model = self.rule.model
        if self._tasted:
            self.pending.popleft()
            rule.pending -= 1
        rule.follow_up = label
        rule.good += label
        if self.task.delay:
            terms = model.basis(self.features)
            probability = model.belief.probability(terms)
        else:
            terms = rule.terms
            probability = rule.probability
        model.belief.update(terms, label)
        if len(self.known) <= model.room:
            self.known.add(self.features, label)
        if self.restart and (new := self.drift.new_labels(probability, label)):
            self.known.keep(slice(-new, None) if len(self.known) <= model.room else slice(0))
            self._begin(rule.good)  # a restart is no cold start

    def probabilities(self, rows: Array) -> Array:
        return self.rule.model.probabilities(rows)

    def _begin(self, good: int) -> None:
        model = AdaptiveModel(self.task.n_features)
        self.rule = AdaptiveRule(model, sum(self.task.costs), self.rng, self.optimism)
        self.rule.accepted = len(self.known)
        self.rule.pending = len(self.pending)
        self.rule.good = good
        self.drift = Drift()
        self.refit_round = self.refit_labels = 0.0

    def _recount(self, accepted: int) -> None:
        """Correct the rule's counts, when the pending labels are not those that it asked for."""
        self.rule.accepted = max(0, self.rule.accepted + accepted)
        self.rule.pending = len(self.pending)
        if self.rule.outlook is not None:
            self.rule.expect(np.array(self.pending))

    def _see(self) -> None:
        if self.rounds % self.stride == 0:
            self.seen.add(self.features)
            if self.total_costs is not None:
                self.total_costs.append(float(sum(self.item_costs)))
            if len(self.seen) > MAX_SEEN:
                self.seen.keep(slice(None, None, 2))
                self.total_costs = self.total_costs and self.total_costs[::2]
                self.stride *= 2
        self.rounds += 1

    def _refit(self) -> None:
        model = self.rule.model
        known = self.known
        if len(known) <= model.room or not self.refit_round:  # later labels were not kept
            model.fit(self.seen.features, known.features, known.labels)
        if self.total_costs:
            self.rule.mean_total_cost = robust_mean(self.total_costs)
        if self.task.delay:
            self.rule.expect(np.array(self.pending))
        self.refit_round = 2 * self.rounds
        self.refit_labels = 1.25 * len(known) + 0.1
