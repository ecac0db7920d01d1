import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

from setlearn_agents import Auto, Guarded, Posterior, run_episode
from setlearn_agents.algorithms.registry import LINE_UPS
from setlearn_gym import APPLES, GRAPHS, SETS, USERS, HypothesisClass, InputError, Table

HIDDEN = {"available": range(5), "hide_available": True}
CHOICES = [
    (APPLES, {}, "Guarded(agent=Posterior())", True),
    (APPLES, {"data": "phishing"}, "Guarded(agent=AdaptiveLogistic())", True),
    (APPLES, {"delay": 2}, "Posterior()", False),
    (APPLES, {"data": "phishing", "costs": (3, 1)}, "AdaptiveLogistic()", False),
    (APPLES, {"hypotheses": "powerset", "n_items": 40}, "VersionSpace()", False),
    (SETS, {}, "Guarded(agent=Census())", True),
    (SETS, {"n_items": 200}, "Guarded(agent=Census())", False),
    (SETS, {"data": "phishing"}, "Guarded(agent=Occupancy())", True),
    (SETS, {"data": "phishing", "feedback": "recall"}, "Occupancy()", False),
    (SETS, {"data": "phishing", "score": "f"}, "Census()", False),
    (SETS, HIDDEN, "MinConsistent()", False),
    (SETS, {"feedback": "precision"}, "Probe()", False),
    (USERS, {}, "Mixture()", False),
    (USERS, {"feedback": "precision"}, "PerUser(agent='probe')", False),
    (GRAPHS, {}, "EXP4G()", False),
]


@pytest.mark.parametrize(("env_id", "arguments", "choice", "has_bound"), CHOICES)
def test_it_chooses_by_the_task_and_is_a_default_agent(env_id, arguments, choice, has_bound):
    auto = Auto()
    run_episode(gym.make(env_id, horizon=30, **arguments), auto, 0)
    assert (repr(auto), repr(auto.agent)) == ("Auto()", choice)
    assert (auto.bound() is not None) == has_bound
    assert "auto" in LINE_UPS[env_id].agents(arguments)


def test_a_table_too_wide_for_adaptive_logistic_gets_the_quicker_learner():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 2001))).assign(y=[0, 1] * 6)
    auto = Auto()
    auto.reset(gym.make(APPLES, data=Table.from_frame(frame, "y")).unwrapped.task)
    assert repr(auto.unwrapped) == "OptimisticLogistic()"


def test_it_plays_as_its_choice_does_whatever_it_played_before():
    env, auto = gym.make(APPLES, noise=0.2), Auto()
    run_episode(gym.make(SETS), auto, 0)
    curves = [run_episode(env, agent, 1).regret_curve for agent in (auto, Guarded(Posterior()))]
    assert np.array_equal(*curves)


def test_it_says_so_if_it_is_asked_before_a_reset():
    with pytest.raises(InputError, match="call reset first"):
        Auto().bound()
    with pytest.raises(InputError, match="out of turn"):
        Auto().override(1)


class Prefixes(HypothesisClass):
    """It has the oracle, and nothing else."""

    n_items = 12

    def heaviest(self, weights):
        return np.arange(12) < np.r_[0, np.cumsum(weights)].argmax()


@pytest.mark.parametrize("env_id", [APPLES, SETS])
def test_the_oracle_is_all_that_it_needs_of_a_class(env_id):
    auto = Auto()
    env = gym.make(env_id, hypotheses=Prefixes(), target=range(5), horizon=400)
    assert run_episode(env, auto, 0).regret < 10
    assert auto.bound() is None
