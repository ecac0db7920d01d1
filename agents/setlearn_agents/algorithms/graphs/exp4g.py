"""Exp3.G of Alon, Cesa-Bianchi, Dekel and Koren (2015), with a class's hypotheses as experts."""

import math
import warnings
from typing import Any

import numpy as np

from setlearn_agents.core.agent import Agent
from setlearn_gym import GRAPHS, GraphTask
from setlearn_gym.dimensions import independence_number, observability, weakly_dominating_set


class EXP4G(Agent):
    """Exponential weights over the class, which explore as much as the feedback graph needs.

    This is Exp3.G of Alon et al. (2015), with an expert for each of the N hypotheses. It explores
    with a probability γ of at most 1/2, and its learning rate is η.

    | Graph | It explores | γ | η | Regret grows as |
    |---|---|---|---|---|
    | strongly observable | all actions | sqrt(ln N / αT) / 2 | 2γ | sqrt(T) |
    | weakly observable | a weakly dominating set | (δ ln N / T)^(1/3) | γ² / δ | T^(2/3) |

    α is the graph's independence number, and δ the size of that set. On a graph that is not
    observable, it warns and does not learn.
    """

    problems = (GRAPHS,)
    needs_plain_spaces = True
    task: GraphTask
    _in_round = _skips = False

    def start(self) -> None:
        graph = self.task.graph
        size = len(self.task.hypotheses)
        scale = math.log(size) / self.task.horizon
        kind = observability(graph)
        explored = np.ones(len(graph), dtype=bool)
        if kind == "strong":
            self.gamma = min(math.sqrt(scale / independence_number(graph)) / 2, 0.5)
            self.eta = 2 * self.gamma
        elif kind == "weak":
            explored = weakly_dominating_set(graph)
            self.gamma = min((explored.sum() * scale) ** (1 / 3), 0.5)
            self.eta = self.gamma**2 / explored.sum()
        else:
            self.gamma = self.eta = 0.0
            message = "the graph hides some label's loss from every action, so it does not learn"
            warnings.warn(message, stacklevel=3)
        self.exploring = self.gamma * explored / explored.sum()
        self.losses = np.zeros(size)  # estimated

    def act(self, observation: Any) -> int:
        self._in_round = True
        self._skips = False
        self.advice = self.task.hypotheses[:, observation["item"]]
        weights = np.exp(self.eta * (self.losses.min() - self.losses))
        votes = np.bincount(self.advice, weights / weights.sum(), self.task.n_labels)
        self.probabilities = (1 - self.gamma) * votes + self.exploring  # p
        running = self.probabilities.cumsum()
        return int(running.searchsorted(self.rng.random() * running[-1], side="right"))

    def override(self, action: Any) -> None:
        super().override(action)
        self._skips = True  # its estimates divide by its own propensities

    def learn(self, observation: Any, reward: float) -> None:
        self._in_round = False
        if self._skips:
            return
        lost = observation["losses"] == 1  # shown, and wrong
        estimates = np.zeros(len(lost))
        estimates[lost] = 1 / (self.probabilities @ self.task.graph)[lost]
        self.losses += estimates[self.advice]
