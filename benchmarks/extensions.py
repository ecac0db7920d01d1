"""The open extensions: slopes on feedback graphs, and the cost of weights and of many users."""

import gymnasium as gym
import numpy as np

from harness import in_fresh_process, rates, report, seconds, stepper
from setlearn_agents import make_agent, run_episode
from setlearn_agents.instances import two_coins
from setlearn_agents.study.report.statistics import log_slope
from setlearn_gym import SETS, USERS


def graphs():
    horizons = (1000, 4000, 16_000)
    for graph in ("full", "bandit", "revealing", "blind"):
        found = [exp4g_regret(two_coins(graph, horizon, 0.5)) for horizon in horizons]
        report(f"exp4g on {graph}, {np.round(found)}: slope", log_slope(horizons, found))


def exp4g_regret(env):
    return np.mean([run_episode(env, make_agent("exp4g"), seed).regret for seed in range(12)])


def weights():
    n = 100_000
    game = {"n_items": n, "target": range(30_000, 50_000), "noise": 0.05, "horizon": 2000}
    weighted = {"weights": np.random.default_rng(0).lognormal(size=n), "score": "f"}
    envs = {"plain": gym.make(SETS, **game), "weighted": gym.make(SETS, **game, **weighted)}
    speed = rates({name: (stepper(env), 2000) for name, env in envs.items()})
    report(
        "weighted F / plain: a step of random actions",
        speed["plain"] / speed["weighted"],
        at_most=3,
    )
    for agent in ("everything", "min-consistent", "census"):
        jobs = {
            name: (lambda _, env=env, agent=agent: run_episode(env, make_agent(agent), 0), 1)
            for name, env in envs.items()
        }
        speed = rates(jobs, 3)
        report(
            f"weighted F / plain: an episode of {agent}",
            speed["plain"] / speed["weighted"],
            at_most=3,
        )


def a_crowd(agent):
    env = gym.make(USERS, users=10_000, n_items=1_000, noise=0.01, horizon=100_000)
    return seconds(run_episode, env, make_agent(agent), 0)


def main():
    graphs()
    weights()
    for agent in ("per-user", "mixture"):
        elapsed, peak = in_fresh_process(a_crowd, agent)
        report(f"10,000 users by 1,000 items, {agent}, in {elapsed:.0f} s: GB", peak, at_most=1)


if __name__ == "__main__":
    main()
