import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute
from cases import OracleOnly, families
from setlearn_agents import (
    EXP3,
    Agent,
    Feedback,
    Learner,
    MinConsistent,
    Probe,
    Repeat,
    SOAReduction,
    make_agent,
    run_episode,
)
from setlearn_agents.claims.lab import regrets, rounds
from setlearn_gym import SETS


@given(families(), st.integers(0, 100), st.sampled_from([0, 0.3]))
def test_min_consistent_plays_the_first_smallest_consistent_hypothesis(family, seed, noise):
    env = gym.make(SETS, hypotheses=family[0], n_items=family[1], horizon=15, noise=noise)
    seen, everything = [], np.ones(family[1])
    for step in rounds(env, MinConsistent(), seed):
        fitting = [row for row in brute.family(*family) if row[seen].all()]
        assert np.array_equal(step.action, min(fitting, key=sum, default=everything))
        seen += [step.observation["recall_item"]] * (step.observation["recall_item"] < family[1])


def test_min_consistent_on_intervals():
    assert np.mean(regrets(gym.make(SETS, n_items=200, horizon=2000), MinConsistent(), 20)) < 12


@pytest.mark.parametrize("name", ["min-consistent", "april", "census"])
def test_agents_learn_five_billion_intervals(name):
    env = gym.make(SETS, n_items=100_000, target=range(30_000, 50_000), horizon=2000)
    assert run_episode(env, make_agent(name), seed=0).regret < 200  # everything has 800


@pytest.mark.parametrize("name", ["min-consistent", "census"])
def test_an_oracle_alone_plays_as_the_listed_class(name):
    listed = brute.family("intervals", 9)
    one, other = (
        run_episode(gym.make(SETS, hypotheses=h, target=[2, 3, 5]), make_agent(name), seed=0)
        for h in (listed, OracleOnly(listed))
    )
    assert one.regret_curve == pytest.approx(other.regret_curve)


@pytest.mark.parametrize("name", ["thresholds", "intervals", "star", "sparse:2"])
def test_the_reduction_errs_at_most_l_times_on_every_sequence_of_draws(name):
    listed = brute.family(name, 5)
    task = gym.make(SETS, hypotheses=name, n_items=5).unwrapped.task

    def most_mistakes(target, lessons):
        agent = SOAReduction()
        agent.reset(task)
        for item in lessons:
            draws = (item, None) if target[item] else (None, item)
            agent.update(Feedback(*draws, label=False, reward=0, target_is_empty=False))
        wrong = np.flatnonzero(agent.play != target)
        return max(
            [len(set(lessons) & set(wrong)) * 99]
            + [
                (item in wrong) + most_mistakes(target, [*lessons, item])
                for item in {*wrong, *np.flatnonzero(target)} - set(lessons)
            ]
        )

    worst = max(most_mistakes(target, []) for target in listed)
    assert worst == brute.depth([tuple(row) for row in listed.tolist()])


def test_the_reduction_takes_any_learner():
    class Memoriser(Learner):
        def reset(self, hypotheses, horizon):
            self.positives = set()

        def predict(self, item):
            return item in self.positives

        def update(self, item, label):
            self.positives |= {item} if label else set()

    env = gym.make(SETS, n_items=9, target=[1, 7, 8])
    assert sum(step.reward == 0 for step in rounds(env, SOAReduction(Memoriser()), 0)) == 3


def test_probe_on_paper():
    env = gym.make(SETS, hypotheses="powerset", n_items=3, target=[2], feedback="both", horizon=5)
    # Recall shows item 2 at once; {0} and {1} each score 0; then it plays the target.
    assert run_episode(env, Probe(), seed=0).regret_curve.tolist() == [1, 2, 2, 2, 2]


def test_exp3_stays_finite_and_within_its_bound_in_a_long_game():
    agent = EXP3()
    regret = run_episode(
        gym.make(SETS, hypotheses="blocks:4", horizon=20_000), agent, seed=0
    ).regret
    assert np.isfinite(agent.log_weights).all()
    assert regret < np.sqrt(2 * 20_000 * 4 * np.log(4))


@pytest.mark.parametrize(("action", "hold", "reward"), [([1, 1, 0], 3, 0.75), ([0, 0, 0], 2, 0.5)])
def test_repeat_hands_on_both_draws_after_the_expected_wait(action, hold, reward):
    lessons = []

    class Fixed(Agent):
        feedbacks = ("both",)

        def act(self, observation):
            return np.array(action)

        def learn(self, observation, reward):
            lessons.append((observation["recall_item"], observation["precision_item"] < 3, reward))

    run_episode(gym.make(SETS, n_items=3, target=[0], horizon=6000), Repeat(Fixed()), seed=0)
    assert 6000 / len(lessons) == pytest.approx(hold, rel=0.05)
    assert {lesson[:2] for lesson in lessons} == {(0, any(action))}
    assert np.mean([lesson[2] for lesson in lessons]) == pytest.approx(reward, abs=0.02)


def test_exp3_draws_by_its_weights_even_when_all_would_underflow():
    agent = EXP3()
    for played, _ in enumerate(rounds(gym.make(SETS, n_items=3, horizon=400), agent, 0)):
        agent.rate = 30
        weights = np.exp(agent.log_weights - agent.log_weights.max())
        assert agent.probability == pytest.approx(weights[agent.arm] / weights.sum()), played
        agent.update(Feedback(None, None, False, 0.0, False))
    assert agent.log_weights.max() < -1000


def test_exp3s_first_update_on_paper():
    env, agent = gym.make(SETS, hypotheses=[[0, 1], [0, 1]], target=[0], horizon=4), EXP3()
    next(rounds(env, agent, 0))  # a loss of 1 at the probability 1/2, with η = sqrt(2 ln N / TN)
    assert sorted(agent.log_weights) == pytest.approx([-np.sqrt(np.log(2)), 0])
