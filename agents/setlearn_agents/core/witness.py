"""An agent hears of each action that a wrapper plays in its place."""

import copy
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import data_equivalence

from setlearn_agents.core.agent import Agent, override_beneath
from setlearn_agents.core.env_wrappers import Env
from setlearn_gym import InputError
from setlearn_gym.core.single import Step
from setlearn_gym.wrappers.inner import keeps_spaces, single_env
from setlearn_gym.wrappers.layers import foreign_names

WITNESS_REVISION = 1  # in the key of a stored run under wrappers


def witnessed(env: Env, agent: Any) -> Env:
    """The environment, with a witness if an action may change and the agent would want to know."""
    listens = getattr(type(agent), "override", Agent.override) is not Agent.override
    if listens and foreign_names(env) and keeps_spaces(env):
        return _Witness(env, agent)
    return env


class _Witness(gym.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Env, agent: Any) -> None:
        super().__init__(env)
        self._inner = single_env(env, "run_episode")
        self._agent = agent

    def step(self, action: Any) -> Step:
        self._inner.last_step = None
        spare = copy.copy(action)  # a wrapper may change it in place
        observation, reward, terminated, truncated, info = self.env.step(spare)
        played, shown = self._inner.last_step or (action, observation)
        if not np.array_equal(played, action):
            # Wrappers that change both may rename the items, and then nothing was overridden.
            if not data_equivalence(shown, observation):
                raise InputError(
                    f"the wrappers {foreign_names(self.env)} change both the action and the "
                    "observation, so the agent cannot be told what was played: apply them in its "
                    "wrap_env, or change the action in an AgentWrapper that calls override"
                )
            override_beneath(self._agent, played)
        return observation, float(reward), terminated, truncated, info
