"""Settings for learning within one episode; docs/theory-against-rl.md says how they were chosen.

SB3's defaults would be no baseline: PPO makes its first update at step 2,048.
"""

from typing import Any

from setlearn_gym import AppleTask
from setlearn_gym.task import Task

_COMMON: dict[str, dict[str, Any]] = {
    "ppo": {"n_steps": 16, "batch_size": 16, "n_epochs": 4},
    "a2c": {"n_steps": 4, "ent_coef": 0.03},
    "dqn": {
        "learning_starts": 10,
        "train_freq": 2,
        "exploration_fraction": 0.1,
        "exploration_final_eps": 0.02,
    },
}

# The learning rate and the hidden layers, by what the learner observes.
TUNED: dict[str, dict[str, tuple[float, list[int]]]] = {
    "items": {"ppo": (0.003, [64, 64]), "a2c": (0.003, [64, 64]), "dqn": (0.03, [64, 64])},
    "features": {"ppo": (0.003, [64, 64]), "a2c": (0.003, [64, 64]), "dqn": (0.001, [64, 64])},
    "sets": {"ppo": (0.1, []), "a2c": (0.1, []), "dqn": (0.0003, [64, 64])},
}


def kind_of(task: Task) -> str:
    if not isinstance(task, AppleTask):
        return "sets"
    return "features" if task.n_features else "items"


def online_settings(name: str, task: Task) -> dict[str, Any]:
    rate, layers = TUNED[kind_of(task)][name]
    # No action changes what comes next, so there is no future to discount.
    settings = {**_COMMON[name], "gamma": 0.0, "learning_rate": rate, "net_arch": layers}
    if name == "ppo" and kind_of(task) == "sets":
        settings["target_kl"] = 5.0  # over many items, the ratio of probabilities would overflow
    if name == "dqn":
        settings["buffer_size"] = min(task.horizon, 100_000)
    return settings
