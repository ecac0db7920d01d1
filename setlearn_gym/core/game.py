"""A problem's rules, and all that regret needs of them."""

import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from setlearn_gym.checks import Array, wrong
from setlearn_gym.core.picture import Pictured
from setlearn_gym.errors import InputError
from setlearn_gym.task import Task

_OPTIONS = {"target", "reset_mask", "minari_autoseed"}  # the last two are for other layers


class Comparators(NamedTuple):
    """The best fixed policy in hindsight, for the episode of each sub-environment.

    A single environment counts as one sub-environment, so `copies` is 1 there.

    Attributes:
        members: The policy itself, such as a hypothesis's mask of items; of the shape `(copies,
            ...)`.
        scores: One figure for the report, by default read as a total loss; of the shape
            `(copies,)`.
        losses: The policy's loss in each round; of the shape `(rounds, copies)`.
    """

    members: Array
    scores: Array
    losses: Array

    @property
    def masks(self) -> Array:
        """Another name for `members`, for games whose policies are masks of items."""
        return self.members


class Leader(Protocol):
    """The best fixed policy of the rounds so far and its total loss, in a single environment."""

    member: Any
    loss: float

    def add(self, truth: Any, now: int) -> None:
        """Count the round `now` of this `truth`. The rounds come in order, from 0."""


