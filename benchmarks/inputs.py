"""What the study files here read: trained policies, and tables that we may not bundle.

They go to results/inputs. A policy that is there is kept; delete it to train it again.
"""

import time

import numpy as np
import pandas as pd

import tables
from harness import INPUTS, report
from setlearn_agents.algorithms.registry import LINE_UPS
from setlearn_gym import APPLES, SETS

GAME = {"n_items": 16, "horizon": 50, "held_out": 0}
SEEDS = (0, 1, 2)  # of the training; its settings were chosen on 100..102
POLICIES = {
    "searched": (APPLES, {"worst": True}),
    "apples": (APPLES, {}),
    "sets": (SETS, {"steps": 2 * LINE_UPS[SETS].training_steps}),
}


def write_tables():
    INPUTS.mkdir(parents=True, exist_ok=True)
    for name in tables.NAMES:
        tables.frame(name).to_parquet(INPUTS / f"{name}.parquet")
    tables.movielens().to_csv(INPUTS / "movielens.csv", index=False)
    x = np.random.default_rng(0).normal(size=1000)
    pd.DataFrame({"x": x, "good": x > 0}).to_parquet(INPUTS / "clean-rule.parquet")


def train_policies():
    from setlearn_agents.rl import train

    for name, (env_id, options) in POLICIES.items():
        for seed in SEEDS:
            if not (path := INPUTS / f"{name}-{seed}.zip").exists():
                start = time.process_time()
                train(env_id, seed=seed, **GAME, **options).model.save(path)
                report(f"{path.name}: minutes of training", (time.process_time() - start) / 60)


if __name__ == "__main__":
    write_tables()
    train_policies()
