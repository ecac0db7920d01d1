"""A model plays as in its own loop, or is refused."""

from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
import torch
from gymnasium.wrappers import FilterObservation, FlattenObservation, TransformObservation
from sb3_contrib import ARS, QRDQN, TQC, TRPO, CrossQ, MaskablePPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from setlearn_agents import compare, run_episode
from setlearn_agents.rl import ItemwisePolicy, ModelAgent, ScoreActions, load_model
from setlearn_gym import APPLES, SETS, InputError, Table
from setlearn_gym.data import as_table
from setlearn_gym.data.columns import Numbers
from setlearn_gym.wrappers import FeedbackHistory, HypothesisActions, RecordRegret

SMALL = {"n_items": 6, "horizon": 20}
ROWS = {"data": "phishing", "horizon": 40}


def features(env):
    return FlattenObservation(FilterObservation(env, ["features"]))


def own_loop(model, env, change=lambda seen: seen):
    env = RecordRegret(env)
    (seen, _), over = env.reset(seed=0), False
    while not over:
        seen, _, over, _, _ = env.step(model.predict(change(seen), deterministic=True)[0])
    return env.episodes[0].regret_curve.tolist()


def played(env, *given, **said):
    return run_episode(env, ModelAgent(*given, **said), 0).regret_curve.tolist()


def saved(model, folder):
    model.save(folder / "model.zip")
    return folder / "model.zip"


def test_a_twin_from_its_parameters_plays_alike():
    env = gym.make(APPLES, **ROWS)
    model = PPO("MlpPolicy", VecNormalize(DummyVecEnv([lambda: features(env)])), n_steps=64, seed=0)
    agent = ModelAgent(model.learn(64), wrappers=[features])
    twin = ModelAgent(**agent.get_params())
    assert twin.normalizer is agent.normalizer is not None
    assert run_episode(env, twin, 0).regret == run_episode(env, agent, 0).regret
    assert repr(twin).startswith("ModelAgent(model=<ActorCriticPolicy after 64 steps>, wrappers=")


@pytest.mark.parametrize("algorithm", [TRPO, QRDQN, SAC, TD3, DDPG, TQC, CrossQ, ARS, MaskablePPO])
def test_a_file_loads_as_what_saved_it(algorithm, tmp_path):
    env, discrete = gym.make(SETS, **SMALL), algorithm in (TRPO, QRDQN, MaskablePPO)
    wrappers = [FeedbackHistory, HypothesisActions] if discrete else [ScoreActions]
    wrapped = HypothesisActions(FeedbackHistory(env)) if discrete else ScoreActions(env)
    path = saved(model := algorithm("MlpPolicy", wrapped, seed=0), tmp_path)
    assert type(load_model(path)) is algorithm
    expected = own_loop(model, wrapped)
    assert played(env, path, wrappers=wrappers, algorithm=algorithm.__name__) == expected
    if algorithm is not MaskablePPO:
        assert played(env, path) == played(wrapped, path) == expected
    with pytest.raises(InputError, match=f"was saved by {algorithm.__name__}, not by PPO"):
        load_model(path, PPO)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_model_that_has_just_trained_enters_a_study(jobs):
    env = gym.make(APPLES, **SMALL)
    model = A2C("MultiInputPolicy", env, seed=0).learn(10)
    study = compare(APPLES, [ModelAgent(model)], 1, jobs=jobs, **SMALL)
    assert study.runs["regret"][0] == own_loop(model, env)[-1]


def test_an_unknown_algorithm_must_be_given(tmp_path):
    class Mine(A2C):
        def _excluded_save_params(self):
            return [*super()._excluded_save_params(), "gae_lambda"]

    path = saved(Mine("MultiInputPolicy", gym.make(APPLES)), tmp_path)
    with pytest.raises(InputError, match="give its class as algorithm="):
        load_model(path)
    assert type(load_model(path, Mine)) is Mine
    with pytest.raises(InputError, match=r"algorithm must be one of .*qrdqn"):
        load_model(path, "muzero")


