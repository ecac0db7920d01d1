import warnings

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3.common.env_checker import check_env

from setlearn_agents import Random, run_episode
from setlearn_agents.rl import OnlineLearner
from setlearn_gym import APPLES, SETS, InputError
from setups import SETUPS, build

baselines = pytest.mark.parametrize("name", ["ppo", "a2c", "dqn"])


@pytest.mark.parametrize("setup", SETUPS)
def test_sb3s_checker_passes_without_a_warning(setup):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(build(setup), skip_render_check=False)


@baselines
def test_a_baseline_makes_under_a_quarter_of_the_mistakes_of_random(name):
    env = gym.make(APPLES, n_items=16, horizon=2000)
    learned = [OnlineLearner(name).run(env, seed).mistakes for seed in range(5)]
    assert sum(learned) < sum(run_episode(env, Random(), seed).mistakes for seed in range(5)) / 4


@baselines
def test_a_baseline_learns_sets_too(name):
    env = gym.make(SETS, n_items=8, target=[2, 3, 4], horizon=1000)
    assert OnlineLearner(name).run(env, 0).regret < 0.7 * run_episode(env, Random(), 0).regret


@baselines
@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [(SETS, {"noise": 0.1}), (APPLES, {"noise": 0.3}), (APPLES, {"data": "phishing"})],
)
def test_a_baseline_plays_one_whole_episode_of_the_seeds_own_problem(name, env_id, arguments):
    env = gym.make(env_id, horizon=37, **arguments)
    states = torch.get_rng_state(), np.random.get_state()[1].copy()  # noqa: NPY002
    one, again = (OnlineLearner(name).run(env, 3) for _ in range(2))
    theory = run_episode(env, Random(), 3)
    assert (len(one.regret_curve), one.best_score) == (37, theory.best_score)
    assert np.array_equal(one.best_hypothesis, theory.best_hypothesis)
    assert np.array_equal(one.regret_curve, again.regret_curve)
    assert torch.equal(states[0], torch.get_rng_state())
    assert np.array_equal(states[1], np.random.get_state()[1])  # noqa: NPY002


def test_with_a_table_the_model_sees_the_features_alone_and_has_its_own_seed():
    model = OnlineLearner("ppo").build(gym.make(APPLES, data="phishing"), seed=3)
    assert model.observation_space.shape == (9,)
    assert model.seed != 3


def test_bad_settings_are_named():
    with pytest.raises(InputError, match=r"a parameter of ppo must be one of .*not 'rate'"):
        OnlineLearner("ppo", rate=0.1)
    with pytest.raises(InputError, match="dqn has an action for each member"):
        OnlineLearner("dqn").check(gym.make(SETS, n_items=10_000))
