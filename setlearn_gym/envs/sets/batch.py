"""PrecisionRecallSet-v0, batched."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from setlearn_gym.checks import Array, Mask, bits
from setlearn_gym.core.batch import Batch, BatchEnv
from setlearn_gym.core.scene import RENDER_MODES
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
    ) -> None:
        super().__init__(SetGame.from_arguments(locals()), num_envs, autoreset_mode, render_mode)

    def begin(self) -> Batch:
        self._targets = _Sets(self.truth)
        first = self.game.task.silence()
        return {key: np.full(self.num_envs, value) for key, value in first.items()}

    def play(self, actions: Any) -> tuple[Batch, Array, Batch]:
        game, targets = self.game, self._targets
        masks = bits("actions", actions, (self.num_envs, game.n_items))
        played = _Sets(masks if game.all_available else masks & game.task.available)
        coins, recall_rolls, precision_rolls = self.np_random.random((3, self.num_envs))
        observations, rewards = game.feedback(
            coins, *targets.draw(recall_rolls, played), *played.draw(precision_rolls, targets)
        )
        hits = _count(played.words & targets.words)
        info = {"precision": share(hits, played.sizes), "recall": share(hits, targets.sizes)}
        return observations, rewards, info


class _Sets:
    """One set for each copy: as masks, as machine words to count, and as a list to draw from."""

    def __init__(self, masks: Mask) -> None:
        self.masks = masks = np.ascontiguousarray(masks)
        copies, n = masks.shape
        # Packing one flat array is many times faster than packing row by row.
        word = min(64, max(8, 1 << (n - 1).bit_length()))
        padded = masks
        if n % word:
            padded = np.zeros((copies, n + -n % word), dtype=bool)
            padded[:, :n] = masks
        self.words = np.packbits(padded.ravel()).view(f"u{word // 8}").reshape(copies, -1)
        self.sizes = _count(self.words)
        cells = masks.ravel().nonzero()[0]
        self._cells = cells if len(cells) else np.zeros(1, dtype=int)
        self._starts = self.sizes.cumsum() - self.sizes
        self._rows = np.arange(0, masks.size, n)
        self._empty = self.sizes == 0

    def draw(self, rolls: Array, other: "_Sets") -> tuple[Array, Mask]:
        """A uniform item of each set, and whether `other` holds it; n and True if it is empty."""
        cells = self._cells.take(self._starts + (rolls * self.sizes).astype(np.intp), mode="clip")
        items = cells - self._rows
        items[self._empty] = self.masks.shape[1]
        return items, other.masks.take(cells, mode="clip") | self._empty


def _count(words: Array) -> Array:
    counts: Array = np.bitwise_count(words).astype(np.intp)
    return counts[:, 0] if words.shape[1] == 1 else counts.sum(axis=1)
