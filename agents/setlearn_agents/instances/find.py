"""`find_worst`: the instance on which an agent does worst, as far as a search can tell."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import numpy as np

from setlearn_agents.algorithms.registry import as_agent, line_up_of, make_agent
from setlearn_agents.core.agent import check_methods
from setlearn_agents.core.driver import Env
from setlearn_agents.core.search_space import SearchSpace
from setlearn_agents.instances.trials import Trials
from setlearn_gym import InputError
from setlearn_gym.checks import counted, flag, whole_number
from setlearn_gym.wrappers.inner import single_env

ROUNDS = 400_000  # of a search, by default, within these episodes:
FEWEST = 100
MOST = 6_000
MAX_EPISODES = 10_000_000


@dataclass(frozen=True, eq=False)
class Find:
    """The worst instance that a search found. The true worst case can be larger.

    Attributes:
        regret: The agent's mean regret on it, over fresh seeds that played no part in the search.
        low: The lower end of the 95% confidence interval of that mean. It is NaN if the seeds all
            agree, unless the instance is a fixed stream and the agent is `deterministic`.
        high: The upper end of that interval.
        description: The instance in words.
        arguments: The keyword arguments with which `gym.make(env_id, **arguments)` makes it.
    """

    regret: float
    low: float
    high: float
    description: str
    arguments: dict[str, Any] = field(repr=False)


def find_worst(
    env_id: str,
    agent: Any,
    *,
    realizable: bool = True,
    episodes: int | None = None,
    seed: int = 0,
    **arguments: Any,
) -> Find:
    """Search for the instance on which an agent has the largest expected regret.

    A find is a lower bound on the worst case: the search tries a battery of instances, and then
    mutates the worst. It varies the stream, the target, the noise and what is available, unless
    `arguments` fix them. On a table it varies the order of the rows (apples) or the labels (sets).
    An apple agent that states its `accept_probability` is scored by each round's expected loss.

    An instance on which the agent raises an error is passed over, with a warning. If it raises on
    every instance, so does this function.

    Args:
        env_id: `AppleTasting-v0`, `PrecisionRecallSet-v0`, or a problem of your own whose `LineUp`
            has `instances`.
        agent: A name, or any agent, as a black box. Give an SB3 model as a `ModelAgent`.
        realizable: Whether to keep to instances on which some hypothesis is never wrong.
        episodes: The search's budget of episodes. With None it is as many as make 400,000 rounds,
            from 100 to 6,000, or 50 against an online SB3 learner. The find is then measured on a
            tenth as many fresh seeds, from 20 to 300.
        seed: The seed of the search. The same seed gives the same find.
        **arguments: The environment's arguments. Its class, size and horizon stay as they are.

    Returns:
        The worst instance found, with the agent's regret on it and the arguments that make it.

    Raises:
        InputError: If the problem has no search, an argument is wrong, or the agent cannot play.

    Example:
        >>> found = find_worst("AppleTasting-v0", "bayes", n_items=16, horizon=50)
        >>> found.regret, len(found.arguments["stream"][0])
        (50.0, 50)
    """
    player: Any = make_agent(agent) if isinstance(agent, str) else as_agent(agent)
    if isinstance(player, type):
        player = player()
    online = hasattr(player, "run") and not hasattr(player, "act")
    if not online:
        check_methods(type(player).__name__, player)

    def make(given: dict[str, Any]) -> Env:
        return gym.make(env_id, disable_env_checker=True, **given)

    space = space_of(make(arguments), arguments, flag("realizable", realizable))
    space.check(player)
    if episodes is None:
        episodes = default_episodes(space, online)
    episodes = whole_number("episodes", episodes, limit=MAX_EPISODES)
    rng = np.random.default_rng(whole_number("seed", seed, least=0))
    trials = Trials(space, make, player)
    found = trials.worst(episodes, rng)
    if trials.errors:
        warnings.warn(
            f"the agent raised in {counted(trials.errors, 'episode')}, which the search passed "
            f"over; first {type(trials.first_error).__name__}: {trials.first_error}",
            stacklevel=2,
        )
    return Find(
        *trials.measure(found, episodes, rng), space.describe(found), space.arguments(found)
    )


def space_of(env: Env, arguments: Mapping[str, Any], realizable: bool) -> SearchSpace:
    inner = single_env(env, "the search for a worst case")
    instances = line_up_of(inner.task).instances
    if instances is None:
        raise InputError(
            f"{inner.task.problem} has no search for its worst case: its LineUp gives no instances"
        )
    registered = inner.spec.kwargs if inner.spec else {}  # those that the id brings are fixed too
    return instances(inner.game, {**registered, **arguments}, realizable)


def default_episodes(space: SearchSpace, online: bool) -> int:
    """A learner of Stable-Baselines3 takes some hundred times as long for an episode."""
    if online:
        return FEWEST // 2
    return min(max(ROUNDS // space.game.task.horizon, FEWEST), MOST)
