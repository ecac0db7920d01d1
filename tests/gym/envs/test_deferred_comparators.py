"""The best hypothesis of a user who never comes is searched for only if somebody reads it."""

import copy
import dataclasses
import pickle

import gymnasium as gym
import numpy as np
import pytest

import brute
from setlearn_gym import USERS, make_class
from setlearn_gym.envs.users.game import UserGame
from setlearn_gym.wrappers import RecordRegret, vector

INTERVALS = make_class("intervals", 6).matrix()
TARGETS = make_class("powerset", 6).matrix()  # 64 users, no two alike
GAME = {"users": TARGETS, "hypotheses": "intervals", "horizon": 5}
BEST = [max(brute.reward(member, target) for member in INTERVALS) for target in TARGETS]
EVERYTHING = np.ones(6, dtype=np.int8)


@pytest.fixture
def searched(monkeypatch):
    """The users whose best hypothesis has been searched for: user i likes the bits of i."""
    users, search = [], UserGame._best

    def counted(game, target):
        users.append(int(target @ 2 ** np.arange(6)))
        return search(game, target)

    monkeypatch.setattr(UserGame, "_best", counted)
    return users


def assert_best_for_everyone(members):
    assert (type(members), members.dtype, members.shape) == (np.ndarray, bool, TARGETS.shape)
    assert all((member == INTERVALS).all(axis=1).any() for member in members)
    assert [*map(brute.reward, members, TARGETS)] == BEST


def play(env, rounds=5):
    """The users who came."""
    seen, users = env.reset(seed=0)[0], []
    for _ in range(rounds):
        users.append(seen["user"])
        seen = env.step(np.broadcast_to(EVERYTHING, env.action_space.shape))[0]
    return np.array(users)


def regret(users):
    return float(sum(BEST[user] - brute.reward(EVERYTHING == 1, TARGETS[user]) for user in users))


@pytest.mark.parametrize("rounds", [5, 2])
def test_an_episode_searches_only_for_those_who_come(rounds, searched):
    env = RecordRegret(gym.make(USERS, max_episode_steps=rounds, **GAME))
    users = play(env, rounds)
    episode = env.episodes[0]
    assert episode.regret == pytest.approx(regret(users))
    words = episode.describe_comparator(env.unwrapped.game)
    assert words == "one of intervals on 6 items for each of 64"
    assert sorted(searched) == sorted(set(users))

    assert_best_for_everyone(env.best_hypothesis)
    assert sorted(searched) == [*range(64)]
    assert_best_for_everyone(episode.best_hypothesis)
    assert episode.best_hypothesis is episode.best_hypothesis


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_so_does_a_vector_environment(mode, searched):
    env = vector.RecordRegret(gym.make_vec(USERS, 3, autoreset_mode=mode, **GAME))
    users = play(env)
    assert [episode.regret for episode in env.episodes] == pytest.approx([*map(regret, users.T)])
    assert sorted(searched) == sorted(set(users.ravel()))
    for members in (*env.best_hypothesis, *(episode.best_hypothesis for episode in env.episodes)):
        assert_best_for_everyone(members)


def test_a_late_reader_gets_the_comparator_of_that_episode():
    env = RecordRegret(gym.make(USERS, **GAME))
    play(env)
    env.reset(options={"target": ~TARGETS})
    assert_best_for_everyone(env.episodes[0].best_hypothesis)


def test_the_comparators_are_those_of_the_truth_as_it_was():
    game = gym.make(USERS, **GAME).unwrapped.game
    truth = game.draw(np.random.default_rng(0), 1)
    truth = truth._replace(targets=truth.targets.copy())
    best = game.comparators(truth)
    truth.targets[:] = False
    assert_best_for_everyone(best[0][0])
    assert_best_for_everyone(best.members[0])
    assert type(best.members) is type(best.masks) is np.ndarray


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_clone_in_mid_episode_searches_for_nobody_else(clone, searched):
    env = RecordRegret(gym.make(USERS, **GAME))
    play(env, 2)
    twin = clone(env)
    assert len(searched) <= 5
    assert_best_for_everyone(twin.best_hypothesis)


def test_an_episode_is_saved_as_plain_data():
    env = RecordRegret(gym.make(USERS, **GAME))
    play(env)
    saved = pickle.dumps(env.episodes[0])
    assert b"UserGame" not in saved
    assert_best_for_everyone(pickle.loads(saved).best_hypothesis)
    assert_best_for_everyone(dataclasses.asdict(env.so_far())["best_hypothesis"])
