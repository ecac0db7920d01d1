"""Theory, online RL, `pretrained` and the controls: the columns of docs/theory-against-rl.md."""

import time

import gymnasium as gym
import numpy as np

from harness import in_fresh_process, report, seconds
from setlearn_agents import Pretrained, compare, run_episode
from setlearn_agents.registry import ONLINE_RL
from setlearn_agents.report.statistics import margin
from setlearn_gym import APPLES, SETS, Table
from setlearn_gym.data.columns import Numbers

SEEDS = 10
# The recipes' settings were chosen on other seeds of these four, and the others played no part.
TARGETS = {
    "phishing": {"ppo": 0, "reinforce": 10, "pretrained": -40, "occupancy": -40},
    "credit": {"reinforce": 5, "pretrained": 0, "occupancy": 0},
    "ames": {"ppo": -50, "reinforce": -90, "pretrained": -195, "occupancy": -195},
    "recid": {"reinforce": 5, "pretrained": -5, "occupancy": -5},
}
UNSEEN = ("churn", "attrition", "hmda", "default", "loans")
UNSEEN += ("insurance", "college", "wells", "telecom", "arrests")


def regrets(env_id, agents, seeds, **arguments):
    """A column for each agent, and a row for each seed."""
    runs = compare(env_id, agents, seeds, jobs=2, **arguments).runs
    return runs.pivot(index="seed", columns="agent", values="regret")


def on_tables(names):
    from tables import load

    listed = ("min-consistent", "april", "census", *ONLINE_RL, "reinforce", "pretrained")
    agents = {name: name for name in (*listed, "occupancy")}
    agents["fixed action"] = Pretrained(action=(0.5, 4, 0.5, 0.5))
    found = {name: regrets(SETS, agents, SEEDS, data=load(name), horizon=1000) for name in names}
    for name, table in found.items():
        for agent, mean in table.mean().items():
            report(f"{name}: {agent}", mean, at_most=TARGETS.get(name, {}).get(agent))
    return sum(found.values()) / len(found)


def lead(title, table, rival, at_least=None):
    gains = table[rival] - table["pretrained"]
    what = f"{title}: pretrained's lead over {rival} (± {margin(gains.tolist()):.1f})"
    report(what, gains.mean(), at_least=at_least)


def on_listed_classes():
    for env_id, theory in (
        (APPLES, ["version-space", "exp4at"]),
        (SETS, ["min-consistent", "april", "census", "reinforce", "pretrained", "occupancy"]),
    ):
        agents = ["bayes", *theory, "random", *ONLINE_RL]
        means = regrets(env_id, agents, SEEDS, n_items=16, horizon=2000).mean()
        for agent, mean in means.items():
            most = means["random"] / 4 if env_id == APPLES and agent in ONLINE_RL else None
            report(f"{env_id}, 16 items, T = 2,000: {agent}", mean, at_most=most)


def a_million_rows():
    cells = np.random.default_rng(0).normal(size=(30, 1_000_000)).astype(np.float32)
    columns = tuple(Numbers(f"x{i}", column) for i, column in enumerate(cells))
    env = gym.make(SETS, data=Table(columns, cells[:5].sum(axis=0) > 1), horizon=1000)
    return seconds(lambda: run_episode(env, Pretrained(), 0))


def pretraining():
    from setlearn_agents.rl import pretrain

    start = time.process_time()
    pretrain()
    return (time.process_time() - start) / 60


def main():
    four = on_tables(TARGETS)
    lead("four tables", four, "fixed action", at_least=8)
    lead("four tables", four, "occupancy")
    ten = on_tables(UNSEEN)
    for agent, mean in ten.mean().items():
        report(f"ten unseen tables: {agent}", mean)
    for rival in ("census", "fixed action", "occupancy"):
        lead("ten unseen tables", ten, rival, at_least=0 if rival == "census" else None)
    on_listed_classes()
    elapsed, peak = in_fresh_process(a_million_rows)
    report("pretrained on a million rows by 30 columns, peak memory in GB", peak, at_most=2)
    report("pretrained on a million rows by 30 columns, seconds", elapsed)
    report("pretraining, minutes of one core", in_fresh_process(pretraining)[0], at_most=5)


if __name__ == "__main__":
    main()
