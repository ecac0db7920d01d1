"""Whether a seed can change a regret. Where it cannot, one run gives the exact figure."""

from typing import Any

import gymnasium as gym

from setlearn_agents.algorithms.apples.constant import AlwaysOne, AlwaysZero
from setlearn_agents.algorithms.apples.fixed import Fixed
from setlearn_agents.core.driver import Env, prepare_episode
from setlearn_agents.core.traits import Traits
from setlearn_gym.wrappers.layers import layers


def ignores_seed(env: Env, agent: Any) -> bool:
    """It may reset the agent."""
    if not all(isinstance(layer, gym.wrappers.OrderEnforcing) for layer in layers(env)):
        return False
    inner: Any = env.unwrapped
    if type(agent) in (AlwaysOne, AlwaysZero, Fixed):
        return inner.game.seed_decides in ("nothing", "order")
    if inner.game.seed_decides != "nothing" or Traits(agent).runs_own_loop:
        return False
    prepare_episode(env, agent, 0)  # which guard a guarded agent has depends on the task
    return _is_deterministic(agent)


def _is_deterministic(agent: Any) -> bool:
    """A guard's `deterministic` speaks of the guard alone."""
    if not Traits(agent).deterministic:
        return False
    return not hasattr(agent, "agent") or _is_deterministic(agent.agent)