@pytest.mark.parametrize("only", [0, 1])
def test_masks_come_from_the_wrappers(only):
    masker = partial(ActionMasker, action_mask_fn=lambda env: np.arange(2) == only)
    env = gym.make(APPLES, target=range(6), **SMALL)
    model = MaskablePPO("MultiInputPolicy", masker(env), seed=0)
    assert played(env, model, wrappers=[masker])[-1] == 20 * (1 - only)
    with pytest.raises(InputError, match="MaskablePPO needs wrappers="):
        played(env, model)


@pytest.mark.parametrize(
    ("wrap", "n_items"),
    [(FeedbackHistory, 3 * 6 + 1), (FeedbackHistory, 3 * 6 - 2), (FlattenObservation, 6 + 3)],
)
def test_an_observation_of_the_same_width_is_not_taken_for_the_models(wrap, n_items, tmp_path):
    model = A2C("MlpPolicy", wrap(gym.make(APPLES, **SMALL))).learn(5)
    with pytest.raises(InputError, match="give them as wrappers="):
        played(gym.make(APPLES, n_items=n_items), saved(model, tmp_path))


def test_a_wrapper_of_ones_own_is_said_and_never_guessed():
    def halved(env):
        box = gym.spaces.Box(0, 0.5, (19,))
        return TransformObservation(FeedbackHistory(env), lambda seen: seen / 2, box)

    env = gym.make(APPLES, **SMALL)
    model = PPO("MlpPolicy", halved(env), seed=0)
    assert played(env, model, wrappers=[halved]) == own_loop(model, halved(env))
    for said in ({}, {"wrappers": [FeedbackHistory]}, {"wrappers": []}):
        with pytest.raises(InputError, match="the model observes"):
            played(env, model, **said)
    with pytest.raises(InputError, match=r"play on agent.wrap_env\(env\)"):
        ModelAgent(model, wrappers=[halved]).reset(env.unwrapped.task)


def test_another_table_of_the_same_width_needs_same_columns():
    model = PPO("MlpPolicy", features(gym.make(APPLES, **ROWS)))
    cells = np.random.default_rng(0).normal(size=(len(as_table("phishing").feature_names), 30))
    other = Table(tuple(Numbers(str(i), row) for i, row in enumerate(cells)), cells[0] > 0)
    env = gym.make(APPLES, data=other)
    for said in ({}, {"wrappers": [features]}):
        with pytest.raises(InputError, match=r"trained on another table.*same_columns=True"):
            played(env, model, **said)
        assert played(env, model, same_columns=True, **said) == own_loop(model, features(env))


@pytest.mark.parametrize(
    ("algorithm", "arguments", "wrap", "keys"),
    [
        (A2C, SMALL, FeedbackHistory, None),
        (DQN, SMALL, FeedbackHistory, None),
        (A2C, ROWS, features, None),
        (A2C, ROWS, lambda env: FilterObservation(env, ["features", "label"]), ["features"]),
    ],
)
def test_vec_normalize_is_used_or_asked_for(algorithm, arguments, wrap, keys, tmp_path):
    env = gym.make(APPLES, **arguments)
    stats = VecNormalize(DummyVecEnv([lambda: wrap(env)]), norm_obs_keys=keys, clip_obs=0.5)
    model = algorithm("MultiInputPolicy" if keys else "MlpPolicy", stats, seed=3).learn(10)
    path = saved(model, tmp_path)
    stats.save(tmp_path / "stats.pkl")
    expected, plain = own_loop(model, wrap(env), stats.normalize_obs), own_loop(model, wrap(env))
    assert expected != plain
    assert played(env, model) == played(env, path, normalize=tmp_path / "stats.pkl") == expected
    assert played(env, path, normalize=False) == plain
    for forgetful in (path, A2C.load(path, wrap(env))) if algorithm is A2C else (path,):
        with pytest.raises(InputError, match="give normalize= the file"):
            ModelAgent(forgetful)


