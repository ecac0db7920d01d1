"""The spaces of a task. Every `Discrete` starts at 0, since SB3 mishandles another start."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from setlearn_gym.task import AppleTask, Task


def action_space(task: Task) -> spaces.Space[Any]:
    return spaces.Discrete(2) if isinstance(task, AppleTask) else spaces.MultiBinary(task.n_items)


def observation_space(task: Task) -> spaces.Dict:
    n = task.n_items
    if not isinstance(task, AppleTask):
        sizes = {"precision_item": n + 1, "precision_label": 3, "recall_item": n + 1}
        return spaces.Dict({key: spaces.Discrete(size) for key, size in sizes.items()})
    parts: dict[str, spaces.Space[Any]] = {"item": spaces.Discrete(n), "label": spaces.Discrete(3)}
    if task.n_features:
        reach = math.sqrt(n) + 1  # no standard score among n values can be larger
        parts["features"] = spaces.Box(-reach, reach, (task.n_features,), np.float32)
    return spaces.Dict(parts)


def planes(task: Task) -> int:
    """How many flags `FeedbackHistory` has for each item."""
    return 3 if isinstance(task, AppleTask) else 2


def history_space(task: Task) -> spaces.Box:
    """The space of `FeedbackHistory`."""
    low = np.zeros(planes(task) * task.n_items + 1, dtype=np.float32)
    high = low + 1
    if isinstance(features := observation_space(task).spaces.get("features"), spaces.Box):
        low, high = np.append(low, features.low), np.append(high, features.high)
    return spaces.Box(low, high, dtype=np.float32)
