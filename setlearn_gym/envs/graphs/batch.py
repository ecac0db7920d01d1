"""FeedbackGraph-v0, batched."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from setlearn_gym.checks import Array, indices
from setlearn_gym.core.batch import Batch, BatchEnv
from setlearn_gym.core.scene import RENDER_MODES
from setlearn_gym.envs.graphs.game import GraphGame
from setlearn_gym.envs.graphs.task import NOT_SHOWN


class FeedbackGraphBatch(BatchEnv):
    """`num_envs` copies of `FeedbackGraphEnv`, with its arguments."""

    game: GraphGame
    metadata = BatchEnv.metadata | {"render_modes": RENDER_MODES}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        graph: object = "bandit",
        n_labels: int | None = None,
        hypotheses: object = None,
        horizon: int | None = None,
        noise: float = 0.0,
        stream: object = None,
    ) -> None:
        super().__init__(GraphGame.from_arguments(locals()), num_envs, autoreset_mode, render_mode)

    def begin(self) -> Batch:
        return self._observe(0, np.full((self.num_envs, self.game.n_labels), NOT_SHOWN))

    def play(self, actions: Any) -> tuple[Batch, Array, Batch]:
        plays = indices("actions", actions, (self.num_envs,), self.game.n_labels)
        labels = self.truth.labels[self.round].astype(np.int64)
        now = min(self.round + 1, self.task.horizon - 1)
        observations = self._observe(now, self.game.shown[plays, labels])
        info = {"label": labels, "loss": 1.0 * (plays != labels)}
        return observations, self.game.rewards[plays, labels], info

    def _observe(self, now: int, losses: Array) -> Batch:
        return {"item": self.truth.items[now].astype(np.int64), "losses": losses}
