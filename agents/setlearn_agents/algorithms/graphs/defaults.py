"""The default agents of `FeedbackGraph-v0`, and its wrappers for RL."""

from setlearn_agents.core.line_up import Env, LineUp, View, one_hot
from setlearn_gym import InputError


def _item(env: Env, algorithm: str) -> Env:
    task = env.get_wrapper_attr("task")
    if task.payments is None:
        raise InputError(
            f"{algorithm} learns from rewards, but on this graph no reward can follow the loss "
            "without showing what the graph hides, so each is 0"
        )
    return one_hot(env, "item", task.n_items, f"{algorithm} has a unit for each item, but n_items")


LINE_UP = LineUp(
    nickname="graphs",
    agents=lambda arguments: ["auto", "exp4g", "random"],
    views=lambda task: {"item": View(_item)},
)
