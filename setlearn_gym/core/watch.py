"""Notice that a truth has changed, whatever kind of object it is."""

import io
import pickle
from typing import Any

import numpy as np

from setlearn_gym.core.game import Game
from setlearn_gym.errors import InputError

Part = tuple[str, tuple[int, ...], bytes]  # the type, the shape and the cells
BYTES_PER_ROUND = 32_768  # a larger truth is compared less often, so that time stays linear


class Watch:
    """Compares the truth with its contents at reset."""

    def __init__(self, game: Game, truth: Any) -> None:
        self._game = game
        self._truth = truth
        self._contents = _contents(truth)
        self._opaque = self._contents is None
        if self._contents is None:  # all that can be compared is its comparator
            self._contents = self._read(truth)
            self._every = game.task.horizon
        else:
            self._every = 1 + sum(len(cells) for *_, cells in self._contents) // BYTES_PER_ROUND
        self._looked = -1
        self._skipped = False

    def changed(self, truth: Any, rounds: int, thorough: bool) -> bool:
        """After so many rounds. Unless it is `thorough`, a change in place may be seen late."""
        same = truth is self._truth
        if same and rounds == self._looked:
            return False
        if same and not thorough and 0 < self._looked > rounds - self._every:
            self._skipped = True
            return False
        changed = self._read(truth) != self._contents
        if changed and same and self._skipped:
            raise InputError(
                f"the truth of {self._game.task.problem} changed after round {self._looked:,}, so "
                "info['regret'] and best_hypothesis since then were out of date; set "
                f"truth_follows_play = True in {type(self._game).__name__}"
            )
        self._truth = truth
        self._looked = rounds
        self._skipped = False
        return changed

    def _read(self, truth: Any) -> list[Part] | None:
        return _contents(self._game.comparators(truth) if self._opaque else truth)


class _Pickler(pickle.Pickler):
    """Writes the same for a deep copy, whose arrays may be laid out differently."""

    def reducer_override(self, value: Any) -> Any:
        return (tuple, (_part(value),)) if _is_plain(value) else NotImplemented


def _contents(truth: Any) -> list[Part] | None:
    """None if it cannot be pickled."""
    parts = truth if isinstance(truth, tuple) else (truth,)
    if all(map(_is_plain, parts)):  # as most truths are, and several times quicker
        return [*map(_part, parts)]
    file = io.BytesIO()
    pickler = _Pickler(file)
    pickler.fast = True  # no record of which equal parts are one object
    try:
        pickler.dump(truth)
    except Exception:  # whatever the user's object raises
        return None
    return [("pickle", (), file.getvalue())]


def _is_plain(value: Any) -> bool:
    return type(value) is np.ndarray and not value.dtype.hasobject


def _part(array: Any) -> Part:
    return array.dtype.char, array.shape, array.tobytes()