def test_normalised_rewards_need_no_statistics(tmp_path):
    env = gym.make(APPLES, **SMALL)
    stats = VecNormalize(DummyVecEnv([lambda: FeedbackHistory(env)]), norm_obs=False)
    model = A2C("MlpPolicy", stats, seed=0).learn(10)
    expected = own_loop(model, FeedbackHistory(env))
    assert played(env, model) == played(env, saved(model, tmp_path)) == expected


def test_a_file_that_cannot_show_normalisation_needs_the_argument(tmp_path):
    path = saved(DQN("MlpPolicy", features(gym.make(APPLES, **ROWS))).learn(5), tmp_path)
    with pytest.raises(InputError, match="cannot show whether VecNormalize was used"):
        ModelAgent(path)
    assert ModelAgent(path, normalize=False).normalizer is None


def test_a_study_file_gives_a_model_its_wrappers_and_statistics(setlearn):
    env = gym.make(APPLES, **SMALL)
    stats = VecNormalize(DummyVecEnv([lambda: FeedbackHistory(env)]))
    saved(model := A2C("MlpPolicy", stats, seed=3).learn(10), Path())
    stats.save("stats.pkl")
    Path("study.toml").write_text(f"""seeds = 1
        [[environments]]
        id = "{APPLES}"
        n_items = 6
        horizon = 20
        [[environments.agents]]
        name = "model.zip"
        wrappers = ["FeedbackHistory"]
        algorithm = "a2c"
        normalize = "stats.pkl"
        """)
    assert setlearn("run", "study.toml").returncode == 0
    expected = own_loop(model, FeedbackHistory(env), stats.normalize_obs)[-1]
    assert pd.read_csv("results/runs.csv")["regret"].tolist() == [expected]


@pytest.mark.parametrize("said", [{}, {"wrappers": [FeedbackHistory]}])
@pytest.mark.parametrize("env_id", [SETS, APPLES])
def test_itemwise_plays_any_number_of_items(env_id, said):
    def model_for(n_items):
        env = FeedbackHistory(gym.make(env_id, n_items=n_items, horizon=20))
        return PPO(ItemwisePolicy, env, seed=n_items, policy_kwargs={"early": 10}), env

    (small, _), (large, env) = model_for(5), model_for(23)
    for weights in small.policy.parameters():
        torch.nn.init.normal_(weights)
    large.policy.load_state_dict(small.policy.state_dict())
    assert played(env.env, small, **said) == own_loop(large, env)
    assert small.policy.observation_space == small.observation_space


def test_itemwise_refuses_what_it_would_misread():
    for env in (
        HypothesisActions(FeedbackHistory(gym.make(SETS, n_items=6))),
        FeedbackHistory(gym.make(APPLES, **ROWS)),
        FlattenObservation(gym.make(APPLES, n_items=7)),
    ):
        with pytest.raises(InputError, match="ItemwisePolicy needs FeedbackHistory alone"):
            PPO(ItemwisePolicy, env)
    model = PPO(ItemwisePolicy, FeedbackHistory(gym.make(APPLES, **SMALL)))
    for env in (gym.make(APPLES, **ROWS), gym.make(SETS, n_items=9)):
        with pytest.raises(InputError, match="the model observes"):
            played(env, model)


def test_what_is_no_model_or_no_statistics_is_named(tmp_path):
    with pytest.raises(InputError, match="try FunctionAgent"):
        ModelAgent(torch.nn.Linear(1, 1))
    model = PPO("MlpPolicy", FeedbackHistory(gym.make(APPLES)))
    with pytest.raises(InputError, match="the model is a PPO, not dqn"):
        ModelAgent(model, algorithm="dqn")
    other = VecNormalize(DummyVecEnv([lambda: features(gym.make(APPLES, **ROWS))]))
    for given in (True, tmp_path / "missing.pkl", saved(model, tmp_path), other):
        with pytest.raises(InputError, match=r"a (saved )?VecNormalize|normalize is for"):
            ModelAgent(model, normalize=given)
