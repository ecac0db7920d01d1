"""A job as bytes for another process, with the user's code as it is in this one's memory."""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

import cloudpickle

from setlearn_agents.study.agent_spec import AgentSpec
from setlearn_agents.study.environment_spec import EnvironmentSpec
from setlearn_agents.study.plan import Job

T = TypeVar("T")


def pack(spec: AgentSpec | EnvironmentSpec) -> bytes:
    """A worker that imported the user's modules might find other code in their files."""
    registered = cloudpickle.list_registry_pickle_by_value()
    own = {name for key, _ in spec.keys for name in key.own}
    modules = [sys.modules[name] for name in own - registered if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(spec))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def can_travel(spec: AgentSpec | EnvironmentSpec) -> bool:
    if any(key.doubt for key, _ in spec.keys):
        return False
    try:
        return not any(key.own for key, _ in spec.keys) or bool(pack(spec))
    except Exception:  # whatever a user's object raises when it is pickled
        return False


def call_packed(function: Callable[..., T], environment: bytes, agent: bytes, *more: Any) -> T:
    return function(Job(_environment(environment), _agent(agent)), *more)


# Consecutive runs mostly share their environment, and often their agent.
_environment = lru_cache(1)(cloudpickle.loads)
_agent = lru_cache(1)(cloudpickle.loads)
