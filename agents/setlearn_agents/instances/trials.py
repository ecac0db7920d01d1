"""One agent's episodes on the instances of a search."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from setlearn_agents.algorithms.determinism import ignores_seed
from setlearn_agents.core.coins import coin_of
from setlearn_agents.core.driver import Driver, Env
from setlearn_agents.core.search_space import Instance, SearchSpace
from setlearn_agents.core.traits import Traits
from setlearn_agents.instances.search import search
from setlearn_gym import InputError
from setlearn_gym.checks import Array
from setlearn_gym.wrappers.inner import single_env


class Regrets(NamedTuple):
    """Those of one episode. Over the seeds they have the same mean."""

    real: float
    expected: float  # with a round's expected loss in place of its loss, wherever a coin was stated


class Trials:
    """It scores an instance by the expected regret, and keeps what the agent raises."""

    def __init__(
        self, space: SearchSpace, make: Callable[[dict[str, Any]], Env], agent: Any
    ) -> None:
        self.space = space
        self.make = make
        self.agent = agent
        self.first_error: Exception | None = None
        self.errors = 0
        self._latest: tuple[Instance, Env] | None = None

    def __call__(self, instance: Instance, seed: int) -> float:
        if self._latest is None or self._latest[0] is not instance:
            self._latest = instance, self.make(self.space.arguments(instance))
        try:
            return self.regrets(self._latest[1], seed).expected
        except Exception as error:  # whatever an agent raises where its assumptions fail
            self.first_error = self.first_error or error
            self.errors += 1
            return np.nan

    def regrets(self, env: Env, seed: int) -> Regrets:
        """A coin's luck has the mean 0, so it can be taken out even if the coin was overruled."""
        if Traits(self.agent).runs_own_loop:
            regret = self.agent.run(env, seed).regret
            return Regrets(regret, regret)
        inner = single_env(env, "the search for a worst case")
        driver = Driver(env, self.agent, seed)
        luck = {}  # by round: 1 or 0 for what the coin said, less its probability
        while not driver.over:
            now = inner.round
            driver.step(driver.act())
            coin = coin_of(self.agent)
            if coin and coin.accept != coin.probability:
                luck[now] = coin.accept - coin.probability
        regret = driver.recorder.so_far().regret
        gains = self.space.gains(inner.game, inner.truth) if luck else None
        if gains is None:
            return Regrets(regret, regret)
        return Regrets(regret, regret + float(gains[list(luck)] @ list(luck.values())))

    def worst(self, episodes: int, rng: np.random.Generator) -> Instance:
        """If the agent raises in every episode, so does this."""
        found = search(self.space, self, episodes, rng)
        if found is None:
            raise self.first_error or InputError(f"{type(self.space).__name__}.battery is empty")
        return found

    def measure(
        self, instance: Instance, episodes: int, rng: np.random.Generator
    ) -> tuple[float, float, float]:
        """The mean regret and its 95% interval, on seeds that no search of so many has used."""
        env = self.make(self.space.arguments(instance))
        seeds = rng.integers(2**31, 2**32, size=fresh_seeds(episodes)).tolist()
        real, expected = np.transpose([self.regrets(env, seed) for seed in seeds])
        if _differ(expected):
            regret = float(expected.mean())
            half_width = _half_width(expected)
        elif _differ(real):  # all may have missed a rare case, so the interval keeps a width
            regret = float(expected[0])
            half_width = _half_width(real)
        else:
            regret = float(expected[0])
            half_width = 0.0 if ignores_seed(env, self.agent) else np.nan
        return regret, regret - half_width, regret + half_width


def fresh_seeds(episodes: int) -> int:
    return min(max(episodes // 10, 20), 300)


def _differ(regrets: Array) -> bool:
    return bool(np.ptp(regrets) > 1e-12 * abs(regrets).max())


def _half_width(regrets: Array) -> float:
    from scipy.stats import t

    return float(t.ppf(0.975, len(regrets) - 1) * regrets.std(ddof=1) / len(regrets) ** 0.5)
