"""Record what a release stores: `python tests/support/release.py tests/releases/VERSION`.

Run it once, on the released code. tests/test_releases.py opens the record in every later release.
"""

import json
import pickle
import sys
import warnings
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd

from loans import TERMS, loans
from setlearn_agents import APRIL, EXP4AT, SOA, Guarded, Repeat, Screener, compare, make_agent, rl
from setlearn_agents.algorithms.registry import AGENTS, ONLINE_RL
from setlearn_agents.instances import tagged_subsets
from setlearn_gym import APPLES, GRAPHS, SETS, Table
from setlearn_gym.wrappers import RecordRegret

FRAME = pd.DataFrame({"x": np.arange(60) * 7 % 11, "kind": list("abc") * 20})
FRAME["y"] = (FRAME["x"] + np.arange(60) % 4 > 6).astype(int)
TRAINING = {"n_items": 4, "horizon": 20}


def make_env(env_id, arguments):
    if env_id == "tagged subsets":
        return tagged_subsets(**arguments)
    return gym.make(env_id, **with_table(arguments))


def with_table(arguments):
    return arguments | ({"data": Table.from_frame(FRAME, "y")} if "data" in arguments else {})


def play(env, agent, observation, rounds):
    """The last observation, and the rewards."""
    rewards = []
    for _ in range(rounds):
        observation, reward, *_ = env.step(agent.act(observation))
        agent.learn(observation, reward)
        rewards.append(reward)
    return observation, rewards


def games():
    """Every built-in agent, each with an environment and its arguments."""
    for name, kind in AGENTS.items():
        for env_id in kind.problems:
            arguments = {"n_items": 8, "noise": 0.1, "horizon": 300}
            if name in ("soa", "constrained-soa"):
                arguments["feedback"] = "full"
            if name == "counting":
                arguments["hypotheses"] = "singletons"
            if name.endswith(("-logistic", "greedy")):
                arguments = {"data": "FRAME"}
            if name == "bayes":
                arguments["noise"] = 0
            if env_id == GRAPHS:
                del arguments["n_items"]
            yield name, env_id, arguments
    for name in ("exp4at", "version-space"):
        yield name, APPLES, {"n_items": 8, "noise": 0.1, "horizon": 300, "delay": 4}
    for name in ("adaptive-logistic", "optimistic-logistic", "greedy"):
        yield name, APPLES, {"data": "FRAME", "delay": 4, "costs": [2, 1]}
    for name in ONLINE_RL:
        for env_id in (SETS, APPLES):
            yield name, env_id, {"n_items": 8, "noise": 0.1, "horizon": 60}
            yield name, env_id, {"data": "FRAME", "horizon": 60}


def _pauses(folder):
    """Agents to pickle in mid-episode: the agent, its game, and after how many rounds."""
    for name, env_id, arguments in games():
        if name in AGENTS:
            yield name, make_agent(name), env_id, arguments, 25
    for name in ("april", "april-search"):
        for items in (8, 100):  # a listed class, and one that is searched on its frontier
            for rounds in (1, 30, 45, 60, 75, 200, 500):
                arguments = {"n_items": items, "noise": 0.05, "horizon": 900}
                yield name, make_agent(name), SETS, arguments, rounds
    yield "april", APRIL(), SETS, {"n_items": 8, "target": []}, 9
    yield "repeat", Repeat(APRIL()), SETS, {"n_items": 8, "horizon": 600}, 300
    tagged = {"dimension": 2, "horizon": 40, "core_only": False}
    yield "census", make_agent("census"), "tagged subsets", tagged, 9
    for env_id in (SETS, APPLES):
        model = rl.ModelAgent(folder / f"itemwise-{env_id}.zip")
        yield "model", model, env_id, TRAINING, 7


def study(folder, out, **options):
    """A study with each kind of entry that has a key of its own."""
    agents = {
        "by name": "version-space",
        "an object": EXP4AT(eta=0.1),
        "with a learner": SOA(exact=False),
        "online": "ppo",
        "set": rl.OnlineLearner("a2c", n_steps=2),
        "saved": str(folder / f"itemwise-{APPLES}.zip"),
    }
    return compare(APPLES, agents, 1, out=out, feedback="full", **TRAINING, **options)


def search(out):
    """A study with finds, and with a guard around each agent."""
    agents = ["version-space", "exp4at"]
    options = {"worst": "realizable", "worst_episodes": 40, "guard": True}
    return compare(APPLES, agents, 2, out=out, **options, **TRAINING)


def _record_games_in_play(folder):
    """Each environment with its agent, pickled between a step and the agent's `learn`."""
    paused = []
    for name, env_id, arguments in games():
        if name in AGENTS:
            env, agent = RecordRegret(make_env(env_id, arguments)), make_agent(name)
            agent.reset(env.unwrapped.task, 1)
            observation = play(env, agent, env.reset(seed=1)[0], 25)[0]
            step = env.step(agent.act(observation))[:2]
            game = pickle.dumps((env, agent, *step))
            paused.append([name, game, finish(game)])
    _save(folder / "games.npz", paused)


