"""A trained SB3 model where we expect an `Agent`."""

import io
import json
import os
import zipfile
from pathlib import Path
from typing import Any

from gymnasium import spaces
from sb3_contrib import RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO

from setlearn_agents.agent import Agent
from setlearn_agents.rl.isolation import isolated
from setlearn_gym import InputError, SetTask
from setlearn_gym.core.evidence import Evidence, history_space
from setlearn_gym.wrappers.hypothesis_actions import numbered_set


def load_model(source: str | os.PathLike[str] | bytes) -> Any:
    """A saved PPO, A2C, DQN or RecurrentPPO. SB3 unpickles it, so it must be trusted."""
    name = "the saved model" if isinstance(source, bytes) else source
    try:
        contents = io.BytesIO(source if isinstance(source, bytes) else Path(source).read_bytes())
        with zipfile.ZipFile(contents) as archive:
            saved = {*json.loads(archive.read("data"))}
            saved |= {"lstm"} if b"lstm_actor" in archive.read("policy.pth") else set()
    except (OSError, zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"cannot read {name} as a Stable-Baselines3 model: {error}") from None
    # A file does not name its algorithm, but each saves something that the later ones here lack.
    marks: dict[str, Any] = {
        "lstm": RecurrentPPO,
        "clip_range": PPO,
        "exploration_fraction": DQN,
        "gae_lambda": A2C,
    }
    for mark, algorithm in marks.items():
        if mark in saved:
            with isolated():
                return algorithm.load(contents, device="cpu")
    raise InputError(f"{name} is no PPO, A2C, DQN or RecurrentPPO model")


class ModelAgent(Agent):
    """Play the most likely action of a model, or of a saved one, that was trained beforehand.

    The model's spaces say how it was trained: on the plain observations (perhaps filtered or
    flattened) or on `FeedbackHistory`, and with or without `HypothesisActions`.
    """

    def __init__(self, model: Any) -> None:
        if isinstance(model, str | os.PathLike | bytes):
            model = load_model(model)
        self.policy, self.training_steps = model.policy, int(model.num_timesteps)

    def start(self) -> None:
        self.state: Any = None
        self.evidence = Evidence(self.task)
        self.plain = self.task.observation_space()
        self.view = self._view(self.policy.observation_space)

        actions = self.policy.action_space
        self.numbered = isinstance(self.task, SetTask) and isinstance(actions, spaces.Discrete)
        fitting = (
            spaces.Discrete(self.task.hypotheses.size + 2)
            if self.numbered
            else self.task.action_space()
        )
        if actions != fitting:
            raise InputError(f"the model plays {actions}, but this task needs {fitting}")

    def _view(self, wanted: spaces.Space[Any]) -> str | list[str]:
        """How the model sees an observation: as "history", as a "dict", or flat from these keys."""
        parts = self.plain.spaces
        if isinstance(wanted, spaces.Dict):
            sizes = {key: spaces.flatdim(part) for key, part in parts.items()}
            if all(sizes.get(key) == spaces.flatdim(part) for key, part in wanted.spaces.items()):
                return "dict"
        elif wanted.shape == history_space(self.task).shape and wanted == history_space(self.task):
            return "history"
        else:
            for keys in (["features"], ["item"], list(parts)):
                if wanted.shape == (
                    sum(spaces.flatdim(parts[key]) for key in keys if key in parts),
                ):
                    return keys
        raise InputError(
            f"the model observes {wanted}, which does not fit this task "
            f"({self.task.n_items} items): was it trained with other arguments?"
        )

    def act(self, observation: Any) -> Any:
        if self.view == "history":
            self.evidence.observe(observation)
            seen: Any = self.evidence.vectors()[0]
        elif self.view == "dict":
            seen = {key: observation[key] for key in self.policy.observation_space}
        else:
            seen = spaces.flatten(
                spaces.Dict({key: self.plain[key] for key in self.view}), observation
            )
        action, self.state = self.policy.predict(seen, self.state, deterministic=True)
        if self.numbered:
            return numbered_set(self.task.hypotheses, action)
        return action.astype("int8") if isinstance(self.task, SetTask) else int(action)
