"""PrecisionRecallSet-v0 as a native vector environment."""

from typing import Any

import numpy as np

from setlearn_gym.checks import Array, bits
from setlearn_gym.core.arguments import Arguments, describes_arguments, takes
from setlearn_gym.core.batch import Batch, BatchEnv
from setlearn_gym.core.scene import RENDER_MODES
from setlearn_gym.envs.sets.draws import sets_of
from setlearn_gym.envs.sets.game import SetGame, share
from setlearn_gym.envs.sets.words import Words


@describes_arguments
class PrecisionRecallSetBatch(BatchEnv):
    """The native vector environment of `PrecisionRecallSetEnv`, which `gym.make_vec` makes.

    All sub-environments are stepped together in NumPy, and begin and end their episodes together.
    They draw from one generator, so none of them replays a single environment's seed.

    Args:
        num_envs: The number of sub-environments.
        **arguments: Those of `SetGame`, and `autoreset_mode` and `render_mode` as in `BatchEnv`.

    Raises:
        InputError: If an argument is invalid, or two contradict each other.
        LimitError: If the problem is past one of the sizes in `setlearn_gym.limits`.
        TypeError: If an argument is unknown.
    """

    game: SetGame
    fixed_truth = True
    metadata = BatchEnv.metadata | {"render_modes": RENDER_MODES}

    @takes(Arguments(SetGame).batch)
    def __init__(self, num_envs: int = 1, **arguments: Any) -> None:
        super().__init__(*Arguments(SetGame).batch(num_envs, **arguments))

    def begin(self) -> Batch:
        self._targets = sets_of(self.truth, self.game.weights)
        first = self.game.task.silence()
        return {key: np.full(self.num_envs, value) for key, value in first.items()}

    def play(self, actions: Any) -> tuple[Batch, Array, Batch]:
        game = self.game
        masks = bits("actions", actions, (self.num_envs, game.n_items))
        played = sets_of(masks if game.all_available else masks & game.available, game.weights)
        return one_round(game, played, self._targets, self.np_random)


def one_round(
    game: SetGame, played: Any, targets: Any, rng: np.random.Generator
) -> tuple[Batch, Array, Batch]:
    """The observations, the rewards and the info, from two `sets_of` the same kind."""
    if isinstance(played, Words) and game.task.feedback != "both":  # only one draw is ever shown
        coins = rng.random(len(played.sizes))
        rolls = coins * 2**20  # the coin needs the first bits, and the roll takes the other 33
        rolls -= np.floor(rolls)
        source = targets.or_else(played, coins < game.recall_below)
        common = played & targets
        recall = precision = source.draw(rolls, common)
        hits = common.sizes
    else:
        coins, recall_rolls, precision_rolls = rng.random((3, len(played.sizes)))
        recall = targets.draw(recall_rolls, played)
        precision = played.draw(precision_rolls, targets)
        hits = played.overlap(targets)
    shown, rewards = game.feedback(coins, *recall, *precision)
    observations = {key: part.astype(np.int64, copy=False) for key, part in shown.items()}
    info = {"precision": share(hits, played.sizes), "recall": share(hits, targets.sizes)}
    return observations, rewards, info