def guards(folder):
    """Each kind of guard around an agent that it must overrule, and one around a saved model."""
    apples = {"n_items": 8, "horizon": 60, "target": [3, 4, 5, 6, 7]}
    yield Guarded(make_agent("always-0"), realizable=True), APPLES, apples
    large = {"hypotheses": "intervals", "n_items": 64, "horizon": 300, "target": range(9, 50)}
    yield Guarded(make_agent("always-0"), realizable=True), APPLES, large
    yield Guarded(make_agent("always-0")), APPLES, apples | {"horizon": 300, "noise": 0.1}
    sets = {"n_items": 8, "horizon": 300, "target": [2, 3]}
    yield Guarded(make_agent("everything"), realizable=True), SETS, sets
    yield Guarded(make_agent("everything")), SETS, sets | {"noise": 0.1}
    model = rl.ModelAgent(folder / f"itemwise-{APPLES}.zip")
    yield Guarded(model, realizable=True), APPLES, TRAINING


def _record_guards(folder):
    """Each guard with its environment, pickled between two rounds, and its bound."""
    paused = []
    for agent, env_id, arguments in guards(folder):
        recorded = RecordRegret(make_env(env_id, arguments))
        env = agent.wrap_env(recorded)
        observation = env.reset(seed=1)[0]
        agent.reset(env.unwrapped.task, 1)
        observation = play(env, agent, observation, 9)[0]
        state = pickle.dumps((recorded, env, agent, observation))
        paused.append([type(agent.guard).__name__, state, agent.bound(), finish_guarded(state)])
    _save(folder / "guards.npz", paused)


def finish_guarded(state):
    """The regret at the end of a guard's pickled game."""
    recorded, env, agent, observation = pickle.loads(state)
    play(env, agent, observation, env.unwrapped.task.horizon - env.unwrapped.round)
    return recorded.episodes[-1].regret


def _save(path, value):
    np.savez_compressed(path, np.frombuffer(pickle.dumps(value), np.uint8))


def load(path):
    """What `_save` wrote."""
    return pickle.loads(np.load(path)["arr_0"].tobytes())


def finish(game):
    """The regret at the end of a pickled game."""
    env, agent, observation, reward = pickle.loads(game)
    agent.learn(observation, reward)
    play(env, agent, observation, env.unwrapped.task.horizon - env.unwrapped.round)
    return env.episodes[-1].regret


def _record_screener(folder):
    screener = Screener.create(folder / "screener.db", loans(0, 200), **TERMS)
    today = loans(1000, 60)
    screener.record(today[screener.decide(today)["accept"].to_numpy()][:20])
    screener.decisions().to_csv(folder / "decisions.csv")


def _record_corrected_screener(folder):
    """A screener with every kind of fact: audits, a limit, corrections and a restart."""
    screener = Screener.create(folder / "corrected.db", loans(0, 200), **TERMS, audit=0.3)
    for first in (1000, 2000, 3000):
        today = loans(first, 60)
        accepted = screener.decide(today, at_most=40)["accept"].to_numpy()
        granted = today[accepted]
        screener.record(granted[:25])
        swapped = granted["status"][:3].map({"good": "bad", "bad": "good"})
        screener.record(granted[:3].assign(status=swapped), correct=True)
        screener.override(today["loan"][~accepted][:2], True)
        screener.override(granted["loan"][25:26], False)
        screener.withdraw([granted["loan"].iloc[5], first // 1000])
        if first == 1000:
            screener.configure(costs=("amount", "0.4*amount"), audit=0.2)
        if first == 2000:
            screener.restart(keep=150)
    screener.decisions().to_csv(folder / "corrected.csv")


def record(folder):
    folder.mkdir(parents=True)
    table = Table.from_frame(FRAME, "y")
    table.standardised(0)  # so that its caches are pickled too
    (folder / "table.pickle").write_bytes(pickle.dumps(table))

    models = []
    for policy, env_id in [("itemwise", APPLES)] + [
        (policy, SETS) for policy in ("itemwise", "mlp", "recurrent")
    ]:
        path = folder / f"{policy}-{env_id}.zip"
        model = rl.train(env_id, policy=policy, steps=8000, **TRAINING).model
        model.policy.optimizer.state.clear()  # two thirds of the file
        model.save(path)
        runs = compare(env_id, [str(path)], [1], **TRAINING).runs
        models.append([path.name, env_id, TRAINING, runs["regret"][0]])
    write_lines(folder / "models.json", models)

    paused = []
    for name, agent, env_id, arguments, rounds in _pauses(folder):
        env = make_env(env_id, arguments)
        agent.reset(env.unwrapped.task, 1)
        observation, actions = env.reset(seed=1)[0], []
        for _ in range(rounds):
            actions.append(np.asarray(agent.act(observation)).tolist())
            observation, reward, *_ = env.step(actions[-1])
            agent.learn(observation, reward)
        state = pickle.dumps(agent)
        rewards = play(env, agent, observation, env.unwrapped.task.horizon - rounds)[1]
        paused.append([name, env_id, arguments, np.int8(actions), state, np.float16(rewards)])
    _save(folder / "agents.npz", paused)

    _record_games_in_play(folder)
    _record_guards(folder)
    _record_screener(folder)
    _record_corrected_screener(folder)
    study(folder, folder / "study")
    search(folder / "search").summary.to_csv(folder / "search.csv", index=False)
    for report in [*folder.glob("*/report.html"), *folder.glob("*/*.png")]:
        report.unlink()


def write_lines(path, rows):
    """A JSON list, with one entry on each line."""
    path.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    record(Path(sys.argv[1]))
