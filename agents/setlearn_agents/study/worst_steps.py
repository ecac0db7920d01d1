"""The two steps to an agent's worst case: its own search, and runs on every instance found."""

import math
import warnings
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from setlearn_agents.core.driver import Env, Round
from setlearn_agents.core.env_wrappers import Remembering
from setlearn_agents.core.search_space import Instance
from setlearn_agents.core.traits import Traits
from setlearn_agents.instances.find import default_episodes
from setlearn_agents.instances.search import race
from setlearn_agents.instances.trials import Trials, fresh_seeds
from setlearn_agents.study.plan import Job
from setlearn_agents.study.play import proven_bound
from setlearn_agents.study.printable import describe
from setlearn_agents.study.store.finds import WorstRow
from setlearn_gym.core.single import Step
from setlearn_gym.wrappers.inner import single_env

REVISION = 2  # raise it when the search or these two change: it enters their keys
SKETCHED_ROUNDS = 400
SKETCHED_CELLS = 40_000_000
Piece = dict[str, Any]  # plain JSON; with an "error", it has nothing else but its "key"


class Order(NamedTuple):
    """A step: the search, or with `finds` the runs on those instances."""

    key: str
    finds: list[Instance] | None = None


def failed_piece(job: Job, order: Order, error: str) -> Piece:
    return {"key": order.key, "error": error}


def take_step(job: Job, order: Order) -> Piece:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # the ordinary runs record them
            steps = _Steps(job)
            piece = steps.search() if order.finds is None else steps.cross(order.finds)
    except (Exception, SystemExit) as error:
        return failed_piece(job, order, describe(error))
    return piece | {"key": order.key}


class _Steps:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.space = job.environment.space()
        self.agent = job.agent.build()
        self.space.check(self.agent)
        online = Traits(self.agent).runs_own_loop
        self.episodes = job.environment.search.episodes or default_episodes(self.space, online)
        self.play: Callable[[Env, int], Any] = lambda *given: job.agent.play(self.agent, *given)
        self.trials = Trials(self.space, job.environment.make, self.agent, self.wrap)

    def wrap(self, env: Env) -> Env:
        return self.job.wrapped(env)[0]

    def search(self) -> Piece:
        instance = self.trials.worst(self.episodes, np.random.default_rng(0))
        spy = _Spy(self.job.environment.make(self.space.arguments(instance)))
        self.play(self.wrap(spy), 0)
        error = self.trials.first_error
        return {
            "instance": instance,
            "panels": self.space.sketch(spy.inner.game, spy.truth, spy.rounds),
            "raised": describe(error) if error else "",
        }

    def cross(self, finds: list[Instance]) -> Piece:
        """One set of seeds picks the worst instance and another measures it, to avoid bias."""
        rng = np.random.default_rng(1)
        seeds = rng.integers(2**31, size=fresh_seeds(self.episodes) // 3).tolist()
        place, found = race(finds, self.trials, seeds)
        means = [None if math.isnan(mean) else mean for mean in found]
        error = self.trials.first_error
        if error:
            remark = f"it raised an error on instance {means.index(None) + 1}: {describe(error)}"
            return {"row": asdict(WorstRow(means, remark=remark))}
        figures = self.trials.measure(finds[place], self.episodes, rng)
        env: Any = self.wrap(self.job.environment.make(self.space.arguments(finds[place])))
        bound, _ = proven_bound(self.agent, env.unwrapped.game, self.play(env, 0))
        covered = not self.job.environment.wrappers
        return {"row": asdict(WorstRow.of(means, place, figures, bound if covered else None))}


class _Spy(Remembering):
    """Inside all other wrappers, it keeps evenly spread rounds of the first episode."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.inner = single_env(env, "the search for a worst case")
        most = min(SKETCHED_ROUNDS, SKETCHED_CELLS // math.prod(env.action_space.shape or ()))
        self._wanted = set(np.linspace(1, self.inner.task.horizon, max(1, most)).round().tolist())
        self.rounds: dict[int, Round] = {}
        self.truth: Any = None

    def step(self, action: Any) -> Step:
        seen = self.seen
        truth = self.inner.truth
        observation, reward, _, _, info = step = super().step(action)
        now = self.inner.round
        if now in self._wanted and now not in self.rounds:
            self.rounds[now] = Round(seen, np.array(action), observation, reward, dict(info))
            self.truth = truth
        return step
