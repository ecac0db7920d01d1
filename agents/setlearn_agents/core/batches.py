"""The observations of many episodes, with a batch axis."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.wrappers import FlattenObservation

from setlearn_gym.checks import Array
from setlearn_gym.core.evidence import Evidence
from setlearn_gym.wrappers import FeedbackHistory

BatchView = Callable[[Any], Array]  # it takes the batches of the rounds, in order from the first


def stack(observations: Sequence[Any]) -> Any:
    """Arrays with a row for each observation, in the dictionaries or tuples that one has.

    >>> stack([{"item": 3}, {"item": 5}])
    {'item': array([3, 5])}
    """
    first = observations[0]
    if isinstance(first, Mapping):
        return {key: stack([each[key] for each in observations]) for key in first}
    if isinstance(first, tuple):
        return tuple(map(stack, zip(*observations, strict=True)))
    return np.array(observations)


def flatten(space: spaces.Space[Any], batch: Any) -> Array:
    """Gymnasium's `flatten`, of each row."""
    if isinstance(space, spaces.Dict):
        return np.hstack([flatten(part, batch[key]) for key, part in space.items()])
    if isinstance(space, spaces.Tuple):
        return np.hstack(list(map(flatten, space, batch)))
    if isinstance(space, spaces.Discrete):
        flags: Array = np.equal.outer(batch - space.start, np.arange(space.n))
        return flags.astype(space.dtype)
    if isinstance(space, spaces.Box):
        return np.asarray(batch, dtype=space.dtype).reshape(len(batch), -1)
    return np.array([spaces.flatten(space, row) for row in batch])


def history(evidence: Evidence, batch: Any) -> Array:
    evidence.observe(batch)
    return evidence.vectors()


def batch_view(layer: Any, count: int) -> BatchView | None:
    """What one of the two usual wrappers shows, for so many episodes at once; else None."""
    if type(layer) is FeedbackHistory:
        inner: Any = layer.unwrapped
        return partial(history, Evidence(inner.task, count))
    if type(layer) is FlattenObservation:
        return partial(flatten, layer.env.observation_space)
    return None
