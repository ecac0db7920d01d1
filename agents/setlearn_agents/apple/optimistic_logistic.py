"""The learner for real tables. It is not from the paper, and has no proof."""

import math
from typing import Any

import numpy as np

from setlearn_agents.apple.base import AppleAgent
from setlearn_agents.apple.logistic import Posterior
from setlearn_gym import InputError
from setlearn_gym.checks import Array, as_array, bits, flag, number, whole_number, wrong
from setlearn_gym.envs.apples.costs import read_costs
from setlearn_gym.limits import MAX_FEATURES

PATIENCE = 20  # refusals in a row before it probes
PROBING = 0.1  # the largest chance of a probe
FORGETTING = 0.001  # what forgetting=True means
RESTART_ODDS = 10_000
LEAST_CHANCE = 0.02  # no label counts as less likely than this, so one outlier cannot restart it


class OptimisticLogistic(AppleAgent):
    """Taste when a logistic model, read a little optimistically, says that it pays.

    With s and v the mean and variance of the log odds, it tastes if
    s + `optimism` sqrt(v) >= ln(false-positive cost / false-negative cost).

    That rule can stall for good on a stream that begins badly. So after 20 refusals in a row it
    probes, with a chance of 1/10 that falls to 1/k after k probes, and follows a good probe with
    another. With `restart` it begins afresh when a fair coin has predicted the latest labels 10,000
    times better than its model (Page's CUSUM test). For a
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

    def __init__(
        self, optimism: float = 0.5, forgetting: float = 0.0, restart: bool = True
    ) -> None:
        self.optimism = number("optimism", optimism)
        self.forgetting = number(
            "forgetting", FORGETTING * forgetting if isinstance(forgetting, bool) else forgetting
        )
        self.restart = flag("restart", restart)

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
        """The chance of label 1 for each row. It changes nothing."""
        padded = np.insert(self._checked(rows, ndim=2), 0, 1, axis=1)
        return np.array([self.belief.chance(row) for row in padded])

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
        self.belief = Posterior(len(self._row))
        self.misfit = 0.0  # the log odds of a coin against the model, over the worst latest run
        self.refusals = self.probes = 0
        self.follow_up = False

    def _accepts(self, features: Array) -> bool:
        if self.forgetting:
            self.belief.loosen(self.forgetting)
        self._row[1:] = features
        score, variance = self.belief.score(self._row)
        if score + self.optimism * math.sqrt(variance) >= self.threshold:
            self.refusals = 0
            return True
        self.refusals += 1
        chance = min(PROBING, 1 / (1 + self.probes))
        probe = self.refusals > PATIENCE and (self.follow_up or self.rng.random() < chance)
        self.probes += probe
        self.follow_up = False
        return probe

    def _observe(self, features: Array, label: bool) -> None:
        self._row[1:] = features
        chance = self.belief.chance(self._row)
        chance = max(LEAST_CHANCE, chance if label else 1 - chance)
        self.misfit = max(0.0, self.misfit + math.log(0.5 / chance))
        if self.restart and self.misfit > math.log(RESTART_ODDS):
            self._forget()
        self.belief.update(self._row, label)
        self.follow_up = label

    def _checked(self, features: Any, ndim: int) -> Array:
        expected = f"{'rows' if ndim == 2 else 'a row'} of {len(self._row) - 1} finite numbers"
        array = as_array("features", features, expected)
        if array.shape[ndim - 1 :] != (len(self._row) - 1,) or not np.isfinite(array).all():
            raise wrong("features", features, expected)
        return array
