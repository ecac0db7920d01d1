"""PrecisionRecallSet-v0, batched."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from setlearn_gym.checks import Array, Mask, bits
from setlearn_gym.core.batch import Batch, BatchEnv
from setlearn_gym.core.scene import RENDER_MODES
from setlearn_gym.envs.sets.draws import Sets, WeightedSets
from setlearn_gym.envs.sets.game import SetGame, share


class PrecisionRecallSetBatch(BatchEnv):
    """`num_envs` copies of `PrecisionRecallSetEnv`, with its arguments."""

    game: SetGame
    metadata = BatchEnv.metadata | {"render_modes": RENDER_MODES}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        hypotheses: object = None,
        n_items: int | None = None,
        horizon: int | None = None,
        target: object = None,
        targets: object = None,
        noise: float = 0.0,
        data: object = None,
        available: object = None,
        feedback: str = "random",
        recall_weight: float = 0.5,
        score: str = "mean",
        weights: object = None,
        hide_available: bool = False,
    ) -> None:
        super().__init__(SetGame.from_arguments(locals()), num_envs, autoreset_mode, render_mode)

    def begin(self) -> Batch:
        self._targets = self._sets(self.truth)
        first = self.game.task.silence()
        return {key: np.full(self.num_envs, value) for key, value in first.items()}

    def play(self, actions: Any) -> tuple[Batch, Array, Batch]:
        game = self.game
        masks = bits("actions", actions, (self.num_envs, game.n_items))
        played = self._sets(masks if game.all_available else masks & game.available)
        return one_round(game, played, self._targets, self.np_random)

    def _sets(self, masks: Mask) -> Sets | WeightedSets:
        return Sets(masks) if self.game.weights is None else WeightedSets(masks, self.game.weights)


def one_round(
    game: SetGame, played: Any, targets: Any, rng: np.random.Generator
) -> tuple[Batch, Array, Batch]:
    """The observations, the rewards and the info, from two `Sets` or two `WeightedSets`."""
    coins, recall_rolls, precision_rolls = rng.random((3, len(played.sizes)))
    observations, rewards = game.feedback(
        coins, *targets.draw(recall_rolls, played), *played.draw(precision_rolls, targets)
    )
    hits = played.overlap(targets)
    info = {"precision": share(hits, played.sizes), "recall": share(hits, targets.sizes)}
    return observations, rewards, info
