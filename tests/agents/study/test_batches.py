"""Seeds that are played together have the episodes that they would have alone."""

from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import FlattenObservation, TimeLimit
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO

import policies
from cases import small_table
from policies import by_flags, hopeful, wary
from setlearn_agents import AlwaysOne, PolicyAgent, compare, find_worst, make_agent, run_episode
from setlearn_agents.core import lockstep
from setlearn_agents.core.env_wrappers import wrap
from setlearn_agents.rl import ModelAgent
from setlearn_agents.study import open_study
from setlearn_gym import APPLES, SETS, USERS
from setlearn_gym.wrappers import FeedbackHistory, HypothesisActions

SMALL = {"n_items": 6, "horizon": 12}
SEEDS = [5, 0, 17, 3, 2, 9]


class EndsAtRandom(gym.Wrapper):
    def step(self, action):
        observation, reward, terminated, _, info = self.env.step(action)
        return observation, reward, terminated, self.np_random.random() < 0.2, info


def check_runs(env_id, agent, wrappers=(), jobs=1, **arguments):
    study = compare(env_id, {"mine": agent}, SEEDS, wrappers=wrappers, jobs=jobs, **arguments)
    for row in study.sections[0].rows:
        own = row.agent.name == "mine"
        for run in row.results:
            kept = [each for each in wrappers if own or each is not FeedbackHistory]
            env = wrap(gym.make(env_id, **arguments), kept)
            alone = run_episode(env, agent if own else make_agent(row.agent.name), run.seed)
            assert run.curve == pytest.approx(alone.regret_curve, abs=1e-6)
            assert run.counts == alone.counts
            assert not any("one by one" in note for note in run.notes)
    assert len(study.runs) == 3 * len(SEEDS)
    assert not study.failures


@pytest.mark.parametrize(
    ("env_id", "agent", "arguments"),
    [
        (APPLES, PolicyAgent(wary), SMALL | {"noise": (0, 0.4), "targets": ["star", "intervals"]}),
        (APPLES, PolicyAgent(wary), SMALL | {"delay": 2, "costs": (np.arange(1, 7), 2)}),
        (APPLES, PolicyAgent(wary), {"data": small_table(20)}),
        (APPLES, PolicyAgent(wary), SMALL | {"wrappers": [EndsAtRandom]}),
        (
            APPLES,
            PolicyAgent(wary),
            SMALL | {"wrappers": [partial(TimeLimit, max_episode_steps=5)]},
        ),
        (APPLES, PolicyAgent(wary), SMALL | {"jobs": 2}),
        (APPLES, PolicyAgent(by_flags, wrappers=[FlattenObservation]), SMALL),
        (APPLES, PolicyAgent(by_flags, wrappers=[FeedbackHistory, FlattenObservation]), SMALL),
        (APPLES, PolicyAgent(by_flags), SMALL | {"wrappers": [FeedbackHistory]}),
        (SETS, PolicyAgent(hopeful, wrappers=[FeedbackHistory]), SMALL | {"noise": 0.2}),
        (SETS, PolicyAgent(hopeful, wrappers=[FeedbackHistory]), SMALL | {"weights": range(1, 7)}),
        (USERS, PolicyAgent(lambda seen, _: (np.full((len(seen["user"]), 6), 0.5), _)), SMALL),
    ],
)
def test_a_policy_and_the_constants_play_each_seed_as_alone(env_id, agent, arguments):
    check_runs(env_id, agent, **arguments)


@pytest.mark.parametrize(
    ("env_id", "algorithm", "policy", "wrappers"),
    [
        (APPLES, PPO, "MlpPolicy", [FeedbackHistory]),
        (APPLES, PPO, "MlpPolicy", [FlattenObservation]),
        (APPLES, RecurrentPPO, "MultiInputLstmPolicy", []),
        (SETS, PPO, "MlpPolicy", [FeedbackHistory, HypothesisActions]),
    ],
)
def test_so_does_a_model(env_id, algorithm, policy, wrappers):
    model = algorithm(policy, wrap(gym.make(env_id, **SMALL), wrappers), seed=1, device="cpu")
    check_runs(env_id, ModelAgent(model), **SMALL)


