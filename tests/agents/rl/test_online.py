import warnings

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
import torch
from stable_baselines3.common.env_checker import check_env

from setlearn_agents import Random, run_episode
from setlearn_agents.algorithms.sets.rules import RuleActions
from setlearn_agents.rl import OnlineLearner
from setlearn_agents.study.comparison import comparison
from setlearn_gym import APPLES, SETS, InputError, Table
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
    [
        (SETS, {"noise": 0.1}),
        (SETS, {"data": "phishing"}),
        (APPLES, {"noise": 0.3}),
        (APPLES, {"data": "phishing"}),
    ],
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
    with pytest.raises(InputError, match="dqn has an action for each"):
        OnlineLearner("dqn").check(gym.make(SETS, n_items=10_000))


def test_on_a_table_the_actions_are_rules_over_the_rows():
    # The rows rank by x. Only the last is positive, and all tie until a draw has shown it.
    table = Table.from_frame(pd.DataFrame({"x": np.arange(20) / 3, "y": [0] * 19 + [1]}), "y")
    env = OnlineLearner("dqn").build(gym.make(SETS, data=table, feedback="recall"), 0).get_env()
    env.reset()
    precisions = [env.step([action])[3][0]["precision"] for action in (0, 0, 1, 2)]
    assert precisions == pytest.approx([1 / 20, 1 / 2, 1 / 8, 1 / 20])


def test_the_rules_drop_a_known_negative():
    env = RuleActions(gym.make(SETS, n_items=5, target=[0], feedback="both"))
    env.reset(seed=0)
    assert [env.step(2)[4]["precision"] for _ in range(60)][::59] == [0.2, 1]


def test_a_stored_run_of_the_bandit_is_not_served_for_the_rules():
    def key(agent, **arguments):
        return comparison(SETS, [agent], 1, arguments).jobs[0].pairing.key

    # The keys that release 0.1 gave, with and without a table.
    assert key("ppo") == "0f0f88ea0b935ffc8d5501b37953da6c"
    assert key("ppo", data="phishing") != "579af965c47a59ca24d8cd441719d484"
    assert key("ppo", data="phishing") != key(OnlineLearner("ppo", view="bandit"), data="phishing")
    with pytest.raises(InputError, match="view must be one of rules, bandit, not 'item'"):
        key(OnlineLearner("ppo", view="item"), data="phishing")
