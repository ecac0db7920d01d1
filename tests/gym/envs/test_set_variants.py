"""Weights, scores, a hidden available set, and precision alone."""

import pickle
from fractions import Fraction

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import brute
from cases import OracleOnly, masks, matrices, small_table
from setlearn_gym import APPLES, SETS, InputError, make_class
from setlearn_gym.envs.sets import draws
from setlearn_gym.wrappers import RecordRegret, vector

scores = st.fixed_dictionaries(
    {"score": st.sampled_from(["mean", "f"]), "recall_weight": st.floats(0.01, 0.99)}
)


def weightings(n):
    return st.none() | st.lists(st.floats(0.001, 1000) | st.just(1.0), min_size=n, max_size=n)


def regret_by_brute_force(members, plays, target, available, **rules):
    def value(chosen):
        return brute.score(chosen & available, target, **rules)

    return float(len(plays) * max(map(value, members)) - sum(map(value, plays)))


@given(matrices(), scores, st.booleans(), st.data())
def test_regret_equals_brute_force(matrix, rules, hidden, data):
    n = matrix.shape[1]
    available = data.draw(masks(n).filter(np.any))
    target, plays = data.draw(masks(n)) & available, data.draw(masks((4, n)))
    rules = rules | {"weights": data.draw(weightings(n))}
    expected = regret_by_brute_force(matrix, plays, target, available, **rules)
    game = {"target": target, "available": available, "hide_available": hidden, "horizon": 4}
    for hypotheses in (matrix, OracleOnly(matrix)):
        single = RecordRegret(gym.make(SETS, hypotheses=hypotheses, **game, **rules))
        batch = vector.RecordRegret(gym.make_vec(SETS, 2, hypotheses=hypotheses, **game, **rules))
        single.reset(seed=0)
        batch.reset(seed=0)
        for play in plays:
            found = [single.step(play)[4]["regret"], *batch.step([play, play])[4]["regret"]]
        assert found == pytest.approx([expected] * 3, abs=1e-9)


@pytest.mark.parametrize(
    "name", ["intervals", "thresholds", "powerset", "cosparse:2", "stumps", "boxes"]
)
def test_each_familys_comparator_is_its_best_hypothesis(name):
    rng, table = np.random.default_rng(0), small_table(9)
    hypotheses = (
        make_class(name, data=table) if name in ("stumps", "boxes") else make_class(name, 9)
    )
    for _ in range(25):
        available = (rng.random(9) < 0.8) | (np.arange(9) == 0)
        target = (rng.random(9) < 0.5) & available
        rules = {"weights": rng.lognormal(0, 2, 9), "recall_weight": rng.uniform(0.05, 0.95)}
        rules["score"] = str(rng.choice(["mean", "f"]))
        env = RecordRegret(
            gym.make(SETS, hypotheses=hypotheses, target=target, available=available, **rules)
        )
        env.reset()
        expected = regret_by_brute_force(hypotheses.matrix(), [target], target, available, **rules)
        assert env.step(target)[4]["regret"] == pytest.approx(expected, abs=1e-9)


def test_f_beta_on_paper():
    # p = 1/2 and r = 1/4, so F2 = 5 p r / (4 p + r) = 5/18.
    env = RecordRegret(gym.make(SETS, n_items=5, target=range(4), score="f", recall_weight=0.8))
    env.reset()
    assert env.step([0, 0, 0, 1, 1])[4]["regret"] == pytest.approx(1 - Fraction(5, 18))


def steps(copies, rounds, play, **arguments):
    """Each key's values and the rewards, from a single environment if `copies` is 0."""
    env = gym.make_vec(
        SETS, copies or 1, "vector_entry_point" if copies else "sync", horizon=rounds, **arguments
    )
    env.reset(seed=0)
    found = [env.step(np.tile(play, (env.num_envs, 1)))[:2] for _ in range(rounds)]
    seen = {key: np.concatenate([step[0][key] for step in found]) for key in found[0][0]}
    return seen, np.concatenate([step[1] for step in found])


@pytest.mark.parametrize(("copies", "rounds"), [(0, 6000), (600, 10)])
def test_draws_follow_the_weights_and_lambda(copies, rounds, monkeypatch):
    monkeypatch.setattr(draws, "_BLOCK", 2)
    game = {"n_items": 6, "target": [0, 1, 3], "weights": [1, 2, 3, 5, 4, 9], "recall_weight": 0.25}
    seen, rewards = steps(copies, rounds, [0, 1, 1, 1, 1, 0], **game)
    counts = np.r_[
        np.bincount(seen["recall_item"])[[0, 1, 3]], np.bincount(seen["precision_item"])[1:5]
    ]
    chances = np.r_[np.array([1, 2, 5]) / 8 * 0.25, np.array([2, 3, 5, 4]) / 14 * 0.75]
    assert stats.chisquare(counts, 6000 * chances).pvalue > 0.001
    assert rewards.mean() == pytest.approx(0.25 * 7 / 8 + 0.75 * 7 / 14, abs=0.025)


@pytest.mark.parametrize("copies", [0, 2])
@pytest.mark.parametrize("weights", [None, [1, 2]])
def test_rewards_and_silences(copies, weights):
    def one(play, **more):
        seen, rewards = steps(copies, 1, play, n_items=2, target=[0], weights=weights, **more)
        return seen["recall_item"][0], seen["precision_item"][0], rewards[0]

    assert one([0, 1], feedback="precision") == (2, 1, 0)
    assert one([0, 0], feedback="precision") == (2, 2, 1)
    assert one([0, 0], feedback="both", recall_weight=0.25) == (0, 2, 0.75)
    assert one([0, 1], feedback="both", available=[0], hide_available=True) == (0, 2, 0.5)


