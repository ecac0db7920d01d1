"""What a learner may know. No label, target, stream or seed can be reached from a task."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from setlearn_gym.errors import InputError
from setlearn_gym.hypotheses import HypothesisClass

NO_LABEL = 2


class Task(ABC):
    """A problem's name, its horizon and its spaces, and whatever else its learners are told.

    Start every `Discrete` at 0, since Stable-Baselines3 mishandles another start.
    """

    problem: ClassVar[str]  # the id of its environment
    horizon: int
    delay = 0  # the rounds by which a round's feedback and reward come late

    @abstractmethod
    def action_space(self) -> spaces.Space[Any]: ...

    @abstractmethod
    def observation_space(self) -> spaces.Space[Any]: ...

    def implied_reward(self, action: Any, observation: Any) -> float:
        """The reward that came with an observation. It never tells more than the observation."""
        raise InputError(f"{type(self).__name__} does not define implied_reward")

    def reward_for(self, offer: Any, action: Any, observation: Any) -> float:
        """The same, if it depends on the observation that the action answered."""
        return self.implied_reward(action, observation)

    def random_action(self, rng: np.random.Generator) -> Any:
        space = self.action_space()
        space.seed(int(rng.integers(2**32)))
        return space.sample()


@dataclass(frozen=True, eq=False)
class ItemTask(Task):
    """A task in which each item has a hidden 0/1 label, and a hypothesis is a subset of items."""

    hypotheses: HypothesisClass
    n_items: int
    horizon: int
    feedback: str

    offers_items: ClassVar[bool] = False  # each round is about one item, the observation's "item"

    @abstractmethod
    def observation_space(self) -> spaces.Dict: ...

    @abstractmethod
    def reveals(self, observation: Mapping[str, Any], offered: Any) -> Iterable[tuple[Any, Any]]:
        """The (item, label) pairs that an observation shows, or a batch of them.

        `offered` is the item of the round in question. `n_items` and `NO_LABEL` stand for none.
        """


def __getattr__(name: str) -> Any:
    if name in ("SetTask", "AppleTask"):  # pickles of release 0.1 look for them here
        return pkgutil.resolve_name(f"setlearn_gym:{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
