"""A problem's default agents, and the wrappers that RL needs. Each problem's folder has its own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
from gymnasium.wrappers import FilterObservation, FlattenObservation

from setlearn_agents.core.search_space import SearchSpace
from setlearn_gym.checks import choice
from setlearn_gym.limits import check_limit

Env = gym.Env[Any, Any]
Settings = Mapping[str, Any]

MAX_WIDTH = 200_000  # of a network's input or output


def check_width(count: int, what: str) -> None:
    check_limit(count, MAX_WIDTH, what)


def one_hot(env: Env, key: str, count: int, what: str) -> Env:
    """Observe only this key, which has `count` values. `what` names the count in a refusal."""
    check_width(count, what)
    return FlattenObservation(FilterObservation(env, [key]))


def _flattened(env: Env, algorithm: str) -> Env:
    return FlattenObservation(env)


@dataclass(frozen=True)
class View:
    """The observation and action wrappers through which `ppo`, `a2c` and `dqn` learn online.

    Attributes:
        wrap: Given the environment and the algorithm's name, the environment with the spaces that
            the algorithm needs. By default it flattens the observations.
        tuned: For each algorithm, the hyperparameters that differ from those in `rl.settings`.
        revision: A part of a run's key. Raise it for wrappers that replace a problem's default.
    """

    wrap: Callable[[Env, str], Env] = _flattened
    tuned: Mapping[str, Settings] = field(default_factory=dict)
    revision: int = 0


@dataclass(frozen=True)
class LineUp:
    """A problem's default agents and baselines, its settings for RL, and its worst-case search.

    A problem of your own may have one too, as its task's class attribute `line_up`. Below,
    "the arguments" are the environment's, as a mapping.

    Attributes:
        agents: Given the arguments, the names of the default agents: those that a study runs if it
            names none.
        yardsticks: Given the arguments, the names of the Bayes-optimal baselines. They are optional
            agents, left out if they refuse the task. A table shows each agent's gap to them.
        constants: The names of the constant policies, which join every comparison.
        views: Given the task, the observation wrappers for online RL, each a `View` by its name.
            The first is the default.
        rival: The name of the agent with which `setlearn train` compares a trained policy.
        training: PPO's hyperparameters for training a policy across episodes.
        training_steps: The default length of that training, in steps of the environment.
        nickname: The problem's short name in `setlearn list`, such as "apples".
        account: Given the game, the agent and its episode, what the cost report needs of the run,
            as plain JSON; or None for no cost report.
        instances: Given the game, the arguments and whether instances must be realizable, the
            `SearchSpace` in which `find_worst` looks. With None, the problem has no search.
    """

    agents: Callable[[Settings], Sequence[str]] = lambda arguments: ["random"]
    yardsticks: Callable[[Settings], Sequence[str]] = lambda arguments: []
    constants: Sequence[str] = ()
    views: Callable[[Any], Mapping[str, View]] = lambda task: {"flat": View()}
    rival: str = "random"
    training: Settings = field(default_factory=dict)
    training_steps: int = 200_000
    nickname: str = ""
    account: Callable[[Any, Any, Any], dict[str, Any] | None] = lambda game, agent, episode: None
    instances: Callable[[Any, Settings, bool], SearchSpace] | None = None

    def view(self, task: Any, name: str | None = None) -> View:
        """Look up the observation wrappers through which online RL sees a task.

        Args:
            task: The environment's task.
            name: A key of `views(task)`, or None for the first.

        Returns:
            The wrappers, with the hyperparameters that were tuned for them.

        Raises:
            InputError: If no wrappers have that name.
        """
        views = self.views(task)
        return views[next(iter(views)) if name is None else choice("view", name, views)]
