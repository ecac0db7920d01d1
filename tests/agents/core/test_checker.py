"""One made-up agent for each fault that `check_agent` looks for."""

import itertools
import random

import gymnasium as gym
import numpy as np
import pytest
import torch

from setlearn_agents import Agent, AppleAgent, FunctionAgent, check_agent, run_episode
from setlearn_agents.core.global_generators import states
from setlearn_gym import APPLES, SETS, InputError

DRAWS = {
    "random": lambda observation: random.randrange(2),
    "numpy.random": lambda observation: np.random.randint(2),  # noqa: NPY002
    "torch": lambda observation: int(torch.randint(2, ())),
}


class Counts(Agent):
    """It is sound: it accepts in every seventh round."""

    def start(self):
        self.round = 0

    def act(self, observation):
        self.round += 1
        return int(self.round % 7 == 0)


class LeavesTheSpace(Counts):
    def act(self, observation):
        return 2 * super().act(observation)


class NeverForgets(Counts):
    round = 0

    def start(self):
        pass


class Unseeded(Agent):
    def act(self, observation):
        return int(np.random.default_rng().integers(2))


class SharesItsCounter(Agent):
    def start(self):
        counter = itertools.count()
        self.tick = lambda: next(counter)

    def act(self, observation):
        return int(self.tick() % 7 == 0)


class DropsItsState(Counts):
    def __getstate__(self):
        return vars(self) | {"round": 0}


class HoldsAGenerator(Agent):
    def start(self):
        self.actions = (0 for _ in range(1000))

    def act(self, observation):
        return next(self.actions)


class Crashes(AppleAgent):
    def decide(self, item):
        return 1 / 0


@pytest.mark.parametrize(
    ("kind", "fault"),
    [
        (LeavesTheSpace, r"action must be in the action space, Discrete\(2\), not 2"),
        (NeverForgets, "reset does not forget"),
        (Unseeded, "acts differently on the same seed"),
        (SharesItsCounter, "copy of SharesItsCounter made in mid-episode plays differently"),
        (DropsItsState, "copy of DropsItsState made in mid-episode plays differently"),
        (HoldsAGenerator, "cannot make a copy of HoldsAGenerator in mid-episode"),
    ],
)
@pytest.mark.parametrize("env", [None, gym.make(APPLES, horizon=30)])
def test_each_fault_is_named(kind, fault, env):
    with pytest.raises(InputError, match=fault):
        check_agent(kind(), env)


@pytest.mark.parametrize("module", DRAWS)
def test_a_global_generator_is_named_and_left_as_it_was(module):
    class Careless(Agent):
        act = staticmethod(DRAWS[module])

    before = states()
    with pytest.raises(InputError, match=f"global generator of {module}:"):
        check_agent(Careless())
    assert states() == before


@pytest.mark.parametrize("module", DRAWS)
def test_a_function_that_samples_follows_the_seed_and_touches_no_global_generator(module):
    agent, env, before = FunctionAgent(DRAWS[module]), gym.make(APPLES, target=[]), states()
    check_agent(agent, env)
    curves = [run_episode(env, agent, seed).regret_curve for seed in (0, 1)]
    assert not np.array_equal(*curves)
    assert all(70 < curve[-1] < 130 for curve in curves)  # 200 fair coins
    assert states() == before


def test_an_agent_that_names_no_problem_is_checked_on_one_that_it_plays():
    class Remembers(Agent):
        def act(self, observation):
            self.last = getattr(self, "last", np.zeros(self.task.n_items, np.int8))
            self.last[observation["recall_item"] % self.task.n_items] = 1
            return self.last

    check_agent(agent := Counts())
    assert not vars(agent)
    with pytest.raises(InputError, match="reset does not forget"):
        check_agent(Remembers())


def test_what_cannot_be_checked_is_said():
    class Elsewhere(Counts):
        problems = ("Mine-v0",)

    for agent, env, cause in (
        (Crashes(), None, "give env if it needs another.*ZeroDivisionError"),
        (Elsewhere(), None, "plays Mine-v0, so give check_agent an env of that"),
        ("exp4at", None, "an agent itself"),
        (Crashes(), gym.make(SETS), "plays AppleTasting-v0, not"),
    ):
        with pytest.raises(InputError, match=cause):
            check_agent(agent, env)
