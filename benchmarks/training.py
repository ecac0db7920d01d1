"""Policies trained across episodes, on held-out targets and on more items than they trained on.

It also measures the share of PPO's time that goes to the environment, and draws the figures of
docs/theory-against-rl.md in the given folder, or else in results/.
"""

import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
from joblib import Parallel, delayed
from stable_baselines3 import PPO

from harness import INPUTS, report, seconds
from setlearn_agents import make_agent, run_episode
from setlearn_agents.algorithms.registry import LINE_UPS
from setlearn_agents.output.drawing import GREY, canvas, encode, legend_below, style
from setlearn_agents.rl import ItemwisePolicy, ModelAgent, make_batch_env, train
from setlearn_agents.rl.training import NUM_ENVS, POLICIES, UPDATES
from setlearn_gym import APPLES, SETS

GAME = {"n_items": 16, "horizon": 50}
RIVALS = {APPLES: "version-space", SETS: "min-consistent"}
SEEDS = (0, 1, 2)  # of the training


def environment_share(env_id, policy):
    env, spent = make_batch_env(env_id, NUM_ENVS, regret=True, **GAME), []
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


def mean_regret(env_id, agent, episodes, **arguments):
    env = gym.make(env_id, **GAME | arguments)
    agent = make_agent(agent) if isinstance(agent, str) else agent
    return np.mean([run_episode(env, agent, seed).regret for seed in range(episodes)])


def trial(env_id, policy, seed):
    start = time.process_time()
    steps = LINE_UPS[env_id].training_steps // (5 if policy == "recurrent" else 1)  # LSTMs are slow
    training = train(env_id, policy=policy, steps=steps, seed=seed, **GAME)
    minutes = (time.process_time() - start) / 60
    ours, theirs = (
        mean_regret(env_id, agent, 400, targets=training.held_out_targets)
        for agent in (ModelAgent(training.model), RIVALS[env_id])
    )
    return {"minutes": minutes, "regret": ours, "rival": theirs, "curve": training.curve}


def on_more_items(env_id):
    """The policies of inputs.py, which were trained on 16 items."""
    paths = sorted(INPUTS.glob("apples-*.zip" if env_id == APPLES else "sets-*.zip"))
    wider = [mean_regret(env_id, ModelAgent(path), 400, n_items=64) for path in paths]
    report(f"{env_id}, 64 items: itemwise, trained on 16 {np.round(wider, 2)}", np.mean(wider))
    for name in ("bayes", RIVALS[env_id]):
        report(f"{env_id}, 64 items: {name}", mean_regret(env_id, name, 400, n_items=64))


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


def held_out(env_id):
    done = iter(Parallel(2)(delayed(trial)(env_id, p, seed) for p in POLICIES for seed in SEEDS))
    trials = {policy: [next(done) for _ in SEEDS] for policy in POLICIES}
    for policy, found in trials.items():
        print(env_id, policy, *(f"{t['regret']:.2f} against {t['rival']:.2f};" for t in found))
        ratio = sum(t["regret"] for t in found) / sum(t["rival"] for t in found)
        most = 1.25 if policy == "itemwise" else None
        report(f"{env_id}, {policy}: held-out regret / {RIVALS[env_id]}'s", ratio, at_most=most)
        report(f"{env_id}, {policy}: minutes", max(t["minutes"] for t in found), at_most=5)
    folder = Path(sys.argv[1] if sys.argv[1:] else "results")
    folder.mkdir(exist_ok=True)
    draw(env_id, trials, folder / f"learning-{env_id}.png")


def main():
    for env_id in RIVALS:
        for name, policy in (("MLP", "MlpPolicy"), ("itemwise", ItemwisePolicy)):
            share = 100 * environment_share(env_id, policy)
            report(f"{env_id}, {name}: % of PPO's time in the environment", share, at_most=10)
    for env_id in RIVALS:
        on_more_items(env_id)
        held_out(env_id)


if __name__ == "__main__":
    main()
