"""Guarantees over all realizable streams, by exhaustive search."""

import math
from itertools import product

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brute
from cases import OracleOnly, matrices
from setlearn_agents import (
    SOA,
    ConstrainedSOA,
    Conversion,
    Counting,
    Patient,
    SOALearner,
    VersionSpace,
    make_agent,
    run_episode,
)
from setlearn_agents.claims.lab import rounds
from setlearn_agents.instances import worst_case
from setlearn_gym import APPLES, make_class
from setlearn_gym.dimensions.counting import depth_limit

small = settings(max_examples=25)


def dimension(matrix, width=math.inf):
    return brute.depth([tuple(row) for row in matrix.tolist()], width)


@small
@given(matrices(rows=8, items=4))
def test_the_worst_case_of_version_space_is_al_1(matrix):
    assert worst_case(VersionSpace(), matrix, 5) == (dimension(matrix, 1), dimension(matrix, 1), 0)


@small
@given(matrices(rows=12, items=5))
def test_the_worst_case_of_soa_is_l(matrix):
    assert worst_case(SOA(), matrix, 4, "full").mistakes == dimension(matrix)


@small
@given(matrices(rows=12, items=5), st.integers(1, 3))
def test_the_worst_case_of_the_constrained_soa_is_al_w(matrix, width):
    worst = worst_case(ConstrainedSOA(width), matrix, 6, "full")
    assert worst.mistakes == dimension(matrix, width)
    assert worst.false_negatives < width


@small
@given(matrices(rows=12, items=5), st.integers(1, 3))
def test_counting_hypotheses_keeps_the_guarantees_with_the_larger_bound(matrix, width):
    size = len(brute.without_repeats(matrix))
    worst = worst_case(ConstrainedSOA(width, exact=False), matrix, 6, "full")
    assert worst.mistakes <= depth_limit(size, width)
    assert worst.false_negatives < width
    assert worst_case(SOA(exact=False), matrix, 5, "full").mistakes <= math.log2(size)


@pytest.mark.parametrize("name", ["singletons", "star", "cosingletons", "sparse:1"])
@pytest.mark.parametrize("horizon", [7, 10])
def test_counting_keeps_to_theorem_19(name, horizon):
    worst = worst_case(Counting(), make_class(name, 3), horizon)
    assert worst.false_negatives <= math.ceil(math.sqrt(horizon))
    assert worst.mistakes <= 1 + 2 * math.sqrt(horizon)


@pytest.mark.parametrize(
    ("name", "n_items"), [("singletons", 3), ("thresholds", 2), ("powerset", 2)]
)
def test_patient_keeps_to_each_of_its_bounds(name, n_items):
    hypotheses, horizon = make_class(name, n_items), 11
    growth = math.sqrt(math.log(hypotheses.size) / horizon)
    worst = worst_case(Patient(), hypotheses, horizon)
    assert worst.false_positives <= 1 + growth * horizon < horizon
    assert (
        0 < worst.false_negatives <= 1 + math.log(hypotheses.size) / math.log(1 + growth) < horizon
    )


def test_the_search_equals_playing_every_stream():
    matrix = brute.family("thresholds", 2)
    episodes = [
        run_episode(
            gym.make(APPLES, hypotheses=matrix, stream=(items, row[list(items)])), Patient()
        )
        for row in matrix
        for items in product(range(2), repeat=5)
    ]
    counts = [(e.mistakes, e.false_positives, e.false_negatives) for e in episodes]
    assert worst_case(Patient(), matrix, 5) == tuple(np.max(counts, axis=0))


@pytest.mark.parametrize("name", ["version-space", "counting", "patient", "always-0", "always-1"])
def test_no_deterministic_agent_beats_the_minimax_value(name):
    for horizon, value in enumerate((1, 1, 2, 2), 1):
        assert worst_case(make_agent(name), np.eye(3), horizon).mistakes >= value


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("exp4at", {}),
        ("exp4at-cover", {}),
        ("conversion", {}),
        ("conversion", {"width": 2}),
        ("random", {}),
    ],
)
@pytest.mark.parametrize(
    ("matrix", "horizon", "value"),
    [
        *(([[0], [1]], horizon, horizon / (horizon + 1)) for horizon in (1, 2, 5)),
        *(
            (np.eye(3), horizon, value)
            for horizon, value in enumerate((0.5, 0.8333, 1.1111, 1.2917), 1)
        ),
    ],
)
def test_no_randomised_agent_beats_the_minimax_value(name, params, matrix, horizon, value):
    """The expectation is exact: every outcome of the coins is played, with its probability."""

    class Coins:
        """Stands in for a generator and its draws, and answers `draw < p` by a script."""

        def __init__(self, script):
            self.script, self.chance = iter(script), 1.0

        def random(self):
            return self

        def __lt__(self, chance):
            heads = next(self.script)
            self.chance *= chance if heads else 1 - chance
            return heads

    hypotheses = make_class(matrix)

    def expected_mistakes(items, labels):
        env, total = gym.make(APPLES, hypotheses=hypotheses, stream=(items, labels)).unwrapped, 0
        for script in product((False, True), repeat=horizon):
            agent, (observation, _), mistakes = make_agent(name, **params), env.reset(seed=0), 0
            agent.reset(env.task)
            agent.rng = coins = Coins(script)
            for _ in items:
                observation, reward, _, _, info = env.step(agent.act(observation))
                agent.learn(observation, reward)
                mistakes += info["loss"]
            total += coins.chance * mistakes / 2 ** len(list(coins.script))
        return total

    streams = product(product(range(hypotheses.n_items), repeat=horizon), hypotheses.matrix())
    assert any(expected_mistakes(items, row[list(items)]) >= value - 1e-4 for items, row in streams)


@pytest.mark.parametrize(
    "name", ["version-space", "conversion", "counting", "patient", "soa", "constrained-soa"]
)
def test_once_noise_refutes_every_hypothesis_they_taste(name):
    # Item 0 is good for long enough to be tasted, and then bad.
    stream = ([0] * 31 + [1] * 9, [1] * 30 + [0] * 10)
    env = gym.make(APPLES, hypotheses="singletons", n_items=3, stream=stream, feedback="full")
    assert [step.action for step in rounds(env, make_agent(name), 0)][-9:] == [1] * 9


def test_conversion_explores_at_its_rate_but_never_what_is_ruled_out():
    def tastes(item):
        agent = Conversion(SOALearner())  # M- = 1, so the probability is 1/10
        agent.reset(gym.make(APPLES, hypotheses=np.eye(4)[:3], horizon=100).unwrapped.task, 0)
        return np.mean([agent.decide(item) for _ in range(5000)])

    assert (tastes(0), tastes(3)) == (pytest.approx(0.1, abs=0.015), 0)


def test_version_space_needs_only_the_oracle():
    env = gym.make(APPLES, hypotheses=OracleOnly(brute.family("cosingletons", 8)), target=range(7))
    assert run_episode(env, VersionSpace(), seed=0).mistakes == 1


@pytest.mark.parametrize(
    ("name", "misses"),
    # sqrt(T); and the least k with (1 + sqrt(ln 4 / T))^k >= 4
    [("counting", 10), ("patient", 13)],
)
def test_how_long_a_lone_hypothesis_is_overruled(name, misses):
    env = gym.make(APPLES, hypotheses=np.eye(4, dtype=int), stream=([0] * 100, [1] * 100))
    assert run_episode(env, make_agent(name), 0).false_negatives == misses
