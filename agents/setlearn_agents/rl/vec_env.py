"""Our native vector environments as an SB3 `VecEnv`."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.vec_env import VecEnv, VecMonitor

from setlearn_gym import InputError
from setlearn_gym.task import ItemTask
from setlearn_gym.wrappers import vector
from setlearn_gym.wrappers.inner import batch_env


class BatchVecEnv(VecEnv):
    """One of this library's vector environments as an SB3 `VecEnv`.

    The sub-environments are one object, so they share each attribute and method, and the seed and
    the options of a reset. `make_batch_env` makes one with the usual wrappers.

    Args:
        batch: The vector environment, with any vector wrappers, from
            `gym.make_vec(..., autoreset_mode="SameStep")`. That is the mode which SB3 expects.

    Raises:
        InputError: If it has another autoreset mode.
    """

    def __init__(self, batch: VectorEnv[Any, Any, Any]) -> None:
        if batch.metadata.get("autoreset_mode") is not AutoresetMode.SAME_STEP:
            raise InputError('BatchVecEnv needs gym.make_vec(..., autoreset_mode="SameStep")')
        self.batch = batch
        super().__init__(batch.num_envs, batch.single_observation_space, batch.single_action_space)

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        """Set the options of the next reset, which all sub-environments share but for the target.

        Args:
            options: A dict, a list with a dict for each sub-environment, or None for none.

        Raises:
            InputError: If the entries of a list differ, other than in a `target` that each has.
        """
        listed = options if isinstance(options, list | tuple) else []
        each: list[Any] = [own or {} for own in listed]
        targets = [own.get("target") for own in each]
        own_targets = any(not np.array_equal(targets[0], target) for target in targets)
        own_targets &= all(target is not None for target in targets)
        for index, own in enumerate(each[1:], 1):
            for name in each[0] | own:
                if name == "target" and own_targets:
                    continue
                if not np.array_equal(each[0].get(name), own.get(name)):
                    raise InputError(
                        f"the option {name!r} differs in sub-environment {index}, but those of a "
                        "BatchVecEnv share one reset; give each a target, or for other options of "
                        "their own use Stable-Baselines3's make_vec_env"
                    )
        super().set_options(each[0] | {"target": targets} if own_targets else options)

    def reset(self) -> Any:
        observations, _ = self.batch.reset(seed=self._seeds[0], options=self._options[0] or None)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.batch.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        columns = info.get("final_info", info)
        if "final_obs" in info:
            columns = columns | {"terminal_observation": info["final_obs"]}
        for key, values in columns.items():
            if key[0] != "_":  # Gymnasium's masks
                for own, value in zip(infos, values.tolist(), strict=True):
                    own[key] = value
        return observations, rewards.astype("float32"), terminated | truncated, infos

    def close(self) -> None:
        self.batch.close()

    def get_images(self) -> Any:
        return self.batch.render()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        value = getattr(self._layer_with(attr_name), attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self._layer_with(attr_name), attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        result = getattr(self._layer_with(method_name), method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _layer_with(self, name: str) -> Any:
        layer: Any = self.batch
        while not hasattr(layer, name) and hasattr(layer, "env"):
            layer = layer.env
        return layer


def make_batch_env(
    env_id: str, num_envs: int, *, history: bool = True, regret: bool = False, **arguments: Any
) -> VecEnv:
    """Make a native vector environment for SB3, which steps all its sub-environments at once.

    Args:
        env_id: A registered id, such as `"AppleTasting-v0"`.
        num_envs: The number of sub-environments.
        history: Whether to observe `FeedbackHistory`, a flat vector of the labels seen so far, in
            place of the environment's own Dict observation.
        regret: Whether to add `RecordRegret`, which puts `regret` in each info, as `RegretCallback`
            needs.
        **arguments: The environment's arguments, as for `gym.make_vec`.

    Returns:
        A `VecMonitor` around a `BatchVecEnv`.

    Raises:
        InputError: If the environment refuses an argument, or `history` is true for a problem that
            has no `FeedbackHistory`.
    """
    envs = gym.make_vec(env_id, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **arguments)
    if history and not isinstance(batch_env(envs, "make_batch_env").task, ItemTask):
        raise InputError(f"{env_id} has no FeedbackHistory; give history=False")
    if regret:
        envs = vector.RecordRegret(envs)
    return VecMonitor(BatchVecEnv(vector.FeedbackHistory(envs) if history else envs))
