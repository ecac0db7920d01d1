"""The learner for real tables. It is not from the paper, and has no proof."""

import math
from typing import Any

import numpy as np

from setlearn_agents.apple.base import AppleAgent
from setlearn_agents.apple.change import ChangeTest
from setlearn_agents.apple.logistic import Posterior, sigmoid
from setlearn_gym import InputError
from setlearn_gym.checks import Array, as_array, bits, number, whole_number, wrong
from setlearn_gym.envs.apple_game import read_costs
from setlearn_gym.limits import MAX_FEATURES

PATIENCE = 20  # refusals in a row before it probes
PROBING = 0.1  # the largest chance of a probe
FORGETTING = 0.001  # what forgetting=True means


class OptimisticLogistic(AppleAgent):
    """Taste when a logistic model, read a little optimistically, says that it pays.

    With s and v the mean and variance of the log odds, it tastes if
    s + `optimism` sqrt(v) >= ln(false-positive cost / false-negative cost).

    That rule can stall for good on a stream that begins badly. So after 20 refusals in a row it
    probes, with a chance of 1/10 that falls to 1/k after k probes, and follows a good probe with
    another. With `restart` it begins afresh when the labels plainly stop fitting its model. For a
    gradual drift, `forgetting` adds that much variance to each weight in each round (True: 0.001).

    It also works outside an environment, on rows of standardised features:

    >>> lender = OptimisticLogistic().begin(n_features=1, seed=0)
    >>> for row, repaid in [([1.0], True), ([-1.0], False)] * 10:
    ...     if lender.accepts(row):
    ...         lender.observe(row, repaid)
    >>> (lender.probabilities([[1.0], [-1.0]]) > 0.5).tolist()
    [True, False]
    """

    ignores_costs = False
    learns_from_discards = True

    def __init__(self, optimism: float = 0.5, forgetting: float = 0.0, restart: bool = True) -> None:
        self.optimism = number("optimism", optimism)
        self.forgetting = number(
            "forgetting", FORGETTING * forgetting if isinstance(forgetting, bool) else forgetting
        )
        self.restart = restart

    def begin(
        self, n_features: int, costs: tuple[float, float] = (1, 1), seed: int | None = None
    ) -> "OptimisticLogistic":
        """Start without an environment. `costs` are of a false positive and a false negative."""
        self.rng = np.random.default_rng(seed)
        self._prepare(whole_number("n_features", n_features, limit=MAX_FEATURES), read_costs(costs))
        return self

    def accepts(self, features: Any) -> bool:
        """Decide on the next row of a stream."""
        return self._accepts(self._checked(features, ndim=1))

    def observe(self, features: Any, label: bool) -> None:
        """Learn the label of a row that was accepted, now or earlier."""
        self._observe(self._checked(features, ndim=1), bits("label", label, ()).item())

    def probabilities(self, rows: Any) -> Array:
        """The chance of label 1 for each row, by the mean weights. It changes nothing."""
        scores = self._checked(rows, ndim=2) @ self.belief.mean[1:] + self.belief.mean[0]
        return np.array([sigmoid(score) for score in scores])

    def start(self) -> None:
        if not self.task.n_features:
            raise InputError("OptimisticLogistic learns from features; give the environment data")
        self._prepare(self.task.n_features, self.task.costs)

    def decide(self, item: int) -> bool:
        return self._accepts(self.features)

    def update(self, item: int, label: bool) -> None:
        self._observe(self.features, label)

    def _prepare(self, n_features: int, costs: tuple[float, float]) -> None:
        self.threshold = math.log(costs[0] / costs[1])
        self._row = np.ones(1 + n_features)  # the first is the intercept
        self._forget()

    def _forget(self) -> None:
        self.belief, self.change = Posterior(len(self._row)), ChangeTest()
        self.refusals = self.probes = 0
        self.follow_up = False

    def _accepts(self, features: Array) -> bool:
        if self.forgetting:
            self.belief.loosen(self.forgetting)
        self._row[1:] = features
        score, variance = self.belief.score(self._row)
        if score + self.optimism * math.sqrt(variance) >= self.threshold:
            self.refusals = self.probes = 0
            return True
        self.refusals += 1
        chance = min(PROBING, 1 / (1 + self.probes))
        probe = self.refusals > PATIENCE and (self.follow_up or self.rng.random() < chance)
        self.probes += probe
        self.follow_up = False
        return probe

    def _observe(self, features: Array, label: bool) -> None:
        self._row[1:] = features
        if self.restart and self.change.alarm(sigmoid(self.belief.mean @ self._row), label):
            self._forget()
        self.belief.update(self._row, label)
        self.follow_up = label

    def _checked(self, features: Any, ndim: int) -> Array:
        expected = f"{'rows' if ndim == 2 else 'a row'} of {len(self._row) - 1} finite numbers"
        array = as_array("features", features, expected)
        if array.shape[ndim - 1 :] != (len(self._row) - 1,) or not np.isfinite(array).all():
            raise wrong("features", features, expected)
        return array
