"""The line-up of `AppleTasting-v0`."""

from gymnasium.wrappers import FilterObservation, FlattenObservation

from setlearn_agents.line_up import Env, LineUp, Settings, View, one_hot
from setlearn_agents.prior import yardsticks


def _agents(arguments: Settings) -> list[str]:
    return ["version-space" if arguments.get("data") is None else "optimistic-logistic", "exp4at"]


def _item(env: Env, algorithm: str) -> Env:
    n_items = env.get_wrapper_attr("task").n_items
    return one_hot(env, "item", n_items, f"{algorithm} has a unit for each item, but n_items")


def _features(env: Env, algorithm: str) -> Env:
    """With a table, a row's number is no feature."""
    return FlattenObservation(FilterObservation(env, ["features"]))


ITEM = View(_item, {"dqn": {"learning_rate": 0.03}})
FEATURES = View(_features, {"dqn": {"learning_rate": 0.001}})

LINE_UP = LineUp(
    nickname="apples",
    agents=_agents,
    yardsticks=yardsticks,
    constants=("always-1", "always-0"),
    views=lambda task: {"features": FEATURES} if task.n_features else {"item": ITEM},
    rival="version-space",
    # A taste pays later too, by what it shows. Without a future the policy stops exploring.
    training={"gamma": 1.0, "gae_lambda": 0.6, "ent_coef": 0.01, "n_epochs": 2},
    training_steps=500_000,
)
