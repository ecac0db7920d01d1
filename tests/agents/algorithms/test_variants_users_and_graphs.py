"""The agents on the set problem's variants, on many users and on feedback graphs."""

import math
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import brute
from cases import matrices
from setlearn_agents import (
    EXP4G,
    Census,
    MinConsistent,
    Mixture,
    PerUser,
    Probe,
    compare,
    make_agent,
    run_episode,
)
from setlearn_agents.algorithms.sets.base import decode
from setlearn_agents.algorithms.sets.names import SET_AGENTS
from setlearn_agents.algorithms.users.mixture import best_prefix
from setlearn_agents.claims.lab import regrets, rounds
from setlearn_agents.rl import OnlineLearner
from setlearn_agents.study.agent_spec import AgentSpec
from setlearn_gym import GRAPHS, SETS, USERS, InputError

VARIANTS = {
    "recall_weight": {"recall_weight": 0.8},
    "score": {"score": "f"},
    "weights": {"weights": range(1, 9)},
    "hide_available": {"available": [0, 2, 3, 7], "hide_available": True},
    "feedback": {"feedback": "precision"},
}
PLAIN_ONLY = (
    "thinned-hedge",
    "april",
    "april-printed",
    "april-search",
    "occupancy",
    "pretrained",
    "bayes",
)
REFUSED = {
    "score": {"exp3"},
    "hide_available": {"census"},
    "feedback": {"min-consistent", "any-consistent", "soa-reduction", "exp3", "census"},
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_agent_plays_a_variant_or_says_why_not(variant):
    env = gym.make(SETS, n_items=8, horizon=40, **VARIANTS[variant])
    for name in (*SET_AGENTS, "bayes", "random"):
        if name in {*PLAIN_ONLY, *REFUSED.get(variant, ())}:
            with pytest.raises(InputError, match=variant):
                run_episode(env, make_agent(name), 0)
        else:
            assert len(run_episode(env, make_agent(name), 0).regret_curve) == 40
    for name in ("ppo", "a2c", "dqn"):
        assert len(OnlineLearner(name).run(env, 0).regret_curve) == 40
    study = compare(SETS, None, 1, n_items=8, **VARIANTS[variant])
    assert (study.failures, study.remarks) == (0, [])
    assert study.runs.query("agent == 'min-consistent'")["bound"].isna().all()


def test_min_consistent_takes_the_lightest_hypothesis():
    members = [[1, 1, 0, 0], [1, 0, 1, 1]]
    env = gym.make(SETS, hypotheses=members, target=[0], weights=[1, 9, 2, 3])
    assert {tuple(step.action) for step in rounds(env, MinConsistent(), 0)} == {(1, 0, 1, 1)}


def test_census_honours_the_score_and_the_weights():
    def size(**arguments):
        env = gym.make(SETS, n_items=3000, horizon=150, feedback="both", **arguments)
        *_, last = rounds(env, Census(), 0)
        return last.action

    thin = {"target": range(0, 3000, 3)}  # all has p = 1/3 and r = 1; the known items, r near 1/7
    assert size(**thin, recall_weight=0.9).sum() > 2500
    assert size(**thin, recall_weight=0.1).sum() < 300
    assert (
        size(**thin, recall_weight=0.4, score="f").sum()
        > 2500
        > size(**thin, recall_weight=0.4).sum()
    )
    # Beside the target, one hypothesis holds 500 heavy items (p = 1/11), and the other holds
    # 1,500 light ones (p = 2/5).
    weights = np.repeat([1, 20, 1], [1000, 500, 1500])
    members = [np.arange(3000) < 1500, weights == 1]
    assert size(hypotheses=members, target=range(1000), weights=weights)[1500:].sum() > 1300


@pytest.mark.parametrize("feedback", ["precision", "both", "random"])
def test_probe_finds_the_target_even_if_the_offer_is_hidden(feedback):
    game = {"n_items": 6, "target": [1, 4], "available": [1, 2, 4], "hide_available": True}
    env = gym.make(SETS, feedback=feedback, **game)
    plays = [np.flatnonzero(step.action).tolist() for step in rounds(env, Probe(), 0)]
    assert plays[-1] == [1, 4]
    assert feedback != "precision" or plays[:7] == [[0], [1], [2], [3], [4], [5], [1, 4]]


@pytest.mark.parametrize(
    ("arguments", "empty"),
    [({}, True), ({"hide_available": True}, False), ({"feedback": "precision"}, False)],
)
def test_silence_means_an_empty_target_only_in_the_plain_model(arguments, empty):
    task = gym.make(SETS, n_items=2, **arguments).unwrapped.task
    assert decode(task, np.ones(2), task.silence(), 1.0).target_is_empty == empty


@given(matrices())
def test_the_reduction_keeps_its_bound_when_the_offer_is_hidden(matrix):
    available = np.arange(matrix.shape[1]) % 3 != 1
    for member in matrix:
        game = {"target": member & available, "available": available, "hide_available": True}
        env = gym.make(SETS, hypotheses=matrix, horizon=30, **game)
        shown = sum(step.reward < 1 for step in rounds(env, make_agent("soa-reduction"), 0))
        assert shown <= brute.depth([tuple(row) for row in matrix.tolist()])


@pytest.mark.parametrize("agent", ["probe", Probe, Probe(), "setlearn_agents:Probe"])
def test_per_user_keeps_an_agent_for_each_user(agent):
    env = gym.make(USERS, users=np.eye(3), feedback="precision", horizon=90)
    # Each user is offered {0}, {1} and {2}, of which two are wholly wrong.
    assert run_episode(env, PerUser(agent), 0).regret == 3 * 2


def test_per_users_key_follows_its_agent_and_bad_ones_are_named(monkeypatch):
    before = AgentSpec.of("per-user").key
    monkeypatch.setattr(Census, "revision", Census.revision + 1)
    assert AgentSpec.of("per-user").key != before
    with pytest.raises(InputError, match="agent must be one of april"):
        PerUser("exp4at")
    agent = PerUser()
    agent.reset(gym.make(USERS).unwrapped.task)
    with pytest.raises(InputError, match=r"user must be one of the rows of users, 0..39, not 40"):
        agent.act({"user": 40})


def test_the_best_prefix_on_paper():
    # m = 2. The prefixes have (p, r) = (0.9, 0.45), (0.8, 0.8), (0.63, 0.95) and (0.5, 1).
    chances = np.array([0.3, 0.9, 0.1, 0.7])
    for weight, expected in ((0.7, [1, 1, 0, 1]), (0.2, [0, 1, 0, 0]), (0.05, [0] * 4)):
        task = gym.make(SETS, n_items=4, recall_weight=weight).unwrapped.task
        assert best_prefix(task, chances).tolist() == expected


def test_the_mixture_shares_what_it_learns():
    env = gym.make(USERS, users=100, types=3, hypotheses="sparse:15", n_items=80, horizon=3000)
    alone, pooled, mixed = (
        regrets(env, agent, 1)[0] for agent in (PerUser(), Mixture(1), Mixture())
    )
    assert mixed < 0.5 * min(alone, pooled)


def test_the_mixture_gives_nothing_to_a_user_who_wants_nothing():
    env = gym.make(USERS, users=[[0, 0], [1, 0]], horizon=200)
    assert np.ptp(run_episode(env, Mixture(), 0).regret_curve[100:]) == 0


LN3 = math.log(3)


@pytest.mark.parametrize(
    ("graph", "gamma", "eta", "exploring"),
    [
        ("full", math.sqrt(LN3) / 20, math.sqrt(LN3) / 10, [1 / 3] * 3),
        ("bandit", math.sqrt(LN3 / 3) / 20, math.sqrt(LN3 / 3) / 10, [1 / 3] * 3),
        ("revealing", (LN3 / 100) ** (1 / 3), (LN3 / 100) ** (2 / 3), [1, 0, 0]),
    ],
)
def test_a_round_of_exp4g_on_paper(graph, gamma, eta, exploring):
    agent = EXP4G()
    agent.reset(gym.make(GRAPHS, graph=graph, horizon=100).unwrapped.task, 0)
    agent.act({"item": 0})
    first = (1 - gamma) / 3 + gamma * np.array(exploring)
    agent.learn({"losses": np.array([1, 2, 2] if graph == "bandit" else [1, 0, 0])}, 0)
    agent.act({"item": 0})
    weights = np.array([math.exp(-eta / (1 if graph == "full" else first[0])), 1, 1])
    assert agent.probabilities == pytest.approx(
        (1 - gamma) * weights / weights.sum() + gamma * np.array(exploring)
    )


def test_a_blind_graph_gives_a_warning_and_rl_refuses_a_graph_without_rewards():
    with pytest.warns(UserWarning, match="it does not learn"):
        run_episode(gym.make(GRAPHS, graph="blind"), EXP4G(), 0)
    with pytest.raises(InputError, match="no reward can follow the loss"):
        OnlineLearner("ppo").check(gym.make(GRAPHS, graph="revealing"))


@pytest.mark.parametrize("name", ["ppo", "a2c", "dqn"])
@pytest.mark.parametrize(
    ("env_id", "arguments"), [(GRAPHS, {}), (USERS, {"users": [[1, 0], [0, 1]]})]
)
def test_online_rl_learns_the_new_problems(name, env_id, arguments):
    env = gym.make(env_id, horizon=500, **arguments)
    assert OnlineLearner(name).run(env, 0).regret < 0.7 * regrets(env, make_agent("random"), 1)[0]


def test_the_command_line_reads_pairs_graphs_and_stream_functions(setlearn):
    Path("pairs.csv").write_text("user,item\nal,fig\nbo,kiwi\n")
    Path("graph.csv").write_text("0,0\n1,1\n")
    Path("ones.py").write_text("def stream(rng, horizon): return [0] * horizon, [1] * horizon\n")
    assert setlearn("compare", USERS, "--set", "users=pairs.csv", "--seeds", 2).returncode == 0
    means = pd.read_csv("results/runs.csv").groupby("agent")["regret"].mean()
    assert means["everything"] == 2000 / 4 > 10 * means[["mixture", "per-user"]].max()
    done = setlearn("compare", GRAPHS, "--set", "graph=graph.csv", "--set", "stream=ones:stream")
    assert "here always 1, with 0 mistakes" in done.stdout
    assert "exp4g" in Path("results/report.html").read_text(encoding="utf-8")
