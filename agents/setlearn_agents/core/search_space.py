"""What an instance of a problem can be, for the search of `find_worst`."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from setlearn_gym.checks import Array

Instance = dict[str, Any]  # plain JSON, so that a study can keep it
Panel = dict[str, Any]


class SearchSpace(ABC):
    """The instances of one environment, among which `find_worst` searches.

    An instance is a dictionary of plain JSON, so that a study can store it. A subclass writes
    `battery`, `mutate` and `changes`, and a problem names the subclass in `LineUp.instances`.

    Args:
        game: The game of the environment as the caller made it.
        arguments: The environment's arguments that the caller gave. What they fix must stay.
        realizable: Whether to keep to instances on which some hypothesis is never wrong.

    Attributes:
        given: The caller's arguments, without those that are None.
        ceiling: An upper bound on any regret, at which a search can stop; by default, infinity.
        revision: A part of the key of a stored search. Raise it when an instance comes to mean
            something else.
    """

    revision: ClassVar[int] = 0
    ceiling = math.inf

    def __init__(self, game: Any, arguments: Mapping[str, Any], realizable: bool) -> None:
        self.game = game
        self.realizable = realizable
        self.given = {name: value for name, value in arguments.items() if value is not None}

    @abstractmethod
    def battery(self, rng: np.random.Generator) -> list[Instance]:
        """Make the instances that a search starts from.

        Args:
            rng: The search's generator.

        Returns:
            At least one instance. If they are too many, the search tries a random part of them.
        """

    @abstractmethod
    def mutate(self, instance: Instance, rng: np.random.Generator) -> Instance:
        """Make a small random change to an instance.

        Args:
            instance: A copy of one of the worst so far, which may be changed in place.
            rng: The search's generator.

        Returns:
            The changed instance.
        """

    @abstractmethod
    def changes(self, instance: Instance) -> dict[str, Any]:
        """Say how the environment of an instance differs from the caller's.

        Args:
            instance: An instance from `battery` or `mutate`.

        Returns:
            The arguments to add or replace. A value of None takes that argument away.
        """

    def arguments(self, instance: Instance) -> dict[str, Any]:
        """Merge the caller's arguments with an instance's `changes`.

        Args:
            instance: An instance from `battery` or `mutate`.

        Returns:
            All the keyword arguments with which `gym.make` makes the instance's environment.
        """
        merged = self.given | self.changes(instance)
        return {name: value for name, value in merged.items() if value is not None}

    def key(self, instance: Instance) -> Hashable:
        """Identify an instance, so that the search recognises one that it has tried.

        Args:
            instance: An instance from `battery` or `mutate`.

        Returns:
            A value that two instances share only if they make the same environment.
        """
        return json.dumps(instance, sort_keys=True)

    def describe(self, instance: Instance) -> str:
        """Put an instance in words, for a report and for `Find.description`.

        Args:
            instance: An instance from `battery` or `mutate`.

        Returns:
            The description; by default, the first 500 characters of a list of its `changes`.
        """
        return ", ".join(f"{name}={value}" for name, value in self.changes(instance).items())[:500]

    def sketch(self, game: Any, truth: Any, rounds: Mapping[int, Any]) -> list[Panel]:
        """Plot one episode on an instance, for a report.

        Args:
            game: The instance's own game.
            truth: The hidden truth that the game drew for the episode.
            rounds: Up to 400 rounds by their number. Each has `seen` (the observation before the
                action), `action` and `info`.

        Returns:
            The plots, each made by `setlearn_agents.core.search_space.panel`; by default, none.
        """
        return []

    def check(self, agent: Any) -> None:  # noqa: B027  (most spaces suit every agent)
        """Refuse an agent whose meaning these instances would change. By default all are allowed.

        Args:
            agent: The agent that the search is against.

        Raises:
            InputError: If the agent does not suit, as `Fixed` does not when rows are reordered.
        """

    def gains(self, game: Any, truth: Any) -> Array | None:
        """Say what an accept gains, so that an agent's stated probabilities can score it.

        Args:
            game: The instance's own game.
            truth: The hidden truth of an episode that is over.

        Returns:
            For each round, the loss of a discard less that of an accept; by default None, for a
            problem with other actions.
        """
        return None

    def minimax(self) -> float | None:
        """The regret that some instance forces on every deterministic agent, or None if unknown."""
        return None

    def minimax_bounds(self) -> tuple[float, float] | None:
        """A bracket on the least worst case of any agent on these instances, or None if unknown."""
        return None


def panel(x: str, y: str, series: Mapping[str, Sequence[Any]], joined: bool) -> Panel:
    """A plot with these axis labels. Each series is its xs and its ys: a line, or else points."""
    plain = {name: np.array(pair, dtype=float).round(4).tolist() for name, pair in series.items()}
    return {"x": x, "y": y, "series": plain, "joined": joined}


def nudged(value: int, low: int, high: int, rng: np.random.Generator) -> int:
    """A whole number within the limits. Each scale of step is as likely as any other."""
    step = int((high - low + 1) ** rng.random())
    return min(high, max(low, value + (step if rng.random() < 0.5 else -step)))


def pick(options: Sequence[Any], rng: np.random.Generator) -> Any:
    return options[int(rng.integers(len(options)))]


def new_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**32))
