"""ManyUserSet-v0."""

from typing import Any

import numpy as np

from setlearn_gym.checks import Mask, bits
from setlearn_gym.core.arguments import Arguments, describes_arguments, takes
from setlearn_gym.core.scene import RENDER_MODES
from setlearn_gym.core.single import SingleEnv
from setlearn_gym.envs.sets.game import share
from setlearn_gym.envs.users.game import UserGame


@describes_arguments
class ManyUserSetEnv(SingleEnv):
    """Propose a set to one user in each round; every user has a target of their own.

    ## Description
    `PrecisionRecallSet-v0`, for one uniformly drawn user in each round. The seed fixes their order.

    ## Actions
    `MultiBinary(n)`: the set.

    ## Observations
    `user` (whom to play for now; the last observation repeats the last one) and, about the
    *previous* user, `recall_item` and `precision_item` (n means none) and `precision_label` (2
    means none).

    ## Rewards
    As in `PrecisionRecallSet-v0`: 1 if the drawn item is in both your set and the user's target.
    `info` holds the true `precision` and `recall` of the set played.

    ## Episode end
    `terminated` after `horizon` rounds.

    ## Arguments
    All are optional keywords of `gym.make("ManyUserSet-v0", ...)`.

    Args:
        **arguments: Those of `UserGame`, and `render_mode`: "rgb_array", "ansi" or None.

    Raises:
        InputError: If an argument is invalid, or two contradict each other.
        LimitError: If the problem is past one of the sizes in `setlearn_gym.limits`.
        TypeError: If an argument is unknown.

    Example:
        >>> import gymnasium as gym
        >>> env = gym.make("ManyUserSet-v0", users=[[1, 0], [0, 1]])
        >>> _ = env.reset(seed=0)
        >>> env.step([1, 1])[4]  # each user wants one of the two items
        {'precision': 0.5, 'recall': 1.0}
    """

    game: UserGame
    fixed_truth = True
    metadata = SingleEnv.metadata | {"render_modes": RENDER_MODES}
    typed_as = {"users": "pairs", "hypotheses": "matrix"}  # noqa: RUF012

    @takes(Arguments(UserGame).single)
    def __init__(self, **arguments: Any) -> None:
        super().__init__(*Arguments(UserGame).single(**arguments))

    def begin(self) -> dict[str, Any]:
        return self.game.each.task.silence() | {"user": self.truth.users.item(0)}

    def checked(self, action: Any) -> Mask:
        return bits("action", action, (self.game.n_items,))

    def play(self, action: Mask) -> tuple[dict[str, Any], float, dict[str, Any]]:
        users = self.truth.users
        target = self.truth.targets[0, users.item(self.round)]
        coin, recall_roll, precision_roll = self.np_random.random(3).tolist()
        observation, reward = self.game.each.feedback(
            coin, *_draw(target, recall_roll, action), *_draw(action, precision_roll, target)
        )
        observation["user"] = users.item(min(self.round + 1, len(users) - 1))
        hits = int(np.count_nonzero(action & target))
        size = int(np.count_nonzero(action))
        total = int(np.count_nonzero(target))
        return observation, reward, {"precision": share(hits, size), "recall": share(hits, total)}


def _draw(source: Mask, roll: float, other: Mask) -> tuple[int, bool]:
    """A uniform item, and whether `other` holds it; n and True from an empty set."""
    items = source.nonzero()[0]
    if not len(items):
        return len(source), True
    item = items.item(int(roll * len(items)))
    return item, other.item(item)
