"""Policies trained across episodes, beside the theory agents on held-out targets.

It also measures the share of PPO's time that goes to the environment, and draws the figures of
docs/theory-against-rl.md if given a folder.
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
from setlearn_agents.registry import LINE_UPS
from setlearn_agents.report.drawing import GREY, canvas, encode, legend_below, style
from setlearn_agents.rl import ItemwisePolicy, ModelAgent, OnlineLearner, make_batch_env, train
from setlearn_agents.rl.training import COPIES, POLICIES, UPDATES
from setlearn_gym import APPLES, SETS

GAME = {"n_items": 16, "horizon": 50}
RIVALS = {APPLES: "version-space", SETS: "min-consistent"}
SEEDS, EPISODES = (0, 1, 2), range(400)


def environment_share(env_id, policy):
    env, spent = make_batch_env(env_id, COPIES, regret=True, **GAME), []
    step = env.step

    def timed_step(actions):
        start = time.perf_counter()
        result = step(actions)
        spent.append(time.perf_counter() - start)
        return result

    env.step = timed_step
    total = seconds(
        PPO(policy, env, device="cpu", **UPDATES | LINE_UPS[env_id].training).learn, 48_000
    )
    return sum(spent) / total


def trial(env_id, policy, seed):
    start = time.perf_counter()
    fifths = 2 if policy == "recurrent" else 5  # an LSTM's steps are slow
    steps = LINE_UPS[env_id].training_steps * fifths // 5
    training = train(env_id, policy=policy, steps=steps, seed=seed, **GAME)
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


def draw(env_id, trials, path):
    with canvas(5, 4.4) as sheet:
        axes, entries = sheet.add_subplot(title=env_id, ylim=(0, 20)), []
        for index, (policy, found) in enumerate(trials.items()):
            curve = sum(one["curve"] for one in found) / len(found)
            (line,) = axes.plot(curve["steps"] / 1000, curve["held_out"], **style(index))
            entries.append((line, policy))
        level = np.mean([one["rival"] for one in found])
        entries.append((axes.axhline(level, color=GREY, linestyle="--"), RIVALS[env_id]))
        axes.set(xlabel="thousands of training steps", ylabel="mean regret on held-out targets")
        legend_below(axes, entries)
        path.write_bytes(encode(sheet))


def across_episodes(env_id):
    done = iter(Parallel(2)(delayed(trial)(env_id, p, seed) for p in POLICIES for seed in SEEDS))
    trials = {policy: [next(done) for _ in SEEDS] for policy in POLICIES}
    for policy, found in trials.items():
        print(env_id, policy, *(f"{t['regret']:.2f} against {t['rival']:.2f};" for t in found))
        ratio = sum(t["regret"] for t in found) / sum(t["rival"] for t in found)
        most = 1.25 if policy == "itemwise" else None
        report(f"{env_id}, {policy}: held-out regret / {RIVALS[env_id]}'s", ratio, at_most=most)
        report(f"{env_id}, {policy}: minutes", max(t["minutes"] for t in found), at_most=5)
    if sys.argv[1:]:
        draw(env_id, trials, Path(sys.argv[1], f"learning-{env_id}.png"))


def main():
    for env_id in RIVALS:
        for name, policy in (("MLP", "MlpPolicy"), ("itemwise", ItemwisePolicy)):
            share = 100 * environment_share(env_id, policy)
            report(f"{env_id}, {name}: % of PPO's time in the environment", share, at_most=10)
    online()
    for env_id in RIVALS:
        across_episodes(env_id)


if __name__ == "__main__":
    main()
