"""Metrics: a user's own functions from an episode to a number."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from setlearn_agents.core.loading import load
from setlearn_agents.study.printable import describe
from setlearn_agents.study.store.keys import Key
from setlearn_gym import InputError
from setlearn_gym.checks import wrong
from setlearn_gym.wrappers import Episode

_COLUMNS = (
    *("environment", "agent", "training", "seed", "regret", "seconds", "best_score", "bound"),
    *("kind", "training_steps", "error", "low", "high", "worst", "gap"),
    *("worst_case", "worst_case_low", "worst_case_high"),
)

_LARGEST: Any = sys.float_info.max  # an integer above it has no float


@dataclass(frozen=True, eq=False)
class Metric:
    name: str
    function: Callable[[Episode], Any]
    identity: Key

    def of(self, episode: Episode) -> float:
        if self.name in episode.counts:
            raise wrong("a metric's name", self.name, "text that names no column of a study")
        try:
            value = self.function(episode)
        except Exception as error:  # whatever a user's function raises
            raise InputError(f"the metric {self.name!r} raised {describe(error)}") from error
        if isinstance(value, np.ndarray | np.generic) and not value.ndim:
            value = value.item()
        if not (isinstance(value, Real) and -_LARGEST <= value <= _LARGEST):
            raise wrong(f"the value of the metric {self.name!r}", value, "a finite number")
        return float(value)


def read_metrics(given: object) -> tuple[Metric, ...]:
    """From a mapping of names to functions, each of which may be given as `module:function`."""
    if not isinstance(given, Mapping | None):
        raise wrong("metrics", given, "a mapping from names to functions of an episode")
    found = []
    for name, function in (given or {}).items():
        if not (isinstance(name, str) and name) or name in _COLUMNS:
            raise wrong("a metric's name", name, "text that names no column of a study")
        function = load("metric", function) if isinstance(function, str) else function
        if not callable(function):
            raise wrong(f"the metric {name!r}", function, "a function of an episode")
        found.append(Metric(name, function, Key(function)))
    return tuple(found)
