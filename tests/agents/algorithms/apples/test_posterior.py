import math
from fractions import Fraction

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cases import matrices
from setlearn_agents import Posterior, VersionSpace, make_agent
from setlearn_agents.claims.lab import regrets
from setlearn_gym import APPLES

PRIOR = {0: 5, 5: 1, 10: 1, 20: 1, 30: 1, 40: 1}  # by the noise in percent


def taught(rows, lessons, horizon=100):
    agent = Posterior()
    agent.reset(gym.make(APPLES, hypotheses=rows, horizon=horizon).unwrapped.task)
    for item, label in lessons:
        agent.update(item, label)
    return agent


def by_bayes_rule(rows, lessons):
    weights = [
        sum(
            prior
            * math.prod(
                Fraction(100 - noise if row[item] == label else noise, 100)
                for item, label in lessons
            )
            for noise, prior in PRIOR.items()
        )
        for row in rows
    ]
    return [float(weight / sum(weights)) for weight in weights]


@given(matrices(rows=5, items=3), st.lists(st.tuples(st.integers(0, 9), st.booleans())))
def test_its_weights_follow_bayes_rule(rows, lessons):
    lessons = [(item % len(rows[0]), label) for item, label in lessons]
    assert taught(rows, lessons).weights == pytest.approx(by_bayes_rule(rows, lessons))


def test_a_long_stream_neither_underflows_nor_buries_a_hypothesis():
    lessons = [(0, True)] * 3000 + [(0, False)] * 3001
    assert taught([[0], [1]], lessons).weights == pytest.approx([0.6, 0.4])


@pytest.mark.parametrize(("rounds_left", "accepts"), [(8, False), (10, True)])
def test_it_accepts_a_one_in_four_only_with_over_nine_rounds_left(rounds_left, accepts):
    assert taught(np.eye(4, dtype=int), [], rounds_left).act({"item": 0}) == accepts


def test_noise_does_not_throw_it_as_it_does_the_version_space():
    env = gym.make(APPLES, n_items=16, noise=0.1, horizon=500, target=range(12, 16))
    assert np.mean(regrets(env, Posterior(), 6)) < np.mean(regrets(env, VersionSpace(), 6)) / 5


@pytest.mark.parametrize(("odds", "probability"), [(5, 0.35), (20, 0.25), (1 / 5, 0.65)])
def test_the_prior_probability_that_an_accept_pays(odds, probability):
    """At odds of 5, the half that says 1 pays up to a noise of 0.1, which has the prior 7/10."""
    found = taught([[0], [1]], [])._probability_that_it_pays(np.array([False, True]), odds)
    assert found == pytest.approx(probability)


@pytest.mark.parametrize(("costs", "best"), [((20, 1), "always-0"), ((1, 20), "always-1")])
def test_it_honours_costs_that_make_a_constant_policy_the_best(costs, best):
    env = gym.make(APPLES, n_items=16, noise=0.2, horizon=1000, costs=costs)
    assert np.mean(regrets(env, make_agent(best), 4)) == 0
    assert np.mean(regrets(env, Posterior(), 4)) < 500  # following the target costs about 1,500
