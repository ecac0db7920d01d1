"""A set learner for any target, with a regret of order sqrt(T ln N). See docs/proofs.md."""

import numpy as np

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.sets.base import EVERY_VARIANT, Feedback, SetAgent
from setlearn_agents.algorithms.sets.pool import Pool
from setlearn_gym import SetTask
from setlearn_gym.checks import Mask
from setlearn_gym.hypotheses.frontier import visit_vertices

MAX_LISTED_HYPOTHESES = 2048
MAX_LISTED_CELLS = 20_000_000


def is_listed(task: SetTask) -> bool:
    return task.hypotheses.fits(MAX_LISTED_HYPOTHESES, MAX_LISTED_CELLS)


class ThinnedHedge(SetAgent):
    """Hedge over the class, where each hypothesis drops the items that are rarely played.

    For any target, its expected regret is at most sqrt(3 T ln N) + 4 ln N with `feedback="both"`,
    and 3 sqrt(T ln N) + 12 ln N + 3 with "random". N counts the class and the empty set. Cohen et
    al. (2026) ask whether that rate is possible; APRIL has T^(3/4). On easy tasks it is far worse
    than `APRIL` and `Census`, so it serves as the fallback of `Guarded`.

    A class of more than 2,048 hypotheses, or of 20 million hypotheses x items, is not listed. It
    then starts afresh on the vertices of the frontier whenever t has doubled, and has no bound.

    Example:
        >>> import gymnasium as gym
        >>> from setlearn_agents import run_episode
        >>> env = gym.make("PrecisionRecallSet-v0", n_items=8, noise=0.1, horizon=1000)
        >>> agent = ThinnedHedge()
        >>> run_episode(env, agent, seed=0).regret < agent.bound() < 230
        True
    """

    feedbacks = ("random", "both")
    refuses = EVERY_VARIANT
    importance_weighted = True

    def start(self) -> None:
        self.round = 0
        self.hits = np.zeros(self.task.n_items, dtype=np.int32)  # the recall draws of each item
        self.target_is_empty = False
        self._begin()

    def update(self, feedback: Feedback) -> None:
        self.round += 1
        if feedback.recall_item is not None:
            self.hits[feedback.recall_item] += 1
        self.target_is_empty |= feedback.target_is_empty
        if self.target_is_empty:
            self.play = self.nothing()
        elif self.round == self.restart:
            self._begin()
        elif self.played_instead is None:
            self._hold(feedback)

    def bound(self) -> float | None:
        if not is_listed(self.task):
            return None
        return bounds.thinned_hedge(len(self.pool.sizes), self.task.horizon, self.task.feedback)

    def _begin(self) -> None:
        """Make the pool, for the rounds up to the next restart."""
        rounds = max(1, self.task.horizon - self.round)
        self.restart: int | None = None
        if not is_listed(self.task):
            rounds = min(rounds, max(1, self.round))
            self.restart = self.round + rounds
        # Under random feedback, a set is held for three rounds in the mean.
        updates = rounds if self.task.feedback == "both" else rounds / 3
        self.pool = Pool(self._sets() & self.task.available, updates)
        self._draw()

    def _sets(self) -> Mask:
        hypotheses = self.task.hypotheses
        if is_listed(self.task):
            return np.vstack([np.asarray(hypotheses.matrix(), dtype=bool), self.nothing()])
        masks: dict[tuple[int, int], Mask] = {}
        visit_vertices(
            hypotheses,
            self.hits,
            self.task.available,
            lambda vertex: masks.setdefault((vertex.hits, vertex.size), vertex.mask),
        )
        return np.array([*masks.values(), self.nothing()], dtype=bool)

    def _draw(self) -> None:
        self.play = self.pool.draw(self.rng)
        self.recall_item: int | None = None
        self.precision_round: Feedback | None = None

    def _hold(self, feedback: Feedback) -> None:
        """Keep the set until both kinds of round have come, and learn from the first of each."""
        if self.recall_item is None:
            self.recall_item = feedback.recall_item
        # Silence is a precision round on the empty set.
        is_precision = self.task.feedback == "both" or feedback.recall_item is None
        if is_precision and self.precision_round is None:
            self.precision_round = feedback
        if self.recall_item is not None and self.precision_round is not None:
            drawn = self.precision_round
            self.pool.update(self.recall_item, drawn.precision_item, drawn.label)
            self._draw()
