import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import TransformAction, TransformReward
from hypothesis import given, settings
from hypothesis import strategies as st

from cases import matrices
from setlearn_agents import (
    AgentWrapper,
    AlwaysOne,
    AlwaysZero,
    AppleAgent,
    Bayes,
    Everything,
    FunctionAgent,
    Guarded,
    MinConsistent,
    Nothing,
    Random,
    VersionSpace,
    check_agent,
    make_agent,
    run_episode,
)
from setlearn_agents.algorithms.guards.shield import Shield
from setlearn_agents.core.driver import Driver
from setlearn_agents.instances import minimax, worst_case
from setlearn_gym import APPLES, GRAPHS, SETS, InputError
from setlearn_gym.wrappers import FeedbackHistory, HypothesisActions

FORMS = [(APPLES, True), (APPLES, False), (SETS, True), (SETS, False)]
every_form = pytest.mark.parametrize(("env_id", "realizable"), FORMS)


class Odd(AppleAgent):
    def decide(self, item):
        return item % 2


RECKLESS = st.sampled_from([AlwaysZero, AlwaysOne, Odd])


def mean_regret(env, agent, seeds):
    return np.mean([run_episode(env, agent, seed).regret for seed in range(seeds)])


@settings(max_examples=25)
@given(matrices(rows=5, items=3), st.integers(1, 6), RECKLESS)
def test_the_shield_holds_any_agent_to_the_minimax_value_on_every_stream(rows, horizon, kind):
    guarded = Guarded(kind(), realizable=True)
    assert worst_case(guarded, rows, horizon).mistakes == guarded.bound() == minimax(rows, horizon)


@pytest.mark.parametrize("kind", [AlwaysZero, AlwaysOne, Odd])
def test_the_mistake_budget_holds_on_every_stream(kind, monkeypatch):
    monkeypatch.setattr(Shield, "fits", lambda task: False)
    guarded, rows = Guarded(kind(), realizable=True), np.eye(3, dtype=int)
    worst = worst_case(guarded, rows, 7).mistakes
    assert worst <= guarded.bound() == 2 + 2  # ⌈log₂ 3⌉, and what version-space can make


def test_a_large_class_gets_the_mistake_budget_with_the_better_fallback():
    guarded = Guarded(AlwaysZero(), realizable=True)
    env = gym.make(APPLES, hypotheses="singletons", n_items=1024, stream=([7] * 900, [1] * 900))
    growth = math.sqrt(math.log(1024) / 900)
    waiting = math.log(1024) / math.log1p(growth)
    assert run_episode(env, guarded).mistakes == 10 + math.ceil(waiting)
    assert guarded.bound() == pytest.approx(10 + 2 + growth * 900 + waiting)


def test_the_shield_leaves_a_good_agent_nearly_alone():
    env = gym.make(APPLES, n_items=16, horizon=50)
    assert mean_regret(env, Guarded(Bayes(), True), 60) <= mean_regret(env, Bayes(), 60) + 0.1


@pytest.mark.parametrize("kind", [AlwaysZero, AlwaysOne, VersionSpace, Random])
@pytest.mark.parametrize("noise", [0, 0.3])
def test_on_any_stream_the_regret_is_within_the_bound(kind, noise):
    env, guarded = gym.make(APPLES, n_items=16, horizon=1000, noise=noise), Guarded(kind())
    assert mean_regret(env, guarded, 6) < guarded.bound() == pytest.approx(106.6, abs=0.05)


def test_the_agent_is_told_what_was_played():
    class Told(AlwaysZero):
        def start(self):
            self.told = []

        def override(self, action):
            super().override(action)
            self.told.append(action)

    env = gym.make(APPLES, n_items=4, horizon=300, target=range(4))
    episode = run_episode(env, guarded := Guarded(Told()), 0)
    assert guarded.agent.told == [1] * (300 - episode.mistakes)
    assert AgentWrapper(guarded).bound() == guarded.bound() is not None


@pytest.mark.parametrize("feedback", ["random", "both"])
def test_the_loss_budget_hands_over_to_min_consistent(feedback):
    env = gym.make(SETS, n_items=40, target=range(10), horizon=1000, feedback=feedback)
    guarded, budget = Guarded(Nothing(), realizable=True), 3 * math.log(1000)
    rounds = list(Driver(env, guarded, 0))
    switch = next(now for now, each in enumerate(rounds) if each.action.any())
    assert budget < sum(1 - each.reward for each in rounds[:switch]) <= budget + 1
    alone = list(Driver(env, MinConsistent(), 0))
    assert np.array_equal(rounds[-1].action, alone[-1].action)
    # Theorem 2 at δ = 1/T is (d + 2) ln² T, and its failures add δT = 1.
    rest = (4 * math.log(1000) ** 2 + 1) * (2 if feedback == "random" else 1)
    assert guarded.bound() == pytest.approx(budget + 1 + rest)


