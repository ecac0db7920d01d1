"""PrecisionRecallSet-v0."""

from typing import Any

import numpy as np

from setlearn_gym.checks import Mask, bits
from setlearn_gym.core.arguments import Arguments, describes_arguments, takes
from setlearn_gym.core.item_game import TYPED_AS
from setlearn_gym.core.scene import RENDER_MODES
from setlearn_gym.core.single import SingleEnv, Step
from setlearn_gym.envs.sets.draws import WeightedRound
from setlearn_gym.envs.sets.game import SetGame

_ROUNDS_PER_ROLL = 256  # one call of the generator costs more than the rest of a step


@describes_arguments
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
    1 if the drawn item is in both your set and the target, and otherwise 0; with `feedback="both"`,
    the weighted mean over the two draws. A draw from an empty set shows no item and pays 1. `info`
    holds the true `precision` and `recall` of the set played.

    ## Episode end
    `terminated` after `horizon` rounds.

    ## Arguments
    All are optional keywords of `gym.make("PrecisionRecallSet-v0", ...)`. At most one of `target`,
    `targets` and `data` may set the target.

    Args:
        **arguments: Those of `SetGame`, and `render_mode`: "rgb_array", "ansi" or None.

    Raises:
        InputError: If an argument is invalid, or two contradict each other.
        LimitError: If the problem is past one of the sizes in `setlearn_gym.limits`.
        TypeError: If an argument is unknown.

    Example:
        >>> import gymnasium as gym
        >>> env = gym.make("PrecisionRecallSet-v0", n_items=4, target=[0], feedback="recall")
        >>> _ = env.reset(seed=0)
        >>> observation, reward, _, _, info = env.step([1, 1, 0, 0])
        >>> observation["recall_item"], reward, info
        (0, 1.0, {'precision': 0.5, 'recall': 1.0})
    """

    game: SetGame
    fixed_truth = True
    metadata = SingleEnv.metadata | {"render_modes": RENDER_MODES}
    typed_as = TYPED_AS | {"available": "items"}

    @takes(Arguments(SetGame).single)
    def __init__(self, **arguments: Any) -> None:
        super().__init__(*Arguments(SetGame).single(**arguments))
        self._shape = (self.game.n_items,)

    def begin(self) -> dict[str, Any]:
        self.target: Mask = self.truth[0]
        self._target_items = np.flatnonzero(self.target)
        if self.game.weights is not None:
            self._weighted = WeightedRound(self.game.weights, self.target)
        self._rolls: list[list[float]] = []
        return self.game.task.silence()

    def step(self, action: Any) -> Step:
        if self.round >= self._horizon:
            raise self._not_running()
        game = self.game
        target = self.target
        played = bits("action", action, self._shape)
        if not game.all_available:
            played = played & game.available
        if not self._rolls:
            count = min(_ROUNDS_PER_ROLL, self._horizon - self.round)
            self._rolls = self.np_random.random((count, 3)).tolist()[::-1]
        coin, recall_roll, precision_roll = self._rolls.pop()

        recall_item = precision_item = none = game.n_items
        if game.weights is None:
            items = played.nonzero()[0]
            target_items = self._target_items
            size = len(items)
            target_size = len(target_items)
            hits: float = int(np.count_nonzero(played & target))
            if target_size:
                recall_item = target_items.item(int(recall_roll * target_size))
            if size:
                precision_item = items.item(int(precision_roll * size))
            info = {
                "precision": hits / size if size else 1.0,
                "recall": hits / target_size if target_size else 1.0,
            }
        else:
            recall_item, precision_item, info = self._weighted.play(
                played, recall_roll, precision_roll
            )
        in_play = recall_item == none or played.item(recall_item)
        in_target = precision_item == none or target.item(precision_item)
        observation, reward = game.feedback(coin, recall_item, in_play, precision_item, in_target)

        self.round += 1
        self.last_step = action, observation
        if self._scene:
            self._scene.record(played, observation)
        if self.ledger:
            self.ledger.enter(info)
        return observation, reward, self.round == self._horizon, False, info
