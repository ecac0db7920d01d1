"""Steps a second of single and vector environments, beside CartPole, with the resets counted."""

import gymnasium as gym

from harness import rates, report, stepper
from setlearn_agents import make_agent, run_episode
from setlearn_gym import APPLES, SETS
from setlearn_gym.wrappers import vector

NUM_ENVS = 4096


def single():
    ids = ("CartPole-v1", APPLES, SETS)
    speed = rates({name: (stepper(gym.make(name)), 50_000) for name in ids})
    report("CartPole-v1, steps a second", speed["CartPole-v1"])
    report("apple steps / CartPole steps", speed[APPLES] / speed["CartPole-v1"], at_least=3)
    report("set steps / CartPole steps", speed[SETS] / speed["CartPole-v1"], at_least=1)


def batched():
    jobs = {"CartPole-v1": (stepper(gym.make_vec("CartPole-v1", NUM_ENVS)), 1000)}
    for name in (APPLES, SETS):
        jobs[name, "sync"] = (stepper(gym.make_vec(name, NUM_ENVS, "sync")), 8)
        for mode in ("NextStep", "SameStep"):
            jobs[name, mode] = (stepper(gym.make_vec(name, NUM_ENVS, autoreset_mode=mode)), 1005)
    speed = rates(jobs, repeats=25)
    report(
        f"vector CartPole-v1, {NUM_ENVS} sub-environments, steps a second",
        NUM_ENVS * speed["CartPole-v1"],
    )
    for name, target in ((APPLES, 3), (SETS, 1.5)):
        for mode in ("NextStep", "SameStep"):
            ours = speed[name, mode]
            report(f"{name} {mode} / vector CartPole", ours / speed["CartPole-v1"], at_least=target)
            report(f"{name} {mode} / SyncVectorEnv", ours / speed[name, "sync"], at_least=20)


def learners():
    """A round is the agent's and the environment's, with the regret."""

    def episodes(env, name):
        return lambda rounds: [run_episode(env, make_agent(name), s) for s in range(rounds // 200)]

    games = [("exp3", SETS, 32), ("exp3", SETS, 200), ("exp4at-cover", APPLES, 32)]
    jobs = {(name, n): (episodes(gym.make(id, n_items=n), name), 4000) for name, id, n in games}
    speed = rates(jobs | {"CartPole": (stepper(gym.make("CartPole-v1")), 20_000)})
    for name, n in jobs:
        report(
            f"a round of {name} on {n} items, in CartPole steps", speed["CartPole"] / speed[name, n]
        )


def resets():
    envs = {n: vector.RecordRegret(gym.make_vec(SETS, n, horizon=50)) for n in (6_400, 64_000)}
    speed = rates({n: (lambda _, env=env: env.reset(), 1) for n, env in envs.items()})
    report(
        "a reset with RecordRegret: cost of ten times the sub-environments",
        speed[6_400] / speed[64_000],
        at_most=13,
    )


if __name__ == "__main__":
    single()
    batched()
    learners()
    resets()
