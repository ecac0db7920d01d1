"""A saved Stable-Baselines3 model, opened by the algorithm that wrote it."""

import io
import os
import pickle
import zipfile
from pathlib import Path
from typing import Any

from sb3_contrib import ARS, QRDQN, TQC, TRPO, CrossQ, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.save_util import json_to_data

from setlearn_agents.rl.isolation import isolated
from setlearn_gym import InputError
from setlearn_gym.checks import choice

Source = str | os.PathLike[str] | bytes
# A file does not name its algorithm. It is the first of these whose kind of policy it holds, and
# whose own setting it has saved.
_SETTINGS: dict[Any, str] = {
    RecurrentPPO: "clip_range",
    MaskablePPO: "clip_range",
    TRPO: "cg_max_steps",
    PPO: "clip_range",
    A2C: "gae_lambda",
    QRDQN: "exploration_fraction",
    DQN: "exploration_fraction",
    TQC: "top_quantiles_to_drop_per_net",
    CrossQ: "policy_delay",
    SAC: "target_entropy",
    TD3: "policy_delay",
    ARS: "n_delta",
}
ALGORITHMS = {algorithm.__name__.lower(): algorithm for algorithm in (*_SETTINGS, DDPG)}


def load_model(source: Source, algorithm: Any = None) -> Any:
    """Load a model of Stable-Baselines3 or sb3-contrib. They unpickle it, so it must be trusted.

    Args:
        source: The `.zip` file that the model's `save` wrote, as a path or as its bytes.
        algorithm: Its class, or a name such as "ppo" or "qr-dqn". By default the file's contents
            say which it is.

    Returns:
        The model, on the CPU and without an environment.

    Raises:
        InputError: If the file cannot be read as a model, was saved by another algorithm than the
            one given, or by an unknown one while none is given.
    """
    name = "the saved model" if isinstance(source, bytes) else source
    try:
        contents = io.BytesIO(source if isinstance(source, bytes) else Path(source).read_bytes())
        with zipfile.ZipFile(contents) as archive:
            found = _writer(json_to_data(archive.read("data").decode()))
    except (
        OSError,
        zipfile.BadZipFile,
        pickle.PickleError,
        ImportError,
        KeyError,
        ValueError,
    ) as e:
        raise InputError(f"cannot read {name} as a Stable-Baselines3 model: {e}") from None
    if algorithm is None and found is None:
        raise InputError(f"{name} is of no algorithm that we know; give its class as algorithm=")
    chosen = found if algorithm is None else read_algorithm(algorithm)
    if found and not issubclass(chosen, found) and (found, chosen) != (DDPG, TD3):
        raise InputError(f"{name} was saved by {found.__name__}, not by {chosen.__name__}")
    with isolated():
        return chosen.load(contents, device="cpu")


def read_algorithm(given: Any) -> Any:
    if isinstance(given, type) and issubclass(given, BaseAlgorithm):
        return given
    if isinstance(given, str):
        name = given.lower().replace("-", "").replace("_", "")
    else:
        name = given
    return ALGORITHMS[choice("algorithm", name, ALGORITHMS)]


def _writer(saved: dict[str, Any]) -> Any:
    for algorithm, setting in _SETTINGS.items():
        policies = tuple(algorithm.policy_aliases.values())
        if setting in saved and issubclass(saved["policy_class"], policies):
            # DDPG is TD3 without its tricks.
            if algorithm is TD3 and saved["target_noise_clip"] == 0:
                return DDPG
            return algorithm
    return None
