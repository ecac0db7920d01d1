"""Policy gradient within one episode."""

import numpy as np

from setlearn_agents.algorithms.sets.base import Feedback, SetAgent
from setlearn_agents.algorithms.sets.basis import Basis
from setlearn_agents.algorithms.sets.logistic import sigmoid
from setlearn_gym.checks import number


class Reinforce(SetAgent):
    """Play each item with a probability that its features give, and follow the reward's gradient.

    This is REINFORCE (Williams, 1992) within one episode. Item i has the logit
    w·(1, x_i, bumps_i) + u_i, where x_i is its features, and the bumps are Gaussians around 50
    random items. Only the drawn item is credited, since the whole set's gradient is mostly noise.

    Args:
        rate: The learning rate of the shared weights w; at least 0.
        item_rate: The learning rate of each item's own offset u_i; at least 0.

    Raises:
        InputError: If a rate is not a finite number of at least 0.
    """

    importance_weighted = True

    def __init__(self, rate: float = 4.0, item_rate: float = 100.0) -> None:
        self.rate = number("rate", rate)
        self.item_rate = number("item_rate", item_rate)

    def start(self) -> None:
        self.basis = Basis(self.task, self.rng)
        self.weights = np.zeros(self.basis.size)
        self.offsets = np.zeros(self.task.n_items)
        self.precision_hits = 0.5
        self.precision_draws = 1
        self._draw()

    def update(self, feedback: Feedback) -> None:
        if self.played_instead is None:
            self._follow(feedback)
        self._draw()

    def _follow(self, feedback: Feedback) -> None:
        item = feedback.recall_item
        if item is not None:
            self._credit(item, self.play[item] - 0.5)
        item = feedback.precision_item
        if item is not None:
            self._credit(item, feedback.label - self.precision_hits / self.precision_draws)
            self.precision_hits += feedback.label
            self.precision_draws += 1

    def _credit(self, item: int, advantage: float) -> None:
        step = advantage * (self.play[item] - self.probabilities[item])  # δ
        self.weights += self.rate * step * self.basis.rows(np.array([item]))[0]
        self.offsets[item] += self.item_rate * step

    def _draw(self) -> None:
        self.probabilities = sigmoid(self.basis.times(self.weights) + self.offsets)
        self.play = self.rng.random(self.task.n_items) < self.probabilities
