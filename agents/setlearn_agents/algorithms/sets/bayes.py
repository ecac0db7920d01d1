"""The best set for the next round, if the target is a uniformly drawn hypothesis of the class."""

import numpy as np

from setlearn_agents.algorithms.bayes_prior import listed_hypotheses, refuted
from setlearn_agents.algorithms.sets.base import EVERY_VARIANT, WITH_RECALL, Feedback, SetAgent
from setlearn_gym.checks import Array, Mask
from setlearn_gym.limits import check_limit

MAX_ITEMS = 1_000  # a round sorts the items once for each size of set


def best_set(hypotheses: Mask, posterior: Array) -> Mask:
    """The set with the largest expected precision + recall, under a posterior over h.

    With a_i = P(i in h) and b_i = E[1[i in h] / |h|], a set of k items is worth the sum of
    a_i / k + b_i, and the empty set 1. The best items depend on k, so one sort is not enough.
    """
    shares = np.array([posterior, posterior / np.maximum(hypotheses.sum(axis=1), 1)]) @ hypotheses
    # An item of every hypothesis leads for each k, and one of no hypothesis never helps.
    play = np.array(hypotheses.all(axis=0))
    open_items = np.flatnonzero(hypotheses.any(axis=0) & ~play)
    extra = np.arange(len(open_items) + 1)
    sizes = np.maximum(play.sum() + extra, 1)
    worth = shares[0, open_items] / sizes[:, None] + shares[1, open_items]
    order = np.argsort(-worth, axis=1, kind="stable")
    totals = (np.take_along_axis(worth, order, axis=1) * (extra[:-1] < extra[:, None])).sum(axis=1)
    totals += shares[0, play].sum() / sizes + shares[1, play].sum()
    count = totals.argmax()
    play[open_items[order[count, :count]]] = True
    return play if totals[count] > 1 else np.zeros_like(play)


class SetBayes(SetAgent):
    """Keep the posterior over the hypotheses, and play the best set for this round alone."""

    feedbacks = WITH_RECALL
    refuses = EVERY_VARIANT

    def start(self) -> None:
        check_limit(self.task.n_items, MAX_ITEMS, "bayes sorts for each size of set, but n_items")
        self.members = listed_hypotheses(self.task.hypotheses) & self.task.available
        self.sizes = self.members.sum(axis=1)
        self._weigh(np.ones(len(self.members)))

    def update(self, feedback: Feedback) -> None:
        likelihood = np.ones(len(self.members))
        if feedback.target_is_empty:
            likelihood *= self.sizes == 0
        elif feedback.recall_item is not None:
            likelihood *= self.members[:, feedback.recall_item] / np.maximum(self.sizes, 1)
        elif feedback.precision_item is None:  # after an empty play: either draw of an empty target
            likelihood[self.sizes > 0] = 0.5
        if feedback.precision_item is not None:
            likelihood *= self.members[:, feedback.precision_item] == feedback.label
        if not likelihood.any():
            raise refuted()
        if np.ptp(likelihood):
            self._weigh(self.posterior * likelihood)

    def _weigh(self, weights: Array) -> None:
        # A hypothesis stays possible however unlikely it gets: its probability must not round to 0.
        alive = weights > 0
        self.members = self.members[alive]
        self.sizes = self.sizes[alive]
        self.posterior: Array = np.maximum(weights[alive] / weights.sum(), 1e-200)
        self.play = best_set(self.members, self.posterior)
