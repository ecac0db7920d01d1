"""A quick learner for real tables. It is not from the paper, and has no proof."""

import math
import warnings
from typing import Any

import numpy as np

from setlearn_agents.algorithms.apples.base import FORGETS, TableLearner
from setlearn_agents.algorithms.apples.drift import RESTART, misfit_after
from setlearn_agents.algorithms.apples.forced_exploration import ForcedExploration
from setlearn_agents.algorithms.apples.logistic import Belief
from setlearn_agents.algorithms.apples.rows import Rows
from setlearn_agents.core.coins import toss_unless_sure
from setlearn_gym import InputError
from setlearn_gym.checks import Array, as_array, bits, flag, number, whole_number, wrong
from setlearn_gym.envs.apples.costs import read_costs
from setlearn_gym.limits import MAX_FEATURES

FORGETTING = 0.001  # what forgetting=True means
RESTARTED = (
    "OptimisticLogistic has restarted and forgotten all it learnt, because the latest labels "
    "contradict its model. Outcomes that are sorted, such as the defaults first, cause that too: "
    "use a Screener, which does not depend on their order, or restart=False"
)


class OptimisticLogistic(TableLearner, ForcedExploration):
    """Accept when a logistic model, read a little optimistically, says that it pays.

    The model is Bayesian logistic regression on a table's features. With s and v the mean and
    variance of a row's log odds, it accepts if
    s + `optimism` sqrt(v) >= ln(false-positive cost / false-negative cost).

    That rule can stall for good on a stream that begins badly, so there is forced exploration.
    After 20 discards in a row it accepts anyway, with a probability of 1/10 that falls to 1/k after
    k such accepts. If the row turns out good, it accepts the next one too.

    It also works outside an environment, with `begin`, `accepts` and `observe`.

    Args:
        optimism: The bonus, in standard deviations of the log odds; at least 0. More explores more.
        forgetting: The variance that each round adds to each weight, to follow a gradual drift;
            at least 0. True means 0.001.
        restart: Whether to begin afresh when a fair coin has predicted the latest labels 10,000
            times better than the model (Page's CUSUM test).

    Raises:
        InputError: If `optimism` or `forgetting` is not a finite number of at least 0.

    Example:
        >>> lender = OptimisticLogistic().begin(n_features=1, seed=0)
        >>> for row, repaid in [([1.0], True), ([-1.0], False)] * 10:
        ...     if lender.accepts(row):
        ...         lender.observe(row, repaid)
        >>> (lender.probabilities([[1.0], [-1.0]]) > 0.5).tolist()
        [True, False]
    """

    _taught = False  # by `observe`, which no episode should forget in silence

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
        """Start afresh without an environment. Call this before `accepts` and `observe`.

        Args:
            n_features: The number of features in a row, from 1 to 5,000.
            costs: The costs of a false positive and of a false negative, both above 0.
            seed: The seed of the forced exploration; None for a random one.

        Returns:
            The agent itself.

        Raises:
            InputError: If `n_features` or `costs` is out of range.
        """
        self.rng = np.random.default_rng(seed)
        self._prepare(whole_number("n_features", n_features, limit=MAX_FEATURES), read_costs(costs))
        return self

    def accepts(self, features: Any) -> bool:
        """Decide on the next row of a stream. Each call counts as a round.

        Args:
            features: The row's standardised features.

        Returns:
            True to accept the row, or False to discard it.

        Raises:
            InputError: If `features` is not a row of `n_features` finite numbers.
        """
        row = self._checked(features, ndim=1)
        self._loosen()
        return self._toss(self._propensity(row))

    def observe(self, features: Any, label: bool) -> None:
        """Learn the label of a row that was accepted, now or earlier. It warns if it restarts.

        Args:
            features: The row's standardised features.
            label: True or 1 if the row was good, and False or 0 if it was bad.

        Raises:
            InputError: If `features` is not a row of `n_features` finite numbers, or `label` is
                neither 0 nor 1.
        """
        if self._observe(self._checked(features, ndim=1), bits("label", label, ()).item()):
            warnings.warn(RESTARTED, stacklevel=2)
        self._taught = True

    def probabilities(self, rows: Any) -> Array:
        """Predict the probability that each of some rows is good. This changes nothing.

        Args:
            rows: Standardised features, of shape (rows, features).

        Returns:
            The probability of the label 1 for each row, shrunk towards 1/2 by the uncertainty.

        Raises:
            InputError: If `rows` has another shape, or holds a number that is not finite.
        """
        return self.belief.probabilities(np.insert(self._checked(rows, ndim=2), 0, 1, axis=1))

    def reset(self, task: Any, seed: int | None = None) -> None:
        if self._taught:
            raise InputError(FORGETS.format("OptimisticLogistic"))
        super().reset(task, seed)

    def start(self) -> None:
        known = Rows.of_history(self.task, "OptimisticLogistic")
        self._prepare(self.task.n_features, self.task.costs)
        self.belief = Belief.of_history(known.features, known.labels)

    def accept_probability(self, item: int) -> float:
        self._check_on_offer(item)
        self.threshold = math.log(self.item_costs[0] / self.item_costs[1])
        return self._propensity(self.features)

    def decide(self, item: int) -> bool:
        self._loosen()
        accept = super().decide(item)
        self.explored.append(accept and not self._pays)
        return accept

    def _toss(self, probability: float) -> bool:
        if self._hopeful:
            self.refusals = 0
            return toss_unless_sure(self.rng, probability)
        return self._force(probability)

    def update(self, item: int, label: bool) -> None:
        self._observe(self.features, label)

    def _prepare(self, n_features: int, costs: tuple[float, float]) -> None:
        self.threshold = math.log(costs[0] / costs[1])
        self._taught = False
        self._row = np.ones(1 + n_features)  # the first is the intercept
        self._forget()

    def _forget(self) -> None:
        self.belief = Belief(len(self._row))
        self.misfit = 0.0
        self.refusals = self.forced_accepts = 0
        self.follow_up = False

    def _loosen(self) -> None:
        if self.forgetting:
            self.belief.loosen(self.forgetting)

    def _propensity(self, features: Array) -> float:
        self._row[1:] = features
        score, variance = self.belief.score(self._row)
        self._pays = score >= self.threshold
        self._hopeful = score + self.optimism * math.sqrt(variance) >= self.threshold
        if self._hopeful:
            return 1.0
        return self._forced_probability()

    def _observe(self, features: Array, label: bool) -> bool:
        """Whether it restarted."""
        self._row[1:] = features
        self.misfit = misfit_after(self.misfit, self.belief.probability(self._row), label)
        restarted = self.restart and self.misfit > RESTART
        if restarted:
            self._forget()
        self.belief.update(self._row, label)
        self.follow_up = label
        return restarted

    def _checked(self, features: Any, ndim: int) -> Array:
        expected = f"{'rows' if ndim == 2 else 'a row'} of {len(self._row) - 1} finite numbers"
        array = as_array("features", features, expected)
        if array.shape[ndim - 1 :] != (len(self._row) - 1,) or not np.isfinite(array).all():
            raise wrong("features", features, expected)
        return array
