"""Regret in a user's own problem whose `play` changes the truth."""

import copy
import pickle
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

from own_envs import CoinEnv, CoinGame, SpiteBatch, SpiteEnv, SpiteGame
from setlearn_gym import APPLES, GRAPHS, SETS, USERS, InputError
from setlearn_gym.core import SingleEnv
from setlearn_gym.envs import AppleTastingEnv
from setlearn_gym.wrappers import RecordRegret, vector

pytestmark = pytest.mark.filterwarnings("error")
every_way = pytest.mark.parametrize("way", ["in place", "assigned", "grown"])
# The coins are the opposite: 1, 1, 1, 0, 1. Every guess is wrong, and always guessing 1 only once.
GUESSES, CURVE = [0, 0, 0, 1, 0], [1, 2, 3, 3, 4]


def regrets(env, actions):
    return [env.step(action)[4]["regret"] for action in actions]


def summary(episode):
    curve = episode.regret_curve.tolist()
    return episode.regret, curve, int(episode.best_hypothesis), episode.best_score


@every_way
def test_regret_is_against_the_best_hypothesis_of_the_final_truth(way):
    env = RecordRegret(SpiteEnv(way, horizon=5))
    for _ in range(2):
        env.reset()
        assert np.isnan(regrets(env, GUESSES[:4])).all()
        assert env.best_hypothesis is None
        assert summary(env.so_far()) == (3, CURVE[:4], 1, 1)
        assert (regrets(env, GUESSES[4:]), env.best_hypothesis) == ([4], 1)
        assert summary(env.episodes[-1]) == summary(env.so_far()) == (4, CURVE, 1, 1)
        assert env.episodes[-1].truth_follows_play


@every_way
@pytest.mark.parametrize("inside", [False, True])
def test_under_a_time_limit_it_is_that_of_the_rounds_played(way, inside):
    env = SpiteEnv(way, horizon=20)
    recorder = RecordRegret(gym.wrappers.TimeLimit(env, 5) if inside else env)
    env = recorder if inside else gym.wrappers.TimeLimit(recorder, 5)
    env.reset()
    assert regrets(env, GUESSES)[-1] == 4
    assert [*map(summary, recorder.episodes)] == [(4, CURVE, 1, 1)]


@every_way
def test_a_wrapper_inside_may_reset_in_the_last_step(way):
    class Restless(gym.Wrapper):
        def step(self, action):
            result = self.env.step(action)
            if result[2]:
                self.env.reset()
            return result

    env = RecordRegret(Restless(SpiteEnv(way, horizon=5)))
    env.reset()
    assert regrets(env, GUESSES)[-1] == 4


@every_way
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_each_sub_environment_has_the_comparator_of_its_own_play(way, mode):
    env = vector.RecordRegret(SpiteBatch(2, way, horizon=5, autoreset_mode=mode))
    env.reset()
    for _ in range(2):
        actions = np.column_stack([GUESSES, [1] * 5])
        assert np.isnan(regrets(env, actions[:4])).all()
        assert env.best_hypothesis is None
        info = env.step(actions[4])[4]
        assert info.get("final_info", info)["regret"].tolist() == [4, 5]
        if mode == "NextStep":
            assert env.best_hypothesis.tolist() == [1, 0]
            assert env.step(actions[0])[4]["regret"].tolist() == [0, 0]
    assert [*map(summary, env.episodes)] == [(4, CURVE, 1, 1), (5, [1, 2, 3, 4, 5], 0, 0)] * 2


def test_the_numbers_stop_in_the_step_that_first_changes_the_truth():
    env = RecordRegret(SpiteEnv("in place", horizon=5))
    env.reset()
    assert env.best_hypothesis == 0  # the coins are drawn as 0, which a guess of 1 leaves
    np.testing.assert_equal(regrets(env, [1, 1, 0, 0, 0]), [1, 2, np.nan, np.nan, 3])


def test_a_game_that_says_so_has_no_numbers_from_the_start(monkeypatch):
    monkeypatch.setattr(SpiteGame, "truth_follows_play", True)
    env = RecordRegret(SpiteEnv("in place", horizon=3))
    env.reset()
    assert env.best_hypothesis is None
    np.testing.assert_equal(regrets(env, [1, 0, 0]), [np.nan, np.nan, 2])


def test_a_large_truth_is_compared_less_often_and_a_late_find_is_refused():
    env = RecordRegret(gym.wrappers.TimeLimit(SpiteEnv("in place", horizon=100_000), 5))
    env.reset()
    regrets(env, [1, 1, 0, 0])
    with pytest.raises(InputError, match=r"changed after round 1, .* True in SpiteGame"):
        regrets(env, [0])


class BoxedGame(CoinGame):
    def __init__(self, extra):
        super().__init__(period=9, horizon=3)
        self.extra = extra

    def draw(self, rng, copies):
        return SimpleNamespace(coins=[0, 0, 0], extra=self.extra)

    def comparators(self, truth):
        return super().comparators(np.array(truth.coins)[:, None])


class BoxedEnv(SingleEnv):
    begin = CoinEnv.begin

    def play(self, action):
        self.truth.coins[self.round] = 1 - action
        return {"last": 1 - action}, 0.0, {"wrong": 1}


def test_a_truth_may_be_any_object():
    env = RecordRegret(BoxedEnv(BoxedGame(extra={"a": np.ones(2)})))
    env.reset()
    np.testing.assert_equal(regrets(env, [1, 0, 0]), [1, np.nan, 2])

    env = RecordRegret(BoxedEnv(BoxedGame(extra=lambda: "which cannot be pickled")))
    env.reset()
    assert regrets(env, [1, 1, 1]) == [1, 2, 3]
    env.reset()
    with pytest.raises(InputError, match="were out of date"):
        regrets(env, [1, 0, 0])


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_of_the_truth_is_no_change_and_is_still_watched(clone):
    env = RecordRegret(BoxedEnv(BoxedGame(extra=np.arange(12).reshape(3, 4).T[::2])))
    env.reset()
    env.step(1)
    assert regrets(clone(env), [1, 1]) == [2, 3]
    np.testing.assert_equal(regrets(clone(env), [0, 0]), [np.nan, 2])


def test_a_subclass_of_a_built_in_problem_may_change_its_truth():
    class Contrary(AppleTastingEnv):
        def step(self, action):
            self.truth.labels[self.round] = not action
            return super().step(action)

    env = RecordRegret(Contrary(hypotheses=[[0], [1]], target=[], horizon=5))
    env.reset(seed=0)
    regrets(env, GUESSES)
    assert env.episodes[0].regret_curve.tolist() == CURVE


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("env_id", [SETS, APPLES, USERS, GRAPHS, "own_envs:Coin-v0"])
def test_a_fixed_truth_pays_for_its_comparator_once(env_id, batched, monkeypatch):
    arguments = {"horizon": 6} | ({"period": 2} if "Coin" in env_id else {})
    env = gym.make_vec(env_id, 2, **arguments) if batched else gym.make(env_id, **arguments)
    env = vector.RecordRegret(env) if batched else RecordRegret(env)
    game, calls = env.unwrapped.game, []
    find = game.comparators
    monkeypatch.setattr(game, "comparators", lambda truth: calls.append(1) or find(truth))
    env.reset(seed=0)
    assert env.best_hypothesis is not None
    assert np.isfinite(regrets(env, [env.action_space.sample()] * 6)).all()
    assert not (env.episodes[0] if batched else env.so_far()).truth_follows_play
    assert len(calls) == 1
