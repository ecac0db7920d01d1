"""Settings for learning within one episode, chosen by a search on other tasks and seeds.

SB3's defaults would be no baseline: PPO makes its first update at step 2,048.
"""

from typing import Any

from setlearn_agents.core.line_up import View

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


def online_settings(name: str, view: View, horizon: int) -> dict[str, Any]:
    # No action changes what comes next, so there is no future to discount.
    settings = {"gamma": 0.0, "learning_rate": 0.003, "net_arch": [64, 64], **_COMMON[name]}
    if name == "dqn":
        settings["buffer_size"] = min(horizon, 100_000)
    return settings | dict(view.tuned.get(name, {}))
