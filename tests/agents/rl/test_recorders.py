"""TensorBoard and Minari, through their own libraries."""

import gymnasium as gym
import minari
import numpy as np
import pytest
from stable_baselines3 import A2C, DQN
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from setlearn_agents.rl import RegretCallback, make_batch_env
from setlearn_gym import APPLES, GRAPHS, SETS, USERS, InputError
from setlearn_gym.wrappers import FeedbackHistory, RecordRegret


@pytest.mark.parametrize("algorithm", [A2C, DQN])
@pytest.mark.parametrize("batched", [False, True])
def test_regret_reaches_tensorboard(algorithm, batched, tmp_path):
    arguments = {"n_items": 4, "horizon": 5}
    if batched:
        env = make_batch_env(APPLES, 2, regret=True, **arguments)
    else:
        env = FeedbackHistory(RecordRegret(gym.make(APPLES, **arguments)))
    model = algorithm("MlpPolicy", env, seed=0, tensorboard_log=tmp_path)
    model.learn(40, RegretCallback(window=6), log_interval=1)
    logged = EventAccumulator(str(next(tmp_path.iterdir()))).Reload()
    regrets = [episode.regret for episode in model.get_env().get_attr("episodes")[0]]
    assert len(regrets) == 8
    assert logged.Scalars("rollout/ep_regret_mean")[-1].value == pytest.approx(np.mean(regrets[2:]))


def test_the_callback_asks_for_record_regret():
    with pytest.raises(InputError, match="needs RecordRegret"):
        A2C("MultiInputPolicy", gym.make(APPLES)).learn(5, RegretCallback())


@pytest.mark.filterwarnings("ignore::UserWarning")  # of a data set without an author
@pytest.mark.parametrize("wrap", [RecordRegret, lambda env: env])
@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [(SETS, {}), (APPLES, {}), (APPLES, {"data": "phishing"}), (USERS, {}), (GRAPHS, {})],
)
def test_minari_records_episodes_with_their_infos(env_id, arguments, wrap, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = minari.DataCollector(wrap(gym.make(env_id, horizon=6, **arguments)), record_infos=True)
    env.action_space.seed(0)
    for seed in range(2):
        infos = [env.reset(seed=seed)[1]] + [
            env.step(env.action_space.sample())[4] for _ in range(6)
        ]
    episode = env.create_dataset("mine-v0")[1]
    assert len(episode.infos) >= 2
    for key, values in episode.infos.items():
        assert values.tolist() == [info[key] for info in infos]
