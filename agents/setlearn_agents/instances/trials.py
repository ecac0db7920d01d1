"""One agent's episodes on the instances of a search."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from setlearn_agents.algorithms.determinism import ignores_seed
from setlearn_agents.core.coins import Coin, coin_of
from setlearn_agents.core.driver import Driver, Env
from setlearn_agents.core.lockstep import Lockstep, batch_size, copies_of
from setlearn_agents.core.search_space import Instance, SearchSpace
from setlearn_agents.core.traits import Traits
from setlearn_agents.instances.search import search
from setlearn_gym import InputError
from setlearn_gym.checks import Array
from setlearn_gym.core import SingleEnv
from setlearn_gym.wrappers.inner import single_env

AT_ONCE = 40  # instances in a generation of the search, for an agent that can play them together


class Regrets(NamedTuple):
    """Those of one episode. Over the seeds they have the same mean."""

    real: float
    expected: float  # with a round's expected loss in place of its loss, wherever a coin was stated


class Trials:
    """It scores an instance by the expected regret, and keeps what the agent raises."""

    def __init__(
        self,
        space: SearchSpace,
        make: Callable[[dict[str, Any]], Env],
        agent: Any,
        wrap: Callable[[Env], Env] = lambda env: env,
    ) -> None:
        self.space = space
        self.make = make
        self.agent = agent
        self.wrap = wrap
        self.first_error: Exception | None = None
        self.errors = 0
        self.batch_size = batch_size(make(space.given), agent)
        self._latest: tuple[Instance, Env] | None = None

    def __call__(self, trials: Sequence[tuple[Instance, int]]) -> list[float]:
        return [each.expected for each in self._regrets(trials, self._unless_it_raises)]

    def _regrets(
        self, trials: Sequence[tuple[Instance, int]], alone: Callable[[Env, int], Regrets]
    ) -> list[Regrets]:
        """After an error in a batch its episodes are played `alone`, to show which raise."""
        found = []
        for start in range(0, len(trials), self.batch_size):
            batch = trials[start : start + self.batch_size]
            if len(batch) > 1:
                with suppress(Exception):
                    found += self._together(batch)
                    continue
            found += [alone(self.wrap(self._env(instance)), seed) for instance, seed in batch]
        return found

    def _env(self, instance: Instance) -> Env:
        if self._latest is None or self._latest[0] is not instance:
            self._latest = instance, self.make(self.space.arguments(instance))
        return self._latest[1]

    def _unless_it_raises(self, env: Env, seed: int) -> Regrets:
        try:
            return self.regrets(env, seed)
        except Exception as error:  # whatever an agent raises where its assumptions fail
            self.first_error = self.first_error or error
            self.errors += 1
            return Regrets(np.nan, np.nan)

    def regrets(self, env: Env, seed: int) -> Regrets:
        if Traits(self.agent).runs_own_loop:
            regret = self.agent.run(env, seed).regret
            return Regrets(regret, regret)
        inner = single_env(env, "the search for a worst case")
        driver = Driver(env, self.agent, seed)
        coins = {}
        while not driver.over:
            now = inner.round
            driver.step(driver.act())
            coin = coin_of(self.agent)
            if coin:
                coins[now] = coin
        return self._without_luck(driver.recorder.so_far().regret, coins, inner)

    def _together(self, trials: Sequence[tuple[Instance, int]]) -> list[Regrets]:
        envs: list[Env] = []
        for _, same in groupby(trials, key=lambda trial: id(trial[0])):
            instances = [instance for instance, _ in same]
            envs += map(self.wrap, copies_of(self._env(instances[0]), len(instances)))
        episodes = Lockstep(envs, self.agent, [seed for _, seed in trials])
        coins: list[dict[int, Coin]] = [{} for _ in trials]
        while episodes.running:
            rounds = {at: episodes.inners[at].round for at in episodes.running}
            actions = episodes.step()
            stated = self.agent._batch_probabilities
            if stated is not None and self.agent._tosses_coin:
                for at, now in rounds.items():
                    coins[at][now] = Coin(stated[at, 1], bool(actions[at]))
        regrets = [episode.regret for episode in episodes.finish()]
        return list(map(self._without_luck, regrets, coins, episodes.inners))

    def _without_luck(self, regret: float, coins: dict[int, Coin], inner: SingleEnv) -> Regrets:
        """A coin's luck has the mean 0, so it can be taken out even if the coin was overruled."""
        gains = self.space.gains(inner.game, inner.truth) if coins else None
        if gains is None:
            return Regrets(regret, regret)
        luck = [coin.accept - coin.probability for coin in coins.values()]
        return Regrets(regret, regret + float(gains[list(coins)] @ luck))

    def worst(self, episodes: int, rng: np.random.Generator) -> Instance:
        """If the agent raises in every episode, so does this."""
        found = search(self.space, self, episodes, rng, min(self.batch_size, AT_ONCE))
        if found is None:
            raise self.first_error or InputError(f"{type(self.space).__name__}.battery is empty")
        return found

    def measure(
        self, instance: Instance, episodes: int, rng: np.random.Generator
    ) -> tuple[float, float, float]:
        """The mean regret and its 95% interval, on seeds that no search of so many has used."""
        seeds = rng.integers(2**31, 2**32, size=fresh_seeds(episodes)).tolist()
        real, expected = np.transpose(self._regrets([(instance, s) for s in seeds], self.regrets))
        if _differ(expected):
            regret = float(expected.mean())
            half_width = _half_width(expected)
        elif _differ(real):  # all may have missed a rare case, so the interval keeps a width
            regret = float(expected[0])
            half_width = _half_width(real)
        else:
            regret = float(expected[0])
            exact = ignores_seed(self.wrap(self._env(instance)), self.agent)
            half_width = 0.0 if exact else np.nan
        return regret, regret - half_width, regret + half_width


def fresh_seeds(episodes: int) -> int:
    return min(max(episodes // 10, 20), 300)


def _differ(regrets: Array) -> bool:
    return bool(np.ptp(regrets) > 1e-12 * abs(regrets).max())


def _half_width(regrets: Array) -> float:
    from scipy.stats import t

    return float(t.ppf(0.975, len(regrets) - 1) * regrets.std(ddof=1) / len(regrets) ** 0.5)
