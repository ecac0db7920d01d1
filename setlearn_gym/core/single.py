"""What the two single environments share: the clock, the truth and the picture."""

from abc import abstractmethod
from typing import Any

import gymnasium as gym

from setlearn_gym.checks import Mask
from setlearn_gym.core.game import Game
from setlearn_gym.core.scene import RENDER_MODES, Scene, check_render_mode

Step = tuple[dict[str, Any], float, bool, bool, dict[str, Any]]


class SingleEnv(gym.Env[dict[str, Any], Any]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 8}  # noqa: RUF012

    def __init__(self, game: Game, render_mode: str | None) -> None:
        self.game, self.task = game, game.task
        self.action_space, self.observation_space = (
            game.task.action_space(),
            game.task.observation_space(),
        )
        self.render_mode = check_render_mode(render_mode)
        self.truth: Any = None
        self._round = self._horizon = game.task.horizon
        self._scene: Scene | None = None

    @abstractmethod
    def _begin(self) -> tuple[dict[str, Any], Mask]:
        """Take up a new `truth`; return the first observation and the targets to draw."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        self.truth = self.game.draw(self.np_random, 1)
        self._round = 0
        observation, targets = self._begin()
        if self.render_mode:
            self._scene = Scene(self.task, targets, observation)
        return observation, {}

    def render(self) -> Any:
        if self.render_mode is None or self._scene is None:
            return None
        return self._scene.render(self.render_mode)

    def _not_running(self) -> gym.error.ResetNeeded:
        if self.truth is None:
            return gym.error.ResetNeeded("step() came before the first reset()")
        return gym.error.ResetNeeded(
            f"step() came after the episode's end (horizon={self._horizon}); call reset()"
        )
