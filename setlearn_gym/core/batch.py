"""The vector environment of any game: one clock for all sub-environments, and the autoreset."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from itertools import repeat
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from setlearn_gym.checks import Array, choice, whole_number
from setlearn_gym.core.game import Game
from setlearn_gym.core.ledger import Ledger
from setlearn_gym.core.picture import Pictured
from setlearn_gym.core.scene import check_render_mode
from setlearn_gym.errors import InputError
from setlearn_gym.limits import MAX_BATCH_NUMBERS, MAX_BATCH_OBJECTS, MAX_FRAME_BYTES, check_limit

Batch = dict[str, Array]
BatchStep = tuple[Any, Array, Array, Array, dict[str, Any]]
_MODES = (AutoresetMode.NEXT_STEP.value, AutoresetMode.SAME_STEP.value)


def check_space(
    space: gym.Space[Any], num_envs: int, what: str, limit: int = MAX_BATCH_NUMBERS
) -> None:
    """Refuse a space that is too large to batch: its bounds alone have a number for each entry."""
    count = num_envs * _numbers_in(space)
    check_limit(count, limit, f"num_envs x the numbers in {what}", "use fewer sub-environments")


def _numbers_in(space: gym.Space[Any]) -> int:
    if isinstance(space, gym.spaces.Dict):
        return sum(map(_numbers_in, space.values()))
    if isinstance(space, gym.spaces.Tuple):
        return sum(map(_numbers_in, space))
    return math.prod(space.shape or ())


class BatchEnv(VectorEnv[Any, Any, Any]):
    """The base of a native vector environment: sub-environments of one game, stepped in NumPy.

    A subclass defines `begin` and `play`, and has `Dict` observations. All episodes have the same
    length, so the sub-environments begin and end together. They draw from one generator: a seed
    fixes them all, but none of them replays a single environment's seed.

    Args:
        game: The rules, and the task whose spaces are batched.
        num_envs: The number of sub-environments.
        autoreset_mode: "NextStep" or "SameStep", or Gymnasium's `AutoresetMode` of that name.
        render_mode: One of `metadata["render_modes"]`, or None for no picture.

    Attributes:
        truth: What the game drew for this episode of all sub-environments; None before a reset.
        round: The number of rounds played in this episode, which is 0 right after any reset.
        fixed_truth: A class's promise that its truth stays as drawn, as in `SingleEnv`.

    Raises:
        InputError: If an argument is none of these, or the game cannot be vectorised.
        LimitError: If so many sub-environments would take too much memory.
    """

    metadata = {  # noqa: RUF012
        "render_modes": [],
        "render_fps": 8,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }
    fixed_truth: ClassVar[bool] = False

    def __init__(
        self,
        game: Game,
        num_envs: int,
        autoreset_mode: object = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
    ) -> None:
        self.game = game
        self.task = game.task
        self.num_envs = whole_number("num_envs", num_envs)
        game.check_copies(self.num_envs)
        mode = choice("autoreset_mode", getattr(autoreset_mode, "value", autoreset_mode), _MODES)
        self.autoreset_mode = AutoresetMode(mode)
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            what = "SameStep gives each sub-environment its own final_obs, but num_envs"
            check_limit(self.num_envs, MAX_BATCH_OBJECTS, what, "use NextStep")
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.render_mode = check_render_mode(render_mode, self.metadata)

        self.single_action_space = game.task.action_space()
        self.single_observation_space = game.task.observation_space()
        check_space(self.single_action_space, self.num_envs, "an action")
        check_space(self.single_observation_space, self.num_envs, "an observation")
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

        self._everyone = np.ones(self.num_envs, dtype=bool)
        self.truth: Any = None
        self.round = 0
        self.final_observation: Batch = {}
        self.keeps_ledger = False
        self.ledger: Ledger | None = None
        self._scene: Pictured | None = None

    @abstractmethod
    def begin(self) -> Batch:
        """Start an episode on the new `truth`, and return the first observations."""

    @abstractmethod
    def play(self, actions: Any) -> tuple[Batch, Array, Batch]:
        """Play the round `self.round` in every sub-environment; `step` then advances the clock.

        Args:
            actions: An action for each sub-environment, as `step` got them. Check them here.

        Returns:
            The observations, the rewards and the info, with `num_envs` rows in every array.

        Raises:
            InputError: If the actions are not in the action space.
        """

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start a new episode in every sub-environment.

        Args:
            seed: A seed for their one generator, or a sequence of seeds, which are mixed into one.
                With None the generator goes on.
            options: `{"target": ...}` fixes the target of this episode in every sub-environment, or
                with a row for each gives each its own. An unknown option gives a warning.

        Returns:
            The first observations, and an info with the keys of a round's and placeholder values.

        Raises:
            InputError: If the game cannot take that target, or a `reset_mask` leaves some
                sub-environments out, which needs `vectorization_mode="sync"`.
        """
        game = self.game.under(options)
        if not np.all((options or {}).get("reset_mask", True)):
            raise InputError(
                "the sub-environments of a native vector environment reset together; "
                "for reset_mask use vectorization_mode='sync'"
            )
        if isinstance(seed, Sequence):
            seed = int(np.random.SeedSequence(seed).generate_state(1)[0])
        super().reset(seed=seed)
        return self._next_episode(game), self._blank_info()

    def step(self, actions: Any) -> BatchStep:
        """Play one round in every sub-environment, and reset them all after the last.

        Under "NextStep", the step after the last round only resets: it ignores its actions and pays
        0. Under "SameStep", the last step resets, and its info holds `final_obs` and `final_info`.

        Args:
            actions: An action for each sub-environment.

        Returns:
            The observations, the rewards, `terminated`, `truncated` (never true) and the info.

        Raises:
            InputError: If the actions are not in the action space.
            gymnasium.error.ResetNeeded: If `reset` has not been called.
        """
        if self.truth is None:
            raise gym.error.ResetNeeded("step() came before the first reset()")
        never = np.zeros(self.num_envs, dtype=bool)
        if self.round == self.task.horizon:  # the step that NEXT_STEP inserts: nothing is played
            blank = self._blank_info()
            return self._next_episode(), np.zeros(self.num_envs), never, never.copy(), blank

        observations, rewards, info = self.play(actions)
        self.round += 1
        if self.ledger:
            self.ledger.enter(info)
        if self._scene:
            self._scene.record(actions, observations)
        info = self.for_all(info)
        if self.round < self.task.horizon:
            return observations, rewards, never, never.copy(), info

        self.final_observation = observations
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            columns = (part.tolist() if part.ndim == 1 else part for part in observations.values())
            each = map(dict, map(zip, repeat([*observations]), zip(*columns, strict=True)))
            info = self.for_all({"final_obs": np.fromiter(each, object), "final_info": info})
            observations = self._next_episode()
            info = info | self._blank_info()
        return observations, rewards, ~never, never, info

    def for_all(self, info: dict[str, Any]) -> dict[str, Any]:
        """Add Gymnasium's masks to an info, to say that every sub-environment has each key.

        Args:
            info: A dictionary with an array of `num_envs` values under each key.

        Returns:
            A new dictionary that also has, for each `key`, an array of True under `_key`.
        """
        return info | {f"_{key}": self._everyone.copy() for key in info}

    def render(self) -> Any:
        """A tuple with a frame for each sub-environment; None without a `render_mode` or a reset.

        Raises:
            LimitError: If the frames would take more than 2 GB together.
        """
        if self.render_mode is None or self._scene is None:
            return None
        first = self._scene.render(self.render_mode, 0)
        size = self.num_envs * (len(first) if isinstance(first, str) else np.asarray(first).nbytes)
        check_limit(size, MAX_FRAME_BYTES, "num_envs x the bytes in a frame")
        others = (self._scene.render(self.render_mode, copy) for copy in range(1, self.num_envs))
        return (first, *others)

    def _blank_info(self) -> dict[str, Any]:
        blank = self.game.blank_info()
        return self.for_all({key: np.full(self.num_envs, value) for key, value in blank.items()})

    def _next_episode(self, game: Game | None = None) -> Batch:
        if self.ledger:  # the last episode's, which a wrapper outside may not have read yet
            self.ledger.truth = self.truth
        self.truth = (game or self.game).draw(self.np_random, self.num_envs)
        self.round = 0
        if self.keeps_ledger:
            self.ledger = Ledger(self.game, self.truth, self.num_envs)
        else:
            self.ledger = None
        observations = self.begin()
        if self.render_mode:
            self._scene = self.game.scene(self.truth, observations)
        return observations
