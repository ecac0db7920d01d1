"""`FunctionAgent`, and a study's wrappers."""

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from gymnasium.wrappers import FlattenObservation, TransformObservation

from setlearn_agents import FunctionAgent, compare, run_episode
from setlearn_gym import APPLES, SETS, InputError
from setlearn_gym.wrappers import FeedbackHistory, HypothesisActions

GAME = {"n_items": 4, "target": [2, 3], "horizon": 30}


def upper_half(flat):
    return flat[2] + flat[3] > 0


def test_a_function_plays_under_its_own_wrappers():
    env = gym.make(APPLES, **GAME)
    agent = FunctionAgent(upper_half, wrappers=[FlattenObservation])
    with pytest.raises(InputError, match=r"play on agent.wrap_env\(env\)"):
        agent.act(env.reset()[0])
    assert run_episode(env, agent, 0).mistakes == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_studys_view_is_for_those_who_can_use_it(jobs):
    def doubled(env):
        return TransformObservation(env, lambda flat: 2 * flat, env.observation_space)

    agents = {
        "mine": FunctionAgent(lambda flat: flat[2] + flat[3] == 2, training_steps=7),
        "theory": "version-space",
        "rl": "a2c",
    }
    study = compare(APPLES, agents, 2, wrappers=[FlattenObservation, doubled], jobs=jobs, **GAME)
    plain = compare(APPLES, {"theory": "version-space", "rl": "a2c"}, 2, **GAME)
    assert study.runs["regret"].tolist() == [0, 0, *plain.runs["regret"]]
    assert "mine: trained beforehand for 7 steps" in str(study)
    assert "theory: ran on the plain spaces, without FlattenObservation, doubled" in str(study)


class Contrary(gym.ActionWrapper):
    def action(self, action):
        return 1 - action


def test_a_wrapper_that_keeps_the_spaces_holds_for_all_and_enters_the_key(tmp_path):
    def regrets(**more):
        study = compare(APPLES, ["always-1"], 1, out=tmp_path, n_items=2, target=[True] * 2, **more)
        return study.runs["regret"].tolist()

    assert regrets() == [0, 200]
    assert regrets(wrappers=[Contrary, FeedbackHistory]) == [200, 0]


def test_wrappers_are_named_on_the_command_line(setlearn, tmp_path):
    (tmp_path / "numbered.py").write_text(
        "from setlearn_agents import FunctionAgent\n"
        "def full(): return FunctionAgent(lambda seen: 4)\n"
    )
    words = "--hypotheses star --n-items 3 --agents numbered:full --set wrappers=HypothesisActions"
    assert setlearn("compare", SETS, *words.split()).returncode == 0
    means = pd.read_csv("results/runs.csv").groupby("agent")["regret"].mean()
    assert means["numbered:full"] == means["everything"] > 0


@pytest.mark.parametrize(
    ("wrappers", "message"),
    [
        (FeedbackHistory, "wrappers must be a list"),
        ([3], "wrappers must be a list"),
        (["Flatten"], "cannot load the wrapper gymnasium.wrappers:Flatten"),
        (["nowhere:Mine"], "cannot load the wrapper nowhere:Mine"),
        ([TransformObservation], "cannot apply the wrapper TransformObservation"),
        ([np.shape], "the wrapper shape returned"),
        ([HypothesisActions], "HypothesisActions needs PrecisionRecallSet-v0"),
    ],
)
def test_bad_wrappers_are_named(wrappers, message):
    with pytest.raises(InputError, match=message):
        compare(APPLES, ["random"], 1, wrappers=wrappers)


def test_what_is_no_function_is_named():
    with pytest.raises(InputError, match="must be a function of an observation"):
        FunctionAgent(3)
