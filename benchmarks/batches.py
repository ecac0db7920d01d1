"""Networks that are played in batches, and rollouts: for docs/performance.md.

Name some of its parts to run only those.
"""

import sys
from functools import partial

import gymnasium as gym
import torch
from stable_baselines3 import PPO

from harness import in_fresh_process, rates, report, seconds
from setlearn_agents import compare, find_worst, make_agent, rollouts, run_episode
from setlearn_agents.rl import ModelAgent, make_batch_env
from setlearn_gym import APPLES, SETS
from setlearn_gym.wrappers import vector

GAME = {"n_items": 16, "horizon": 50}


class OneByOne(ModelAgent):
    """A subclass with an `act` of its own is not batched."""

    def act(self, observation):
        return super().act(observation)


def trained(env_id):
    torch.set_num_threads(1)
    envs = make_batch_env(env_id, 16, **GAME)
    return PPO("MlpPolicy", envs, n_steps=100, batch_size=400, seed=0, device="cpu").learn(32_000)


def bare_loop(env_id, model, episodes):
    envs = vector.FeedbackHistory(gym.make_vec(env_id, episodes, **GAME))
    observations, _ = envs.reset(seed=0)
    for _ in range(GAME["horizon"]):
        observations, *_ = envs.step(model.predict(observations, deterministic=True)[0])


def study(env_id, model, seeds):
    compare(env_id, {"model": ModelAgent(model)}, seeds, **GAME)


def ten_times(job, seeds):
    """A single short run can fall between two of Python's full garbage collections."""
    for _ in range(10):
        job(seeds // 10)


def studies():
    for env_id, most in ((APPLES, 35), (SETS, None)):
        model = trained(env_id)
        played = partial(study, env_id, model)
        bare = partial(ten_times, partial(bare_loop, env_id, model))
        jobs = {"bare": bare, "few": partial(ten_times, played), "many": played}
        rate = rates({what: (job, 10_000) for what, job in jobs.items()}, repeats=3)
        ratio = rate["bare"] / rate["few"]
        report(f"{env_id}: compare of 1,000 seeds / a bare loop", ratio, at_most=most)
        report("10,000 seeds / 1,000", 10 * rate["few"] / rate["many"], at_most=11)


def memory():
    for seeds in (2_000, 50_000):
        _, peak = in_fresh_process(partial(compare, **GAME), APPLES, ["always-1"], seeds)
        report(f"the two constants on {seeds:,} seeds: peak memory in GB", peak)


def searches():
    model = trained(APPLES)
    for seed in range(2):
        finds = []

        def search(agent, seed=seed, finds=finds):
            finds.append(find_worst(APPLES, agent, seed=seed, **GAME).regret)

        alone, together = (seconds(search, kind(model)) for kind in (OneByOne, ModelAgent))
        report(f"search {seed}: one by one / in batches", alone / together, at_least=5)
        report(f"its find, where one by one finds {finds[0]:g}", finds[1], at_least=finds[0])


def play(name, episodes):
    env = gym.make(APPLES, **GAME)
    agent = make_agent(name)
    for seed in range(episodes):
        run_episode(env, agent, seed)


def recording():
    for name in ("bayes", "version-space"):
        record = partial(rollouts, APPLES, name, **GAME)
        jobs = {"play": partial(play, name), "plain": record}
        jobs["FeedbackHistory"] = partial(record, wrappers=["FeedbackHistory"])
        rate = rates({what: (job, 10_000) for what, job in jobs.items()}, repeats=2)
        for what in ("plain", "FeedbackHistory"):
            ratio = rate["play"] / rate[what]
            report(f"10,000 rollouts of {name}, {what} / playing them", ratio, at_most=1.5)


PARTS = (studies, memory, searches, recording)

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