@pytest.mark.parametrize("feedback", ["random", "both"])
def test_the_guard_for_any_target_drops_a_poor_agent_and_keeps_a_good_one(feedback):
    game = {"n_items": 200, "target": range(20), "noise": 0.01, "feedback": feedback}
    env, poor, good = gym.make(SETS, horizon=1000, **game), Everything(), make_agent("census")
    assert mean_regret(env, Guarded(poor), 3) < mean_regret(env, poor, 3) / 2
    assert mean_regret(env, guarded := Guarded(good), 3) == mean_regret(env, good, 3)
    assert guarded.bound() is None


@every_form
def test_check_agent_passes_it(env_id, realizable):
    check_agent(Guarded(Random(), realizable), gym.make(env_id, n_items=6, horizon=60, noise=0.1))


@every_form
@pytest.mark.parametrize("odd", [{"horizon": 1}, {"n_items": 1}, {"target": []}, {"noise": 0.5}])
def test_odd_games(env_id, realizable, odd):
    env = gym.make(env_id, **{"n_items": 4, "horizon": 80} | odd)
    assert run_episode(env, Guarded(Random(), realizable), 0).regret <= env.unwrapped.task.horizon


@every_form
def test_an_override_from_outside_ends_the_bound(env_id, realizable):
    env, guarded = gym.make(env_id, n_items=4, horizon=90), Guarded(Random(), realizable)
    driver = Driver(env, guarded, 0)
    with pytest.raises(InputError, match=r"Guarded\.override came out of turn"):
        guarded.override(driver.env.action_space.sample())
    while not driver.over:
        guarded.override(action := 1 - driver.act())
        driver.step(action)
    assert guarded.bound() is None


def test_it_guards_an_agent_whose_wrappers_hide_the_game():
    def flipped(env):
        return TransformAction(env, lambda action: 1 - action, None)

    shy = Guarded(FunctionAgent(lambda flat: 1, wrappers=[FeedbackHistory, flipped]), True)
    assert worst_case(shy, np.eye(3, dtype=int), 6).mistakes == shy.bound() == 2
    stubborn = FunctionAgent(lambda observation: 0, wrappers=[HypothesisActions])
    env = gym.make(SETS, n_items=8, target=[5, 6], horizon=600)
    assert run_episode(env, Guarded(stubborn, True), 0).regret < 60
    assert run_episode(env, stubborn, 0).regret >= 300


def test_a_wrapper_of_rewards_does_not_mislead_it():
    env, guarded = gym.make(SETS, n_items=8, horizon=300), Guarded(Everything(), True)
    scaled = TransformReward(env, lambda reward: 5)
    assert run_episode(scaled, guarded, 1).regret == run_episode(env, guarded, 1).regret


@pytest.mark.parametrize("realizable", [True, False])
@pytest.mark.parametrize(
    ("env_id", "arguments", "cause"),
    [
        (APPLES, {"costs": (2, 1)}, "Guarded counts mistakes, so .* unequal costs"),
        (APPLES, {"delay": 3}, "Guarded needs each label at once, so .* delay"),
        (SETS, {"feedback": "recall"}, "Guarded needs feedback='random' or 'both'"),
        (SETS, {"score": "f"}, "Guarded's rule holds only for the default score"),
        (GRAPHS, {}, "Guarded plays PrecisionRecallSet-v0 or AppleTasting-v0, not Feed"),
    ],
)
def test_a_task_outside_its_assumptions_is_refused(env_id, arguments, cause, realizable):
    small = {"n_items": 4} if env_id != GRAPHS else {}
    with pytest.raises(InputError, match=cause):
        run_episode(gym.make(env_id, **small, **arguments), Guarded(Random(), realizable))


def test_by_name_and_with_a_bad_agent():
    guarded = make_agent("guarded", agent="bayes", realizable="yes")
    assert repr(guarded) == "Guarded(agent=Bayes(), realizable=True)"
    with pytest.raises(InputError, match="missing a required argument: 'agent'"):
        make_agent("guarded")
    with pytest.raises(InputError, match="the guarded agent's action must be 0 or 1, not 2"):
        run_episode(gym.make(APPLES), Guarded(FunctionAgent(lambda observation: 2)))
