"""An improper learner of our own, with nothing to tune and no proof."""

import math
from collections import Counter

import numpy as np

from setlearn_agents.algorithms.sets.base import WITH_RECALL, Feedback, SetAgent
from setlearn_agents.algorithms.sets.memory import shown
from setlearn_gym.checks import Array, Mask
from setlearn_gym.hypotheses import Powerset

GROWTH = 1.05  # of t, between two choices of the base


class Census(SetAgent):
    """Remember every labelled item, and let the class guess only at the unknown ones.

    It is an improper learner of our own, with no proof. It plays a base set with the known
    positives and without the known negatives, so it can beat the best hypothesis. To choose the
    base it estimates how many positives are still unseen, by capture and recapture, and where they
    lie, from the items that a recall draw found once and nothing has drawn since. If the items have
    weights, every size is a total weight.

    It begins as a realizable learner: while some hypothesis agrees with every label, it plays the
    smallest such. It does not where nothing could refute that: with recall draws alone, or on the
    powerset.
    """

    feedbacks = WITH_RECALL
    refuses = ("hide_available",)
    revision = 1
    weights: Array | None = None
    realizable = False  # whether `play` is a hypothesis that agrees with every label

    def start(self) -> None:
        self.unknown = self.task.available.copy()
        self.positives = self.nothing()
        self.seen_once = self.nothing()
        self.play = self.nothing()
        weights = self.task.uneven_weights
        if weights is not None:
            self.weights = weights / weights.min()
        else:
            self.weights = None
        self.known: float = 0  # k
        self.recall_draws = self.precision_draws = 0
        self.exposure: float = 0
        self.recaptures = 0  # E and C, of which C is about E / n
        self.find_sizes: Counter[float] = Counter()  # s: the play's, when it held a new positive
        self.precision_finds = 0  # A
        self.round = 0
        self.next_refit = 0.0
        refutable = not isinstance(self.task.hypotheses, Powerset)
        self.realizable = refutable and self.task.feedback != "recall"
        if self.realizable:
            self._play_smallest()

    def update(self, feedback: Feedback) -> None:
        self.round += 1
        wanted = self.weights is None or any(y and self.unknown[i] for i, y in shown(feedback))
        played = self.play if self.played_instead is None else self.played_instead
        size = self._size(played) if wanted else 0  # weighing is slow, and only a find needs it
        erred = self.realizable and any(self.play[i] != y for i, y in shown(feedback))
        item = feedback.recall_item
        if item is not None:
            self.recall_draws += 1
            self.exposure += self.known
            self.recaptures += not self.unknown[item]
            self.seen_once[item] = self.unknown[item]
            self._note(item, True, size if played[item] else 0)
        item = feedback.precision_item
        if item is not None:
            self.precision_draws += 1
            self.precision_finds += bool(feedback.label and self.unknown[item])
            self.seen_once[item] = False
            self._note(item, feedback.label, size)
        if feedback.target_is_empty:
            self.realizable = False
        elif erred:
            self._play_smallest()
        if not self.realizable and self.round >= self.next_refit:
            self.next_refit = self.round * GROWTH
            self.play = self._base() & self.unknown | self.positives

    def _play_smallest(self) -> None:
        """The smallest hypothesis that agrees with every label, or the end of `realizable`."""
        sizes = self.unknown * (1.0 if self.weights is None else self.weights / self.weights.max())
        negatives = self.task.available & ~self.unknown & ~self.positives
        signs = self.positives.astype(float) - negatives
        found = self.task.hypotheses.heaviest((self.task.n_items + 1) * signs - sizes)
        self.realizable = bool(found[self.positives].all() and not found[negatives].any())
        if self.realizable:
            self.play = np.logical_and(found, self.task.available)

    def _size(self, items: Mask) -> float:
        if self.weights is None:
            return int(np.count_nonzero(items))
        return float(self.weights @ items)

    def _note(self, item: int, label: bool, size: float) -> None:
        """`size` is that of the set that was played, if it held the item, and otherwise 0."""
        if self.unknown[item] and label:
            self.known += 1 if self.weights is None else self.weights.item(item)
            if size:
                self.find_sizes[size] += 1
        self.unknown[item] = False
        self.play[item] = self.positives[item] = label

    def _target_size(self, unknown: float) -> float:
        """n: the size at which the recaptures and the finds by precision are as expected.

        The square root leans towards a larger target, which keeps the play exploring.
        """
        sizes = np.fromiter(self.find_sizes, float)
        counts = np.fromiter(self.find_sizes.values(), float)
        ratio = (self.precision_draws + 1) / (self.recall_draws + 1)  # ρ
        low = float(self.known)
        high = float(self.known + unknown)
        while high - low > 1e-4 * low:
            size = (low + high) / 2
            by_precision = ratio * size / (ratio * size + sizes)  # q
            recaptures = self.exposure / size
            surplus = self.precision_finds - counts @ by_precision + recaptures - self.recaptures
            variance = counts @ (by_precision * (1 - by_precision)) + recaptures
            too_small = surplus + 0.5 * math.sqrt(math.log(self.round) * variance) > 0
            if too_small:
                low = size
            else:
                high = size
        return (low + high) / 2

    def _base(self) -> Mask:
        sample = np.flatnonzero(self.seen_once)
        sampled = len(sample)  # F
        unknown = self._size(self.unknown)  # U
        if not sampled or not unknown:
            return self.nothing()
        target_size = self._target_size(unknown)
        unseen = target_size - self.known  # R

        def value(base: Mask) -> float:
            """The score, from a lower bound on the base's share of the unseen positives."""
            held = int(base[sample].sum())
            extra = self._size(base & self.unknown)
            spread = math.sqrt(held * (sampled - held) / sampled + 1)
            hits = self.known + min(extra, unseen * (held + 2 - 2 * spread) / (sampled + 4))
            return float(self.task.value(hits / (self.known + extra), hits / target_size))

        hypotheses = self.task.hypotheses
        if self.weights is None:
            oracle = hypotheses.trade_off(self.seen_once, self.unknown)
        else:
            oracle = hypotheses.weighted_trade_off(self.seen_once, self.weights * self.unknown)
        steps = math.ceil(2 * math.log2(2 * unknown / max(unseen, 1)))
        prices = (2 ** (-step / 2) * sampled / max(unseen, 1) for step in range(steps + 1))  # λ
        bases = [self.nothing(), *(oracle(1.0, price) for price in prices), self.task.available]
        return max(bases, key=value)