class Game(ABC):
    """A problem's checked arguments and its rules, without state.

    A single and a vector environment share the game, so its rules take the values of one
    sub-environment or arrays of them. A subclass sets `task`, and defines `draw`, `loss` and
    `comparators`; the rest is optional. Regret is the sum of `loss` less that of the comparator's
    losses.

    Attributes:
        task: All that a learner may know.
        headings: The `counts` that a study's table shows, each with its column's heading.
        truth_follows_play: Whether the environment changes the truth in answer to the actions, as
            an adaptive adversary does. `RecordRegret` also finds that out by itself, but only once
            the truth has changed.
    """

    task: Task
    headings: ClassVar[Mapping[str, str]] = {}
    truth_follows_play = False

    @property
    def seed_decides(self) -> str:
        """What the seed changes: the "rounds", only their "order", or "nothing".

        Where it cannot change an agent's regret, a study gives that figure as exact.
        """
        return "rounds"

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> "Game":
        """Make the game from those of an environment's arguments that its constructor takes.

        Args:
            arguments: The arguments by name, such as an environment's `locals()`. Others are
                ignored.

        Returns:
            A new game of this class.
        """
        return cls(**{name: arguments[name] for name in _parameters(cls) if name in arguments})

    @abstractmethod
    def draw(self, rng: np.random.Generator, copies: int) -> Any:
        """Draw the hidden truth of an episode, such as its target or its stream.

        Args:
            rng: The environment's generator. Draw from no other, so that a seed fixes the episode.
            copies: The number of sub-environments, which is 1 in a single environment.

        Returns:
            The truth of all of them, in any form. The environment keeps it as `truth`.
        """

    @abstractmethod
    def loss(self, info: Mapping[str, Any]) -> Any:
        """The learner's loss in one round.

        Args:
            info: That round's info, as the environment made it.

        Returns:
            A number on the scale of `Comparators.losses`; in a vector environment, an array.
        """

    @abstractmethod
    def comparators(self, truth: Any) -> Comparators:
        """Find the best fixed policy in hindsight, against which regret is measured.

        Args:
            truth: An episode's truth, from `draw` or `first_rounds`.

        Returns:
            For each sub-environment the policy, its score, and its loss in each round.
        """

    def with_target(self, target: object) -> "Game":
        """Fix the target, as `reset(options={"target": ...})` asks.

        Args:
            target: For sets and apples, distinct indices or a mask of the positive items. For many
                users, a 0/1 matrix of users by items. Under a feedback graph, a label for each
                item.

        Returns:
            A copy of the game whose `draw` gives this target, before any noise.

        Raises:
            InputError: If the target does not fit, the game has none, or its labels are set by
                `data`, `stream` or `adversary`.
        """
        raise InputError(f"{self.task.problem} has no target for reset's options to fix")

    def under(self, options: Mapping[str, Any] | None) -> "Game":
        """The game of one episode, given the options of its reset.

        Args:
            options: None or a dictionary. "target" goes to `with_target`, and a key that may be
                another library's gives a warning.

        Returns:
            This game, or a copy with the target fixed.

        Raises:
            InputError: If `options` is not a dictionary, has a key that is an argument of the game
                or a misspelt "target", or has a target that the game cannot take.
        """
        if not options:
            return self
        if not isinstance(options, Mapping):
            raise wrong("options", options, 'a dictionary, such as {"target": [0, 1]}')
        for name in sorted(map(str, options.keys() - _OPTIONS)):
            if name in _parameters(type(self)) or get_close_matches(name.lower(), ["target"]):
                raise InputError(
                    f"reset cannot set {name!r}: its one option is 'target', and all other "
                    "arguments go to gym.make"
                )
            warnings.warn(f"reset ignores the option {name!r}; it knows 'target'", stacklevel=3)
        if options.get("target") is None:
            return self
        return self.with_target(options["target"])

    def first_rounds(self, truth: Any, rounds: int) -> Any:
        """The truth of an episode that a wrapper such as `TimeLimit` cuts short.

        Args:
            truth: The truth of the whole episode, from `draw`.
            rounds: The number of rounds that are played.

        Returns:
            A truth from which `comparators` finds the best policy of those rounds alone.

        Raises:
            InputError: If the game does not define this method.
        """
        raise InputError(
            f"a wrapper such as TimeLimit ends the episode after {rounds:,} rounds, and "
            f"{type(self).__name__} has no first_rounds(truth, rounds) to find their comparator"
        )

    def leader(self) -> Leader | None:
        """A new tracker of the best policy so far, for a game whose truth follows the play.

        `RecordRegret` calls its `add(truth, round)` after each round of a single environment, and
        reads the policy as `member` and its total loss as `loss`. With None, the default, the
        regret is NaN before the last round.
        """
        return None

    def blank_info(self) -> dict[str, Any]:
        """The info of a reset: placeholders under the keys of a round's info, as Minari needs."""
        return {}

    def counts(self, truth: Any, copy: int, losses: Array) -> dict[str, int]:
        """Count what else a study should report of an episode, such as its false positives.

        Args:
            truth: The episode's truth, of all sub-environments.
            copy: The index of the sub-environment, which is 0 in a single environment.
            losses: The learner's loss in each round that it has played.

        Returns:
            The counts by name, for `Episode.counts`; by default none.
        """
        return {}

    def traces(self, truth: Any, copy: int, losses: Array) -> dict[str, Array]:
        """What else to keep of each round of an episode, such as whether its item was accepted.

        Args:
            truth: The episode's truth, of all sub-environments.
            copy: The index of the sub-environment, which is 0 in a single environment.
            losses: The learner's loss in each round that it has played.

        Returns:
            Arrays by name with an entry for each round, for `Episode.traces`; by default none.
        """
        return {}

    def realizable(self, best_score: float) -> bool:
        """Whether an episode is realizable, so that the bounds which assume that apply to it.

        Args:
            best_score: The score of its comparator, from `Comparators.scores`.

        Returns:
            True if a comparator with that score is never wrong; by default, if the score is 0.
        """
        return best_score == 0

    @property
    def loss_unit(self) -> float | None:
        """The loss of one mistake, in which theorems count; None if mistakes differ in cost."""
        return 1.0

    @property
    def comparator_phrase(self) -> str:
        """What the comparator is, as a report says it after "Comparator:"."""
        return "the best fixed policy in hindsight"

    def describe(self, member: Any) -> str:
        """Put one episode's comparator in words, for a report.

        Args:
            member: The policy or hypothesis, which is one row of `Comparators.members`.

        Returns:
            A short phrase, such as "items 3..7"; by default `str(member)`.
        """
        return str(member)

    @property
    def score_format(self) -> str:
        """The `str.format` template in which a report shows the comparator's score."""
        return "a loss of {:,.6g}"

    def scene(self, truth: Any, observation: Any) -> Pictured | None:
        """Start the picture of a new episode, for an environment with a `render_mode`.

        Args:
            truth: The episode's truth, from `draw`.
            observation: Its first observation.

        Returns:
            An object with `record(action, observation)` and `render(mode, copy)`; by default None.
        """
        return None

    def check_copies(self, copies: int) -> None:  # noqa: B027
        """Refuse a native vector environment that the game cannot run. By default none is refused.

        Args:
            copies: The number of sub-environments.

        Raises:
            LimitError: If so many would take too much memory.
            InputError: If an argument needs a single environment, as `adversary` does.
        """


@cache
def _parameters(game: type) -> tuple[str, ...]:
    return tuple(inspect.signature(game).parameters)
