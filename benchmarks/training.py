"""Policies trained across episodes, beside the theory agents on held-out targets.

It also measures the share of PPO's time that goes to the environment, and draws the figure of
docs/theory-against-rl.md if given a file's name.
"""

import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
from joblib import Parallel, delayed
from stable_baselines3 import PPO

from harness import report, seconds
from setlearn_agents import make_agent, run_episode
from setlearn_agents.rl import ModelAgent, OnlineLearner, make_batch_env, train
from setlearn_agents.rl.training import COPIES, SETTINGS
from setlearn_agents.study.drawing import GREY, canvas, encode, legend_below, style
from setlearn_gym import APPLES, SETS

GAME = {"n_items": 16, "horizon": 50}
RIVALS = {APPLES: "version-space", SETS: "min-consistent"}
STEPS = {"itemwise": 500_000, "mlp": 500_000, "recurrent": 200_000}
SEEDS, EPISODES = (0, 1, 2), range(400)


def environment_share(env_id):
    env, spent = make_batch_env(env_id, COPIES, regret=True, **GAME), []
    step = env.step

    def timed_step(actions):
        start = time.perf_counter()
        result = step(actions)
        spent.append(time.perf_counter() - start)
        return result

    env.step = timed_step
    total = seconds(PPO("MlpPolicy", env, device="cpu", **SETTINGS).learn, 160_000)
    return sum(spent) / total


def trial(env_id, policy, seed):
    start = time.perf_counter()
    training = train(env_id, policy=policy, steps=STEPS[policy], seed=seed, **GAME)
    minutes = (time.perf_counter() - start) / 60
    env = gym.make(env_id, targets=training.held_out_targets, **GAME)
    ours, theirs = (
        np.mean([run_episode(env, agent, episode).regret for episode in EPISODES])
        for agent in (ModelAgent(training.model), make_agent(RIVALS[env_id]))
    )
    return {"minutes": minutes, "regret": ours, "rival": theirs, "curve": training.curve}


def online():
    for env_id, theory in (
        (APPLES, ("version-space", "exp4at")),
        (SETS, ("min-consistent", "april")),
    ):
        env = gym.make(env_id, n_items=16, horizon=2000)
        for name in (*theory, "random"):
            regrets = [run_episode(env, make_agent(name), seed).regret for seed in range(10)]
            report(f"{env_id}, online, T = 2,000: {name}", np.mean(regrets))
        most = np.mean(regrets) / 4 if env_id == APPLES else None
        for name in ("ppo", "a2c", "dqn"):
            runs = Parallel(2)(delayed(OnlineLearner(name).run)(env, seed) for seed in range(10))
            report(
                f"{env_id}, online, T = 2,000: {name}",
                np.mean([r.regret for r in runs]),
                at_most=most,
            )


def draw(trials, path):
    with canvas(10, 4.4) as sheet:
        for axes, (env_id, rival) in zip(sheet.subplots(1, 2), RIVALS.items(), strict=True):
            entries = []
            for index, policy in enumerate(STEPS):
                curve = sum(trials[env_id, policy, seed]["curve"] for seed in SEEDS) / len(SEEDS)
                entries.append(
                    (axes.plot(curve["steps"] / 1000, curve["held_out"], **style(index))[0], policy)
                )
            level = np.mean([trials[env_id, "mlp", seed]["rival"] for seed in SEEDS])
            entries.append((axes.axhline(level, color=GREY, linestyle="--"), rival))
            axes.set(title=env_id, xlabel="thousands of training steps", ylim=(0, 20))
            axes.set_ylabel("mean regret on held-out targets")
            legend_below(axes, entries)
        Path(path).write_bytes(encode(sheet))


def main():
    for env_id in RIVALS:
        report(
            f"{env_id}: share of PPO's time in the environment",
            environment_share(env_id),
            at_most=0.1,
        )
    online()
    keys = [(env_id, policy, seed) for env_id in RIVALS for policy in STEPS for seed in SEEDS]
    trials = dict(zip(keys, Parallel(2)(delayed(trial)(*key) for key in keys), strict=True))
    for env_id, policy, _ in keys[:: len(SEEDS)]:
        found = [trials[env_id, policy, seed] for seed in SEEDS]
        print(env_id, policy, *(f"{t['regret']:.2f} against {t['rival']:.2f};" for t in found))
        ratio = sum(t["regret"] for t in found) / sum(t["rival"] for t in found)
        most = 1.25 if policy == "itemwise" else None
        report(f"{env_id}, {policy}: held-out regret / {RIVALS[env_id]}'s", ratio, at_most=most)
        report(
            f"{env_id}, {policy}: minutes on one core", max(t["minutes"] for t in found), at_most=5
        )
    if sys.argv[1:]:
        draw(trials, sys.argv[1])


if __name__ == "__main__":
    main()
