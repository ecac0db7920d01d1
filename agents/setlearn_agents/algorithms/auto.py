"""The agent to use: a strong guesser, inside a guard with a proof wherever one applies."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import gymnasium as gym

from setlearn_agents.algorithms.apples.adaptive_logistic import AdaptiveLogistic
from setlearn_agents.algorithms.apples.optimistic_logistic import OptimisticLogistic
from setlearn_agents.algorithms.apples.posterior import Posterior
from setlearn_agents.algorithms.apples.version_space import VersionSpace
from setlearn_agents.algorithms.graphs.exp4g import EXP4G
from setlearn_agents.algorithms.guards.guarded import Guarded
from setlearn_agents.algorithms.sets.census import Census
from setlearn_agents.algorithms.sets.consistent import MinConsistent
from setlearn_agents.algorithms.sets.occupancy import Occupancy
from setlearn_agents.algorithms.sets.probe import Probe
from setlearn_agents.algorithms.users.mixture import Mixture
from setlearn_agents.algorithms.users.per_user import PerUser
from setlearn_agents.core.agent import Agent
from setlearn_agents.core.agent_wrapper import AgentWrapper
from setlearn_gym import APPLES, GRAPHS, SETS, USERS, InputError

_PARTS = (
    *(AdaptiveLogistic, OptimisticLogistic, Posterior, VersionSpace),
    *(Occupancy, Census, MinConsistent, Probe),
    *(Mixture, PerUser, EXP4G, Guarded),
)


class Auto(AgentWrapper):
    """The one to use: a strong guesser for the task, inside a guard with a proof.

    It takes the first agent of its row that can play the task, and puts it in `Guarded`. Where the
    guard refuses the task, that agent plays alone, and `bound()` is None.

    | Task | Agents |
    |---|---|
    | apples | `posterior`; on a class that is too large for it, `version-space` |
    | apples on a table | `adaptive-logistic`, `optimistic-logistic` |
    | sets | `census`; with a hidden available set `min-consistent`, with precision alone `probe` |
    | sets on a table | `occupancy`, and then the same |
    | many users | `mixture`, `per-user` |
    | feedback graphs | `exp4g` |

    Attributes:
        agent: Its choice, after `reset`.

    Example:
        >>> from setlearn_agents import run_episode
        >>> env = gym.make("AppleTasting-v0", n_items=16, noise=0.1, horizon=1000)
        >>> auto = Auto()
        >>> run_episode(env, auto, seed=0).regret < auto.bound() < 107
        True
        >>> auto.agent
        Guarded(agent=Posterior())
    """

    problems = (SETS, APPLES, USERS, GRAPHS)
    revision = sum(part.revision for part in _PARTS)
    needs_plain_spaces = True
    _in_round = False

    def __init__(self) -> None:
        """It has no agent until it knows the task."""

    def reset(self, task: Any, seed: int | None = None) -> None:
        vars(self).pop("agent", None)  # or its traits would be those of the last choice
        Agent.reset(self, task, seed)
        self.agent = _first_that_plays(task, seed)

    def wrap_env(self, env: gym.Env[Any, Any]) -> gym.Env[Any, Any]:
        return Agent.wrap_env(self, env)

    def override(self, action: Any) -> None:
        if "agent" not in vars(self):
            self._check_override(action)
        super().override(action)

    def bound(self) -> float | None:
        """The guard's bound on the expected regret, or None where no guard with one applies.

        Raises:
            InputError: If `reset` has not been called, since the bound depends on the task.
        """
        if "agent" not in vars(self):
            raise InputError("Auto.bound depends on the task, so call reset first")
        return super().bound() if isinstance(self.agent, Guarded) else None


def _first_that_plays(task: Any, seed: int | None) -> Agent:
    """Each guesser is tried in a guard, and then alone."""
    *preferred, last = (agent for alone in _guessers(task) for agent in (Guarded(alone), alone))
    for agent in preferred:
        with suppress(InputError):
            agent.reset(task, seed)
            return agent
    last.reset(task, seed)
    return last


def _guessers(task: Any) -> Iterator[Agent]:
    if task.problem == APPLES:
        if task.n_features:
            yield from (AdaptiveLogistic(), OptimisticLogistic())
        yield from (Posterior(), VersionSpace())
    elif task.problem == SETS:
        if task.table_features is not None:
            yield Occupancy()
        yield from (Census(), MinConsistent(), Probe())
    elif task.problem == USERS:
        yield from (Mixture(), PerUser(), PerUser(MinConsistent), PerUser(Probe))
    else:
        yield EXP4G()
