from itertools import product

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import TransformAction

import brute
from setlearn_agents import (
    Agent,
    AlwaysOne,
    AlwaysZero,
    AppleAgent,
    FunctionAgent,
    Nothing,
    make_agent,
    run_episode,
)
from setlearn_agents.claims.lab import rounds
from setlearn_agents.instances import (
    adversary,
    bisected_thresholds,
    coin_stream,
    random_half,
    tagged_subsets,
    two_worlds,
    worst_case,
)
from setlearn_gym import APPLES, InputError, make_class
from setlearn_gym.wrappers import FeedbackHistory


def stream_of(env):
    return [(step.seen["item"], step.info["label"]) for step in rounds(env, AlwaysOne(), 0)]


@pytest.mark.parametrize("name", ["exp4at", "conversion", "patient", "random"])
@pytest.mark.parametrize("width", [1, 2, 3])
def test_the_adversarys_stream_is_realizable(name, width):
    env = adversary(make_agent(name), make_class("intervals", 10), 50, width, copies=8)
    episode = run_episode(env, AlwaysZero())
    assert (episode.best_score, len(episode.regret_curve)) == (0, 50)


def test_the_adversary_punishes_each_extreme():
    singletons = make_class("singletons", 50)
    eager, shy = (
        stream_of(adversary(agent, singletons, 27, copies=1))
        for agent in (AlwaysOne(), AlwaysZero())
    )
    assert [label for _, label in eager] == [0] * 27
    assert [[item for item, _ in eager].count(item) for item in dict(eager)] == [5, 5, 5, 5, 7]
    assert shy == [(shy[0][0], 1)] * 27


def test_the_adversarys_copies_see_what_the_environment_would_show():
    logs = []

    class Third(Agent):
        def start(self):
            logs.append([])

        def act(self, observation):
            logs[-1].append(dict(observation))
            return int(len(logs[-1]) % 7 == 0)

        def learn(self, observation, reward):
            logs[-1].append((dict(observation), reward))

    env = adversary(Third(), make_class("powerset", 6), 30, width=6, copies=1)
    # Blocks have 5 rounds, and with two entries for each it tastes in rounds 4, 11, 18 and 25.
    assert [label for _, label in stream_of(env)][::5] == [0, 1, 0, 0, 0, 1]
    run_episode(env, Third())
    assert logs[-2] == logs[-1]


def unless_seen_bad(flat):
    n = len(flat) // 3
    return int(not (flat[n : 2 * n] * flat[2 * n : 3 * n]).any())


def flipped(env):
    return TransformAction(env, lambda action: 1 - action, None)


def test_the_adversary_faces_an_agent_in_the_agents_own_wrappers():
    thresholds = make_class("thresholds", 4)
    curious = FunctionAgent(unless_seen_bad, wrappers=[FeedbackHistory])
    assert run_episode(adversary(curious, thresholds, 16, copies=1), curious).mistakes == 4
    shy = FunctionAgent(lambda observation: 1, wrappers=[flipped])
    assert run_episode(adversary(shy, thresholds, 16, copies=1), shy).mistakes == 16


class Copycat(Agent):
    """It reads the last label where it acts: it accepts unless that was a 0."""

    def act(self, observation):
        return int(observation["label"] != 0)


@pytest.mark.parametrize(
    "agent",
    [
        Copycat(),
        make_agent("patient"),
        FunctionAgent(unless_seen_bad, wrappers=[FeedbackHistory]),
        FunctionAgent(lambda observation: observation["item"] % 2, wrappers=[flipped]),
    ],
)
def test_the_exhaustive_search_equals_an_episode_on_every_stream(agent):
    rows = np.array([[0, 0, 1], [0, 1, 1], [1, 1, 0]])
    episodes = [
        run_episode(gym.make(APPLES, hypotheses=rows, stream=(items, row[items])), agent)
        for items in map(list, product(range(3), repeat=4))
        for row in rows
    ]
    counts = [(e.mistakes, e.false_positives, e.false_negatives) for e in episodes]
    assert worst_case(agent, rows, 4) == tuple(np.max(counts, axis=0))


def test_bisected_thresholds_are_realizable_for_any_coins_and_keep_every_point():
    streams = {tuple(stream_of(bisected_thresholds(3, seed))) for seed in range(60)}
    assert len(streams) == 8
    for stream in streams:
        items, labels = zip(*stream, strict=True)
        assert (brute.family("thresholds", 7)[:, items] == labels).all(axis=1).sum() == 1


def test_some_hypothesis_has_the_majority_of_every_block_of_a_coin_stream():
    for seed in range(10):
        env = coin_stream(make_class("thresholds", 15), 20, seed)
        ones = np.array([label for _, label in stream_of(env)]).reshape(4, 5).sum(axis=1)
        assert run_episode(env, AlwaysZero()).best_score == np.minimum(ones, 5 - ones).sum()


def test_a_random_half():
    env = random_half(40)
    env.reset(seed=0)
    assert (env.unwrapped.target.sum(), env.unwrapped.task.horizon) == (20, 4)


@pytest.mark.parametrize(
    ("world", "counts"), [(1, [441] * 10 + [540]), (2, [420] * 9 + [540, 630])]
)
def test_the_two_worlds_have_their_counts_and_the_empty_set_beats_every_block(world, counts):
    env = two_worlds(11, world)
    assert run_episode(env, Nothing(), seed=0).regret < 0
    assert sorted(env.unwrapped.target.reshape(11, 900).sum(axis=1)) == counts


def test_tagged_subsets_shatter_the_core_and_their_oracle_is_right():
    hypotheses = tagged_subsets(3, 5, core_only=True).unwrapped.task.hypotheses
    listed = hypotheses.matrix()
    weights = np.random.default_rng(0).normal(size=hypotheses.n_items)
    assert brute.vc(listed[:, :3]) == 3
    assert (listed[:, 3:].sum(axis=0) == 1).all()
    assert np.array_equal(hypotheses.heaviest(weights), listed[np.argmax(listed @ weights)])


class Tosser(AppleAgent):
    def decide(self, item):
        return self.rng.random() < 0.5


class GlobalTosser(AppleAgent):
    def decide(self, item):
        return np.random.random() < 0.5  # noqa: NPY002


class Closure(AppleAgent):
    def start(self):
        bad = set()
        self.is_bad = lambda item: item in bad
        self.mark = lambda item: bad.add(item)

    def decide(self, item):
        return not self.is_bad(item)

    def update(self, item, label):
        if label is not None and not label:
            self.mark(item)


@pytest.mark.parametrize("kind", [Tosser, GlobalTosser, Closure])
def test_the_exhaustive_search_refuses_an_agent_that_it_would_get_wrong(kind):
    with pytest.raises(InputError, match="use find_worst"):
        worst_case(kind(), np.eye(3, dtype=int), horizon=6)
