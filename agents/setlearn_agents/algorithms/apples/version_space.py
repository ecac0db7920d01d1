"""Algorithm 3 of Raman et al. (2024)."""

import numpy as np

from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_gym.dimensions.families import closed_depth
from setlearn_gym.limits import MAX_CELLS, MAX_MEMBERS


class VersionSpace(AppleAgent):
    """Taste whenever some surviving hypothesis says 1.

    Algorithm 3 of Raman et al. (2024). On a realizable stream it makes no false negative and at
    most AL_1 false positives (Theorem 18). Once noise has refuted every hypothesis, it tastes
    everything. It asks the argmax oracle for a survivor, so it never lists the class.

    Example:
        >>> import gymnasium as gym
        >>> from setlearn_agents import run_episode
        >>> env = gym.make("AppleTasting-v0", hypotheses="cosingletons", n_items=8)
        >>> run_episode(env, VersionSpace(), seed=0).mistakes
        1
    """

    needs_realizable = deterministic = True

    def start(self) -> None:
        # The survivors are the hypotheses that collect every +2 and no -2.
        self.weights = np.zeros(self.task.n_items)
        self.full_marks = 0.0
        self.ruled_out: set[int] = set()
        self.refuted = False

    def decide(self, item: int) -> bool:
        if self.refuted:  # noise can refute every hypothesis; then only tasting tells us anything
            return True
        if self.weights[item] or item in self.ruled_out:
            return bool(self.weights[item] > 0)
        nudged = self.weights.copy()
        nudged[item] = 1
        if self.task.hypotheses.heaviest(nudged)[item]:
            return True
        self.ruled_out.add(item)
        return False

    def update(self, item: int, label: bool) -> None:
        weight = 2.0 if label else -2.0
        if self.refuted or self.weights[item] == weight:
            return
        self.weights[item] = weight
        self.full_marks += 2 * label
        best = self.task.hypotheses.heaviest(self.weights)
        self.refuted = self.weights[best].sum() < self.full_marks

    def bound(self) -> float | None:
        if self.task.delay:
            return None
        hypotheses = self.task.hypotheses
        exact = closed_depth(hypotheses, 1)
        if exact is not None:
            return exact
        countable = hypotheses.fits(MAX_MEMBERS, MAX_CELLS)
        if countable:
            return min(hypotheses.n_items, hypotheses.size - 1)
        return hypotheses.n_items
