"""The default agents of `AppleTasting-v0`, and its settings for RL."""

from numbers import Real

import numpy as np
from gymnasium.spaces import Box
from gymnasium.wrappers import (
    FilterObservation,
    FlattenObservation,
    TransformObservation,
    TransformReward,
)

from setlearn_agents.algorithms.apples.account import episode_account
from setlearn_agents.algorithms.apples.adaptive_model import MAX_WIDTH
from setlearn_agents.algorithms.apples.instances import search_space
from setlearn_agents.algorithms.bayes_prior import yardsticks
from setlearn_agents.core.line_up import Env, LineUp, Settings, View, one_hot
from setlearn_gym.data import as_table
from setlearn_gym.envs.apples.costs import two_parts


def _agents(arguments: Settings) -> list[str]:
    if arguments.get("data") is None:
        return ["auto", "version-space", "exp4at"]
    narrow = len(as_table(arguments["data"]).feature_names) <= MAX_WIDTH
    learners = ["auto", "adaptive-logistic"] if narrow else ["auto"]
    learners += ["optimistic-logistic", "greedy"]
    return learners if _has_costs(arguments) else [*learners, "exp4at"]


def _has_costs(arguments: Settings) -> bool:
    """Whether counting mistakes, as `exp4at` does, would miss the point."""
    one, other = two_parts(arguments.get("costs", (1, 1)))
    return not (isinstance(one, Real) and isinstance(other, Real) and one == other)


def _item(env: Env, algorithm: str) -> Env:
    n_items = env.get_wrapper_attr("task").n_items
    what = f"{algorithm} has a unit for each item, but n_items"
    return one_hot(_in_mean_costs(env), "item", n_items, what)


def _features(env: Env, algorithm: str) -> Env:
    """With a table, a row's number is no feature."""
    if env.get_wrapper_attr("task").dearest:
        keys = ["features", "costs"]
    else:
        keys = ["features"]
    return FlattenObservation(FilterObservation(_in_mean_costs(env), keys))


def _in_mean_costs(env: Env) -> Env:
    """A network cannot learn from sums of money, so the items' own costs are brought near 1."""
    task = env.get_wrapper_attr("task")
    if not task.dearest:
        return env
    unit = sum(task.costs) / 2
    space = task.observation_space()
    space["costs"] = Box(np.zeros(2), space["costs"].high / unit, dtype=np.float64)
    env = TransformObservation(env, lambda seen: seen | {"costs": seen["costs"] / unit}, space)
    return TransformReward(env, lambda reward: float(reward) / unit)


ITEM = View(_item, {"dqn": {"learning_rate": 0.03}})
FEATURES = View(_features, {"dqn": {"learning_rate": 0.001}})

LINE_UP = LineUp(
    nickname="apples",
    agents=_agents,
    account=episode_account,
    instances=search_space,
    yardsticks=yardsticks,
    constants=("always-1", "always-0"),
    views=lambda task: {"features": FEATURES} if task.n_features else {"item": ITEM},
    rival="version-space",
    # An accept pays later too, by what it shows. Without a future the policy stops exploring.
    training={"gamma": 1.0, "gae_lambda": 0.6, "ent_coef": 0.01, "n_epochs": 2},
    training_steps=500_000,
)
