"""Choose the settings of the online RL baselines, on seeds and tasks that no result reports.

It prints each setting's mean regret on each tuning task, and the setting with the least sum of
regrets. `make bench` leaves it out, since it takes half an hour of one core; name views to
tune only those.
"""

import sys
from itertools import product

import gymnasium as gym
import numpy as np

from setlearn_agents.rl import OnlineLearner
from setlearn_gym import APPLES, SETS
from tables import load

SEEDS = range(1000, 1003)
RATES = {(): (0.003, 0.01, 0.03, 0.1, 0.3, 1.0), (64, 64): (0.0003, 0.001, 0.003, 0.01, 0.03)}


def tasks(kind):
    if kind == "item":
        return [
            gym.make(APPLES, hypotheses=name, n_items=24, horizon=1000)
            for name in ("thresholds", "intervals")
        ]
    if kind == "features":
        return [
            gym.make(APPLES, data=load(name), horizon=850)
            for name in ("swiss-labor", "orange-juice")
        ]
    if kind == "rules":
        return [
            gym.make(SETS, data=load(name), horizon=1000)
            for name in ("breast-cancer", "swiss-labor", "orange-juice")
        ]
    return [
        gym.make(SETS, n_items=24, horizon=1000),
        gym.make(SETS, data="breast-cancer", horizon=1000),
    ]


def mean_regret(learner, env):
    try:
        return np.mean([learner.run(env, seed).regret for seed in SEEDS])
    except ValueError:  # the weights diverged
        return np.inf


def main(views):
    for kind, name in product(views, ("ppo", "a2c", "dqn")):
        envs, totals = tasks(kind), {}
        for layers, rates in RATES.items():
            for rate in rates:
                learner = OnlineLearner(name, view=kind, learning_rate=rate, net_arch=list(layers))
                means = [mean_regret(learner, env) for env in envs]
                totals[rate, layers] = sum(means)
                print(kind, name, rate, list(layers), np.round(means, 1), flush=True)
        print("best:", kind, name, *min(totals, key=totals.get), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["item", "features", "bandit", "rules"])
