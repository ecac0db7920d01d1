"""A plain policy where we expect an `Agent`."""

import copy
import inspect
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from weakref import WeakSet

import numpy as np
from gymnasium.utils.env_checker import data_equivalence

from setlearn_agents.core.agent import Agent
from setlearn_agents.core.env_wrappers import UNWRAPPED, Env, Wrapper, read_wrappers, wrap
from setlearn_agents.core.global_generators import seeded
from setlearn_gym import InputError
from setlearn_gym.checks import whole_number, wrong

_OPENING = 8  # the rounds that are all asked again; of the later ones, each power of two
_STATEFUL = (
    "FunctionAgent's function gave two actions for one observation, so it has a memory or a "
    "generator that would carry over from seed to seed: pass forget=, a function that clears it"
)
# Copies of an agent share a plain function, and a memory that is full no longer shows itself.
_caught: WeakSet[Any] = WeakSet()


class _Question(NamedTuple):
    observation: Any
    seed: int
    action: Any


class FunctionAgent(Agent):
    """Use any function from an observation to an action as an agent, such as a CleanRL policy.

    A function that samples from the global generators of Python, NumPy or torch finds them seeded
    from the agent's own generator, so the same seed gives the same actions.

    A memory or a generator of the function's own would carry over from one episode to the next.
    So unless `forget` is given, the function is asked again about a few earlier observations, in
    the eighth round and the last, and must give the same actions.

    Args:
        function: The policy. It gets one observation, with no batch axis, and returns one action.
        wrappers: The wrappers that it was trained under, the innermost first. Each is a function
            of an environment, `module:Name`, or the name of one of ours or of Gymnasium's.
        training_steps: If given, a study marks it as trained beforehand for so many steps.
        forget: For a function with a state: it is called before each episode, with no arguments and
            the global generators seeded, and must clear that state.

    Raises:
        InputError: If `function` or `forget` is not callable, or a wrapper cannot be found.

    Example:
        >>> import gymnasium as gym
        >>> from setlearn_agents import run_episode
        >>> env = gym.make("AppleTasting-v0", n_items=4, target=[2, 3])
        >>> run_episode(env, FunctionAgent(lambda seen: int(seen["item"] >= 2)), seed=0).mistakes
        0
    """

    revision = 1
    training_steps: int | None = None
    _in_round = False
    forget: Callable[[], object] | None = None
    _round = 0
    _questions: tuple[_Question, ...] = ()

    def __init__(
        self,
        function: Callable[[Any], Any],
        *,
        wrappers: Iterable[Wrapper | str] = (),
        training_steps: int | None = None,
        forget: Callable[[], object] | None = None,
    ) -> None:
        if not callable(function):
            raise wrong("FunctionAgent's function", function, "a function of an observation")
        if not (forget is None or callable(forget)):
            raise wrong("FunctionAgent's forget", forget, "a function with no arguments")
        self.function = function
        self.wrappers = read_wrappers(wrappers)
        self.forget = forget
        self._wrapped = not self.wrappers
        if training_steps is not None:
            self.trained_beforehand = True
            self.training_steps = whole_number("training_steps", training_steps, least=0)

    def get_params(self) -> dict[str, Any]:
        return super().get_params() | {"wrappers": tuple(self.wrappers)}

    def start(self) -> None:
        self._round = 0
        self._questions = ()
        if self.forget:
            with seeded(self._next_seed()):
                self.forget()
        elif inspect.isfunction(self.function) and self.function in _caught:
            raise InputError(_STATEFUL)

    def wrap_env(self, env: Env) -> Env:
        self._wrapped = True
        return super().wrap_env(wrap(env, self.wrappers))

    def act(self, observation: Any) -> Any:
        """Call the function, with the global generators seeded.

        Args:
            observation: The latest observation of the environment that `wrap_env` returned.

        Returns:
            What the function returns.

        Raises:
            InputError: If the agent has `wrappers`, but `wrap_env` was never called; or if the
                function has a state, and no `forget` was given.
        """
        if not self._wrapped:
            raise InputError(UNWRAPPED)
        self._in_round = True
        self._round += 1
        seed = self._next_seed()
        if self.forget:
            return self._ask(observation, seed)
        kept = self._round <= _OPENING or self._round.bit_count() == 1
        untouched = copy.deepcopy(observation) if kept else None
        action = self._ask(observation, seed)
        if kept:
            self._questions += (_Question(untouched, seed, _numbers(action)),)
        if self._round == self.task.horizon:
            self._ask_again(reversed(self._questions))  # a count of the calls may repeat in order
        elif self._round == _OPENING:  # a time limit may end the episode early
            self._ask_again(self._questions)
        return action

    def _next_seed(self) -> int:
        return int(self.rng.random() * 2**53)

    def _ask(self, observation: Any, seed: int) -> Any:
        with seeded(seed):
            return self.function(observation)

    def _ask_again(self, questions: Iterable[_Question]) -> None:
        for observation, seed, action in questions:
            again = _numbers(self._ask(copy.deepcopy(observation), seed))
            if not data_equivalence(again, action):
                if inspect.isfunction(self.function):
                    _caught.add(self.function)
                raise InputError(_STATEFUL)


def _numbers(action: Any) -> Any:
    """A copy of an action, even of a tensor, that `data_equivalence` compares up to rounding."""
    if hasattr(action, "tolist"):
        plain = action.tolist()
    else:
        plain = copy.deepcopy(action)
    return plain if isinstance(plain, dict | tuple) else np.asarray(plain)
