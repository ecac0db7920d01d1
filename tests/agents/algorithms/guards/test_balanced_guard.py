"""The gift to the guarded agent keeps each step of the proof in docs/proofs.md."""

import copy
import math

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from setlearn_agents.algorithms.guards.balanced import BalancedGuard
from setlearn_gym import APPLES


def guard_for(votes, horizon):
    """The last vote is the agent's."""
    guard = BalancedGuard()
    env = gym.make(APPLES, hypotheses=[[vote] for vote in votes[:-1]], horizon=horizon)
    guard.reset(env.unwrapped.task, 0)
    guard.proposal = np.array(bool(votes[-1]))
    return guard


def decide_with(guard, log_weights):
    guard.log_weights[:] = log_weights
    guard._rescale()
    guard.decide(0)


def test_the_agent_starts_with_the_weight_that_the_hypotheses_leave():
    weights = np.exp(guard_for([0, 0, 1, 1, 1], 100).log_weights)
    assert weights == pytest.approx([1 / 16] * 4 + [3 / 4])


@pytest.mark.parametrize(("share", "gift"), [(0.5, 0.00250625), (0.01, 0.00191849)])
def test_the_gift_on_paper(share, gift):
    guard = guard_for([1, 0], 10)
    guard.rate = 0.1
    decide_with(guard, np.log([share, 1 - share]))
    guard.skip(0)
    assert np.exp(guard.log_weights) == pytest.approx([share, 1 - share + gift], abs=1e-8)


@given(
    st.lists(st.booleans(), min_size=4, max_size=4),
    st.lists(st.floats(-12, 3), min_size=4, max_size=4),
    st.integers(1, 5000),
    st.booleans(),
)
def test_a_round_keeps_both_inequalities_of_the_proof(votes, log_weights, horizon, label):
    guard = guard_for(votes, horizon)
    decide_with(guard, log_weights)
    eta, p = math.sqrt(4 * math.log(3) / horizon), guard.probability
    discarded, accepted = copy.deepcopy(guard), copy.deepcopy(guard)
    discarded.skip(0)
    if p:
        accepted.update(0, label)
    logs = np.array([discarded.log_weights, accepted.log_weights])
    regret = (2 * label - 1) * (np.array(votes) - p)
    assert ([1 - p, p] @ logs - log_weights >= eta * regret - 1e-9).all()
    growth = [1 - p, p] @ np.exp(logs).sum(axis=1) / np.exp(log_weights).sum() - 1
    allowed = eta * math.sinh(eta) / 2
    assert growth <= allowed + 1e-9
    assert label or growth == pytest.approx(allowed)  # no weight is left unused