def test_a_constant_follows_each_environments_own_task():
    envs = [gym.make(SETS, target=[item], available=[item], **SMALL) for item in (0, 1)]
    episodes = lockstep.Lockstep(envs, make_agent("everything"), [0, 0]).finish()
    assert [episode.regret for episode in episodes] == [0, 0]


def counting(sizes):
    def policy(observations, state):
        sizes.append(len(observations["item"]))
        return wary(observations, state)

    return PolicyAgent(policy)


def test_the_policy_is_called_once_for_each_round_of_a_bounded_batch(monkeypatch):
    sizes = []
    monkeypatch.setattr(lockstep, "MAX_EPISODES", 20)
    compare(APPLES, [counting(sizes)], 45, **SMALL)
    assert sizes == [20] * 24 + [5] * 12


def test_a_large_game_has_a_small_batch():
    def size(env_id, **arguments):
        return lockstep.batch_size(gym.make(env_id, **arguments), PolicyAgent(wary))

    assert size(APPLES) == 1024
    assert size(APPLES, horizon=100_000) == 20
    assert size(SETS, n_items=10**6) == 1
    assert size(USERS, users=5000, n_items=2000) == 9
    assert size(APPLES, adversary=lambda *seen: (0, 0)) == 1


def test_a_search_scores_many_instances_in_one_call():
    sizes = []
    find_worst(APPLES, counting(sizes), episodes=1000, **SMALL)
    assert sum(sizes) <= 12 * (1000 + 100)
    assert np.mean(sizes) > 5  # most mutations of so small a game give a stream that is known


class Contrary(AlwaysOne):
    def decide(self, item):
        return item % 2 == 0


class Named(PolicyAgent):
    def __init__(self):
        super().__init__(wary)


def test_a_subclass_is_batched_only_if_it_plays_as_its_base():
    assert lockstep.is_batched(Named())
    assert not lockstep.is_batched(Contrary())


@pytest.mark.parametrize(
    ("policy", "jobs", "cause"),
    [(policies.hates_item_0, 1, "no item 0"), (policies.dies_at_item_0, 2, "status 3")],
)
def test_a_policy_fails_only_the_seeds_on_which_it_fails(policy, jobs, cause):
    game = {"n_items": 3, "horizon": 4}
    doomed = [
        seed for seed in range(4) if gym.make(APPLES, **game).reset(seed=seed)[0]["item"] == 0
    ]
    runs = compare(APPLES, {"mine": PolicyAgent(policy)}, 4, jobs=jobs, **game).runs
    failed = runs[runs["error"].notna()]
    assert 0 < len(doomed) < 4
    assert sorted(failed["seed"]) == doomed
    assert failed["error"].str.contains(cause).all()
    assert set(failed["agent"]) == {"mine"}


def test_a_policy_that_cannot_take_a_batch_says_so():
    lone = PolicyAgent(lambda observations, state: ([[0, 1]], state))
    study = compare(APPLES, {"mine": lone}, 3, **SMALL)
    assert not study.failures
    assert "one by one, since together they raised" in " ".join(str(study).split())


def test_more_seeds_run_only_those_that_are_missing(tmp_path):
    compare(APPLES, ["always-1"], 3, out=tmp_path, **SMALL)
    before = {key: run.attempt for key, run in open_study(tmp_path).results.items()}
    study = compare(APPLES, ["always-1"], 7, out=tmp_path, **SMALL)
    assert {key: study.results[key].attempt for key in before} == before
    fresh = compare(APPLES, ["always-1"], 7, **SMALL)
    assert study.runs["regret"].tolist() == fresh.runs["regret"].tolist()


def test_a_search_in_batches_scores_a_policy_by_its_expected_loss():
    quarter = PolicyAgent(lambda seen, state: ([[0.75, 0.25]] * len(seen["item"]), state))
    found = find_worst(APPLES, quarter, episodes=200, target=[True] * 6, **SMALL)
    assert found.regret == pytest.approx(12 * 0.75)
