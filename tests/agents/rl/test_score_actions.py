import warnings

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env as gym_check_env
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.env_checker import check_env

from setlearn_agents import Pretrained, run_episode
from setlearn_agents.rl import ScoreActions
from setlearn_agents.rl.pretraining import plain_weights
from setlearn_agents.rl.synthetic import synthetic_table
from setlearn_gym import APPLES, SETS, InputError, Table
from setlearn_gym.data import as_table
from setlearn_gym.wrappers import FeedbackHistory, RecordRegret

EVERYTHING = np.float32([1, 0, 0, 0])


def steps(env, policy, seed=0):
    observation, over, found = env.reset(seed=seed)[0], False, []
    while not over:
        observation, reward, over, _, info = env.step(policy(observation))
        found.append((observation, reward, info))
    return found


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized", "ignore:.*different from the unwr")
@pytest.mark.parametrize("arguments", [{"data": "phishing"}, {"n_items": 1}, {"target": []}])
def test_both_checkers_accept_it(arguments):
    env = ScoreActions(gym.make(SETS, horizon=30, **arguments))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "(?!.*(symmetric and normalized|the unwrapped))")
        check_env(env)
        gym_check_env(env, skip_render_check=True)


def test_a_step_is_a_block_of_rounds_and_pays_their_rewards():
    env = gym.make(SETS, n_items=4, target=range(4), horizon=30)
    found = steps(ScoreActions(env), lambda _: EVERYTHING)
    ends = [*range(1, 11), 12, 14, 16, 19, 22, 26, 30]
    assert np.cumsum([reward for _, reward, _ in found]).tolist() == ends


@pytest.mark.parametrize(
    "wrap", [lambda e: RecordRegret(ScoreActions(e)), lambda e: ScoreActions(RecordRegret(e))]
)
def test_regret_counts_every_round(wrap):
    env = wrap(gym.make(SETS, n_items=10, target=[2, 3], horizon=100))
    assert steps(env, lambda _: EVERYTHING)[-1][2]["regret"] == pytest.approx(100 * 0.4)


def test_the_training_reward_is_the_true_score_less_the_better_simple_rule():
    env = gym.make(SETS, n_items=10, target=[2, 3], horizon=100, feedback="recall")
    rewards = [reward for _, reward, _ in steps(ScoreActions(env, True), lambda _: EVERYTHING)]
    # At first "all but the known negatives" leads, and is what is played. Then one of the two
    # positives is known, which scores 3/4; and in the last block, of 12 rounds, both are.
    assert rewards[:2] == pytest.approx([0, 10 * (1 / 30) ** 0.5 * (0.6 - 0.75)])
    assert rewards[-1] == pytest.approx(10 * (12 / 30) ** 0.5 * (0.6 - 1))


class Shown(gym.Wrapper):
    """Keep the draws of an episode, or show another's in place of its own."""

    def __init__(self, env, draws=None):
        super().__init__(env)
        self.replayed, self.draws = draws and iter(draws), []

    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        self.draws.append(next(self.replayed) if self.replayed else (observation, reward))
        return *self.draws[-1], *rest


@pytest.mark.parametrize("training", [False, True])
def test_only_the_training_reward_depends_on_a_label_that_was_not_shown(training):
    table = as_table("phishing")
    real = Shown(gym.make(SETS, data=table, horizon=60))
    one = steps(ScoreActions(real, training), lambda observation: observation[:4])
    flipped = gym.make(SETS, data=Table(table.columns, ~table.labels), horizon=60)
    other = steps(ScoreActions(Shown(flipped, real.draws), training), lambda seen: seen[:4])
    assert np.array_equal([step[0] for step in one], [step[0] for step in other])
    assert ([step[1] for step in one] != [step[1] for step in other]) == training


def test_plain_weights_play_as_the_model_that_they_came_from():
    env = gym.make(SETS, data="breast-cancer", horizon=150)
    wrapped = RecordRegret(ScoreActions(env))
    model = PPO("MlpPolicy", wrapped, 0.01, 32, 32, seed=0).learn(32)
    expected = steps(wrapped, lambda seen: model.predict(seen, deterministic=True)[0], seed=4)
    agent = Pretrained(plain_weights(model).to_bytes())
    assert run_episode(env, agent, 4).regret == pytest.approx(expected[-1][2]["regret"])
    assert agent.training_steps == 32


def test_sac_trains_through_it():
    env = ScoreActions(gym.make(SETS, data="phishing", horizon=30))
    model = SAC("MlpPolicy", env, learning_starts=10, batch_size=8, buffer_size=100, seed=0)
    before = model.policy.parameters_to_vector()
    assert not np.array_equal(before, model.learn(20).policy.parameters_to_vector())


def test_synthetic_tables_have_the_stated_sizes():
    tables = [synthetic_table(np.random.default_rng(seed)) for seed in range(100)]
    sizes = np.array([(len(t), len(t.columns), t.labels.mean()) for t in tables])
    assert sizes.min(axis=0) == pytest.approx([200, 2, 0.05], rel=0.5)
    assert sizes.max(axis=0) == pytest.approx([4000, 32, 0.9], rel=0.1)


def test_the_command_writes_weights_that_compare_plays_and_follows(setlearn):
    regrets = []
    for seed in (0, 1):
        done = setlearn("pretrain", "--steps", 100, "--seed", seed, "--out", "mine")
        assert "mine/pretrained.npz" in done.stdout
        done = setlearn("compare", SETS, "--agents", "mine/pretrained.npz", "--seeds", 1)
        assert "mine/pretrained.npz: trained beforehand for 512 steps" in done.stdout
        regrets.append(run_episode(gym.make(SETS), Pretrained("mine/pretrained.npz"), 0).regret)
        assert pd.read_csv("results/runs.csv")["regret"][0] == pytest.approx(regrets[-1])
    assert regrets[0] != regrets[1]


def test_misuse_is_named():
    with pytest.raises(InputError, match="ScoreActions needs PrecisionRecallSet-v0"):
        ScoreActions(gym.make(APPLES))
    with pytest.raises(InputError, match="environment's own spaces"):
        ScoreActions(FeedbackHistory(gym.make(SETS)))
    with pytest.raises(InputError, match="training must be true or false"):
        ScoreActions(gym.make(SETS), "maybe")
    env = ScoreActions(gym.make(SETS))
    with pytest.raises(gym.error.ResetNeeded):
        env.step(EVERYTHING)
    env.reset()
    for action in ([1, 0], [np.nan] * 4):
        with pytest.raises(InputError, match="action must be 4 numbers"):
            env.step(action)
