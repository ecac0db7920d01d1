import gymnasium as gym
import numpy as np
import pytest

from setlearn_agents import Census, MinConsistent
from setlearn_agents.claims.lab import regrets, rounds
from setlearn_gym import SETS


@pytest.mark.parametrize("feedback", ["random", "both", "recall"])
def test_it_plays_every_known_positive_and_no_known_negative(feedback):
    known = {}
    for step in rounds(gym.make(SETS, n_items=60, noise=0.2, feedback=feedback), Census(), 0):
        known.pop(60, None)
        assert {item: step.action[item] for item in known} == known
        assert known or not step.action.any()
        known[step.observation["recall_item"]] = 1
        known[step.observation["precision_item"]] = step.observation["precision_label"]


def test_it_beats_the_best_box_on_phishing():
    env = gym.make(SETS, data="phishing", hypotheses="boxes", horizon=2000)
    assert np.mean(regrets(env, Census(), 5)) < -80


@pytest.mark.parametrize("n_items", [16, 200, 2000])
def test_on_realizable_targets_it_costs_little_more_than_min_consistent(n_items):
    env = gym.make(SETS, n_items=n_items, horizon=1000)
    assert (
        np.mean(regrets(env, Census(), 20)) <= 2 * np.mean(regrets(env, MinConsistent(), 20)) + 10
    )
