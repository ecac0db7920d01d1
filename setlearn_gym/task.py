"""What a learner may know. No label, target, stream or seed can be reached from a task."""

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
    """All that a learner may know of a problem: its id, its horizon, its spaces and any more.

    An environment keeps it as `env.unwrapped.task`. A subclass sets `problem` and `horizon`,
    defines the two spaces, and must hold nothing of the hidden truth. Start every `Discrete` at 0,
    since Stable-Baselines3 mishandles another start.

    Attributes:
        problem: The Gymnasium id of its environment; a class attribute.
        horizon: The number of rounds in an episode, T.
        delay: The number of rounds by which a round's feedback and reward come late.
    """

    problem: ClassVar[str]
    horizon: int
    delay = 0

    @abstractmethod
    def action_space(self) -> spaces.Space[Any]:
        """A new Gymnasium space of the actions of a single environment."""

    @abstractmethod
    def observation_space(self) -> spaces.Space[Any]:
        """A new Gymnasium space of the observations of a single environment."""

    def implied_reward(self, action: Any, observation: Any) -> float:
        """Work out a step's reward from its action and observation.

        A reward never tells more than the observations do, so an agent can be run without rewards.

        Args:
            action: The action that was played.
            observation: The observation that the step returned.

        Returns:
            The reward that came with that observation.

        Raises:
            InputError: If the task does not define this method, or its reward needs `reward_for`,
                as it does when each item has its own costs.
        """
        raise InputError(f"{type(self).__name__} does not define implied_reward")

    def reward_for(self, offer: Any, action: Any, observation: Any) -> float:
        """As `implied_reward`, for a reward that also depends on what was on offer.

        Args:
            offer: The observation that the action answered, which may hold the item's costs.
            action: The action that was played.
            observation: The observation that showed the action's feedback.

        Returns:
            The reward of that round; by default `implied_reward(action, observation)`.

        Raises:
            InputError: If the task defines neither this method nor `implied_reward`.
        """
        return self.implied_reward(action, observation)

    def random_action(self, rng: np.random.Generator) -> Any:
        """Draw an action at random, as the `random` agent does.

        Args:
            rng: The generator to draw from.

        Returns:
            A sample of the action space; in the built-in problems, uniform over the available ones.
        """
        space = self.action_space()
        space.seed(int(rng.integers(2**32)))
        return space.sample()


@dataclass(frozen=True, eq=False)
class ItemTask(Task):
    """A task in which each item has a hidden 0/1 label, and a hypothesis is a subset of items.

    Attributes:
        hypotheses: The hypothesis class, whose best hypothesis the learner is measured against.
        n_items: The number of items, which are numbered from 0.
        horizon: The number of rounds in an episode, T.
        feedback: The kind of feedback, as the environment's argument of that name gives it.
        offers_items: Whether each round is about one item, the observation's "item"; a class
            attribute.
    """

    hypotheses: HypothesisClass
    n_items: int
    horizon: int
    feedback: str

    offers_items: ClassVar[bool] = False

    @abstractmethod
    def observation_space(self) -> spaces.Dict:
        """A new `Dict` space of the observations of a single environment."""

    @abstractmethod
    def reveals(self, observation: Mapping[str, Any], offered: Any) -> Iterable[tuple[Any, Any]]:
        """The labels that an observation shows.

        Args:
            observation: That of a single environment, or those of a vector environment.
            offered: The item of the round whose feedback this is, if the task offers items.

        Returns:
            Pairs of an item and its label, in which `n_items` and 2 (`NO_LABEL`) stand for none.
        """
