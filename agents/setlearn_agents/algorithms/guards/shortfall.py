"""The guard for sets with any target. It has no proof."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from setlearn_agents.algorithms.guards.base import SetGuard
from setlearn_agents.algorithms.sets.april import APRIL
from setlearn_agents.algorithms.sets.base import Feedback
from setlearn_gym.checks import Array
from setlearn_gym.hypotheses.frontier import Vertex, best_vertex

GRID = 200  # sizes, of the target and of a hypothesis


class ShortfallGuard(SetGuard):
    """Follow the proposals until some hypothesis could have earned 2 sqrt(T) more; then `april`.

    Recall draws do not depend on the play, so they estimate each hypothesis's recall r. Its
    precision is r n / |h|, where n is the target's size. A success on the set S is a precision
    draw with the probability n / (n + |S|), which gives a likelihood L(n). Every sqrt(T) rounds
    the shortfall is

        max over h, n of  t max(1/2, (r + min(1, r n / |h|)) / 2) + sqrt(T) ln(L(n) / max L)

    less the rewards so far.
    """

    def start(self) -> None:
        self.sizes = np.geomspace(1, self.task.available.sum(), GRID)
        self.log_likelihoods = np.zeros(GRID)
        self.hits = np.zeros(self.task.n_items, dtype=int)
        self.round = 0
        self.earned = 0.0
        self.listens = True
        self.fallback = APRIL()
        self.fallback.reset(self.task)  # a class that it cannot play is refused now

    def override(self, action: Any) -> None:
        super().override(action)
        if not self.listens:
            self.fallback.override(action)

    def learn(self, observation: Any, reward: float) -> None:
        if not self.listens:
            self._in_round = False
            self.fallback.learn(observation, self.reward_of(observation))
            return
        super().learn(observation, reward)
        self.round += 1
        horizon = self.task.horizon
        self.earned += self.reward_of(observation)
        due = self.round % math.isqrt(horizon) == 0 and self.round < horizon
        if due and self.shortfall() > 2 * math.sqrt(horizon):
            self.listens = False
            self.fallback.reset(replace(self.task, horizon=horizon - self.round))

    def update(self, feedback: Feedback) -> None:
        item = feedback.recall_item
        found = feedback.label
        recalled = item is not None and bool(self._played[item])
        if item is not None:
            self.hits[item] += 1
        if self.task.feedback == "both":  # a coin makes it one draw, as L assumes
            if self.rng.random() < 0.5:
                found = False
            else:
                recalled = False
        if recalled or found:
            size = np.count_nonzero(self._played)
            self.log_likelihoods += np.log((self.sizes if found else size) / (self.sizes + size))

    def shortfall(self) -> float:
        sizes, recalls = self._frontier()
        precisions = np.minimum(1, np.outer(self.sizes, recalls / sizes))  # by n and h
        scores = np.maximum(0.5, (recalls + precisions).max(axis=1) / 2)
        doubts = math.sqrt(self.task.horizon) * (self.log_likelihoods - self.log_likelihoods.max())
        return float((self.round * scores + doubts).max() - self.earned)

    def _frontier(self) -> tuple[Array, Array]:
        """Sizes, and for each the most recall on the upper hull of the hypotheses."""
        corners = {0: 0}

        def note(vertex: Vertex) -> bool:
            corners[vertex.size] = max(vertex.hits, corners.get(vertex.size, 0))
            return False  # so that the search visits them all

        best_vertex(self.task.hypotheses, self.hits, self.task.available, lambda *_: 0, note)
        known, hits = np.array(sorted(corners.items())).T
        sizes = np.union1d(known[1:], self.sizes)
        return sizes, np.interp(sizes, known, hits) / max(1, self.hits.sum())
