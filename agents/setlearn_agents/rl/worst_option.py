"""`train`'s `worst`: whose argument it is, and the tasks that it serves."""

import importlib
import inspect
from collections.abc import Mapping
from typing import Any

import gymnasium as gym
from gymnasium.envs import registration

from setlearn_agents.algorithms.apples.streams import Streams
from setlearn_agents.instances.find import space_of
from setlearn_agents.rl.survivors import check_listable
from setlearn_gym import InputError
from setlearn_gym.envs import AppleGame
from setlearn_gym.wrappers.inner import single_env

SERVES = "worst is for realizable apples only"


class _NotGiven:
    """False, but an environment with a `worst` of its own keeps its default."""

    def __repr__(self) -> str:
        return "False"


NOT_GIVEN: Any = _NotGiven()


def declares_worst(env_id: str) -> bool:
    """Whether the environment has an argument of that name."""
    module, _, name = env_id.rpartition(":")
    if module:
        importlib.import_module(module)
    namespace, stem, version = registration.parse_env_id(name)
    if version is None:
        version = registration.find_highest_version(namespace, stem)
    spec = gym.spec(registration.get_env_id(namespace, stem, version))
    return "worst" in spec.kwargs or "worst" in _parameters(spec.entry_point)


def check_served(env: gym.Env[Any, Any], policy: str, arguments: Mapping[str, Any]) -> None:
    """Refuse, in one line, whatever cannot be trained against the search."""
    inner = single_env(env, "train")
    game = inner.game
    if not isinstance(game, AppleGame):
        raise InputError(f"{SERVES}, not for {inner.task.problem}; train without it")
    if game.table is not None:
        raise InputError(f"{SERVES}, so it cannot take a table (data)")
    if game.noise:
        raise InputError(f"{SERVES}, so it cannot take noise")
    if policy != "itemwise":
        raise InputError(f"worst trains only the policy 'itemwise', not {policy!r}")
    if game.item_costs is not None:
        raise InputError("worst needs the same costs for all items, since itemwise reads none")
    check_listable(game.hypotheses, "worst")
    if not isinstance(space_of(env, arguments, realizable=True), Streams):
        raise InputError(
            "worst chooses the order of the items, so it cannot take weights or stream"
        )
    taken = _parameters(inner.spec.entry_point if inner.spec else type(inner))
    if "stream" not in taken and all(each.kind != each.VAR_KEYWORD for each in taken.values()):
        raise InputError(f"worst replays its finds as stream=, which {type(inner).__name__} lacks")


def _parameters(entry_point: Any) -> Mapping[str, inspect.Parameter]:
    named = isinstance(entry_point, str)
    if named:
        maker = registration.load_env_creator(entry_point)
    else:
        maker = entry_point
    return inspect.signature(maker).parameters if callable(maker) else {}