def test_a_hidden_set_cannot_be_reached_from_the_task():
    tasks = [
        gym.make(
            SETS, n_items=4, target=[first], available=[first, 3], hide_available=True
        ).unwrapped.task
        for first in (0, 1)
    ]
    assert pickle.dumps(tasks[0]) == pickle.dumps(tasks[1])
    assert tasks[0].available.all()


@pytest.mark.parametrize("copies", [0, 50])
def test_apples_come_as_often_as_their_weights_say_which_the_task_does_not(copies):
    mode = "vector_entry_point" if copies else "sync"
    env = gym.make_vec(
        APPLES, copies or 1, mode, n_items=3, weights=[1, 2, 5], horizon=4000 // (copies or 1)
    )
    env.reset(seed=0)
    items = [env.step([0] * env.num_envs)[0]["item"] for _ in range(4000 // env.num_envs)]
    assert stats.chisquare(np.bincount(np.ravel(items)), [500, 1000, 2500]).pvalue > 0.001
    tasks = [gym.make(APPLES, n_items=2, weights=w).unwrapped.task for w in ([1, 2], None)]
    assert pickle.dumps(tasks[0]) == pickle.dumps(tasks[1])


def coins(rng, horizon):
    return np.zeros(horizon, int), rng.integers(2, size=horizon)


def test_a_stream_function_gives_each_seed_and_sub_environment_its_own_stream():
    env = gym.make(APPLES, stream=coins, horizon=30)
    found = [
        [env.reset(seed=s) and 0, *(env.step(0)[4]["label"] for _ in range(30))] for s in (1, 2)
    ]
    assert [row[1:] for row in found] == [
        coins(np.random.default_rng(s), 30)[1].tolist() for s in (1, 2)
    ]
    batch = gym.make_vec(APPLES, 2, stream=coins, horizon=30)
    batch.reset(seed=1)
    labels = np.array([batch.step([0, 0])[4]["label"] for _ in range(30)]).T
    assert labels[0].tolist() == found[0][1:] != labels[1].tolist()


@pytest.mark.parametrize(
    "make", [gym.make, lambda env_id, **given: gym.make_vec(env_id, 1, **given)]
)
@pytest.mark.parametrize("env_id", [SETS, APPLES])
def test_an_option_fixes_one_episodes_target(env_id, make):
    env = make(env_id, n_items=4, target=[3], render_mode="ansi")
    shown = [
        (env.reset(options=options), str(env.render()))[1] for options in ({"target": [0, 2]}, None)
    ]
    assert "target #.#." in shown[0]
    assert "target ...#" in shown[1]
    for name in ("taget", "targets", "Target", "noise"):
        with pytest.raises(InputError, match=f"reset cannot set '{name}'"):
            env.reset(options={name: [0]})
    with pytest.warns(UserWarning, match="reset ignores the option 'video'"):
        env.reset(options={"video": True})


@pytest.mark.parametrize("target", [[0, 1], (1, 0), np.int8([0, 1]), np.int8([0])])
def test_a_target_that_could_be_indices_or_a_mask_is_refused(target):
    with pytest.raises(InputError, match="could be indices or a mask; give booleans"):
        gym.make(SETS, n_items=len(target), target=target)


@pytest.mark.parametrize(
    ("target", "shown"),
    [([False, True], ".#"), (range(2), "##"), ({0, 1}, "##"), ([1, 1], "##"), ([0, 0], "..")],
)
def test_a_clear_target_on_two_items_is_read(target, shown):
    env = gym.make(SETS, n_items=2, target=target, render_mode="ansi")
    env.reset()
    assert f"target {shown}" in env.render()


@pytest.mark.parametrize(
    ("env_id", "arguments", "options", "message"),
    [
        *(
            (env_id, {"weights": [1, bad, 1]}, None, r"weights\[1\] must be a positive")
            for env_id in (SETS, APPLES)
            for bad in (0, -1, np.nan, np.inf)
        ),
        (SETS, {"weights": [1, 2]}, None, "weights must be a positive number for each of 3"),
        (SETS, {"weights": [1, 1, 1e-13]}, None, "weights cannot be added up exactly"),
        *(
            (SETS, {"recall_weight": bad}, None, r"recall_weight must be a number in \(0, 1\)")
            for bad in (0, 1, "half")
        ),
        (SETS, {"score": "F1"}, None, "score must be one of mean, f"),
        (SETS, {"hide_available": "perhaps"}, None, "hide_available must be true or false"),
        (SETS, {"available": [0]}, {"target": [1]}, "item 1, which is not in available"),
        (SETS, {}, {"target": [5]}, "target holds the item 5"),
        (SETS, {}, [0], "options must be a dictionary"),
        (APPLES, {"stream": coins}, {"target": [1]}, "stream sets the labels"),
        (APPLES, {"stream": coins, "weights": [1, 2, 3]}, None, "weights say how often"),
        (
            APPLES,
            {"stream": lambda rng, t: coins(rng, t - 1)},
            None,
            "stream returned 199 items, but the horizon is 200",
        ),
        (APPLES, {"stream": lambda rng, t: None}, None, "stream must be a pair"),
    ],
)
def test_bad_input_is_named(env_id, arguments, options, message):
    with pytest.raises(InputError, match=message):
        gym.make(env_id, n_items=3, disable_env_checker=True, **arguments).reset(options=options)
