"""Each agent's bound, worked out on paper."""

from math import log, sqrt

import gymnasium as gym
import pytest

from setlearn_agents import make_agent
from setlearn_gym import APPLES, SETS

BOTH, FULL = {"feedback": "both"}, {"feedback": "full"}
GROWTH = sqrt(log(8) / 100)


# On 7 items at T = 100. Thresholds have N = 8, d = 1, L = 3, AL_1 = 7 and AL_2 = 3.
@pytest.mark.parametrize(
    ("name", "params", "env_id", "arguments", "bound"),
    [
        ("min-consistent", {}, SETS, BOTH, log(100 * 2000) * log(100)),
        ("min-consistent", {}, SETS, {}, 2 * log(100 * 2000) * log(100)),
        ("soa-reduction", {}, SETS, {}, 3),
        ("probe", {}, SETS, BOTH, 7),
        ("probe", {}, SETS, {"available": [0, 1]}, 4),
        ("exp3", {}, SETS, {}, sqrt(1600 * log(8))),
        ("exp4at", {}, APPLES, {}, 30 * sqrt(log(8))),
        ("exp4at", {"eta": 0.1}, APPLES, {}, 10 * log(8) + 20),
        ("exp4at-cover", {}, APPLES, {}, 30 * sqrt(log(1 + 100 + 4950 + 161_700))),
        ("version-space", {}, APPLES, {}, 7),
        ("conversion", {"width": 2}, APPLES, {}, 3 + 20),
        ("counting", {}, APPLES, {"hypotheses": "singletons"}, 21),
        ("patient", {}, APPLES, {}, 2 + 100 * GROWTH + log(8) / log(1 + GROWTH)),
        ("soa", {}, APPLES, FULL, 3),
    ],
)
def test_a_bound_is_its_theorems(name, params, env_id, arguments, bound):
    game = {"hypotheses": "thresholds", "n_items": 7, "horizon": 100} | arguments
    agent = make_agent(name, **params)
    agent.reset(gym.make(env_id, **game).unwrapped.task, 0)
    assert agent.bound() == pytest.approx(bound)
