import math

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from setlearn_agents import AdaptiveLogistic, OptimisticLogistic, run_episode
from setlearn_agents.algorithms.apples import adaptive_logistic, adaptive_model
from setlearn_agents.algorithms.apples.adaptive_model import AdaptiveModel
from setlearn_agents.algorithms.apples.adaptive_rule import AdaptiveRule, robust_mean
from setlearn_agents.algorithms.apples.basis import Basis
from setlearn_agents.algorithms.apples.drift import Drift
from setlearn_agents.algorithms.apples.logistic import Belief
from setlearn_gym import APPLES, LimitError, Table

pytestmark = pytest.mark.filterwarnings("ignore:.*gives the label away")


def table_of(features, labels):
    return Table.from_frame(pd.DataFrame(features).assign(y=labels), "y")


def test_the_terms_are_clipped_features_and_waves_of_the_mid_rank():
    rng = np.random.default_rng(0)
    seen = np.column_stack([rng.integers(-1, 4, 33), rng.integers(2, size=33), rng.normal(size=33)])
    ranks = (stats.rankdata(seen[:, [0, 2]], axis=0) - 0.5) / 33
    waves = [2**0.5 * np.cos(k * np.pi * u) / k for u in ranks.T for k in (1, 2, 3, 4)]
    wanted = np.column_stack([seen.clip(-2, 2), *waves])
    basis = Basis(seen)
    assert basis(seen) == pytest.approx(np.insert(wanted - wanted.mean(axis=0), 0, 1, axis=1))
    assert basis(seen[5]) == pytest.approx(basis(seen)[5])
    assert basis(np.array([1e30, 0, -1e30]))[4:] == pytest.approx(
        basis(np.array([3, 0, seen[:, 2].min()]))[4:]
    )


@pytest.mark.parametrize("start", [0, 30])
def test_a_fit_finds_the_mode_and_its_curvature_from_any_start(start):
    rng = np.random.default_rng(0)
    rows, prior = rng.normal(size=(40, 3)), np.array([4, 1, 0.1])
    labels = rows[:, 0] > 0

    def energy(w):
        return -np.log(special.expit(np.where(labels, 1, -1) * (rows @ w))).sum() + w**2 @ (
            0.5 / prior
        )

    mode = optimize.minimize(energy, np.zeros(3), tol=1e-10).x
    curvature = special.expit(rows @ mode) * special.expit(-rows @ mode)
    belief = Belief.fitted(rows, labels, prior, np.full(3, -float(start)))
    assert belief.mean == pytest.approx(mode, abs=1e-3)
    assert np.linalg.inv(belief.covariance) == pytest.approx(
        rows.T * curvature @ rows + np.diag(1 / prior), abs=0.05
    )


def test_the_prior_widens_for_the_one_feature_that_matters():
    rng = np.random.default_rng(0)
    features, model = rng.normal(size=(2000, 10)), AdaptiveModel(10)
    model.fit(features, features, rng.random(2000) < special.expit(3 * features[:, 4]))
    assert model.multipliers[4] > 2 > 1.1 > np.delete(model.multipliers[:10], 4).max()


def blank_rule(mean_total_cost=2.0, good=3):
    """Its log odds have the mean 0 and the intercept's variance, 4. By default it is warm."""
    model = AdaptiveModel(1)
    model.fit(np.zeros((1, 1)), np.zeros((0, 1)), np.zeros(0, bool))
    rule = AdaptiveRule(model, mean_total_cost, np.random.default_rng(0))
    rule.good = good
    return rule


def test_the_rule_on_paper_explores_a_cheap_row_and_not_a_dear_one():
    rule, theta = blank_rule(mean_total_cost=40), math.log(3)
    assert rule.decide(np.zeros(1), 30, 10)
    assert (rule.margin, rule.probability, rule.exploring) == (
        pytest.approx((0.35 + theta) * 2 - theta),
        0.5,
        True,
    )
    assert not rule.decide(np.zeros(1), 300, 100)
    assert rule.margin == pytest.approx((0.35 + theta * 5 / 6) * 2 / 10 - theta)


