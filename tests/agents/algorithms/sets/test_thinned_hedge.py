"""Each step of the proof in docs/proofs.md, exactly, and the values on paper."""

from itertools import pairwise

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from setlearn_agents import ThinnedHedge, run_episode
from setlearn_agents.algorithms.sets.pool import Pool
from setlearn_agents.claims.lab import regrets, rounds
from setlearn_gym import SETS


def random_game(seed):
    """A pool with uneven weights, its sets, and a target that is not empty."""
    rng = np.random.default_rng(seed)
    pool = Pool(np.vstack([rng.random((4, 6)) < rng.random(), np.zeros(6, bool)]), 1)
    pool.rate = rng.uniform(0.005, 0.125)
    pool.weights = rng.dirichlet(np.full(len(pool.sizes), 0.5))
    target = rng.random(6) < 0.5
    target[rng.integers(6)] = True
    return pool, pool.holds[:, pool.groups] > 0, target


def plays(pool):
    """Every set that a draw can give, with its probability."""
    drops = np.transpose([pool.drop_probabilities(item) for item in range(len(pool.groups))])
    for index, weight in enumerate(pool.weights):
        for low, high in pairwise(np.unique([0, 1, *drops[index]])):
            thinned = pool.thinned(index, (low + high) / 2)
            kept = thinned.sum() / max(1, pool.sizes[index])
            yield thinned, weight * (high - low) * kept
            yield thinned & False, weight * (high - low) * (1 - kept)


def draws(pool, target):
    """Each outcome of a round's two draws, with its probability."""
    for play, probability in plays(pool):
        items = np.flatnonzero(play).tolist() or [None]
        for u in np.flatnonzero(target):
            for v in items:
                yield (u, v, v is not None and target[v]), probability / target.sum() / len(items)


def double_score(play, target):
    hits = (play & target).sum()
    return hits / target.sum() + (hits / play.sum() if play.any() else 1)


@given(st.integers(0, 10**6))
def test_step_1_the_precision_draw_has_the_probability_that_the_root_says(seed):
    pool, sets, _ = random_game(seed)
    drawn = sum(probability * play / max(1, play.sum()) for play, probability in plays(pool))
    for item, probability in enumerate(drawn):
        drops = pool.drop_probabilities(item)
        expected = sets[:, item] * pool.rate / (pool.sizes * probability + pool.rate)
        assert drops == pytest.approx(expected, abs=1e-8)
        assert pool.weights @ drops <= pool.rate + 1e-9


@given(st.integers(0, 10**6))
def test_steps_2_to_4_the_weights_gain_each_sets_score_and_in_all_no_more_than_the_plays(seed):
    pool, sets, target = random_game(seed)
    outcomes = [(pool.factors(*draw), p) for draw, p in draws(pool, target) if p > 0]
    played = sum(p * double_score(play, target) for play, p in plays(pool))
    total = sum(p * pool.weights @ factors for factors, p in outcomes)
    assert total - 1 <= pool.rate * (played - 1 + 3 * pool.rate) + 1e-9
    gains = sum(p * np.log(factors) for factors, p in outcomes)
    scores = np.array([double_score(each, target) for each in sets])
    assert (gains >= pool.rate * (scores - 1) - 1e-9).all()


def test_a_draw_has_the_distribution_that_the_proof_assumes():
    pool = Pool(np.array([[1, 1, 0], [0, 1, 1], [0, 0, 0]], dtype=bool), updates=1)
    rng = np.random.default_rng(0)
    expected = sum(probability * play for play, probability in plays(pool))
    assert np.mean([pool.draw(rng) for _ in range(4000)], axis=0) == pytest.approx(
        expected, abs=0.03
    )


def test_an_update_on_paper():
    pool = Pool(np.array([[1, 1, 0], [0, 1, 1], [0, 0, 0]], dtype=bool), updates=1)
    assert pool.drop_probabilities(0) == pytest.approx([0.375, 0, 0])
    assert pool.drop_probabilities(1) == pytest.approx([0.1875, 0.1875, 0])
    pool.update(0, 1, True)
    assert pool.weights == pytest.approx([0.389127, 0.305437, 0.305437], abs=1e-6)


@pytest.mark.parametrize(
    ("feedback", "rate", "bound"), [("both", 0.023162, 75.9237), ("random", 0.040118, 142.6666)]
)
def test_the_rate_and_the_bound_count_the_empty_set(feedback, rate, bound):
    env = gym.make(SETS, hypotheses="blocks:4", n_items=8, horizon=1000, feedback=feedback)
    agent = ThinnedHedge()
    assert np.mean(regrets(env, agent, 2)) < agent.bound() == pytest.approx(bound, rel=1e-5)
    assert agent.pool.rate == pytest.approx(rate, abs=1e-6)


def test_with_random_feedback_a_set_is_held_until_both_kinds_of_round_have_come():
    agent, kinds = ThinnedHedge(), set()
    weights = None
    for step in rounds(gym.make(SETS, n_items=4, target=[1, 2]), agent, 0):
        kinds.add(step.observation["recall_item"] < 4)
        assert weights is None or (agent.pool.weights is not weights) == (len(kinds) == 2)
        weights = agent.pool.weights
        if len(kinds) == 2:
            kinds.clear()


@pytest.mark.parametrize("feedback", ["random", "both"])
def test_an_empty_target_costs_about_one(feedback):
    env = gym.make(SETS, n_items=6, target=[], feedback=feedback, horizon=300)
    assert np.mean(regrets(env, ThinnedHedge(), 20)) <= 1.5


def test_a_class_that_cannot_be_listed_is_learnt_without_a_bound():
    env = gym.make(SETS, n_items=3000, target=range(500, 1000), horizon=2000, feedback="both")
    agent = ThinnedHedge()
    curve = run_episode(env, agent, 0).regret_curve
    assert curve[-1] - curve[-500] < 500 * 0.1
    assert agent.bound() is None
