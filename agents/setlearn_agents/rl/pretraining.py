"""Train `pretrained`: PPO through `ScoreActions`, on synthetic tables."""

from collections.abc import Callable
from typing import Any

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import DummyVecEnv

from setlearn_agents.algorithms.sets.pretrained import Network
from setlearn_agents.rl.isolation import isolated
from setlearn_agents.rl.synthetic import SyntheticTasks
from setlearn_gym.checks import whole_number

STEPS = 49_152
NUM_ENVS = 16
SETTINGS: dict[str, Any] = {
    "n_steps": 32,
    "batch_size": 128,
    "n_epochs": 8,
    "gamma": 0.7,
    "gae_lambda": 0.8,
}


def pretrain(
    steps: int | None = None,
    seed: int = 0,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Network:
    """Train a policy for `Pretrained`: PPO through `ScoreActions`, on synthetic tables alone.

    Args:
        steps: About how many steps to train for, each of which is a block of rounds. By default
            49,152, as for the weights that come with the library.
        seed: The seed of the tables and of the training.
        progress: Called with the steps so far and their total.

    Returns:
        The policy's network, which needs no torch. Its `to_bytes()` gives the contents of an `.npz`
        file, which `Pretrained` takes as `weights`.

    Raises:
        InputError: If `steps` is not a positive whole number, or `seed` is not one from 0 to 2**31.
    """
    total = whole_number("steps", STEPS if steps is None else steps)
    with isolated():
        model = PPO(
            "MlpPolicy",
            DummyVecEnv([SyntheticTasks] * NUM_ENVS),
            LinearSchedule(0.003, 0.0003, 1.0),
            policy_kwargs={"net_arch": [32, 32], "log_std_init": -0.5},
            seed=whole_number("seed", seed, least=0, limit=2**31),
            device="cpu",
            **SETTINGS,
        )

        def on_step(*_: Any) -> bool:
            progress(min(model.num_timesteps, total), total)
            return True

        model.learn(total, callback=on_step)
    return plain_weights(model)


def plain_weights(model: Any) -> Network:
    """The most likely action of a PPO model whose policy is an MLP with tanh."""
    layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
    matrices = [
        np.c_[part.weight.numpy(force=True), part.bias.numpy(force=True)] for part in layers
    ]
    return Network(matrices, int(model.num_timesteps))
