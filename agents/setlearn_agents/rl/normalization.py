"""`VecNormalize`'s statistics, which a model needs and its file does not hold."""

import os
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.vec_env import VecNormalize

from setlearn_gym import InputError
from setlearn_gym.checks import Array, wrong

_ADVICE = "give normalize= the file that VecNormalize.save wrote, or False if there is none"


@dataclass(frozen=True, eq=False)
class Normalizer:
    """A mean and a deviation for each key of an observation; a plain array has the key None."""

    moments: dict[str | None, tuple[Array, Array]]
    clip: float

    def __call__(self, observation: Any) -> Any:
        def standard(values: Array, mean: Array, deviation: Array) -> Any:
            return ((values - mean) / deviation).clip(-self.clip, self.clip).astype(np.float32)

        if None in self.moments:
            return standard(observation, *self.moments[None])
        return observation | {
            key: standard(observation[key], *pair) for key, pair in self.moments.items()
        }


def find_normalizer(model: Any, given: object) -> Normalizer | None:
    """From `ModelAgent`'s `normalize`, or else from the model's environment."""
    if given is False:
        return None
    if isinstance(given, Normalizer):
        return given
    layer = model.get_vec_normalize_env() if given is None else _read(given)
    if layer is None:
        _check_unnormalized(model)
        return None
    if layer.observation_space != model.observation_space:
        raise InputError(
            f"normalize is for {layer.observation_space}, but the model observes "
            f"{model.observation_space}"
        )
    if not layer.norm_obs:
        return None
    if isinstance(layer.obs_rms, dict):
        parts = layer.obs_rms
    else:
        parts = {None: layer.obs_rms}
    return Normalizer(
        {key: (part.mean.copy(), np.sqrt(part.var + layer.epsilon)) for key, part in parts.items()},
        layer.clip_obs,
    )


def _read(given: object) -> Any:
    if isinstance(given, str | os.PathLike | bytes):
        name = "normalize" if isinstance(given, bytes) else given
        try:
            given = pickle.loads(given if isinstance(given, bytes) else Path(given).read_bytes())
        except (OSError, EOFError, ValueError, pickle.PickleError) as error:
            raise InputError(f"cannot read {name} as a saved VecNormalize: {error}") from None
    if not isinstance(given, VecNormalize):
        raise wrong("normalize", given, "a VecNormalize, its file, or False")
    return given


def _check_unnormalized(model: Any) -> None:
    """A file keeps the last observation, and under `VecNormalize` the original beside it."""
    if model._last_original_obs is None:
        return
    space = model.observation_space
    last = model._last_obs
    if last is not None:
        if isinstance(last, dict):
            parts = [(space[k], last[k]) for k in last]
        else:
            parts = [(space, last)]
        boxes = [(part, seen) for part, seen in parts if isinstance(part, spaces.Box)]
        if any(((seen < box.low) | (seen > box.high)).any() for box, seen in boxes):
            raise InputError(f"the model was trained on normalised observations: {_ADVICE}")
        if all((box.low == 0).any() for box, _ in boxes):  # centring makes some flag negative
            return
    if not isinstance(model, OffPolicyAlgorithm):
        raise InputError(f"the model was trained under VecNormalize: {_ADVICE}")
    if model.get_env() is None:  # these algorithms keep an original in any case
        raise InputError(f"the model's file cannot show whether VecNormalize was used: {_ADVICE}")
