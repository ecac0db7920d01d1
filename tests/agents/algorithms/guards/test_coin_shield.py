import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import FlattenObservation
from hypothesis import given, settings
from hypothesis import strategies as st

from cases import matrices
from setlearn_agents import (
    AlwaysOne,
    AlwaysZero,
    Bayes,
    FunctionAgent,
    Guarded,
    check_agent,
    compare,
    make_agent,
    minimax_bounds,
    run_episode,
)
from setlearn_agents.algorithms.guards.coin_shield import CoinShield
from setlearn_agents.core.driver import Driver
from setlearn_agents.instances import worst_case
from setlearn_gym import APPLES, SETS, InputError, LimitError, make_class


def shielded(agent):
    return Guarded(agent, realizable=True, randomized=True)


def against_the_worst_proposals(rows, horizon):
    """The most expected mistakes, if each item and proposal is chosen after seeing the actions."""
    first = CoinShield()
    first.reset(gym.make(APPLES, hypotheses=rows, horizon=horizon).unwrapped.task, 0)

    def mistakes(guard, target, left):
        worst = 0
        for item in range(len(target) if left else 0):
            for proposal in (False, True):
                after = copy.copy(guard)
                after.proposal = proposal
                p = after.accept_probability(item)
                after.act({"item": item})
                assert after.slacks.min() > -1e-12
                total = (1 - p) * (target[item] + mistakes(after, target, left - 1)) if p < 1 else 0
                after.update(item, target[item])
                total += p * (1 - target[item] + mistakes(after, target, left - 1)) if p else 0
                worst = max(worst, total)
        return worst

    return max(mistakes(first, row.astype(int), horizon) for row in rows)


@settings(max_examples=20)
@given(matrices(rows=5, items=3), st.integers(1, 3))
def test_no_items_and_proposals_take_it_past_its_bound(rows, horizon):
    assert against_the_worst_proposals(rows, horizon) <= minimax_bounds(rows, horizon).high + 1e-9


@pytest.mark.parametrize("agent", [AlwaysZero(), AlwaysOne()])
def test_a_stubborn_agent_uses_up_the_whole_bound(agent):
    guarded = shielded(agent)
    assert worst_case(guarded, make_class("thresholds", 3), 4).mistakes == pytest.approx(1.634915)
    assert guarded.bound() == pytest.approx(1.634915)


def test_it_stands_inside_an_agents_own_wrappers():
    shy = shielded(FunctionAgent(lambda seen: 0, wrappers=[FlattenObservation]))
    assert worst_case(shy, [[0], [1]], 4).mistakes == pytest.approx(1 - 2**-4)


def test_it_follows_the_agent_as_far_as_the_slack_allows():
    """With one doubtful item and two rounds U = 3/4, u = 1/2, G = 3/2 and C = 1/2."""
    guarded = shielded(AlwaysZero())
    guarded.reset(gym.make(APPLES, hypotheses=[[0], [1]], horizon=2).unwrapped.task)
    assert [guarded.accept_probability(0, proposal) for proposal in (0, 1)] == [0.5, 0.5]
    # A round on a sure item leaves a slack of 1/4, and in the last round G = C = 1.
    guarded.reset(gym.make(APPLES, hypotheses=[[0, 1], [1, 1]], horizon=2).unwrapped.task)
    assert guarded.act({"item": 1}) == 1
    guarded.learn({"label": 1}, 1)
    assert [guarded.accept_probability(0, proposal) for proposal in (0, 1)] == [0.25, 0.75]


def test_it_costs_a_good_agent_little():
    env = gym.make(APPLES, n_items=16, horizon=50)
    alone, inside = (
        np.mean([run_episode(env, agent, seed).regret for seed in range(150)])
        for agent in (Bayes(), shielded(Bayes()))
    )
    assert inside == pytest.approx(alone, abs=0.2)


def test_once_noise_has_refuted_the_class_it_follows_the_agent():
    env = gym.make(APPLES, hypotheses=[[1]], stream=([0] * 5, [0] * 5))
    assert run_episode(env, shielded(AlwaysZero()), 0).mistakes == 1


def test_it_is_an_agent_like_any_other():
    env = gym.make(APPLES, hypotheses="intervals", n_items=5, horizon=30, noise=0.1)
    check_agent(shielded(AlwaysOne()), env)
    driver = Driver(env, make_agent("guarded", agent="random", realizable=True, randomized=True), 0)
    driver.step(driver.act())
    assert pickle.loads(pickle.dumps(driver)).finish().regret == driver.finish().regret
    assert not driver.agent.deterministic


def test_a_study_tells_it_from_the_deterministic_shield():
    plain = {"name": "guarded", "agent": "always-0", "realizable": True}
    agents = {"plain": plain, "coins": plain | {"randomized": True}}
    study = compare(APPLES, agents, 2, hypotheses=[[0], [1]], horizon=3)
    bounds = study.summary.set_index("agent")["bound"]
    assert (bounds["plain"], bounds["coins"]) == (1, 1 - 2**-3)


def test_what_it_cannot_guard_is_refused():
    with pytest.raises(InputError, match="needs realizable=True"):
        Guarded(AlwaysOne(), randomized=True)
    for env, error, cause in (
        (gym.make(SETS), InputError, "plays AppleTasting-v0, not"),
        (gym.make(APPLES, costs=(1, 2)), InputError, "unequal costs"),
        (gym.make(APPLES, delay=1), InputError, "with a delay"),
        (gym.make(APPLES, n_items=300), LimitError, "past the limit of 256"),
    ):
        with pytest.raises(error, match=cause):
            run_episode(env, shielded(make_agent("random")))