def test_the_bonus_counts_a_standard_deviation_of_two_at_most():
    rule = blank_rule()
    rule.model.belief.covariance *= 100
    rule.decide(np.zeros(1), 1, 1)
    assert rule.margin == pytest.approx(0.35 * 2)


def test_a_row_with_a_tiny_cost_gets_three_times_the_bonus_at_most():
    rule = blank_rule()
    rule.model.belief.mean[0] = -9
    assert not rule.decide(np.zeros(1), 1e-9, 1e-9)
    assert rule.margin == pytest.approx(-9 / math.sqrt(1 + math.pi / 2) + 0.35 * 2 * 3)


@pytest.mark.parametrize(
    ("total_costs", "mean"), [([7], 7), ([2, 1e9], 2), ([1] * 60 + [101] * 39 + [1e9], 41)]
)
def test_the_robust_mean_ignores_an_outlier_and_not_a_dear_minority(total_costs, mean):
    assert robust_mean(total_costs) == pytest.approx(mean)


def test_pending_labels_count_as_if_they_had_come():
    """Each adds 1/4 to the precision of 1/4, so after three the variance is 1."""
    one_by_one, at_once = blank_rule(), blank_rule()
    one_by_one.expect(np.zeros((0, 1)))
    assert all(one_by_one.decide(np.zeros(1), 1, 1) for _ in range(3))
    at_once.expect(np.zeros((3, 1)))
    for rule in (one_by_one, at_once):
        rule.decide(np.zeros(1), 1, 1)
        assert rule.margin == pytest.approx(0.35)


@pytest.mark.parametrize("pending", [0, 1])
def test_forced_exploration_pauses_while_a_label_is_pending(pending):
    rule = blank_rule(mean_total_cost=1e-9)
    rule.pending = pending
    accepts = [rule.decide(np.zeros(1), 9, 1) for _ in range(60)]
    assert np.flatnonzero(accepts).tolist() == ([] if pending else [20])


def test_forced_exploration_goes_to_the_nearest_miss():
    rule = blank_rule(mean_total_cost=1e-9)
    accepts = [rule.decide(np.zeros(1), 5 if row == 30 else 9 + row, 1) for row in range(40)]
    assert np.flatnonzero(accepts).tolist() == [30]


@pytest.mark.parametrize(
    ("costs", "good", "at_once", "accepts"),
    [
        ((1, 1), 0, True, 60),
        ((1, 1), 2, True, 60),
        ((1, 1), 3, True, 0),
        ((0.5, 1.5), 0, True, 60),
        ((1.75, 0.25), 0, True, 9),  # 60 / 7, rounded up
        ((3, 3), 0, True, 0),  # three times the mean
        ((1, 1), 0, False, 6),  # half of the pending labels count as good
    ],
)
def test_the_warm_up_accepts_hopeless_rows_within_its_limits(costs, good, at_once, accepts):
    rule = blank_rule(good=good)
    rule.model.belief.mean[0] = -99
    rule._force = lambda favour: False
    for _ in range(100):
        rule.decide(np.zeros(1), *costs)
        if at_once:
            rule.pending = 0
    assert rule.accepted == accepts


def test_a_cold_start_finds_a_small_cluster_of_good_rows():
    for seed in range(4):
        rng = np.random.default_rng(seed)
        good, features = rng.random(2000) < 0.12, rng.normal(size=(2000, 8))
        features[good] = 0.3 * features[good] + 0.5
        env = gym.make(APPLES, data=table_of(features, good))
        assert run_episode(env, AdaptiveLogistic(), seed).mistakes < 0.7 * good.sum()


@pytest.mark.parametrize(("chance", "label", "count"), [(0.9, False, 6), (0.6, True, 29)])
def test_drift_is_found_after_the_labels_that_the_odds_need(chance, label, count):
    """5^6 is the first power past 10^4; e^3 / (0.4 + 0.6 e^3) = 1.613, whose 29th is past 10^6."""
    drift = Drift()
    assert [drift.new_labels(chance, label) for _ in range(count)] == [0] * (count - 1) + [count]


