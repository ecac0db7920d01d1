"""Agents by name, and each problem's default agents."""

import inspect
from collections.abc import Callable
from typing import Any

from setlearn_agents.algorithms.apples.adaptive_logistic import AdaptiveLogistic
from setlearn_agents.algorithms.apples.balanced import Balanced
from setlearn_agents.algorithms.apples.constant import AlwaysOne, AlwaysZero
from setlearn_agents.algorithms.apples.conversion import Conversion
from setlearn_agents.algorithms.apples.counting import Counting
from setlearn_agents.algorithms.apples.defaults import LINE_UP as APPLE_LINE_UP
from setlearn_agents.algorithms.apples.exp4at import EXP4AT
from setlearn_agents.algorithms.apples.exp4at_cover import EXP4ATCover
from setlearn_agents.algorithms.apples.fixed import Fixed
from setlearn_agents.algorithms.apples.full_information import SOA, ConstrainedSOA
from setlearn_agents.algorithms.apples.greedy import Greedy, is_classifier
from setlearn_agents.algorithms.apples.optimistic_logistic import OptimisticLogistic
from setlearn_agents.algorithms.apples.patient import Patient
from setlearn_agents.algorithms.apples.posterior import Posterior
from setlearn_agents.algorithms.apples.version_space import VersionSpace
from setlearn_agents.algorithms.auto import Auto
from setlearn_agents.algorithms.bayes import Bayes
from setlearn_agents.algorithms.graphs.defaults import LINE_UP as GRAPH_LINE_UP
from setlearn_agents.algorithms.graphs.exp4g import EXP4G
from setlearn_agents.algorithms.guards.guarded import Guarded
from setlearn_agents.algorithms.sets.defaults import LINE_UP as SET_LINE_UP
from setlearn_agents.algorithms.sets.names import SET_AGENTS
from setlearn_agents.algorithms.uniform import Random
from setlearn_agents.algorithms.users.defaults import LINE_UP as USER_LINE_UP
from setlearn_agents.algorithms.users.mixture import Mixture
from setlearn_agents.algorithms.users.per_user import PerUser
from setlearn_agents.core.agent import Agent, check_methods
from setlearn_agents.core.line_up import LineUp
from setlearn_agents.core.loading import load
from setlearn_gym import APPLES, GRAPHS, SETS, USERS, InputError
from setlearn_gym.checks import read_flags
from setlearn_gym.task import Task

AGENTS: dict[str, type[Agent]] = {
    "auto": Auto,
    **SET_AGENTS,
    "exp4at": EXP4AT,
    "exp4at-cover": EXP4ATCover,
    "soa": SOA,
    "constrained-soa": ConstrainedSOA,
    "conversion": Conversion,
    "version-space": VersionSpace,
    "counting": Counting,
    "patient": Patient,
    "balanced": Balanced,
    "posterior": Posterior,
    "adaptive-logistic": AdaptiveLogistic,
    "optimistic-logistic": OptimisticLogistic,
    "greedy": Greedy,
    "always-1": AlwaysOne,
    "always-0": AlwaysZero,
    "per-user": PerUser,
    "mixture": Mixture,
    "exp4g": EXP4G,
    "bayes": Bayes,
    "random": Random,
}
GUARDED = "guarded"
FIXED = "fixed"
# Those that cannot be made without an argument.
OTHER_AGENTS: dict[str, type[Agent]] = {GUARDED: Guarded, FIXED: Fixed}
ONLINE_RL = ("ppo", "a2c", "dqn")
MODEL_REVISION = 1  # `ModelAgent`'s, which a study must know without importing torch
LINE_UPS = {SETS: SET_LINE_UP, APPLES: APPLE_LINE_UP, USERS: USER_LINE_UP, GRAPHS: GRAPH_LINE_UP}


def line_up_of(task: Task) -> LineUp:
    return getattr(task, "line_up", None) or LINE_UPS.get(task.problem, LineUp())


def make_agent(name: str, **params: Any) -> Agent:
    """Make an agent from its name.

    Args:
        name: A name that `setlearn list` shows, such as `"exp4at"`, or `module:Class` for an agent
            of your own. A scikit-learn or river classifier that is named so is put in `Greedy`.
        **params: The arguments of the agent's constructor. For `"guarded"`, `agent` may be a name.

    Returns:
        A new agent, which has yet to be reset.

    Raises:
        InputError: If the name is unknown or cannot be imported, or a parameter is unknown or out
            of range. Also for `ppo`, `a2c` and `dqn`, which run their own loop: give those names
            to `compare`.

    Example:
        >>> make_agent("april", delta=0.1)
        APRIL(delta=0.1)
    """
    return build_agent(name, find_agent(name), params)


def build_agent(name: str, factory: Callable[..., Agent], params: dict[str, Any]) -> Agent:
    signature = inspect.signature(factory)
    try:
        signature.bind(**params)
    except TypeError as error:
        known = ", ".join(signature.parameters) or "no parameters"
        raise InputError(f"the agent {name}: {error}; it takes {known}") from None
    agent: Agent = as_agent(factory(**read_flags(signature.parameters, params)))
    check_methods(name, agent)
    return agent


def guarded(agent: Any, realizable: bool = False, randomized: bool = False) -> Agent:
    """`Guarded`, around an agent that may be given by its name."""
    inner = make_agent(agent) if isinstance(agent, str) else as_agent(agent)
    return Guarded(inner, realizable, randomized)


def as_agent(made: Any) -> Any:
    """A classifier plays as `greedy`."""
    if is_classifier(made) and not hasattr(made, "act"):
        return Greedy(made)
    return made


def find_agent(name: str) -> Callable[..., Agent]:
    if name == GUARDED:
        return guarded
    built_in = (AGENTS | OTHER_AGENTS).get(name)
    if built_in:
        return built_in
    if name in ONLINE_RL:
        raise InputError(f"{name} is no Agent, since Stable-Baselines3 owns its loop; use compare")
    module, _, attribute = str(name).partition(":")
    if not (all(part.isidentifier() for part in module.split(".")) and attribute):
        known = ", ".join([*AGENTS, *OTHER_AGENTS, *ONLINE_RL])
        raise InputError(f"unknown agent {name!r}; use one of {known}, or module:Class")
    factory: Callable[..., Agent] = load("agent", name)
    if not callable(factory):
        raise InputError(f"the agent {name} is {factory!r}, not a class")
    return factory
