"""The single environment of any game: the clock, the truth and the picture."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

from setlearn_gym.checks import wrong
from setlearn_gym.core.game import Game
from setlearn_gym.core.ledger import Ledger
from setlearn_gym.core.picture import Pictured
from setlearn_gym.core.scene import check_render_mode

Step = tuple[Any, float, bool, bool, dict[str, Any]]


class SingleEnv(gym.Env[Any, Any]):
    """The base of a single environment, which keeps the clock, the truth and the picture.

    A subclass defines `begin`, and either `play` or, to save a call, the whole of `step`. `play`
    may change `truth`, in place or by assignment; regret is then that of the final truth. Once
    `RecordRegret` has set `keeps_ledger`, an episode has a `ledger`, and a `step` of your own must
    pass each round's info to its `enter`.

    Args:
        game: The rules, and the task that gives the spaces and the horizon.
        render_mode: One of `metadata["render_modes"]`, or None for no picture.

    Attributes:
        task: All that a learner may know.
        truth: What the game drew for this episode, as for one sub-environment; None before a reset.
        round: The number of rounds played in this episode.
        last_step: The latest action, and the observation that answered it. From it `run_episode`
            tells an agent when a wrapper has changed its action, so a `step` of your own sets it.
        typed_as: For the arguments that a command line or a study file gives as text, what that
            text stands for: a "table", a "matrix" in a file, a file of "pairs", ranges of "items",
            a "pair" of numbers, a number or its "range", two "costs", a file of more "rows" for the
            table, or a "function" as module:name.
        fixed_truth: A class's promise that its truth stays as drawn, so that `RecordRegret` need
            not check it. A subclass does not inherit the promise.

    Raises:
        InputError: If the environment has no such `render_mode`.
    """

    metadata = {"render_modes": [], "render_fps": 8}  # noqa: RUF012
    typed_as: ClassVar[Mapping[str, str]] = {}
    fixed_truth: ClassVar[bool] = False
    last_step: tuple[Any, Any] | None = None

    def __init__(self, game: Game, render_mode: str | None = None) -> None:
        self.game = game
        self.task = game.task
        self.action_space = game.task.action_space()
        self.observation_space = game.task.observation_space()
        self.render_mode = check_render_mode(render_mode, self.metadata)
        self.truth: Any = None
        self.round = self._horizon = game.task.horizon
        self.keeps_ledger = False
        self.ledger: Ledger | None = None
        self._scene: Pictured | None = None

    @abstractmethod
    def begin(self) -> Any:
        """Start an episode on the new `truth`, and return its first observation."""

    def play(self, action: Any) -> tuple[Any, float, dict[str, Any]]:
        """Play the round `self.round`; `step` then advances the clock.

        Args:
            action: The learner's action, as `checked` returned it.

        Returns:
            The observation, the reward, and the info from which the game takes the round's loss.
        """
        raise NotImplementedError(f"{type(self).__name__} must define play(action)")

    def checked(self, action: Any) -> Any:
        """Check an action before it is played.

        Args:
            action: The action that was passed to `step`.

        Returns:
            The action in the form that `play` takes.

        Raises:
            InputError: If it is not in the action space.
        """
        space = self.action_space
        if isinstance(space, gym.spaces.Box):  # which holds no number of another precision
            action = np.asarray(action, dtype=space.dtype)
        if action not in space:
            raise wrong("action", action, f"in {space}")
        return action

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Draw a new hidden truth, and start an episode.

        Args:
            seed: A seed for the environment's generator, which fixes the truth. With None the
                generator goes on.
            options: `{"target": ...}` fixes the target of this episode. An unknown option gives a
                warning.

        Returns:
            The first observation, and an info with the keys of a round's and placeholder values.

        Raises:
            InputError: If the game cannot take that target, or a `stream` or `adversary` function
                returns something invalid.
        """
        game = self.game.under(options)
        super().reset(seed=seed)
        if self.ledger:  # the last episode's, which a wrapper outside may not have read yet
            self.ledger.truth = self.truth
        self.truth = game.draw(self.np_random, 1)
        self.round = 0
        self.ledger = Ledger(self.game, self.truth) if self.keeps_ledger else None
        observation = self.begin()
        if self.render_mode:
            self._scene = self.game.scene(self.truth, observation)
        return observation, self.game.blank_info()

    def step(self, action: Any) -> Step:
        """Play one round.

        Args:
            action: An element of the action space.

        Returns:
            The observation, the reward, `terminated`, `truncated` (never true) and the info.

        Raises:
            InputError: If the action is not in the action space, or an `adversary` returns
                something invalid.
            gymnasium.error.ResetNeeded: If the episode has not begun, or is over.
        """
        if self.round >= self._horizon:
            raise self._not_running()
        action = self.checked(action)
        observation, reward, info = self.play(action)
        self.round += 1
        self.last_step = action, observation
        if self.ledger:
            self.ledger.enter(info)
        if self._scene:
            self._scene.record(action, observation)
        return observation, reward, self.round == self._horizon, False, info

    def render(self) -> Any:
        """The episode so far, as text or an RGB array; None without a `render_mode` or a reset."""
        if self.render_mode is None or self._scene is None:
            return None
        return self._scene.render(self.render_mode)

    def _not_running(self) -> gym.error.ResetNeeded:
        if self.truth is None:
            return gym.error.ResetNeeded("step() came before the first reset()")
        return gym.error.ResetNeeded(
            f"step() came after the episode's end (horizon={self._horizon}); call reset()"
        )