@pytest.mark.parametrize("delay", [0, 50])
def test_it_comes_near_the_bayes_rule_where_a_line_cannot(delay):
    rng = np.random.default_rng(0)
    features, bad = rng.normal(size=(4000, 2)), rng.uniform(1, 9, 4000)
    chances = special.expit(4 - 4 * features[:, 0] ** 2)
    table = table_of(features, rng.random(4000) < chances)
    env = gym.make(APPLES, data=table, costs=(bad, 2), delay=delay)
    bayes = np.minimum(bad * (1 - chances), 2 * chances).sum()
    curved, straight = (run_episode(env, a, 0) for a in (AdaptiveLogistic(), OptimisticLogistic()))
    assert curved.regret + curved.best_score < 1.3 * bayes
    assert straight.regret + straight.best_score > 2 * bayes


@pytest.mark.parametrize("first", [False, True])
def test_it_follows_a_table_sorted_by_label(first):
    features = np.random.default_rng(0).normal(size=(4000, 2))
    env = gym.make(APPLES, data=table_of(features, (np.arange(4000) < 2000) == first), order="file")
    runs = [run_episode(env, AdaptiveLogistic(), seed).mistakes for seed in range(3)]
    assert np.mean(runs) < 300  # a constant makes 2,000


def clean_rule(seed, width=1, rows=3000):
    """Good if the first feature is above 0."""
    features = np.random.default_rng(seed).normal(size=(rows, width))
    return table_of(features, features[:, 0] > 0)


@pytest.mark.parametrize(
    ("width", "arguments", "most"),
    [(1, {}, 60), (10, {}, 100), (1, {"delay": 100}, 200), (1, {"costs": (1, 5)}, 100)],
)
def test_it_keeps_to_a_rule_without_noise(width, arguments, most):
    envs = (gym.make(APPLES, data=clean_rule(seed, width), **arguments) for seed in range(3))
    runs = [run_episode(env, AdaptiveLogistic(), seed).mistakes for seed, env in enumerate(envs)]
    assert np.mean(runs) < most  # a constant makes 1,500


@pytest.mark.parametrize("cost", [1e-7, 1e7])
@pytest.mark.parametrize("row", [0, 500])
def test_one_extreme_cost_does_not_change_how_it_treats_the_other_rows(cost, row):
    costs = np.random.default_rng(0).lognormal(size=2000)
    costs[row] = cost
    env = gym.make(APPLES, data=clean_rule(1, rows=2000), costs=(costs, costs), order="file")
    agent = AdaptiveLogistic()
    assert run_episode(env, agent, 0).mistakes < 60
    assert agent.rule.mean_total_cost == pytest.approx(2 * math.exp(0.5), rel=0.2)


def test_it_is_within_three_percent_of_release_0_2_on_the_bundled_tables():
    ratios = []
    for name, released in {"phishing": 118, "breast-cancer": 31}.items():
        env = gym.make(APPLES, data=name)
        runs = [run_episode(env, AdaptiveLogistic(), seed).mistakes for seed in range(10)]
        ratios.append(np.mean(runs) / released)
    assert stats.gmean(ratios) <= 1.03


def test_it_stops_accepting_once_a_table_sorted_downwards_turns_bad():
    positions = np.arange(1000)[::-1] * 16 // 1000
    for first_good in (8, 11, 14):
        env = gym.make(APPLES, data=table_of(positions, positions >= first_good), order="file")
        assert run_episode(env, AdaptiveLogistic(), 0).mistakes < 62  # the rows of one position


def test_what_it_keeps_is_bounded_and_it_learns_on(monkeypatch):
    monkeypatch.setattr(adaptive_model, "MAX_FIT_CELLS", 46 * 40)  # 46 terms for 9 features
    monkeypatch.setattr(adaptive_logistic, "MAX_SEEN", 100)
    agent = AdaptiveLogistic()
    assert run_episode(gym.make(APPLES, data="phishing"), agent, 0).mistakes < 200  # of 1,250
    assert (len(agent.known), len(agent.seen) <= 100) == (41, True)


def test_too_wide_a_table_is_refused_with_the_way_out():
    with pytest.raises(LimitError, match=r"2,001.* use optimistic-logistic"):
        AdaptiveModel(2001)
