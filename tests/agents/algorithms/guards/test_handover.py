"""The guard for sets with any target, and each step of its proof in docs/proofs.md."""

import math
from itertools import product

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from setlearn_agents import Census, Everything, Feedback, Guarded, Nothing, ThinnedHedge
from setlearn_agents.algorithms.guards import handover
from setlearn_agents.algorithms.guards.best_reward import BestReward
from setlearn_agents.claims.lab import regrets, rounds
from setlearn_agents.core.driver import Driver
from setlearn_gym import SETS


def task_of(rows, horizon, **arguments):
    return gym.make(SETS, hypotheses=rows, horizon=horizon, **arguments).unwrapped.task


def watched(seed, n_items, horizon, played):
    """A random class and target, the guard's statistics after random plays, and those plays."""
    rng = np.random.default_rng(seed)
    rows, target = rng.random((4, n_items)) < rng.random(), rng.random(n_items) < rng.random()
    target[0] = rows[0, 0] = True
    best, steps = BestReward(task_of(rows, horizon)), []
    for _ in range(played):
        play = rng.random(n_items) < rng.random()
        item = int(rng.choice(np.flatnonzero(target))) if rng.random() < 0.5 else None
        found = item is None and play.any() and bool(target[rng.choice(np.flatnonzero(play))])
        best.add(play, Feedback(item, None, bool(found), 0, False))
        steps.append((play.sum(), item is not None and play[item], found))
    return best, rows, target, np.array(steps, dtype=float)


def balance(steps, size):
    sizes, recalled, found = steps.T
    return ((size * recalled - sizes * found) / (size + sizes)).sum()


@pytest.mark.parametrize(("found", "upper"), [(15, 50), (30, 64.50625), (50, 78.90625)])
def test_the_best_reward_on_paper(found, upper):
    best = BestReward(task_of([[1, 1, 0, 0]], 100))
    best.round, best.hits[:], best.unbalanced = 100, [15, 15, 10, 10], {2: [30, found]}
    assert best.upper() == pytest.approx(upper)
    assert best.upper(at_least=60) == pytest.approx(max(60, upper))


@given(st.integers(0, 10**6), st.sampled_from([5, 60, 900]), st.integers(1, 60))
def test_the_best_reward_is_at_least_each_hypothesis_less_its_noise(seed, n_items, played):
    best, rows, target, steps = watched(seed, n_items, 60, played)
    for row in rows[rows.any(axis=1)]:
        recall, precision = (row & target).sum() / np.array([target.sum(), row.sum()])
        noises = balance(steps, target.sum()), best.hits.sum() * recall - best.hits[row].sum()
        penalty = 4 / math.sqrt(60) * (np.maximum(0, noises) ** 2).sum()
        assert best.upper() >= played * (recall + precision) / 2 - penalty - 1e-9


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_the_best_reward_is_the_maximum_of_a_plain_search(seed):
    best, rows, _, steps = watched(seed, 9, 100, 80)
    points = list(zip(rows.sum(axis=1), rows @ best.hits, strict=True))
    recalls, largest = np.linspace(0, 1, 20_001), 40
    for target_size, size in product(range(1, 10), range(max(1, min(points)[0]), 10)):
        mixes = [
            low + (high - low) * min(1, (size - small) / max(1e-9, large - small))
            for (small, low), (large, high) in product(points, points)
            if small <= min(size, large)
        ]
        doubt = max(0, balance(steps, target_size)) ** 2
        doubt += np.maximum(0, best.hits.sum() * recalls - max(mixes)) ** 2
        scores = (recalls + np.minimum(1, recalls * target_size / size)) / 2
        largest = max(largest, (80 * scores - 0.4 * doubt).max())
    assert best.upper() == pytest.approx(largest, abs=0.01)


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=6))
def test_a_step_of_the_balance_has_the_mean_0_at_the_targets_size(pairs):
    target, play = np.array([(True, True), *pairs]).T
    mean = 0
    for u, v in product(np.flatnonzero(target), np.flatnonzero(play)):
        best = BestReward(task_of([target], 100))
        best.add(play, Feedback(u, v, bool(target[v]), 0, False))
        best.upper()
        mean += best.balance[target.sum() - 1]
    assert mean == pytest.approx(0)


@pytest.mark.parametrize(("feedback", "bound"), [("random", 137.62776), ("both", 112.54888)])
def test_the_bound_on_paper(feedback, bound):
    guarded = Guarded(Nothing())
    guarded.reset(task_of([[1, 1, 0, 0]], 100, feedback=feedback))
    assert guarded.bound() == pytest.approx(bound)


def test_census_takes_over_at_a_check_with_all_that_it_has_watched():
    env = gym.make(SETS, n_items=40, target=range(10, 20), horizon=900)
    actions = [step.action for step in rounds(env, Guarded(Nothing()), 0)]
    switch = next(now for now, action in enumerate(actions) if action.any())
    assert switch in (120, 150)  # it loses 1/2 a round, may lose 60, and is checked every 30
    assert np.flatnonzero(actions[switch]).tolist() == list(range(10, 20))


@pytest.mark.parametrize("n_items", [20, 200])
def test_thinned_hedge_takes_over_from_a_census_that_fails(n_items, monkeypatch):
    class Idle(Census):
        def update(self, feedback):
            super().update(feedback)
            self.play = self.nothing()
            self.realizable = False

    monkeypatch.setattr(handover, "Census", Idle)
    env = gym.make(SETS, n_items=n_items, target=range(5, 10), horizon=2500, feedback="both")
    guarded = Guarded(Nothing())
    curve = Driver(env, guarded, 0).finish().regret_curve
    assert isinstance(guarded.guard.fallback, ThinnedHedge)
    assert curve[399] == 200  # 4 sqrt(T)
    assert curve[-1] < 400
    assert (guarded.bound() is None) == (n_items == 200)


@pytest.mark.parametrize("feedback", ["random", "both"])
def test_an_empty_target_costs_about_one(feedback):
    env = gym.make(SETS, n_items=200, target=[], feedback=feedback, horizon=200)
    assert np.mean(regrets(env, Guarded(Everything()), 20)) <= 1.5
