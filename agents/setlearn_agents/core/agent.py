"""The policy interface."""

from abc import ABC, abstractmethod
from contextvars import ContextVar
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

from setlearn_agents.core.params import Parameterized
from setlearn_gym import APPLES, GRAPHS, SETS, USERS, InputError
from setlearn_gym.checks import wrong
from setlearn_gym.task import Task

_OWN_STREAM = 0x5E7  # any key will do: an environment's generator has none
_beneath = ContextVar("beneath", default=False)  # see `override_beneath`


class _AnyProblem(tuple[str, ...]):
    """A tuple that lists the built-in problems, and claims to contain a user's own problem too."""

    def __contains__(self, problem: object) -> bool:
        return True


ANY_PROBLEM = _AnyProblem((SETS, APPLES, USERS, GRAPHS))


class Agent(Parameterized, ABC):
    """The base class of agents: learners that see the task, observations and rewards, and no more.

    Call `reset` before each episode. A round is then `act`, perhaps `override`, and `learn`.
    A subclass must write `act`, and usually writes `start` and `learn`. `AppleAgent` and `SetAgent`
    also decode the observations for you.

    Attributes:
        task: What a learner may know of the environment, as given to `reset`.
        rng: The agent's own generator, made by `reset`. Draw all randomness from it.
        overridden: Whether some round of this episode was not the agent's own; see `override`.
        problems: The ids of the environments that it can play; by default, any.
        feedbacks: The values of the environment's `feedback` that it can play, or None for any.
        refuses: Those of a set task's `variants` that it cannot play, such as `"weights"`.
        needs_plain_spaces: If True, `run_episode` refuses an environment in which a wrapper changes
            the observations or the actions.
        needs_realizable: If True, `bound` assumes that some hypothesis is never wrong, and a study
            shows it only for such episodes.
        deterministic: If True, it uses no randomness, so a study shows its bound against an
            adaptive adversary too.
        ignores_costs: If True, a report says that it counts mistakes where the costs are unequal.
        ignores_history: If True, a report says that it does not learn from a given `history`.
        trained_beforehand: If True, it is no online learner. A study marks it as such, with the
            number in its attribute `training_steps`.
        revision: A part of the key of a stored run. It is raised when a built-in agent's actions
            change, so that its stored runs are not reused.

    Example:
        >>> from setlearn_agents import VersionSpace
        >>> env = gym.make("AppleTasting-v0", n_items=2, stream=([0, 0], [0, 0]))
        >>> agent = VersionSpace()
        >>> agent.reset(env.unwrapped.task, seed=0)
        >>> observation, _ = env.reset(seed=0)
        >>> agent.act(observation)
        1
        >>> observation, reward, *_ = env.step(1)
        >>> agent.learn(observation, reward)
        >>> agent.act(observation)  # it now knows that item 0 is bad
        0
    """

    problems: ClassVar[tuple[str, ...]] = ANY_PROBLEM
    revision: ClassVar[int] = 0
    trained_beforehand = False
    feedbacks: ClassVar[tuple[str, ...] | None] = None
    refuses: ClassVar[tuple[str, ...]] = ()
    needs_realizable: ClassVar[bool] = False
    deterministic: ClassVar[bool] = False
    ignores_costs: ClassVar[bool] = False
    ignores_history: ClassVar[bool] = False
    needs_plain_spaces: ClassVar[bool] = False
    overridden = False

    # A class whose `act` sets this to True declares it False. None: it does not keep track.
    _in_round: bool | None = None
    _called: ClassVar[str] = ""  # in messages, if users know it by another name than its class's
    _wrapped_actions: gym.Space[Any] | None = None

    def reset(self, task: Any, seed: int | None = None) -> None:
        """Forget everything and get ready for an episode. It ends by calling `start`.

        Args:
            task: What a learner may know of the environment: `env.unwrapped.task`.
            seed: The seed of the agent's own generator, `self.rng`, or None for a random one. Given
                the environment's seed, that generator still repeats none of its numbers.

        Raises:
            InputError: If the agent cannot play this problem, its kind of feedback or its variant.
            LimitError: If the task is too large for the agent.
        """
        name = self._called or type(self).__name__
        if not isinstance(task, Task):
            raise InputError(f"{name}.reset needs env.unwrapped.task, not {task!r}")
        if task.problem not in self.problems:
            raise InputError(f"{name} plays {' or '.join(self.problems)}, not {task.problem}")
        feedback = getattr(task, "feedback", None)
        if self.feedbacks and feedback not in self.feedbacks:
            wanted = " or ".join(map(repr, self.feedbacks))
            raise InputError(f"{name} needs feedback={wanted}, not {feedback!r}")
        for variant in getattr(task, "variants", ()):
            if variant in self.refuses:
                raise InputError(f"{name}'s rule holds only for the default {variant}")
        self.task: Any = task
        self.rng = own_generator(seed)
        self.overridden = False
        self._in_round = type(self)._in_round
        self.start()

    def start(self) -> None:
        """Set up the state for a new episode. `reset` calls it once `task` and `rng` are in place.

        Raises:
            InputError: If the agent cannot play this task.
        """

    def wrap_env(self, env: gym.Env[Any, Any]) -> gym.Env[Any, Any]:
        """Put the environment in the wrappers that this agent needs; by default, none.

        `run_episode` calls this before `reset`. A subclass that adds wrappers returns
        `super().wrap_env(wrapped)`, which notes the action space for `override`.

        Args:
            env: The environment that is to be played.

        Returns:
            The environment on which to call `reset` and `step` for this agent.
        """
        plain = env.action_space == env.unwrapped.action_space
        self._wrapped_actions = None if plain else env.action_space
        return env

    @abstractmethod
    def act(self, observation: Any) -> Any:
        """Choose this round's action.

        Args:
            observation: The latest observation, from the environment's `reset` or `step`.

        Returns:
            An action for the environment's `step`.
        """

    def override(self, action: Any) -> None:
        """Tell the agent, between `act` and `learn`, that another action is played instead.

        The agent then learns from the round as it really was. An importance-weighted agent, whose
        update needs its own propensity for the action, skips the round. A subclass that remembers
        its action extends this method.

        Args:
            action: The action that the environment gets.

        Raises:
            InputError: If the call is out of turn, or the action is outside the action space.
        """
        self._check_override(action)
        self.overridden = True

    def learn(self, observation: Any, reward: float) -> None:
        """Learn from what the environment's `step` returned for the last action.

        Args:
            observation: The next observation, which holds the round's feedback.
            reward: The reward that came with it.
        """
        if self._in_round:
            self._in_round = False

    def bound(self) -> float | None:
        """A theorem's bound on the expected regret for this task, or None if there is no number.

        Call it after `reset`. For apples it counts mistakes, whatever they cost.
        """
        return None

    def _check_override(self, action: Any) -> None:
        name = f"{self._called or type(self).__name__}.override"
        task = getattr(self, "task", None)
        space = None if is_beneath() else self._wrapped_actions
        out_of_turn = self._in_round is False and not is_beneath()
        # A class with a `reset` of its own may never take up the task.
        if out_of_turn or (task is None and type(self).reset is Agent.reset):
            raise InputError(f"{name} came out of turn: call it between act and learn")
        if space is None and isinstance(task, Task):
            space = task.action_space()
        if space is not None and not in_space(action, space):
            raise wrong(f"the action of {name}", action, f"in the action space, {space}")


