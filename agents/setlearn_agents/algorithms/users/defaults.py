"""The default agents of `ManyUserSet-v0`, and its wrappers for RL."""

from setlearn_agents.algorithms.sets.defaults import hypotheses_for_dqn
from setlearn_agents.core.line_up import Env, LineUp, Settings, View, one_hot


def _agents(arguments: Settings) -> list[str]:
    if arguments.get("feedback") == "precision":
        return ["auto", "random"]
    return ["auto", "per-user", "mixture"]


def _user(env: Env, algorithm: str) -> Env:
    n_users = env.get_wrapper_attr("task").n_users
    env = one_hot(env, "user", n_users, f"{algorithm} has a unit for each user, but users")
    return hypotheses_for_dqn(env, algorithm)


LINE_UP = LineUp(
    nickname="users",
    agents=_agents,
    constants=("everything", "nothing"),
    views=lambda task: {"user": View(_user)},
)
