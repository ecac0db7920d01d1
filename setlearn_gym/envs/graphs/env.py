"""FeedbackGraph-v0."""

from typing import Any

import numpy as np

from setlearn_gym.checks import indices
from setlearn_gym.core.arguments import Arguments, describes_arguments, takes
from setlearn_gym.core.scene import RENDER_MODES
from setlearn_gym.core.single import SingleEnv
from setlearn_gym.envs.graphs.game import GraphGame
from setlearn_gym.envs.graphs.task import NOT_SHOWN


@describes_arguments
class FeedbackGraphEnv(SingleEnv):
    """Predict one of several labels; a graph says whose losses a prediction shows.

    ## Description
    The feedback graphs of Alon, Cesa-Bianchi, Dekel and Koren (2015), on a hypothesis class of
    labellings. A wrong label costs 1. The whole stream is fixed at `reset`.

    ## Actions
    `Discrete(n_labels)`: the label to predict.

    ## Observations
    `item` (to label now; the last observation repeats the last one), and `losses` of the *previous*
    round: 0 or 1 for each label, and 2 if it was not shown.

    ## Rewards
    Minus the loss, if every action shows its own. If one action b does not, and every other shows
    both its own and b's, b's loss less the loss. Otherwise 0, since no reward could follow the loss
    without giving more away. `info` holds the round's true `label` and `loss`.

    ## Episode end
    `terminated` after `horizon` rounds.

    ## Arguments
    All are optional keywords of `gym.make("FeedbackGraph-v0", ...)`.

    Args:
        **arguments: Those of `GraphGame`, and `render_mode`: "rgb_array", "ansi" or None.

    Raises:
        InputError: If an argument is invalid, or two contradict each other.
        LimitError: If the problem is past one of the sizes in `setlearn_gym.limits`.
        TypeError: If an argument is unknown.

    Example:
        >>> import gymnasium as gym
        >>> env = gym.make("FeedbackGraph-v0", graph="bandit", stream=([0], [2]))
        >>> _ = env.reset(seed=0)
        >>> observation, reward, *_ = env.step(1)  # the true label is 2
        >>> observation["losses"].tolist(), reward
        ([2, 1, 2], -1.0)
    """

    game: GraphGame
    fixed_truth = True
    metadata = SingleEnv.metadata | {"render_modes": RENDER_MODES}
    typed_as = {"graph": "matrix", "stream": "function"}  # noqa: RUF012

    @takes(Arguments(GraphGame).single)
    def __init__(self, **arguments: Any) -> None:
        super().__init__(*Arguments(GraphGame).single(**arguments))

    def begin(self) -> dict[str, Any]:
        return {"item": self.truth.items.item(0), "losses": np.full(self.game.n_labels, NOT_SHOWN)}

    def checked(self, action: Any) -> int:
        if type(action) is int and 0 <= action < self.game.n_labels:
            return action
        return int(indices("action", action, (), self.game.n_labels))

    def play(self, action: int) -> tuple[dict[str, Any], float, dict[str, Any]]:
        items = self.truth.items
        label = self.truth.labels.item(self.round)
        observation = {
            "item": items.item(min(self.round + 1, len(items) - 1)),
            "losses": self.game.shown[action, label].copy(),
        }
        info = {"label": label, "loss": float(action != label)}
        return observation, self.game.rewards.item(action, label), info
