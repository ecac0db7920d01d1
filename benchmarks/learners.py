"""auto and the learners in it: their finds beside their bounds, their speed, and a figure."""

import gymnasium as gym
import numpy as np

from harness import ROOT, in_fresh_process, rates, report, seconds
from setlearn_agents import make_agent, run_episode
from setlearn_agents.claims.beyond import narrow_blocks
from setlearn_agents.instances import find_worst
from setlearn_agents.output import drawing
from setlearn_agents.study.report.statistics import half_width, log_slope
from setlearn_gym import APPLES, SETS
from tasks import scattered_block

SEEDS = range(500, 520)  # nothing was chosen on these
HORIZONS = (1000, 4000, 16_000, 64_000)
RANDOM = np.random.default_rng(500).random((2, 12, 10)) < [[[0.5]], [[0.2]]]
CLASSES = {
    "thresholds": {"hypotheses": "thresholds", "n_items": 16},
    "intervals": {"hypotheses": "intervals", "n_items": 8},
    "singletons": {"hypotheses": "singletons", "n_items": 16},
    "a random class": {"hypotheses": RANDOM[0]},
    "a sparse random class": {"hypotheses": RANDOM[1]},
}


def finds():
    """A find has passed its bound only if the low end of its interval has."""
    agents = {APPLES: ("balanced", "auto", "always-1"), SETS: ("thinned-hedge", "auto", "nothing")}
    for env_id, names in agents.items():
        for name in names:
            agent = make_agent(name)
            if name in ("always-1", "nothing"):
                agent = make_agent("guarded", agent=name)
            for title, arguments in CLASSES.items():
                game = arguments | {"horizon": 300}
                found = find_worst(env_id, agent, realizable=False, episodes=120, **game)
                agent.reset(gym.make(env_id, **game).unwrapped.task)
                what = f"{env_id[:5]}, {name}, {title}: found {found.regret:.1f}, low end"
                report(what, np.fmin(found.low, found.regret), at_most=round(agent.bound(), 1))


def tail():
    found = find_worst(APPLES, "auto", realizable=False, n_items=16, horizon=1000)
    env = gym.make(APPLES, **found.arguments)
    regrets = [run_episode(env, make_agent("auto"), seed).regret for seed in range(500, 900)]
    report(f"auto on its worst find: the mean (± {half_width(regrets):.1f})", np.mean(regrets))
    report("the same: the 95th percentile", np.quantile(regrets, 0.95))


def large_episode(name, scatter):
    env = gym.make(SETS, n_items=100_000, target=scattered_block(100_000, scatter), horizon=10_000)
    return min(seconds(run_episode, env, make_agent(name), seed) for seed in range(3))


def speeds():
    for scatter in (0, 0.1, 0.3):
        auto, peak = in_fresh_process(large_episode, "auto", scatter)
        census, _ = in_fresh_process(large_episode, "census", scatter)
        report(f"100,000 items, {scatter:.0%} scattered: auto / census", auto / census, at_most=3)
        report("the same: auto's peak memory, GB", peak, at_most=0.5)
    for n_items in (16, 10_000):
        env = gym.make(APPLES, n_items=n_items, noise=0.1, horizon=1000)
        jobs = {
            name: (lambda _, name=name, env=env: run_episode(env, make_agent(name), 0), 1000)
            for name in ("balanced", "exp4at")
        }
        speed = rates(jobs)
        ratio = speed["exp4at"] / speed["balanced"]
        report(f"{n_items:,} thresholds: a round of balanced / exp4at", ratio, at_most=2)


def figure():
    with drawing.canvas(5.6, 3.6) as sheet:
        axes = sheet.add_subplot(xlabel="rounds, T", ylabel="mean regret")
        entries = []
        for index, name in enumerate(("april", "thinned-hedge")):
            regrets = [
                [run_episode(narrow_blocks(t), make_agent(name), seed).regret for seed in SEEDS]
                for t in HORIZONS
            ]
            means = np.mean(regrets, axis=1)
            slope = log_slope(HORIZONS, means)
            report(f"{name} on the narrow blocks, {means.round()}: slope", slope)
            errors = [half_width(row) for row in regrets]
            line = axes.errorbar(HORIZONS, means, errors, **drawing.style(index))[0]
            entries.append((line, f"{name}: slope {slope:.2f}"))
        drawing.log_scale(axes, "xy")
        drawing.legend_below(axes, entries)
        (ROOT / "docs/figures/narrow-blocks.png").write_bytes(drawing.encode(sheet))


if __name__ == "__main__":
    finds()
    tail()
    speeds()
    figure()
