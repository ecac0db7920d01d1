"""What a learner under a feedback graph may know."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from setlearn_gym.checks import Array, Mask
from setlearn_gym.task import Task

NOT_SHOWN = 2


@dataclass(frozen=True, eq=False)
class GraphTask(Task):
    """What a learner may know in `FeedbackGraph-v0`, which keeps it as `env.unwrapped.task`.

    Attributes:
        graph: A square boolean matrix, whose row a marks the losses that predicting a shows.
        hypotheses: A matrix of labels, with a row for each hypothesis and a column for each item.
        horizon: The number of rounds in an episode, T.
    """

    graph: Mask
    hypotheses: Array
    horizon: int

    problem = "FeedbackGraph-v0"

    @property
    def n_labels(self) -> int:
        """The number of labels, and so of actions; they are numbered from 0."""
        return len(self.graph)

    @property
    def n_items(self) -> int:
        """The number of items, which are the columns of `hypotheses`."""
        return int(self.hypotheses.shape[1])

    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self.n_labels)

    def observation_space(self) -> spaces.Dict:
        losses = spaces.MultiDiscrete([3] * self.n_labels)
        return spaces.Dict({"item": spaces.Discrete(self.n_items), "losses": losses})

    @cached_property
    def payments(self) -> Array | None:
        """The matrix whose row a, times a round's losses, is the reward of the action a.

        A row uses only the losses that its action shows. The reward is minus a's loss if each
        action shows its own. If one action b does not, and every other shows its own and b's, it is
        b's loss less a's. On any other graph no such reward exists, and this is None.
        """
        own = -np.eye(self.n_labels)
        blind = np.flatnonzero(~self.graph.diagonal())
        if not len(blind):
            return own
        if len(blind) == 1 and self.graph[:, blind[0]].sum() == self.n_labels - 1:
            own[:, blind[0]] += 1
            return own
        return None

    def implied_reward(self, action: Any, observation: Any) -> float:
        if self.payments is None:
            return 0.0
        return float(self.payments[action] @ observation["losses"])

    def random_action(self, rng: np.random.Generator) -> int:
        return int(rng.integers(self.n_labels))
