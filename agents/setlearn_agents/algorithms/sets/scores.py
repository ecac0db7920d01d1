"""The set problem in a form that depends on neither the items nor the columns."""

import math

import numpy as np

from setlearn_agents.algorithms.sets.base import Feedback
from setlearn_agents.algorithms.sets.basis import Basis, known_stand_ins, stand_ins
from setlearn_agents.algorithms.sets.logistic import newton
from setlearn_agents.algorithms.sets.memory import Memory, block_end, shown
from setlearn_gym import SetTask
from setlearn_gym.checks import Array, Mask, as_array, wrong

N_ACTIONS = 4
MAX_ACTION = 5.0
N_OBSERVED = 10
MAX_OBSERVED = 3.0
REMEMBERED = 5.0
RIDGE = 0.2
MAX_LOGIT = 6.0
BACKGROUND_ROWS = 400
DECAY = 0.7


def read_action(action: object) -> Array:
    expected = f"{N_ACTIONS} numbers: a bias and three weights"
    numbers = as_array("action", action, expected)
    if numbers.shape != (N_ACTIONS,) or not np.isfinite(numbers).all():
        raise wrong("action", action, expected)
    return numbers


class Scores:
    """Three scores for each item, which a policy weighs for a block of rounds.

    They are its memory (+5 for a known positive, -5 for a known negative), and half the logits of
    two logistic fits, on [1, x] and on [1, bumps]. The fits change between blocks, and the memory
    in every round. Call `observe`, then `choose`, then `note` until `round` reaches `last_round`.
    """

    def __init__(self, task: SetTask, rng: np.random.Generator) -> None:
        self.task = task
        self.rng = rng
        self.basis = Basis(task, rng)
        self.memory = Memory(task)
        self.fits = np.zeros((self.basis.size, 2))
        self.logits = np.zeros((task.n_items, 2), dtype=np.float32)
        self.play: Mask = np.zeros(task.n_items, dtype=bool)
        self.round = self.last_round = 0
        self.exposure = self.recaptures = 0  # as in `Census`
        self.hits = [0.0, 0.0]  # on new items: precision, and recall
        self.draws = [0.0, 0.0]

    def observe(self) -> Array:
        """Fit again, and sum up the episode so far in ten numbers, most of them in [-1, 1]."""
        memory = self.memory
        n = np.count_nonzero(self.task.available)
        if memory.found:
            self._refit()
        unknown = self.logits[memory.unknown]
        count = max(len(unknown), 1)
        means = unknown.sum(axis=0, dtype=float) / count
        deviations = np.sqrt(((unknown - means) ** 2).sum(axis=0) / count)
        shares = [
            memory.found / n,
            min(1, (self.exposure / n + 0.5) / (self.recaptures + 1)),
            *((hits + 1) / (draws + 2) for hits, draws in zip(self.hits, self.draws, strict=True)),
            np.count_nonzero(self.play & memory.unknown) / count,
        ]
        numbers = [math.log1p(self.round) / 3.5 - 1, *(2 * s - 1 for s in shares)]
        return np.array([*numbers, *means, *deviations], np.float32).clip(
            -MAX_OBSERVED, MAX_OBSERVED
        )

    def choose(self, action: Array) -> Mask:
        """Start a block. The action is a bias and a weight for each score; positive sums play."""
        bias, remembering, *weights = np.clip(action, -MAX_ACTION, MAX_ACTION).tolist()
        self.sums = bias + self.logits @ np.array(weights, dtype=np.float32)
        self.known_score = remembering * REMEMBERED
        known = self.memory.positives.view(np.int8) - self.memory.negatives.view(np.int8)
        self.play[:] = (self.sums + self.known_score * known > 0) & self.task.available
        self.last_round = min(block_end(self.round), self.task.horizon)
        self.hits = [DECAY * x for x in self.hits]
        self.draws = [DECAY * x for x in self.draws]
        return self.play

    def note(self, feedback: Feedback, own: bool = True) -> None:
        """Take in a round, in which `play` or else another set was played. It changes in place."""
        self.round += 1
        unknown = self.memory.unknown
        item = feedback.precision_item
        if item is not None and unknown[item] and own:
            self.hits[0] += feedback.label
            self.draws[0] += 1
        item = feedback.recall_item
        if item is not None:
            self.exposure += self.memory.found
            if unknown[item]:
                self.hits[1] += self.play.item(item)
                self.draws[1] += 1
            else:
                self.recaptures += 1
        for item, label in shown(feedback):
            if self.memory.note(item, label):
                self.play[item] = self.sums.item(item) + self.known_score * (2 * label - 1) > 0

    def _refit(self) -> None:
        """The known positives, against the known negatives and random rows that weigh as much."""
        memory = self.memory
        basis = self.basis
        background, _ = stand_ins(self.task.available, BACKGROUND_ROWS, self.rng)
        groups = [*known_stand_ins(memory, self.rng), (background, memory.found / len(background))]
        rows, labels, weights = basis.sample(groups, (1, 0, 0))
        for fit, part in zip(self.fits.T, (basis.linear, basis.bumps), strict=True):
            fit[part] = newton(rows[:, part], labels, weights, RIDGE, fit[part])
        self.logits = basis.times(self.fits).clip(-MAX_LOGIT, MAX_LOGIT) / 2
