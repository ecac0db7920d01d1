"""PrecisionRecallSet-v0."""

from typing import Any

import numpy as np

from setlearn_gym.checks import Mask, bits
from setlearn_gym.core.item_game import TYPED_AS
from setlearn_gym.core.scene import RENDER_MODES
from setlearn_gym.core.single import SingleEnv, Step
from setlearn_gym.envs.sets.game import SetGame

_ROUNDS_PER_ROLL = 256  # one call of the generator costs more than the rest of a step


class PrecisionRecallSetEnv(SingleEnv):
    """Propose a set, and see one item, drawn from your set or from the hidden target.

    ## Description
    The model of Cohen, Mansour, Moran and Shao (2026). A round gives a *recall draw* (an item of
    the target: is it in your set?) or a *precision draw* (an item of your set, with its label).

    ## Actions
    `MultiBinary(n)`: the set. Unavailable items in it are ignored.

    ## Observations
    `recall_item` and `precision_item` (n means none), and `precision_label` (2 means none).

    ## Rewards
    The draw's bit; with `feedback="both"`, the mean of the two. A draw from an empty set shows no
    item and pays 1. `info` holds the true `precision` and `recall` of the set played.

    ## Episode end
    `terminated` after `horizon` rounds.

    ## Arguments
    `hypotheses="intervals"`, `n_items=32`, `horizon=200`, `target`, `targets`, `noise=0`, `data`,
    `available`, `feedback="random"` (or `"both"`, `"recall"`) and `render_mode`; see
    docs/environments.md.
    """

    game: SetGame
    metadata = SingleEnv.metadata | {"render_modes": RENDER_MODES}
    typed_as = TYPED_AS | {"available": "items"}

    def __init__(
        self,
        *,
        hypotheses: object = None,
        n_items: int | None = None,
        horizon: int | None = None,
        target: object = None,
        targets: object = None,
        noise: float = 0.0,
        data: object = None,
        available: object = None,
        feedback: str = "random",
        render_mode: str | None = None,
    ) -> None:
        super().__init__(SetGame.from_arguments(locals()), render_mode)
        self._shape = (self.game.n_items,)

    def begin(self) -> dict[str, Any]:
        self.target: Mask = self.truth[0]
        self._target_items = np.flatnonzero(self.target)
        self._rolls: list[list[float]] = []
        return self.game.task.silence()

    def step(self, action: Any) -> Step:
        if self.round >= self._horizon:
            raise self._not_running()
        game, target, target_items = self.game, self.target, self._target_items
        played = bits("action", action, self._shape)
        if not game.all_available:
            played = played & game.task.available
        if not self._rolls:
            count = min(_ROUNDS_PER_ROLL, self._horizon - self.round)
            self._rolls = self.np_random.random((count, 3)).tolist()[::-1]
        coin, recall_roll, precision_roll = self._rolls.pop()

        items = played.nonzero()[0]
        size, target_size = len(items), len(target_items)
        hits = int(np.count_nonzero(played & target))
        recall_item = precision_item = game.n_items
        in_play = in_target = True
        if target_size:
            recall_item = target_items.item(int(recall_roll * target_size))
            in_play = played.item(recall_item)
        if size:
            precision_item = items.item(int(precision_roll * size))
            in_target = target.item(precision_item)
        observation, reward = game.feedback(coin, recall_item, in_play, precision_item, in_target)

        self.round += 1
        if self._scene:
            self._scene.record(played, observation)
        info = {
            "precision": hits / size if size else 1.0,
            "recall": hits / target_size if target_size else 1.0,
        }
        if self.ledger:
            self.ledger.enter(info)
        return observation, reward, self.round == self._horizon, False, info
