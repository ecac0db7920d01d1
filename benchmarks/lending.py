"""Money lost on `credit`, and how the learner's and the screener's time grow with the rows."""

import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from harness import report, seconds
from setlearn_agents import AdaptiveLogistic, Greedy, Screener, run_episode
from setlearn_agents.report.statistics import margin
from setlearn_gym import APPLES, Table
from tables import load
from vowpal import AGENTS, EXPLORATIONS, VowpalWabbit, losses

RIVALS = {
    "greedy": AGENTS["greedy"],
    "greedy, scikit-learn": Greedy(LogisticRegression()),
    **{
        f"VW {name}, in {'own' if own else 'mean'} stakes": VowpalWabbit(flags, own)
        for name, flags in EXPLORATIONS.items()
        for own in (False, True)
    },
}


def money(delay, target):
    env = gym.make(APPLES, data=load("credit"), costs=("Amount", "0.15*Amount"), delay=delay)
    lost = {
        name: losses(env, AGENTS[name])
        for name in ("adaptive", "optimistic", "always-1", "always-0")
    }
    lost |= {name: losses(env, agent) for name, agent in RIVALS.items()}
    for name, runs in lost.items():
        print(f"  delay {delay}, {name:<30}{runs.mean():>12,.0f} ± {margin(runs):,.0f}")
    report("the best fixed rule", run_episode(env, AGENTS["always-0"], 0).best_score)
    report(f"money lost by adaptive, delay {delay}", lost["adaptive"].mean(), at_most=target)
    leads = min((lost[name] - lost["adaptive"] for name in RIVALS), key=np.mean)
    report(f"its lead over the best VW or greedy (± {margin(leads):,.0f})", leads.mean(), 0)


def applicants(first, rows):
    """Ten columns of numbers and three of text."""
    rng = np.random.default_rng(first)
    numbers = rng.normal(size=(rows, 10))
    texts = {f"kind{i}": rng.choice(list("abcde"), rows) for i in range(3)}
    good = numbers[:, 0] - numbers[:, 1] ** 2 + rng.logistic(size=rows) > -2
    return pd.DataFrame(numbers).assign(**texts, good=good, loan=first + np.arange(rows))


def replay(rows):
    env = gym.make(APPLES, data=Table.from_frame(applicants(0, rows), "good", drop="loan"))
    return seconds(run_episode, env, AdaptiveLogistic(), 0)


def a_day(rows):
    """From opening the file to the decisions on 1,000 new cases."""
    with tempfile.TemporaryDirectory() as folder:
        path, today = Path(folder, "a.db"), applicants(rows, 1000)
        Screener.create(path, applicants(0, rows), id="loan", label="good")
        return seconds(lambda: Screener(path).decide(today))


def main():
    money(0, 385_000)
    money(200, 400_000)
    report("adaptive: cost of ten times the rows", replay(200_000) / replay(20_000), at_most=10)
    small, large = a_day(10_000), a_day(100_000)
    report("screener: seconds to decide 1,000, with 100,000 outcomes", large, at_most=10)
    report("screener: cost of ten times the outcomes", large / small, at_most=10)


if __name__ == "__main__":
    main()
