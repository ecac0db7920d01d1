"""The record of a finished episode."""

from dataclasses import dataclass, field
from typing import Any

from setlearn_gym.checks import Array
from setlearn_gym.core import Comparators, Game
from setlearn_gym.core.deferred import comparator_of, finished
from setlearn_gym.core.ledger import Ledger


class _FinishedWhenRead:
    """The field of a comparator. For many users, its first read finds those who never came."""

    def __get__(self, episode: Any, owner: type) -> Any:
        if episode is None:
            raise AttributeError  # so the dataclass gives the field no default
        fields = vars(episode)
        fields["best_hypothesis"] = finished(fields["best_hypothesis"])
        return fields["best_hypothesis"]

    def __set__(self, episode: Any, best: Any) -> None:
        vars(episode)["best_hypothesis"] = best


@dataclass(frozen=True, eq=False, repr=False)
class Episode:
    """The record of one episode: its regret, its comparator and its counts.

    Attributes:
        regret: The learner's total loss less the comparator's. It can be negative.
        regret_curve: The cumulative regret after each round, against that same comparator.
        best_hypothesis: The comparator, which is the best hypothesis in hindsight: a mask of the
            items, or one for each user, or under a feedback graph a label for each item.
        best_score: The comparator's score g* for sets, the mean g* for many users, and otherwise
            its total loss.
        mistakes: The number of rounds with a wrong prediction; None if the game does not count
            them.
        false_positives: The number of bad items accepted; None if the game does not count them.
        false_negatives: The number of good items discarded; None if the game does not count them.
        counts: All of the game's own counts by name, those three among them.
        traces: Arrays with an entry for each round. For apple tasting on a table they are
            `accepted`, and the loss `if_accepted` and `if_refused`.
        truth_follows_play: Whether the truth was not fixed at reset, as under an adaptive
            adversary.
    """

    regret: float
    regret_curve: Array
    best_hypothesis: _FinishedWhenRead = _FinishedWhenRead()
    best_score: float  # type: ignore[misc]  # the field above has no default
    mistakes: int | None = None
    false_positives: int | None = None
    false_negatives: int | None = None
    counts: dict[str, int] = field(default_factory=dict)
    traces: dict[str, Array] = field(default_factory=dict)
    truth_follows_play: bool = False

    def describe_comparator(self, game: Game) -> str:
        """Put `best_hypothesis` in words, without a search for those of users who never came.

        Args:
            game: The game that was played, `env.unwrapped.game`.

        Returns:
            A short phrase, such as "items 3..7".
        """
        return str(game.describe(vars(self)["best_hypothesis"]))

    def __repr__(self) -> str:
        shown = ("regret", "best_score", "mistakes", "false_positives", "false_negatives")
        return f"Episode({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"

    def __getstate__(self) -> dict[str, Any]:
        # A deferred comparator holds its game, which need not pickle.
        return vars(self) | {"best_hypothesis": self.best_hypothesis}


def finish(ledger: Ledger, best: Comparators, copy: int, losses: Array) -> Episode:
    """One sub-environment's episode, from the learner's loss in each of its rounds."""
    game = ledger.game
    truth = ledger.truth
    curve = (losses - best.losses[: len(losses), copy]).cumsum()
    counts = game.counts(truth, copy, losses)
    return Episode(
        float(curve[-1]),
        curve,
        comparator_of(best, copy),
        float(best.scores[copy]),
        counts.get("mistakes"),
        counts.get("false_positives"),
        counts.get("false_negatives"),
        counts,
        game.traces(truth, copy, losses),
        ledger.truth_follows_play(),
    )
