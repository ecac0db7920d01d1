"""The default agents of `PrecisionRecallSet-v0`, and its settings for RL."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box
from gymnasium.wrappers import TransformObservation

from setlearn_agents.algorithms.bayes_prior import variants_in, yardsticks
from setlearn_agents.algorithms.sets.instances import Targets
from setlearn_agents.algorithms.sets.rules import RuleActions
from setlearn_agents.core.line_up import Env, LineUp, Settings, View, check_width
from setlearn_gym import SetTask
from setlearn_gym.wrappers import HypothesisActions


def _agents(arguments: Settings) -> list[str]:
    if arguments.get("feedback") == "precision":
        return ["auto", "probe", "reinforce"]
    variants = variants_in(arguments)
    if "hide_available" in variants:
        return ["auto", "min-consistent", "reinforce"]
    agents = ["auto", "min-consistent", "census"]
    if not variants:
        agents += ["april"] if arguments.get("feedback") != "recall" else []
        agents += ["pretrained", "occupancy"] if arguments.get("data") is not None else []
    return agents


def hypotheses_for_dqn(env: Env, algorithm: str) -> Env:
    """For `dqn`, an action for each hypothesis. The other algorithms play sets of items."""
    task = env.get_wrapper_attr("task")
    check_width(task.n_items, f"{algorithm} has a unit for each item, but n_items")
    if algorithm != "dqn":
        return env
    what = f"dqn has an action for each hypothesis, but the size of {task.hypotheses!r}"
    check_width(task.hypotheses.size, what)
    return HypothesisActions(env)


def _as_bandit(env: Env, algorithm: str) -> Env:
    """The best set is the same in every round, so a learner without memory faces a bandit."""
    return hypotheses_for_dqn(_blind(env), algorithm)


def _among_rules(env: Env, algorithm: str) -> Env:
    return _blind(RuleActions(env))


def _blind(env: Env) -> Env:
    return TransformObservation(env, _constant, Box(0, 1, (1,), np.float32))


def _constant(observation: Any) -> Any:
    return np.ones(1, dtype=np.float32)


BANDIT = View(
    _as_bandit,
    {
        # Over many items the ratio of probabilities would overflow, but for target_kl.
        "ppo": {"learning_rate": 0.1, "net_arch": [], "target_kl": 5.0},
        "a2c": {"learning_rate": 0.1, "net_arch": []},
        "dqn": {"learning_rate": 0.0003},
    },
)
RULES = View(
    _among_rules,
    {
        "ppo": {"learning_rate": 0.03, "net_arch": []},
        "a2c": {"learning_rate": 0.03, "net_arch": []},
        "dqn": {"learning_rate": 0.03, "net_arch": []},
    },
    revision=2,
)


def _views(task: SetTask) -> dict[str, View]:
    if task.table_features is None:
        return {"bandit": BANDIT, "rules": RULES}
    return {"rules": RULES, "bandit": BANDIT}


LINE_UP = LineUp(
    nickname="sets",
    agents=_agents,
    instances=Targets,
    yardsticks=yardsticks,
    constants=("everything", "nothing"),
    views=_views,
    rival="min-consistent",
    # Recall draws come whatever is played, so a set is judged by its own round.
    training={"gamma": 0.0, "n_steps": 100, "batch_size": 800, "ent_coef": 0.002},
    training_steps=800_000,
)
