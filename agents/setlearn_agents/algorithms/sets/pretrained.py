"""One policy for any table, trained beforehand by PPO and played in NumPy."""

import io
import os
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from setlearn_agents.algorithms.sets.base import EVERY_VARIANT, WITH_RECALL, Feedback, SetAgent
from setlearn_agents.algorithms.sets.scores import N_ACTIONS, N_OBSERVED, Scores, read_action
from setlearn_gym import InputError
from setlearn_gym.checks import Array

SHIPPED = Path(__file__).with_name("pretrained.npz")


@dataclass(frozen=True, eq=False)
class Network:
    """Layers with tanh between them. Each is a matrix whose last column is the bias."""

    layers: list[Array]
    steps: int  # of its training

    def __call__(self, observation: Array) -> Array:
        values = observation
        for index, layer in enumerate(self.layers):
            values = layer @ np.append(np.tanh(values) if index else values, 1)
        return values

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, *self.layers, steps=self.steps)
        return file.getvalue()

    @classmethod
    def read(cls, source: str | os.PathLike[str] | bytes) -> "Network":
        """From an .npz file, which holds numbers alone, so that reading it runs no code."""
        name = "the file of weights" if isinstance(source, bytes) else source
        try:
            contents = source if isinstance(source, bytes) else Path(source).read_bytes()
            with np.lib.npyio.NpzFile(io.BytesIO(contents)) as file:
                layers = [file[f"arr_{index}"] for index in range(len(file) - 1)]
                network = cls(layers, int(file["steps"]))
            action = network(np.zeros(N_OBSERVED))
            if action.shape != (N_ACTIONS,) or not np.isfinite(action).all():
                raise ValueError(f"its action is {action}")
        except (OSError, zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"cannot read {name} as `setlearn pretrain` writes it: {error}"
            ) from None
        return network


class Pretrained(SetAgent):
    """A policy over `ScoreActions`' three scores, trained by PPO on synthetic tables only.

    Each item has three scores: one for its known label, and the logits of two logistic fits to the
    draws so far. For each block of rounds the policy chooses a bias and a weight for each score,
    and plays the items with a positive sum. It runs in NumPy, and ignores the hypothesis class.

    Args:
        weights: The path of a file from `setlearn pretrain`, or its bytes. With None it is the
            policy that ships with the package.
        action: A bias and three weights, each clipped to ±5, to play throughout in place of a
            policy. That is the control which shows what the training is worth.

    Raises:
        InputError: If both are given, the file cannot be read, or `action` is not four numbers.
    """

    feedbacks = WITH_RECALL
    refuses = EVERY_VARIANT

    def __init__(
        self,
        weights: str | os.PathLike[str] | bytes | None = None,
        action: Sequence[float] | None = None,
    ) -> None:
        if action is None:
            self.policy = Network.read(SHIPPED if weights is None else weights)
            self.trained_beforehand = True
            self.training_steps = self.policy.steps
            return
        if weights is not None:
            raise InputError("pretrained takes weights or a fixed action, not both")
        self.policy = Network([np.c_[np.zeros((N_ACTIONS, N_OBSERVED)), read_action(action)]], 0)

    def get_params(self) -> dict[str, Any]:
        if not self.trained_beforehand:
            return {"weights": None, "action": self.policy.layers[0][:, -1].tolist()}
        weights = self.policy.to_bytes()
        shipped = weights == Network.read(SHIPPED).to_bytes()
        return {"weights": None if shipped else weights, "action": None}

    def start(self) -> None:
        self.scores = Scores(self.task, self.rng)
        self._steer()

    def update(self, feedback: Feedback) -> None:
        self.scores.note(feedback, own=self.played_instead is None)
        if self.scores.round == self.scores.last_round:
            self._steer()

    def _steer(self) -> None:
        self.play = self.scores.choose(self.policy(self.scores.observe()))
