import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cases import matrices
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


@given(matrices(rows=6, items=5), st.integers(0, 99), st.sampled_from([0, 0.3]))
def test_it_plays_the_smallest_hypothesis_while_any_agrees_with_every_label(rows, seed, noise):
    left, n_items = np.array(rows, dtype=bool), len(rows[0])
    env = gym.make(SETS, hypotheses=rows, noise=noise, horizon=12, feedback="both")
    for step in rounds(env, Census(), seed):
        assert step.action.sum() == left.sum(axis=1).min()
        assert (left == step.action).all(axis=1).any()
        seen = step.observation
        if seen["recall_item"] == n_items:
            return
        left = left[left[:, seen["recall_item"]]]
        if seen["precision_item"] < n_items:
            left = left[left[:, seen["precision_item"]] == seen["precision_label"]]
        if not len(left):
            return


@pytest.mark.parametrize("n_items", [16, 200, 2000])
def test_on_realizable_targets_it_is_level_with_min_consistent(n_items):
    env = gym.make(SETS, n_items=n_items, horizon=300)
    assert regrets(env, Census(), 10) == regrets(env, MinConsistent(), 10)


def test_an_empty_target_ends_its_walk_through_the_class():
    env = gym.make(SETS, hypotheses="singletons", n_items=50, target=[], feedback="both")
    assert [step.action.sum() for step in rounds(env, Census(), 0)][:3] == [1, 0, 0]


@pytest.mark.parametrize("arguments", [{"hypotheses": "powerset"}, {"feedback": "recall"}])
def test_it_does_not_trust_a_class_that_nothing_could_refute(arguments):
    scattered = np.arange(1000) % (2 if "hypotheses" in arguments else 20) == 0
    env = gym.make(SETS, n_items=1000, target=scattered, horizon=300, **arguments)
    assert regrets(env, Census(), 1)[0] < regrets(env, MinConsistent(), 1)[0] - 30