def check_methods(name: str, agent: object) -> None:
    missing = [method for method in ("reset", "act", "learn") if not hasattr(agent, method)]
    if missing:
        raise InputError(f"the agent {name} lacks {', '.join(missing)}; see setlearn_agents.Agent")


def pass_override(agent: Any, action: Any) -> bool:
    """Tell an agent that may be no `Agent`, and return whether its episode is no longer its own."""
    if hasattr(agent, "override"):
        agent.override(action)
    return getattr(agent, "overridden", True)


def override_beneath(agent: Any, action: Any) -> None:
    """Tell an agent of an action that was changed inside its own wrappers, and is in no view."""
    token = _beneath.set(True)
    try:
        pass_override(agent, action)
    finally:
        _beneath.reset(token)


def is_beneath() -> bool:
    """Whether the override that is under way comes from `override_beneath`."""
    return _beneath.get()


def in_space(action: Any, space: gym.Space[Any]) -> bool:
    """As Gymnasium's `contains`, but NumPy's booleans and floats of any precision count too."""
    try:
        if isinstance(space, gym.spaces.Box):
            action = np.asarray(action, dtype=space.dtype)
        return (bool(action) if isinstance(action, np.bool_) else action) in space
    except (TypeError, ValueError, OverflowError):
        return False


def own_generator(seed: int | None) -> np.random.Generator:
    """Even with the environment's own seed, this generator repeats none of its numbers."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_OWN_STREAM,)))


def derived_seed(seed: int | None, branch: int = 1) -> int | None:
    """A seed for a learner, from the environment's. Each branch gives another."""
    if seed is None:
        return None
    return int(np.random.SeedSequence(seed, spawn_key=(_OWN_STREAM, branch)).generate_state(1)[0])
