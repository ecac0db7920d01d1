"""The set agents' mean regret, on large intervals and on real tables."""

import gymnasium as gym
import numpy as np

from harness import report
from setlearn_agents import make_agent, run_episode
from setlearn_gym import SETS


def scattered_block(n_items, scatter):
    """A fifth of the items in one block, of which a share is moved to random places outside it."""
    rng, items = np.random.default_rng(0), np.arange(n_items)
    target = (items >= 0.3 * n_items) & (items < 0.5 * n_items)
    moved = round(scatter * target.sum())
    for side in (items[target], items[~target]):
        target[rng.choice(side, moved, replace=False)] ^= True
    return target


def measure(title, targets, **arguments):
    env = gym.make(SETS, **arguments)
    means = {}
    for name in ("everything", "min-consistent", "april", "census"):
        means[name] = np.mean([run_episode(env, make_agent(name), s).regret for s in range(20)])
        target = targets.get(name)
        report(
            f"{title}: {name}", means[name], at_most=target(means) if callable(target) else target
        )


def main():
    from tables import load

    def near_min_consistent(means):
        return 2 * means["min-consistent"] + 10

    for scatter, targets in (
        (0, {"min-consistent": 40, "census": near_min_consistent}),
        (0.1, {"census": -50}),
        (0.3, {"census": -250}),
    ):
        large = {"n_items": 100_000, "target": scattered_block(100_000, scatter), "horizon": 10_000}
        measure(f"100,000 items, {scatter:.0%} scattered", targets | {"april": 200}, **large)
    targets = {"min-consistent": 12, "census": near_min_consistent}
    measure("200 items, realizable", targets, n_items=200, horizon=2000)
    noisy = {"n_items": 200, "target": range(80, 120), "noise": 0.05, "horizon": 5000}
    measure("200 items, noisy", {"april": lambda means: means["everything"] / 10}, **noisy)
    for name, most in (("phishing", -80), ("ames", -100)):
        measure(
            f"{name}, boxes", {"census": most}, data=load(name), hypotheses="boxes", horizon=2000
        )


if __name__ == "__main__":
    main()
