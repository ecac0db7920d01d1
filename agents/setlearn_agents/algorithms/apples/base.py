"""What every apple agent does with an observation."""

from abc import abstractmethod
from collections import deque
from typing import Any, ClassVar

from setlearn_agents.core.agent import Agent
from setlearn_agents.core.coins import Coin, checked_probability, toss
from setlearn_gym import APPLES, AppleTask, InputError
from setlearn_gym.checks import Array
from setlearn_gym.task import NO_LABEL

FORGETS = (
    "{} has already learnt, and every episode starts afresh; give an untrained one, "
    "and the earlier cases to the environment as history= (--history)"
)


class AppleAgent(Agent):
    """The base class of agents for apple tasting, which decodes the observations for you.

    A subclass writes `decide` or, if it is randomized, `accept_probability`; and usually `start`
    and `update`. Each round ends in `update` if the agent gets the item's label, and otherwise in
    `skip`. With a `delay`, the rounds end that much later, in their order.

    If another action is played than the agent chose, the round ends as it really was: in `update`
    if the item was accepted. A label that is shown or missing reveals this, even if nobody called
    `override`.

    Attributes:
        features: The item's standardised features, or None without a table. In `update` and `skip`
            they are those of that round's item, even with a delay.
        item_costs: The costs of a false positive and of a false negative on that same item.
        ignores_costs: True here. Set it to False if the agent uses `item_costs`.
        ignores_history: True here. Set it to False if the agent learns from `task.history`.
        learns_from_discards: If True, `update` also gets the labels of discarded items, which only
            `feedback="full"` shows.
        needs_labels_at_once: If True, `reset` refuses a task with a delay.
        importance_weighted: If True, an overridden round always ends in `skip`, since the update
            would need the agent's own propensity for the action.

    Example:
        >>> import gymnasium as gym
        >>> from setlearn_agents import run_episode
        >>> class OnceBitten(AppleAgent):
        ...     def start(self):
        ...         self.bad = set()
        ...     def decide(self, item):
        ...         return item not in self.bad
        ...     def update(self, item, label):
        ...         if not label:
        ...             self.bad.add(item)
        >>> env = gym.make("AppleTasting-v0", n_items=2, stream=([0, 0, 1, 0], [0, 0, 1, 0]))
        >>> run_episode(env, OnceBitten()).mistakes
        1
    """

    problems = (APPLES,)
    needs_plain_spaces = True
    ignores_costs = True
    ignores_history = True
    learns_from_discards: ClassVar[bool] = False
    needs_labels_at_once: ClassVar[bool] = False
    importance_weighted: ClassVar[bool] = False
    task: AppleTask
    _in_round = False
    _latest_coin: Coin | None = None
    _coins_tossed = 0

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A class that gives a probability to one that only decides would never be asked for it.
        own = vars(cls)
        inherited = getattr(super(cls, cls), "accept_probability", None)
        gives_first = inherited is AppleAgent.accept_probability
        if gives_first and callable(own.get("accept_probability")) and "decide" not in own:
            cls.decide = AppleAgent.decide  # type: ignore[method-assign]
            cls.deterministic = own.get("deterministic", False)

    def accept_probability(self, item: int) -> float:
        """State the probability of accepting the item on offer. The base class tosses the coin.

        `worst_case` can then follow both sides of each coin, and `find_worst` scores a round by its
        expected loss. It is called once in each round. A built-in agent that needs no features may
        also be asked before `act`, which changes nothing in its play.

        Args:
            item: The item's number, from 0; in a table, its row.

        Returns:
            A number from 0 to 1. Anything else is an error that names the round.

        Raises:
            InputError: If the subclass does not write this method.
        """
        name = type(self).__name__
        raise InputError(f"{name} has no accept_probability; an AppleAgent needs that or decide")

    def decide(self, item: int) -> bool:
        """Decide whether to accept (taste) the item on offer; by default, by `accept_probability`.

        Args:
            item: The item's number, from 0; in a table, its row.

        Returns:
            True to accept it and see its label, or False to discard it.
        """
        self._coins_tossed += 1
        stated = self.accept_probability(item)
        probability = checked_probability(stated, type(self).__name__, self._coins_tossed)
        accept = self._toss(probability)
        self._latest_coin = Coin(probability, accept)
        return accept

    def _toss(self, probability: float) -> bool:
        return toss(self.rng, probability)

    def update(self, item: int, label: bool) -> None:
        """End a round by learning the label of its item.

        Args:
            item: The item that `decide` got in that round.
            label: True if the item is good, and False if it is bad.
        """

    def skip(self, item: int) -> None:
        """End a round without a label, usually because its item was discarded.

        Args:
            item: The item that `decide` got in that round.
        """

    def reset(self, task: Any, seed: int | None = None) -> None:
        if self.needs_labels_at_once and isinstance(task, AppleTask) and task.delay:
            name = self._called or type(self).__name__
            raise InputError(f"{name} needs each label at once, so it cannot play with a delay")
        self._waiting: deque[tuple[int, Any, Any, bool]] = deque()
        self._coins_tossed = 0
        super().reset(task, seed)

    def act(self, observation: Any) -> int:
        self._item = int(observation["item"])
        self.features = observation.get("features")
        self.item_costs = observation.get("costs", self.task.costs)
        self._latest_coin = None
        self._tasted = bool(self.decide(self._item))
        self._in_round = True
        return int(self._tasted)

    def override(self, action: Any) -> None:
        self._check_override(action)
        self.overridden |= self.importance_weighted or bool(action) != self._tasted
        self._tasted = bool(action) and not self.importance_weighted

    def learn(self, observation: Any, reward: float) -> None:
        self._in_round = False
        if self.task.delay:
            self._waiting.append((self._item, self.features, self.item_costs, self._tasted))
            if len(self._waiting) <= self.task.delay:
                return
            self._item, self.features, self.item_costs, self._tasted = self._waiting.popleft()
        label = observation["label"]
        usable = self._tasted
        shown = label != NO_LABEL
        if shown != usable and self.task.feedback == "apple":  # another action was played
            self.overridden = True
            usable = not self.importance_weighted
        if shown and (usable or self.learns_from_discards):
            self.update(self._item, bool(label))
        else:
            self.skip(self._item)


class TableLearner(AppleAgent):
    """The base class of apple agents with a model of a table's features, which a report explains.

    A subclass writes `probabilities` as well as the methods of `AppleAgent`. It is expected to use
    the costs and the history, and it learns from every label that is shown.

    Attributes:
        explored: A `bytearray`, which `reset` empties. In each round the agent appends whether it
            accepted in order to learn, against its model, so that a report can price exploration.
    """

    ignores_costs = ignores_history = False
    learns_from_discards = True

    @abstractmethod
    def probabilities(self, rows: Array) -> Array:
        """Predict the probability that each of some rows is good. This must change nothing.

        Args:
            rows: Standardised features, of shape (rows, features).

        Returns:
            The probability of the label 1, for each row.
        """

    def reset(self, task: Any, seed: int | None = None) -> None:
        self.explored = bytearray()
        super().reset(task, seed)

    def _check_on_offer(self, item: int) -> None:
        if getattr(self, "_item", None) != item:
            name = type(self).__name__
            raise InputError(f"{name} knows the features of row {item:,} only once act has seen it")
