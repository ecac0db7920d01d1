"""Each step of the proof in docs/proofs.md, exactly, and the values on paper."""

import copy
import math

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from setlearn_agents import Balanced, run_episode
from setlearn_gym import APPLES, InputError, LimitError

LOG_WEIGHTS = st.lists(st.floats(-12, 3), min_size=4, max_size=4)
VOTES = st.lists(st.booleans(), min_size=4, max_size=4)
HORIZONS = st.integers(1, 5000)


def decided(agent, votes, log_weights, horizon):
    """The agent on a class of one item, once it has worked out its probability."""
    env = gym.make(APPLES, hypotheses=[[vote] for vote in votes], horizon=horizon)
    agent.reset(env.unwrapped.task, 0)
    agent.log_weights[:] = log_weights
    agent._rescale()
    agent.decide(0)
    return agent


def after_accept(agent, label):
    twin = copy.deepcopy(agent)
    if agent.probability:
        twin.update(0, label)
    return twin.log_weights


@given(VOTES, LOG_WEIGHTS, HORIZONS, st.booleans())
def test_a_round_keeps_both_inequalities_of_the_proof(votes, log_weights, horizon, label):
    agent = decided(Balanced(), votes, log_weights, horizon)
    eta, p = math.sqrt(2 * math.log(4) / horizon), agent.probability
    before, after = np.array(log_weights), after_accept(agent, label)
    regret = (2 * label - 1) * (np.array(votes) - p)
    assert (p * (after - before) >= eta * regret - 1e-9).all()
    growth = p * (np.exp(after).sum() / np.exp(before).sum() - 1)
    assert growth <= eta * math.sinh(eta) / 2 + 1e-9


@pytest.mark.parametrize(
    ("share", "step", "probability"), [(0.5, 0.1, 0.5), (0.01, 2.9898807, 0.0323637)]
)
def test_the_step_and_the_probability_on_paper(share, step, probability):
    agent = decided(Balanced(), [1, 0], np.log([share, 1 - share]), 10)
    agent.rate = 0.1
    agent.decide(0)
    assert (agent.step, agent.probability) == pytest.approx((step, probability), abs=1e-7)
    assert after_accept(agent, False) - agent.log_weights == pytest.approx([-min(step, 2), 0.1])


def test_a_weight_far_below_the_range_of_floats_keeps_its_probability():
    agent = decided(Balanced(), [1, 0], [-5000, 0], 100)
    eta = math.sqrt(2 * math.log(2) / 100)
    assert agent.probability == pytest.approx(eta / (eta + 5000 + math.log(2 * math.sinh(eta))))


def test_the_bound_is_under_half_that_of_exp4at():
    agent, eta = Balanced(), math.sqrt(2 * math.log(17) / 1000)
    agent.reset(gym.make(APPLES, n_items=16, horizon=1000).unwrapped.task)
    assert agent.bound() == pytest.approx(math.log(17) / eta + 500 * math.sinh(eta))
    assert agent.bound() < 1.5 * math.sqrt(1000 * math.log(17))


def test_it_follows_a_class_of_one_hypothesis():
    env = gym.make(APPLES, hypotheses=[[1, 0]], noise=0.3)
    assert run_episode(env, Balanced(), 0).regret == 0


def test_a_delay_and_a_huge_class_are_refused():
    with pytest.raises(InputError, match="Balanced needs each label at once"):
        run_episode(gym.make(APPLES, delay=2), Balanced())
    with pytest.raises(LimitError, match="Balanced keeps a value for each hypothesis"):
        run_episode(gym.make(APPLES, hypotheses="powerset", n_items=40), Balanced())
