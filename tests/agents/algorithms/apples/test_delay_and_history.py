"""What apple agents do about a delay and a history."""

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from scipy import special

from cases import small_table
from setlearn_agents import EXP4AT, AppleAgent, OptimisticLogistic, compare, make_agent, run_episode
from setlearn_agents.rl import AgentAsModel
from setlearn_gym import APPLES, InputError, Table

LEARNERS = ["adaptive-logistic", "optimistic-logistic", "greedy"]


class Spy(AppleAgent):
    def start(self):
        self.calls = []

    def decide(self, item):
        self.calls.append(f"decide {item}")
        return item != 1

    def update(self, item, label):
        self.calls.append(f"update {item} {label} {self.item_costs[0]:g} {self.features[0]:g}")

    def skip(self, item):
        self.calls.append(f"skip {item}")

    def learn(self, observation, reward):
        self.calls.append(reward)
        super().learn(observation, reward)


def late_game():
    table = Table.from_frame(pd.DataFrame({"x": [0, 2, 2, 0, 2, 0], "y": [1, 1, 0, 0, 1, 1]}), "y")
    return gym.make(APPLES, data=table, order="file", delay=2, costs=([5, 6, 7, 8, 9, 9], 1))


CALLS = [
    *("decide 0", 0, "decide 1", 0),
    *("decide 2", 1, "update 0 True 5 -1"),
    *("decide 3", 0, "skip 1"),
    *("decide 4", -7, "update 2 False 7 1"),
    *("decide 5", -8 + 1 + 1, "update 3 False 8 -1"),
]


def test_a_round_ends_late_with_its_own_item_features_and_costs():
    run_episode(late_game(), spy := Spy(), 0)
    assert spy.calls == CALLS


def test_an_agent_as_a_model_works_out_the_late_rewards():
    env = late_game()
    model, (seen, _) = AgentAsModel(Spy(), env), env.reset()
    for _ in range(6):
        seen, *_ = env.step(model.predict(seen)[0])
    assert model._players[0].calls == CALLS[:-2]


@pytest.mark.parametrize(
    "name", ["patient", "counting", "conversion", "exp4at-cover", "bayes", "soa"]
)
def test_a_rule_that_needs_the_label_at_once_refuses(name):
    with pytest.raises(
        InputError, match="needs each label at once, so it cannot play with a delay"
    ):
        run_episode(gym.make(APPLES, hypotheses="singletons", delay=1), make_agent(name))


def test_no_bound_is_claimed_under_a_delay():
    study = compare(APPLES, seeds=1, delay=3)
    assert set(study.runs["agent"]) == {"auto", "version-space", "exp4at", "always-1", "always-0"}
    assert study.runs["bound"].isna().all()


def test_exp4at_weighs_a_late_label_by_its_own_round():
    """On item 0 one expert of two says 1, so the probability is 0.6; on item 1 both do."""
    agent = EXP4AT(eta=0.2)
    env = gym.make(APPLES, hypotheses=[[0, 1], [1, 1]], stream=([0, 1], [0, 1]), delay=1)
    penalties = set()
    for seed in range(8):
        run_episode(env, agent, seed)
        penalties.add(round(agent.log_weights[1], 9))
    assert penalties == {0, round(-0.2 / 0.6, 9)}


def population(rows, seed):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(rows, 8))
    return pd.DataFrame(features).assign(y=rng.random(rows) < special.expit(3 * features[:, 0]))


@pytest.mark.parametrize("name", LEARNERS)
def test_a_history_is_all_that_a_learner_needs_in_whatever_order(name):
    frame, past = population(200, 0), population(1000, 1)
    table, episodes = Table.from_frame(frame, "y"), []
    for history in (past, past.sort_values("y")):
        env = gym.make(APPLES, data=table, history=history, delay=200)  # no label ever comes
        episodes.append(run_episode(env, make_agent(name), 0))
    assert episodes[0].mistakes <= ((frame[0] > 0) != frame["y"]).sum() + 5
    assert np.array_equal(*(episode.regret_curve for episode in episodes))


def test_the_report_says_who_ignores_the_costs_and_the_history():
    frame = population(60, 0)
    table, costs = Table.from_frame(frame, "y"), (np.arange(1, 61), 1)
    past = population(60, 1)
    text = str(compare(APPLES, ["exp4at", *LEARNERS], 1, data=table, history=past, costs=costs))
    assert [line for line in text.splitlines() if line.startswith("*")] == [
        "* exp4at: counts mistakes and ignores the costs; does not learn from the history."
    ]


def test_reset_refuses_to_forget_what_was_taught_outside_an_episode():
    env = gym.make(APPLES, data=small_table())
    taught = OptimisticLogistic().begin(2)
    taught.observe([1, 0], True)
    before = taught.belief.mean.copy()
    with pytest.raises(InputError, match=r"already learnt.* history="):
        run_episode(env, taught, 0)
    assert np.array_equal(taught.belief.mean, before)
    agent = OptimisticLogistic()
    assert run_episode(env, agent, 0).regret == run_episode(env, agent, 0).regret


def test_a_restart_outside_an_environment_is_not_silent():
    agent = OptimisticLogistic().begin(1)
    for _ in range(100):
        agent.observe([0.0], False)
    with pytest.warns(UserWarning, match="has restarted.* Screener"):
        [agent.observe([0.0], True) for _ in range(5)]
