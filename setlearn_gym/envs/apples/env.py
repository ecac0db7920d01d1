"""AppleTasting-v0."""

from typing import Any

import numpy as np

from setlearn_gym.checks import bits
from setlearn_gym.core.arguments import Arguments, describes_arguments, takes
from setlearn_gym.core.item_game import TYPED_AS
from setlearn_gym.core.scene import RENDER_MODES
from setlearn_gym.core.single import SingleEnv, Step
from setlearn_gym.envs.apples.adversary import Opponent
from setlearn_gym.envs.apples.delay import Pending
from setlearn_gym.envs.apples.game import AppleGame
from setlearn_gym.envs.apples.task import AppleTask
from setlearn_gym.task import NO_LABEL


@describes_arguments
class AppleTastingEnv(SingleEnv):
    """Accept or discard, and see the label only if you accept.

    ## Description
    Apple tasting, in the model of Raman, Subedi, Raman and Tewari (2024): online binary
    classification from selective labels. The whole stream is fixed at `reset`, so one seed gives
    every agent the same items, unless an `adversary` chooses them in play.

    ## Actions
    `Discrete(2)`: 1 accepts the item (in the paper, tastes the apple), and 0 discards it.

    ## Observations
    `item` (to decide on now; the last observation repeats the last one), `label` (of the *previous*
    item; 2 if it was not shown) and, with `data`, the item's standardised `features`. If each item
    has its own `costs`, they are there too. With `delay`, the label is that many rounds older.

    ## Rewards
    For a good item accepted, the cost of a false negative; for a bad one, minus that of a false
    positive; for a discard, 0. A reward comes with its label, and the last step pays all that is
    still pending. `info` holds the round's true `label` and `loss`.

    ## Episode end
    `terminated` after `horizon` rounds.

    ## Arguments
    All are optional keywords of `gym.make("AppleTasting-v0", ...)`. At most one of `target`,
    `targets`, `data` and `stream` may set the labels.

    Args:
        **arguments: Those of `AppleGame`, and `render_mode`: "rgb_array", "ansi" or None.

    Raises:
        InputError: If an argument is invalid, or two contradict each other.
        LimitError: If the problem is past one of the sizes in `setlearn_gym.limits`.
        TypeError: If an argument is unknown.

    Example:
        >>> import gymnasium as gym
        >>> env = gym.make("AppleTasting-v0", n_items=2, stream=([0, 1], [1, 0]))
        >>> env.reset(seed=0)[0]
        {'item': 0, 'label': 2}
        >>> env.step(1)[:2]  # accept the good item
        ({'item': 1, 'label': 1}, 1.0)
    """

    game: AppleGame
    task: AppleTask
    fixed_truth = True
    _plain = True  # no delay, adversary or costs by item; one test then spares each step three
    _opponent: Opponent | None = None
    metadata = SingleEnv.metadata | {"render_modes": RENDER_MODES}
    typed_as = TYPED_AS | {"costs": "costs", "history": "rows"}
    typed_as |= {"stream": "function", "adversary": "function"}

    @takes(Arguments(AppleGame).single)
    def __init__(self, **arguments: Any) -> None:
        super().__init__(*Arguments(AppleGame).single(**arguments))
        self._outcomes = dict(enumerate(self.game.outcomes))

    def begin(self) -> dict[str, Any]:
        self.items = self.truth.items[:, 0]
        self.labels = self.truth.labels[:, 0].view("u1")
        if self.game.adversary is not None:
            flips = self.game.flip(self.np_random, np.zeros(self._horizon, dtype=bool))
            self._opponent = Opponent(self.game.adversary, self.game.n_items, flips, self.np_random)
            self.round = self._horizon  # if it fails, there is no episode to step in
            self._opponent.choose(self.truth, 0)
            self.round = 0
        if self.task.delay:
            self._pending = Pending(self.task.delay)
        self._plain = not (self.task.delay or self._opponent or self.game.item_costs is not None)
        return self.game.observation(self.items.item(0), NO_LABEL)

    def step(self, action: Any) -> Step:
        now = self.round
        if now >= self._horizon:
            raise self._not_running()
        try:
            outcomes = self._outcomes[action]
        except (KeyError, TypeError):  # a 0-d array, as SB3 sends, or a bad action
            outcomes = self._outcomes[bits("action", action, ()).item()]
        label = self.labels.item(now)
        shown, reward, loss = outcomes[label]

        following = now + 1
        over = following == self._horizon
        if not self._plain:
            if self._opponent and not over:  # first, so that an error leaves the round unplayed
                chosen = self._opponent.choose(self.truth, following, bool(action))
                self.items[following], self.labels[following] = chosen  # no views after a deepcopy
            if self.game.item_costs is not None:
                costs = map(float, self.game.costs_of(self.items.item(now)))
                _, reward, loss = self.task.outcome(bool(action), label, costs)
            if self.task.delay:
                shown, reward = self._pending.exchange(shown, reward, over)
        self.round = following
        observation = self.game.observation(self.items.item(now if over else following), shown)
        self.last_step = action, observation
        if self._scene:
            self._scene.record(action, observation)
        info = {"label": label, "loss": loss}
        if self.ledger:
            self.ledger.enter(info)
        return observation, reward, over, False, info
