import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

from setlearn_agents import OptimisticLogistic, run_episode
from setlearn_agents.algorithms.apples.logistic import Belief
from setlearn_gym import APPLES, InputError, Table


def table_of(features, labels):
    return Table.from_frame(pd.DataFrame(features).assign(y=labels), "y")


def mistakes(env, **params):
    return np.mean([run_episode(env, OptimisticLogistic(**params), s).mistakes for s in range(5)])


@pytest.mark.parametrize("label", [False, True])
def test_an_update_is_the_laplace_approximation(label):
    belief, row = Belief(3), np.array([1.0, 4.0, -2.0])
    belief.update(np.array([1.0, 1.0, 0.5]), True)
    mean, precision = belief.mean.copy(), np.linalg.inv(belief.covariance)

    def energy(w):
        return (
            (w - mean) @ precision @ (w - mean) / 2 + np.logaddexp(0, w @ row) - label * (w @ row)
        )

    mode = optimize.minimize(energy, mean, tol=1e-10).x
    curvature = special.expit(mode @ row) * special.expit(-mode @ row)
    belief.update(row, label)
    assert belief.mean == pytest.approx(mode, abs=1e-4)
    assert belief.covariance == pytest.approx(
        np.linalg.inv(precision + curvature * np.outer(row, row)), abs=1e-4
    )


@pytest.mark.parametrize("costs", [(1, 1), (4, 1), (1, 4)])
def test_it_comes_near_the_bayes_rule_for_its_costs(costs):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(6000, 3))
    chances = special.expit(features @ [2, -1, 0] + 0.5)
    env = gym.make(APPLES, data=table_of(features, rng.random(6000) < chances), costs=costs)
    episode = run_episode(env, OptimisticLogistic(), seed=0)
    bayes = np.minimum(costs[0] * (1 - chances), costs[1] * chances).sum()
    assert costs[0] * episode.false_positives + costs[1] * episode.false_negatives < 1.08 * bayes


@pytest.mark.parametrize("first", [False, True])
def test_it_follows_a_table_sorted_by_label(first):
    features = np.random.default_rng(0).normal(size=(4000, 2))
    env = gym.make(APPLES, data=table_of(features, (np.arange(4000) < 2000) == first), order="file")
    assert max(mistakes(env), mistakes(env, forgetting=True)) < 400  # a constant makes 2,000


def test_it_beats_the_best_stump_on_breast_cancer():
    assert mistakes(gym.make(APPLES, data="breast-cancer")) < 47


def test_outside_an_environment_it_decides_as_inside():
    env, inside = gym.make(APPLES, data="phishing", order="file", horizon=300), OptimisticLogistic()
    run_episode(env, inside, seed=0)
    table, outside = env.unwrapped.game.table, OptimisticLogistic().begin(9, seed=0)
    rows = table.standardised(np.arange(300))
    for row, label in zip(rows, table.labels, strict=False):
        if outside.accepts(row):
            outside.observe(row, label)
    assert outside.probabilities(rows) == pytest.approx(inside.probabilities(rows))


@pytest.mark.parametrize(("optimism", "accepted"), [(0.49, False), (0.51, True)])
def test_optimism_counts_in_standard_deviations(optimism, accepted):
    # Under the prior the row (1, 1, 1, 1) has s = 0 and v = 4, and the threshold is ln e = 1.
    lender = OptimisticLogistic(optimism).begin(3, costs=(np.e, 1))
    assert lender.accepts([1, 1, 1]) == accepted


def test_doubt_draws_a_probability_towards_a_half():
    belief = Belief(1)
    belief.mean[0], belief.covariance[0, 0] = 2, 24 / np.pi  # 1 + π v / 8 = 4
    assert belief.probability(np.ones(1)) == pytest.approx(special.expit(1))


def test_forgetting_adds_its_variance_in_each_round():
    lender = OptimisticLogistic(forgetting=0.25).begin(1)
    lender.accepts([0])
    lender.accepts([0])
    assert lender.belief.covariance.tolist() == [[1.5, 0], [0, 1.5]]


@pytest.mark.filterwarnings("ignore:OptimisticLogistic has restarted")
@pytest.mark.parametrize("restart", [False, True])
def test_only_with_restart_does_a_run_of_surprises_wipe_the_model(restart):
    lender = OptimisticLogistic(restart=restart).begin(1)
    for label in [True] * 300 + [False] * 20:
        lender.observe([0], label)
    assert (lender.probabilities([[0]])[0] < 0.5) == restart


def test_forced_exploration_grows_rarer():
    # With a probability of 1/k after k forced accepts, there are about sqrt(2t) of them.
    lender = OptimisticLogistic().begin(1, costs=(100, 1), seed=0)
    assert sum(lender.accepts([0]) for _ in range(20_000)) == pytest.approx(200, rel=0.15)


def test_a_bad_row_or_label_is_named():
    learner = OptimisticLogistic().begin(2)
    for row in ([1.0], [1.0, np.nan], [[1.0, 2.0]]):
        with pytest.raises(InputError, match="features must be a row of 2 finite numbers"):
            learner.accepts(row)
    with pytest.raises(InputError, match="label must be 0 or 1, not -1"):
        learner.observe([1, 2], -1)
