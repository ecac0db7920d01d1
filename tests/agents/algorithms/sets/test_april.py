import math

import gymnasium as gym
import numpy as np
import pytest

import brute
from cases import OracleOnly
from setlearn_agents import APRIL, APRILPrinted, APRILSearch, Everything, run_episode
from setlearn_agents.algorithms.bounds import best_alpha
from setlearn_agents.algorithms.sets.april import stage_lengths
from setlearn_agents.algorithms.sets.april_estimates import Estimates
from setlearn_agents.claims.lab import regrets, rounds
from setlearn_agents.claims.sets_agnostic import decoy
from setlearn_gym import SETS, InputError


@pytest.mark.parametrize(("horizon", "length"), [(1000, 7083), (10_000, 22_198), (100_000, 70_562)])
def test_the_printed_length_of_stage_1(horizon, length):
    assert stage_lengths(2, best_alpha(2, horizon, 0.05), 0.05, 64)[0] == length


def test_as_printed_it_warns_and_plays_everything():
    env = gym.make(SETS, horizon=1000)
    with pytest.warns(UserWarning, match="stage 1 of APRIL as printed takes about 14,166 rounds"):
        assert regrets(env, APRILPrinted(), 1) == regrets(env, Everything(), 1)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("feedback", ["random", "both"])
def test_each_play_is_the_one_that_the_pseudo_code_gives(seed, feedback):
    """The twin keeps every draw in a list and works each estimate out afresh."""
    alpha, n = 0.5, 12
    env = gym.make(SETS, n_items=n, target=[2, 3, 4, 6, 7, 11], horizon=250, feedback=feedback)
    first = math.ceil(0.25 / alpha**2 * (2 * math.log(128 / alpha**2) + math.log(80)))
    second = math.ceil(0.25 / alpha**2 * math.log(20))
    members, recalls, precisions = brute.family("intervals", n)[1:], [], []
    stage, fresh, scores = 1, set(), None

    def target_size(draws):
        terms = (y * play.sum() / play[draws].mean() for play, y in precisions if play[draws].any())
        return sum(terms) / len(precisions)

    def estimates(draws):
        return members[:, draws].mean(axis=1) * (1 + target_size(draws) / members.sum(axis=1))

    for step in rounds(env, APRIL(alpha=alpha, repair=False), seed):
        if stage == 1:
            assert step.action.all()
        elif not len(members):
            assert not step.action.any()
        else:  # any hypothesis that ties for the best score will do
            assert scores[(members == step.action).all(axis=1)] == pytest.approx([scores.max()])
        if (item := step.observation["recall_item"]) < n:
            recalls.append(item)
            fresh.add("recall")
        if stage > 1 and step.observation["precision_item"] < n:
            precisions.append((step.action, step.observation["precision_label"]))
            fresh.add("precision")

        if stage == 1 and len(recalls) == first:
            members = members[members[:, recalls].mean(axis=1) >= 7 * alpha / 8]
            stage, scores = 2, members[:, recalls].mean(axis=1) / members.sum(axis=1)
        elif stage == 2 and len(precisions) == second:
            frozen = recalls[:first]
            members = members[estimates(frozen) - members[:, frozen].mean(axis=1) >= 7 * alpha / 16]
            stage, fresh, scores = 3, set(), estimates(frozen)
        elif stage == 3 and len(fresh) == 2:
            scores = estimates(recalls)
    assert stage == 3


def test_on_a_noisy_interval_it_has_a_tenth_of_the_regret_of_everything():
    env = gym.make(SETS, n_items=200, target=range(80, 120), noise=0.05, horizon=5000)
    assert np.mean(regrets(env, APRIL(), 5)) < np.mean(regrets(env, Everything(), 5)) / 10


def test_the_repair_falls_back_on_the_empty_set():
    for repair, size in ((False, 10), (True, 0)):
        *_, last = rounds(decoy(5000), APRIL(repair=repair), 0)
        assert last.action.sum() == size


@pytest.mark.parametrize("feedback", ["random", "both"])
def test_an_empty_target_or_an_empty_h1_means_the_empty_set(feedback):
    for arguments in ({"target": []}, {"hypotheses": "singletons", "target": range(32)}):
        *_, last = rounds(gym.make(SETS, feedback=feedback, **arguments), APRIL(), 0)
        assert not last.action.any()


def test_the_repair_keeps_a_hypothesis_that_ties_with_the_empty_set():
    member = np.isin(range(20), range(5, 15))  # r = p = 1/2
    env = gym.make(SETS, hypotheses=[member], target=range(10), horizon=1000, feedback="both")
    for seed in range(5):
        assert all(step.action.any() for step in rounds(env, APRIL(0.2), seed))


@pytest.mark.parametrize(("alpha", "accepted"), [(0.45, True), (0.55, False)])
def test_the_search_counts_a_precision_above_one_as_one(alpha, accepted):
    agent = APRILSearch()
    agent.reset(gym.make(SETS, hypotheses=[[1, 0]], horizon=100_000).unwrapped.task)
    trial = Estimates(agent.task, alpha, recall_draws=2)
    for item in (0, 1):
        trial.count_recall(item)
    trial.target_size = 4  # r̂ = 1/2 and p̂ = 2, so the margin shown is 1/2
    trial.best = trial.leader()
    agent.low = 0.1
    agent.estimates = trial
    agent._end_screening()
    assert agent.low == (alpha if accepted else 0.1)


def test_a_bare_oracle_needs_only_a_vc_bound():
    hypotheses = OracleOnly(brute.family("intervals", 20))
    env = gym.make(SETS, hypotheses=hypotheses, target=range(5, 10), horizon=2000)
    with pytest.raises(InputError, match="does not define vc_bound"):
        run_episode(env, APRIL(), seed=0)
    hypotheses.vc_bound = 2
    *_, last = rounds(env, APRIL(), 0)
    assert np.flatnonzero(last.action).tolist() == [5, 6, 7, 8, 9]
