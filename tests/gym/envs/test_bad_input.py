import os
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

from cases import OracleOnly
from setlearn_gym import APPLES, SETS, InputError

EITHER = [
    ({"hypotheses": "balls"}, "hypotheses must be one of thresholds, intervals, .*not 'balls'"),
    ({"hypotheses": "sparse"}, "sparse:K"),
    ({"hypotheses": "sparse:two"}, "whole numbers.*'sparse:two'"),
    ({"hypotheses": "blocks:5"}, "n_items must be a multiple of 5 for blocks:5, not 32"),
    ({"hypotheses": "blocks:0"}, "M in blocks:M must be a whole number of at least 1, not 0"),
    ({"hypotheses": "stumps"}, "give data too"),
    ({"hypotheses": []}, "hypotheses is empty"),
    ({"hypotheses": [1, 0]}, "2-D"),
    ({"hypotheses": [[1, 0], [1]]}, "2-D"),
    ({"hypotheses": [[1, 0], [2, 1]]}, r"hypotheses\[1, 0\] must be 0 or 1, not 2"),
    ({"hypotheses": [[np.nan]]}, "must be 0 or 1, not nan"),
    ({"hypotheses": [[1, 0]], "n_items": 3}, "n_items is 3, but hypotheses is a matrix on 2 items"),
    ({"hypotheses": OracleOnly(np.eye(2, dtype=bool))}, "does not define sample"),
    ({"n_items": 0}, "n_items must be a whole number of at least 1, not 0"),
    ({"n_items": 10**9}, "n_items is 1,000,000,000, past the limit of 10,000,000"),
    ({"horizon": 0}, "horizon must be a whole number of at least 1, not 0"),
    ({"horizon": 2.5}, "horizon must be a whole number"),
    ({"horizon": 10**9}, "horizon is 1,000,000,000, past the limit"),
    ({"noise": 1.5}, r"noise must be a number in \[0, 1\], not 1.5"),
    ({"noise": float("nan")}, "noise must be"),
    ({"target": [32]}, r"target holds the item 32, but the items are 0\.\.31"),
    ({"target": [-1]}, "target holds the item -1"),
    ({"target": [4, 4]}, "target repeats the item 4"),
    ({"target": [0.5]}, "target must be whole numbers"),
    ({"target": [True, False]}, "target is a mask of 2 items, but there are 32"),
    ({"target": "abc"}, "target must be distinct indices"),
    ({"targets": [[1, 0]]}, "targets must be one or more masks of 32 items"),
    ({"targets": []}, "targets must be"),
    ({"target": [1], "targets": np.eye(32)}, "target and targets each set the labels"),
    ({"target": [1], "data": "phishing"}, "target and data"),
    ({"data": "iris"}, "data must be phishing, breast-cancer or a Table"),
    ({"data": "phishing", "n_items": 5}, "n_items is 5, but data has 1250 rows"),
    ({"data": "phishing", "hypotheses": [[1]]}, "data has 1250 rows, but hypotheses"),
    ({"feedback": "none"}, "feedback must be one of .*not 'none'"),
]
ONE = [
    (SETS, {"available": []}, "available is empty"),
    (SETS, {"available": [0], "target": [1]}, "target holds the item 1, which is not in available"),
    (APPLES, {"costs": (1, 0)}, r"costs must be two positive numbers.*not \(1, 0\)"),
    (APPLES, {"costs": 3}, "costs must be two"),
    (APPLES, {"order": "file"}, "give data too"),
    (APPLES, {"order": "sorted"}, "order must be one of shuffle, file"),
    (APPLES, {"stream": ([0, 1], [1])}, "stream must be a pair of sequences of the same length"),
    (APPLES, {"stream": 3}, "stream must be a pair"),
    (APPLES, {"stream": ([40], [1])}, "stream holds the item 40"),
    (APPLES, {"stream": ([0], [-1])}, r"labels\[0\] must be 0 or 1, not -1"),
    (APPLES, {"stream": ([0], [1]), "target": [0]}, "stream and target"),
    (APPLES, {"stream": ([0], [1]), "horizon": 2}, "horizon must be at most 1"),
    (APPLES, {"data": "phishing", "horizon": 2000}, "horizon must be at most 1250"),
]


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
@pytest.mark.parametrize(
    ("env_id", "arguments", "message"),
    [(env_id, *case) for env_id in (SETS, APPLES) for case in EITHER] + ONE,
)
def test_bad_arguments_are_refused_when_the_environment_is_made(make, env_id, arguments, message):
    with pytest.raises(InputError, match=message):
        make(env_id, **arguments)


@pytest.mark.parametrize(
    ("env_id", "action", "message"),
    [
        (SETS, [1, 0], r"action has the shape \(2,\); it must have the shape \(3,\)"),
        (SETS, 1, r"shape \(\)"),
        (SETS, np.array([0, 2, 1], np.int8), r"action\[1\] must be 0 or 1, not 2"),
        (SETS, np.array([0, 1, -1], np.int8), r"action\[2\] must be 0 or 1, not -1"),
        (SETS, [0.5, 0, 0], "not 0.5"),
        (SETS, {0, 1}, "shape"),
        (SETS, None, "action must be zeros and ones"),
        (APPLES, 2, "action must be 0 or 1, not 2"),
        (APPLES, -1, "not -1"),
        (APPLES, "1", "action must be 0 or 1, not '1'"),
        (APPLES, [1], r"shape \(1,\)"),
    ],
)
def test_a_bad_action_is_named_and_costs_no_round(env_id, action, message):
    env = gym.make(env_id, n_items=3, horizon=1, disable_env_checker=True)
    env.reset(seed=0)
    with pytest.raises(InputError, match=message):
        env.step(action)
    assert env.step(env.action_space.sample())[2]


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_limits_refuse_before_allocating_under_a_2_gb_cap():
    code = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
import gymnasium as gym, numpy as np
from setlearn_gym import APPLES, SETS, LimitError, dimensions, make_class
from setlearn_gym.wrappers import HypothesisActions
from setlearn_agents import make_agent, run_episode

def plays(name, env_id):
    env = gym.make(env_id, hypotheses="intervals", n_items=10**5)
    return lambda: run_episode(env, make_agent(name))

for attempt in [
    lambda: gym.make(SETS, n_items=10**12),
    lambda: gym.make(APPLES, horizon=10**12),
    lambda: gym.make(SETS, hypotheses="sparse:5000000", n_items=10**7),
    lambda: gym.make(SETS, hypotheses=np.broadcast_to(True, (10**5, 10**5))),
    lambda: gym.make_vec(SETS, 10**6, n_items=10**4),
    lambda: gym.make_vec(APPLES, 10**4, horizon=10**6),
    lambda: make_class("powerset", 10**7).matrix(),
    lambda: dimensions.littlestone(make_class("intervals", 10**7)),
    lambda: HypothesisActions(gym.make(SETS, n_items=10**5)),
    *(plays(name, SETS) for name in ("exp3", "soa-reduction")),
    *(plays(name, APPLES) for name in ("exp4at", "exp4at-cover", "patient", "conversion")),
]:
    try:
        attempt()
    except LimitError:
        print("refused")
"""
    threads = {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves address space
    output = subprocess.check_output(
        [sys.executable, "-c", code], text=True, env=os.environ | threads
    )
    assert output.split() == ["refused"] * 15
