"""Section 3.2 of Cohen et al. (2026): hypotheses that hold every recall item seen."""

from setlearn_agents.algorithms import bounds
from setlearn_agents.algorithms.sets.base import WITH_RECALL, Feedback, SetAgent
from setlearn_gym.hypotheses import HypothesisClass, MissingMethodError


class MinConsistent(SetAgent):
    """Play the smallest hypothesis that holds every recall item seen.

    On a realizable target its regret is O(d ln² T) (Theorem 2 of Cohen et al., 2026). It never
    looks at precision. If the items have weights, it plays the hypothesis of least total weight. If
    no hypothesis is consistent, it plays everything.

    Example:
        >>> import gymnasium as gym
        >>> from setlearn_agents import run_episode
        >>> env = gym.make("PrecisionRecallSet-v0", n_items=4, target=[2], feedback="both")
        >>> run_episode(env, MinConsistent(), seed=0).regret  # the first, empty set scores 1/2
        0.5
    """

    feedbacks = WITH_RECALL
    needs_realizable = True
    _largest = False

    def start(self) -> None:
        self.seen = self.nothing()  # the recall items so far
        self._choose()

    def update(self, feedback: Feedback) -> None:
        item = feedback.recall_item
        if item is None:
            return
        self.seen[item] = True
        if not self.play[item]:  # otherwise the choice stands
            self._choose()

    def _choose(self) -> None:
        """A hypothesis that holds those items, the first on a tie; or else everything."""
        hypotheses = self.task.hypotheses
        available = self.task.available
        weights = self.task.uneven_weights
        if weights is None:
            found = hypotheses.consistent(self.seen, available, largest=self._largest)
        else:  # a class's own `consistent` may count items, and its oracle can weigh them
            sizes = available * (weights / weights.max())
            found = HypothesisClass.consistent(hypotheses, self.seen, sizes, largest=self._largest)
        self.play = available if found is None else found

    def bound(self) -> float | None:
        """Theorem 2 at δ = 0.05; twice that if only half of the rounds bring a recall draw.

        It is None for a variant of the paper's model, and for a class without a `vc_bound`.
        """
        if self.task.variants:
            return None
        try:
            dimension = self.task.hypotheses.vc_bound
        except MissingMethodError:
            return None
        stated = bounds.min_consistent(dimension, self.task.horizon)
        return 2 * stated if self.task.feedback == "random" else stated


class AnyConsistent(MinConsistent):
    """Play the largest hypothesis that holds every recall item seen, to show that ERM can fail.

    Its regret can be linear in T even on a realizable target (Section 3.2 of Cohen et al., 2026).

    Example:
        >>> import gymnasium as gym
        >>> from setlearn_agents import run_episode
        >>> env = gym.make("PrecisionRecallSet-v0", hypotheses="star", target=[0], horizon=100)
        >>> run_episode(env, AnyConsistent(), seed=0).regret
        25.0
    """

    needs_realizable = False
    _largest = True

    def bound(self) -> None:
        """None: no theorem covers it."""
        return
