"""Noise and classes that vary between episodes, and a target for each sub-environment."""

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

from setlearn_gym import APPLES, SETS, USERS, InputError, make_class

BOTH = pytest.mark.parametrize("env_id", [APPLES, SETS])


def truths(env_id, episodes, vector, **arguments):
    """For each episode, its labels round by round (apples) or its target (sets)."""
    if vector:
        env = gym.make_vec(env_id, episodes, **arguments).unwrapped
    else:
        env = gym.make(env_id, **arguments).unwrapped
    rows = []
    for seed in range(1 if vector else episodes):
        env.reset(seed=seed)
        rows += list(env.truth.labels.T if env_id == APPLES else env.truth)
    return np.array(rows)


@BOTH
@pytest.mark.parametrize("vector", [False, True])
def test_each_episode_draws_its_own_noise_uniformly(env_id, vector):
    game = {"n_items": 2000, "horizon": 2000, "target": [], "noise": (0.1, 0.5)}
    levels = truths(env_id, 1000, vector, **game).mean(axis=1)
    assert stats.kstest(levels, stats.uniform(0.1, 0.4).cdf).pvalue > 0.01


def test_under_an_adversary_too_each_episode_has_its_own_noise():
    env = gym.make(APPLES, horizon=300, noise=[0, 1], adversary=lambda *seen: (0, 0))
    levels = []
    for seed in range(12):
        env.reset(seed=seed)
        levels.append(np.mean([env.step(0)[4]["label"] for _ in range(300)]))
    assert np.ptp(levels) > 0.5


@BOTH
def test_a_range_without_a_width_is_that_number(env_id):
    plain, ranged = (truths(env_id, 3, False, noise=noise) for noise in (0.2, np.full(2, 0.2)))
    assert np.array_equal(plain, ranged)


@BOTH
@pytest.mark.parametrize("vector", [False, True])
def test_an_episode_draws_a_class_and_then_its_target(env_id, vector):
    """Of 3 items, a third of the singletons is {2}, and a quarter of the thresholds."""
    game = {"n_items": 3, "hypotheses": "powerset", "targets": ["singletons", "thresholds"]}
    env = (gym.make_vec(env_id, 3000, **game) if vector else gym.make(env_id, **game)).unwrapped
    numbers = []
    for seed in range(1 if vector else 3000):
        env.reset(seed=seed)
        numbers += list((env.truth.targets if env_id == APPLES else env.truth) @ [1, 2, 4])
    expected = np.array([1 / 8, 1 / 6, 1 / 6, 0, 1 / 6 + 1 / 8, 0, 1 / 8, 1 / 8])
    assert np.bincount(numbers, minlength=8) / 3000 == pytest.approx(expected, abs=0.025)
    assert env.task.hypotheses.size == 8


@pytest.mark.parametrize(
    "targets", ["singletons", " singletons,singletons", make_class("singletons", 5)]
)
def test_one_class_needs_no_list(targets):
    assert set(truths(SETS, 9, True, n_items=5, targets=targets).sum(axis=1)) == {1}


@BOTH
@pytest.mark.parametrize(
    "given", [np.eye(3, 4, dtype=bool), np.eye(3, 4).tolist(), [[0], {1}, range(2, 3)]]
)
def test_each_sub_environment_can_have_a_target_of_its_own(env_id, given):
    envs = gym.make_vec(env_id, 3, n_items=4, horizon=1, targets="cosingletons").unwrapped

    def targets():
        return envs.truth.targets if env_id == APPLES else envs.truth

    envs.reset(seed=0, options={"target": given})
    assert np.array_equal(targets(), np.eye(3, 4))
    for _ in range(2):  # the next episode is the environment's own again
        envs.step(envs.action_space.sample())
    assert targets().sum(axis=1).tolist() == [3, 3, 3]


@BOTH
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"noise": (0.3, 0.1)}, r"noise is \(0.3, 0.1\), which is upside down"),
        ({"noise": (0, 2)}, "each end of noise must be"),
        ({"noise": (0, np.nan)}, "each end of noise must be"),
        ({"noise": (0, 0.1, 0.2)}, r"or a range \(low, high\)"),
        ({"targets": ["thresholds", "balls"]}, "a class in targets: .*not 'balls'"),
        ({"targets": ""}, "a class in targets"),
        ({"targets": [make_class("star", 3)]}, "on 3 items, but the environment has 32"),
        ({"targets": ["star"], "target": [0]}, "give only one"),
    ],
)
def test_a_wrong_distribution_is_named(env_id, arguments, cause):
    with pytest.raises(InputError, match=cause):
        gym.make(env_id, **arguments)


def test_wrong_targets_for_the_sub_environments_are_named():
    envs = gym.make_vec(SETS, 2, n_items=4, available=[0, 1, 2])
    for target, cause in (
        (np.eye(3, 4, dtype=bool), "target has 3 rows, not 2"),
        (np.ones((2, 5), dtype=bool), r"target\[0\] is a mask of 5 items"),
        ([[0], [3]], "the item 3, which is not in available"),
    ):
        with pytest.raises(InputError, match=cause):
            envs.reset(options={"target": target})
    with pytest.raises(InputError, match="target has 2 rows, not 1"):
        gym.make(APPLES, n_items=4).reset(options={"target": [[0], [1]]})
    with pytest.raises(InputError, match="noise must be a number"):
        gym.make(USERS, noise=(0, 0.1))
