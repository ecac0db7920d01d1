"""The guard for sets with any target. docs/proofs.md has the proof."""

import math
from typing import Any

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.guards.base import SetGuard
from setlearn_agents.algorithms.guards.best_reward import BestReward
from setlearn_agents.algorithms.sets.base import Feedback
from setlearn_agents.algorithms.sets.census import Census
from setlearn_agents.algorithms.sets.thinned_hedge import ThinnedHedge, is_listed
from setlearn_gym.checks import Mask

# How far the rewards may fall behind the `BestReward`, in units of sqrt(T).
FOR_AGENT = 2
FOR_CENSUS = 4


class Handover(SetGuard):
    """Follow the proposals, then `census`, then `thinned-hedge`, as the rewards fall behind."""

    def start(self) -> None:
        self.listens = True
        self.earned = 0.0  # R
        self.best = BestReward(self.task)
        self.census = Census()
        self.census.reset(self.task)
        self.fallback = self.census
        self.target_is_empty = False

    def override(self, action: Any) -> None:
        super().override(action)
        if self.fallback is not self.census:
            self.fallback.override(action)

    def learn(self, observation: Any, reward: float) -> None:
        reward = self.reward_of(observation)
        if self.fallback is self.census:
            self.earned += reward
            super().learn(observation, reward)
        else:
            self._in_round = False
            self.fallback.learn(observation, reward)

    def update(self, feedback: Feedback) -> None:
        self.census.played_instead = self._played
        self.census.update(feedback)
        self.best.add(self._played, feedback)
        self.target_is_empty |= feedback.target_is_empty
        now = self.best.round
        if self.target_is_empty:  # `census` then plays the empty set
            self.listens = False
        elif now % math.isqrt(self.task.horizon) == 0 and now < self.task.horizon:
            self._check()

    def bound(self) -> float | None:
        if not is_listed(self.task):
            return None
        horizon = self.task.horizon
        rest = bounds.thinned_hedge(self.task.hypotheses.size + 2, horizon, self.task.feedback)
        return (FOR_CENSUS + 5) * math.sqrt(horizon) + rest

    def _check(self) -> None:
        root = math.sqrt(self.task.horizon)
        allowed = self.earned + root * (FOR_AGENT if self.listens else FOR_CENSUS)
        if self.best.round <= allowed:  # no hypothesis earns more than 1 a round
            return
        upper = self.best.upper(at_least=allowed)
        if upper > allowed:
            self.listens = False
        if upper > self.earned + root * FOR_CENSUS:
            self.fallback = _InformedHedge(self.census, self.best)
            self.fallback.reset(self.task, int(self.rng.integers(2**32)))


class _InformedHedge(ThinnedHedge):
    """For the rounds that are left. Its sets have the known labels, and one is `census`'s."""

    def __init__(self, census: Census, best: BestReward) -> None:
        self.census = census
        self.best = best

    def start(self) -> None:
        self.round = self.best.round
        self.hits = self.best.hits
        self.target_is_empty = False
        self._begin()

    def _sets(self) -> Mask:
        census = self.census
        return np.vstack([super()._sets() & census.unknown | census.positives, census.play])
