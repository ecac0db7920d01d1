"""How fast the exact solver is, and how well the search does: for docs/worst-case.md.

Name some of its parts to run only those.
"""

import sys
import time
from contextlib import suppress

import gymnasium as gym
import numpy as np

from harness import report, seconds
from setlearn_agents import Guarded, compare, make_agent, run_episode
from setlearn_agents.instances import find_worst, minimax, minimax_bounds, worst_case
from setlearn_agents.instances.find import space_of
from setlearn_agents.instances.trials import Trials
from setlearn_gym import APPLES, SETS, LimitError, make_class

SHORT = {"n_items": 16, "horizon": 50}


def regrets(env_id, agent, seeds, **arguments):
    env = gym.make(env_id, **arguments)
    return np.array([run_episode(env, agent, seed).regret for seed in seeds])


def show_find(what, env_id, agent, at_least, **arguments):
    start = time.process_time()
    found = find_worst(env_id, agent, **arguments)
    spent = time.process_time() - start
    what += f": worst found (± {found.high - found.regret:.2f}; {spent:.0f} s)"
    report(what, found.regret, at_least)
    print(f"    {found.description}", flush=True)
    return spent


def exact():
    start = time.process_time()
    report("minimax of 16 thresholds at T = 50", minimax(make_class("thresholds", 16), 50), 11, 11)
    report("its seconds", time.process_time() - start, at_most=30)

    rng, reached = np.random.default_rng(100), []
    for name in ("patient", "version-space", "bayes") * 10:
        rows = rng.random((rng.integers(3, 7), rng.integers(3, 5))) < 0.5
        horizon = int(rng.integers(4, 9))
        found = find_worst(APPLES, name, hypotheses=rows, horizon=horizon)
        reached.append(found.regret == worst_case(make_agent(name), rows, horizon).mistakes)
    report("30 tiny games: the share in which a search is exact", np.mean(reached), at_least=0.9)


def coverage():
    """Each find's true mean is taken from 2,000 replays on other seeds."""
    above, inside, agent = [], [], make_agent("exp4at")
    for seed in range(100):
        found = find_worst(APPLES, agent, episodes=200, seed=seed, n_items=4, horizon=10)
        replay = regrets(APPLES, agent, range(2000), **found.arguments).mean()
        above.append(found.low > replay)
        inside.append(found.low <= replay <= found.high)
    report("100 finds against exp4at: the share of intervals with the replay", np.mean(inside))
    report("the share that lie wholly above it", np.mean(above), at_most=0.05)


def finds():
    intervals = {"n_items": 200, "horizon": 1000, "realizable": False}
    spent = [
        show_find("bayes", APPLES, "bayes", 50, **SHORT),
        show_find("exp4at", APPLES, "exp4at", 20, **SHORT),
        show_find("min-consistent", SETS, "min-consistent", 350, **intervals),
    ]
    report("the longest of those searches, in seconds", max(spent), at_most=120)


def bracket():
    for name, most in (("thresholds", 5), ("intervals", 60)):
        spent = seconds(minimax_bounds, make_class(name, 16), 50)
        report(f"the bracket of {name} on 16 items at T = 50: seconds", spent, at_most=most)

    rng, inside, above = np.random.default_rng(100), [], []
    while len(inside) < 100:
        rows = rng.random((rng.integers(2, 8), rng.integers(2, 5))) < 0.5
        horizon = int(rng.integers(2, 6))
        low, high = minimax_bounds(rows, horizon)
        if high:
            value = minimax(rows, horizon, randomized=True)
            inside.append(low - 1e-7 <= value <= high + 1e-7)
            above.append((value / low, high / value))
    report("100 tiny games: the share whose exact value is in the bracket", np.mean(inside), 1)
    report("the most that it is above the lower end, in %", 100 * np.max(above, axis=0)[0] - 100)
    report("the most that the upper end is above it, in %", 100 * np.max(above, axis=0)[1] - 100)

    start = time.perf_counter()
    with suppress(LimitError):
        minimax_bounds(rng.random((60, 32)) < 0.5, 50)
    report("seconds to refuse a random class of 60 x 32", time.perf_counter() - start, at_most=10)


def coin_shield():
    """Its tail, and its cost where the agent's own worst case is far from the bound."""
    shielded = Guarded(make_agent("bayes"), realizable=True, randomized=True)
    found = find_worst(APPLES, shielded, **SHORT)
    replay = regrets(APPLES, shielded, range(5000), **found.arguments)
    report("bayes in the coin shield, on its worst find: mean", replay.mean())
    report("its 95th percentile", np.percentile(replay, 95))
    for what, agent in (("alone", shielded.agent), ("in the coin shield", shielded)):
        mean = regrets(APPLES, agent, range(1000), hypotheses="singletons", **SHORT).mean()
        report(f"bayes on 16 singletons, {what}", mean)


def shuffled():
    rng = np.random.default_rng(100)
    classes = {name: make_class(name, 32) for name in ("thresholds", "intervals")}
    classes["a random class"] = make_class(rng.random((60, 32)) < 0.25)
    searches = [(APPLES, agent, True) for agent in ("version-space", "patient", "exp4at")]
    searches += [(SETS, "min-consistent", realizable) for realizable in (True, False)]
    for name, hypotheses in classes.items():
        mixed = rng.permutation(rng.permutation(hypotheses.matrix()), axis=1)
        for env_id, agent, realizable in searches:
            options = {"horizon": 50, "realizable": realizable, "seed": 100}
            in_order, out_of_order = (
                find_worst(env_id, agent, hypotheses=each, **options).regret
                for each in (hypotheses, mixed)
            )
            what = f"{name}, {agent}{', any target' * (not realizable)}: shuffled / {in_order:.1f}"
            report(what, out_of_order / in_order, at_least=0.9)


def expected_loss():
    agents = {name: make_agent(name) for name in ("exp4at", "balanced", "auto")}
    agents["the coin shield"] = Guarded(make_agent("bayes"), realizable=True, randomized=True)
    for name, agent in agents.items():
        env = gym.make(APPLES, **find_worst(APPLES, agent, episodes=1000, **SHORT).arguments)
        trials = Trials(space_of(env, SHORT, realizable=True), lambda given, env=env: env, agent)
        real, expected = np.std([trials.regrets(env, seed) for seed in range(1000)], axis=0)
        report(f"{name}, on its find: spread of the expected loss / the loss", expected / real)


def slopes():
    game = {"hypotheses": "singletons", "n_items": 512, "sweep": {"horizon": [32, 128, 512]}}
    agents = ["conversion", "version-space"]
    study = compare(APPLES, agents, 20, worst="realizable", worst_episodes=200, jobs=2, **game)
    found = study.slopes.set_index("agent")
    for agent, near in zip(agents, (0.5, 1), strict=True):
        slope, high = found.loc[agent, ["worst_case_slope", "worst_case_slope_high"]]
        report(f"{agent} on singletons: slope of the worst found (± {high - slope:.2f})", slope)
        report(f"its distance from {near}", abs(slope - near), at_most=0.1)


PARTS = (exact, coverage, finds, bracket, coin_shield, shuffled, expected_loss, slopes)

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
