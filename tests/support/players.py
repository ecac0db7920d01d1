"""Every built-in agent, with a game that it plays."""

import gymnasium as gym
import pytest

from cases import small_table
from setlearn_agents import APRIL, Probe, Repeat, make_agent
from setlearn_agents.algorithms.registry import AGENTS
from setlearn_gym import GRAPHS, SETS, USERS

WRAPPED = {"repeat-april": APRIL, "repeat-probe": Probe}
PLAYERS = [(name, env_id) for name, kind in AGENTS.items() for env_id in kind.problems]
PLAYERS += [(name, SETS) for name in WRAPPED]
ON_TABLES = ("adaptive-logistic", "optimistic-logistic", "greedy")
every_agent = pytest.mark.parametrize(("name", "env_id"), PLAYERS)


def build(name):
    return Repeat(WRAPPED[name]()) if name in WRAPPED else make_agent(name)


def game(name, env_id, **changes):
    arguments = {"horizon": 120, "n_items": 8, "noise": 0.1}
    if name in ("soa", "constrained-soa"):
        arguments["feedback"] = "full"
    if name == "counting":
        arguments["hypotheses"] = "singletons"
    if name in ON_TABLES:
        arguments = {"data": small_table(120)}
    arguments |= changes
    if name == "bayes":  # it stops when no member is left
        arguments["noise"] = 0
    if env_id in (USERS, GRAPHS):
        arguments.pop("target", None)
    if env_id == GRAPHS:
        arguments.pop("n_items")
    return gym.make(env_id, **arguments)


def play(env, agent, observation, rounds):
    actions = []
    for _ in range(rounds):
        actions.append(agent.act(observation))
        observation, reward, *_ = env.step(actions[-1])
        agent.learn(observation, reward)
    return observation, actions


def begin(env, agent, seed=0):
    agent.reset(env.unwrapped.task, seed)
    return env.reset(seed=seed)[0]
