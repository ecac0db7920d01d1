"""A learner of our own that shares what it learns between users. It has no proof."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from setlearn_agents.algorithms.sets.base import WITH_RECALL, decode
from setlearn_agents.algorithms.sets.memory import shown
from setlearn_agents.algorithms.users.base import UserAgent
from setlearn_agents.algorithms.users.multinomials import fit_mixture, posterior
from setlearn_gym import SetTask
from setlearn_gym.checks import Array, Mask, whole_number

FIRST_FIT = 50
GROWTH = 1.1


def best_prefix(task: SetTask, probabilities: Array) -> Mask:
    """The likeliest items, as many as score best when expected counts stand for the true ones."""
    order = np.argsort(-probabilities, kind="stable")
    hits = probabilities[order].cumsum()
    play = np.zeros(len(probabilities), dtype=bool)
    if hits[-1]:
        values = task.value(hits / np.arange(1, len(hits) + 1), hits / hits[-1])
        play[order[: values.argmax() + 1]] = values.max() > task.value(1.0, 0.0)
    return play


class Mixture(UserAgent):
    """Fit a mixture of multinomials to the users' recall draws, and guess from a user's kind.

    Two draws of one user are the same item with probability 1/m, which gives the targets' size m.
    With θ an item's share in a component, the probability that a user wants it is the mean of
    min(1, m θ) over the components that the user's draws point to. That is lowered for each draw
    that has missed the item, unless its label for that user is known. It plays everything until its
    first fit, after 50 rounds. It is a learner of our own, with no proof.

    Args:
        components: The number of kinds of users in the mixture, from 1 to 1,000. A fit falls back
            on a single kind if that predicts a held-out user better.

    Raises:
        InputError: If `components` is outside that range.
    """

    feedbacks = WITH_RECALL

    def __init__(self, components: int = 8) -> None:
        self.components = whole_number("components", components, limit=1000)

    def start(self) -> None:
        self.draws: defaultdict[int, Counter[int]] = defaultdict(Counter)  # C, by user and item
        self.labels: defaultdict[int, dict[int, bool]] = defaultdict(dict)
        self.wants_nothing: set[int] = set()
        self.pairs = self.equal_pairs = self.round = 0
        self.next_fit: float = FIRST_FIT
        self.probabilities: Array | None = None  # by item and component

    def act(self, observation: Any) -> Array:
        self.user = user = self.on_turn(observation)
        if self.probabilities is None or user in self.wants_nothing:
            self.play = np.full(self.task.n_items, user not in self.wants_nothing)
        else:
            draws = self.draws.get(user) or Counter[int]()
            evidence = self.fit.log_thetas[list(draws)].sum(axis=0)
            probabilities = self.probabilities @ posterior(self.fit.log_shares + evidence)[0]
            missed = probabilities * np.exp(-min(30, draws.total() / self.size))
            probabilities = missed / (missed + (1 - probabilities).clip(0))
            probabilities[list(self.labels[user])] = list(self.labels[user].values())
            self.play = best_prefix(self.task.each, probabilities)
        return self.play.view(np.int8)

    def override(self, action: Any) -> None:
        self._check_override(action)
        self.overridden |= not np.array_equal(action, self.play)
        self.play = np.array(action, dtype=bool)

    def learn(self, observation: Any, reward: float) -> None:
        self._in_round = False
        feedback = decode(self.task.each, self.play, observation, reward)
        self.labels[self.user].update(shown(feedback))
        if feedback.target_is_empty:
            self.wants_nothing.add(self.user)
        item = feedback.recall_item
        if item is not None:
            draws = self.draws[self.user]
            self.pairs += draws.total()
            self.equal_pairs += draws[item]
            draws[item] += 1
        self.round += 1
        if self.round >= self.next_fit and self.draws:
            self.next_fit = self.round * GROWTH
            self._fit()

    def _fit(self) -> None:
        from scipy.sparse import csr_array

        cells = [(row, item) for row, own in enumerate(self.draws.values()) for item in own]
        shape = (len(self.draws), self.task.n_items)
        counts = csr_array((np.ones(len(cells)), np.array(cells).T), shape)
        self.fit = fit_mixture(counts, self.components, self.rng)
        self.size = min((self.pairs + 1) / (self.equal_pairs + 1), self.task.n_items)  # m
        self.probabilities = np.minimum(1, self.size * np.exp(self.fit.log_thetas))
