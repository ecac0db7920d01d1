"""AppleTasting-v0 as a native vector environment."""

from typing import Any

import numpy as np

from setlearn_gym.checks import Array, bits
from setlearn_gym.core.arguments import Arguments, describes_arguments, takes
from setlearn_gym.core.batch import Batch, BatchEnv
from setlearn_gym.core.scene import RENDER_MODES
from setlearn_gym.envs.apples.delay import Pending
from setlearn_gym.envs.apples.game import AppleGame
from setlearn_gym.task import NO_LABEL


@describes_arguments
class AppleTastingBatch(BatchEnv):
    """The native vector environment of `AppleTastingEnv`, which `gym.make_vec` makes.

    All sub-environments are stepped together in NumPy, and begin and end their episodes together.
    They draw from one generator, so none of them replays a single environment's seed. It refuses
    `adversary`, which needs `vectorization_mode="sync"`.

    Args:
        num_envs: The number of sub-environments.
        **arguments: Those of `AppleGame`, and `autoreset_mode` and `render_mode` as in `BatchEnv`.

    Raises:
        InputError: If an argument is invalid, or two contradict each other.
        LimitError: If the problem is past one of the sizes in `setlearn_gym.limits`.
        TypeError: If an argument is unknown.

    Example:
        >>> import gymnasium as gym
        >>> envs = gym.make_vec("AppleTasting-v0", num_envs=2, n_items=2, stream=([0, 1], [1, 0]))
        >>> _ = envs.reset(seed=0)
        >>> observations, rewards, *_ = envs.step([1, 0])  # only the first accepts the good item
        >>> observations["label"].tolist(), rewards.tolist()
        ([1, 2], [1.0, 0.0])
    """

    game: AppleGame
    fixed_truth = True
    metadata = BatchEnv.metadata | {"render_modes": RENDER_MODES}

    @takes(Arguments(AppleGame).batch)
    def __init__(self, num_envs: int = 1, **arguments: Any) -> None:
        super().__init__(*Arguments(AppleGame).batch(num_envs, **arguments))
        outcomes = (result for row in self.game.outcomes for result in row)
        self._shown, self._rewards, self._losses = map(np.array, zip(*outcomes, strict=True))

    def begin(self) -> Batch:
        self._pending = Pending(self.task.delay)
        return self._observe(0, np.full(self.num_envs, NO_LABEL))

    def play(self, actions: Any) -> tuple[Batch, Array, Batch]:
        accepts = bits("actions", actions, (self.num_envs,))
        labels = self.truth.labels[self.round].view(np.uint8)
        cases = (2 * accepts.view(np.uint8) + labels).astype(np.intp)
        # The cases are 0..3 by construction, and "clip" spares a check of the bounds.
        shown = self._shown.take(cases, mode="clip")
        rewards = self._rewards.take(cases, mode="clip")
        losses = self._losses.take(cases, mode="clip")
        if self.game.item_costs is not None:
            items = self.truth.items[self.round]
            rewards, losses = self.game.earnings(items, accepts, labels.view(bool))
        if self.task.delay:
            last = self.round + 1 == self.task.horizon
            shown, rewards = self._pending.exchange(shown, rewards, last)
        observations = self._observe(min(self.round + 1, self.task.horizon - 1), shown)
        return observations, rewards, {"label": labels.astype(np.int64), "loss": losses}

    def _observe(self, now: int, shown: Array) -> Batch:
        return self.game.observation(self.truth.items[now].astype(np.int64), shown)
