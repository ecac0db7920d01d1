"""optimistic-logistic beside Vowpal Wabbit, on the same shuffles of real tables."""

import gymnasium as gym
import numpy as np
import vowpalwabbit
from scipy import stats

from harness import rates, report
from setlearn_agents import AlwaysOne, AlwaysZero, AppleAgent, OptimisticLogistic, run_episode
from setlearn_gym import APPLES
from tables import HELD_OUT, SEEN, SIX, load

SEEDS = range(10)


class VowpalWabbit(AppleAgent):
    """A contextual bandit with two actions, whose cost is minus the reward."""

    def __init__(self, exploration):
        self.exploration = exploration

    def start(self):
        self.model = vowpalwabbit.Workspace(f"--cb_explore_adf -q sa --quiet {self.exploration}")

    def decide(self, item):
        pairs = (f"f{index}:{value:.5g}" for index, value in enumerate(self.features.tolist()))
        self.lines = ["shared |s " + " ".join(pairs), "|a discard", "|a taste"]
        chances = self.model.predict(self.lines)
        self.choice = int(self.rng.random() < chances[1])
        self.chance = chances[self.choice]
        return self.choice

    def learn(self, observation, reward):
        self.lines[1 + self.choice] = f"0:{-reward}:{self.chance} {self.lines[1 + self.choice]}"
        self.model.learn(self.lines)


AGENTS = {
    "ours": OptimisticLogistic(),
    "no restart": OptimisticLogistic(restart=False),
    "forgetting": OptimisticLogistic(forgetting=True),
    "squarecb": VowpalWabbit("--squarecb"),
    "epsilon": VowpalWabbit("--epsilon 0.05"),
    "always-1": AlwaysOne(),
    "always-0": AlwaysZero(),
}


def mistakes(name, order="shuffle"):
    env = gym.make(APPLES, data=load(name), order=order)
    runs = {
        label: np.array([run_episode(env, agent, seed).mistakes for seed in SEEDS])
        for label, agent in AGENTS.items()
    }
    rival = min(runs["squarecb"], runs["epsilon"], key=np.mean)
    gaps = runs["ours"] - rival
    margin = stats.t.ppf(0.975, len(gaps) - 1) * stats.sem(gaps)
    means = "".join(f"{run.mean():>12,.1f}" for run in runs.values())
    verdict = "met" if gaps.mean() <= margin else "MISSED"
    print(f"{name:<14}{means}   {gaps.mean():+.1f} ± {margin:.1f}: {verdict}", flush=True)
    return runs, runs["ours"].mean() / rival.mean()


def main():
    print(f"{'mistakes':<14}{''.join(f'{label:>12}' for label in AGENTS)}   ours - the better VW")
    for group, names in {"the six tables": SIX, "six more": SEEN, "six held out": HELD_OUT}.items():
        ratios = [mistakes(name)[1] for name in names]
        report(f"ours / the better VW, geometric mean on {group}", stats.gmean(ratios), at_most=0.9)

    print("In file order:")
    runs, _ = mistakes("spam7", order="file")
    report("spam7 in file order, default", runs["ours"].mean(), at_most=195)
    report("spam7 in file order, forgetting", runs["forgetting"].mean(), at_most=250)

    env = gym.make(APPLES, data=load("credit"))
    rounds = env.unwrapped.task.horizon
    jobs = {
        label: (lambda _, label=label: run_episode(env, AGENTS[label], 0), rounds)
        for label in ("ours", "squarecb")
    }
    speed = rates(jobs)
    report("rounds a second on credit, ours / VW", speed["ours"] / speed["squarecb"], at_least=1)


if __name__ == "__main__":
    main()
