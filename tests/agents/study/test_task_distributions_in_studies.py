from pathlib import Path

import gymnasium as gym
import pandas as pd
import pytest

from setlearn_agents import compare, find_worst
from setlearn_gym import APPLES, SETS

GAME = {"n_items": 6, "horizon": 20, "noise": (0.1, 0.3), "targets": ["singletons", "star"]}
FILE = f"""seeds = 4
agents = ["posterior"]
[[environments]]
id = "{APPLES}"
n_items = 6
horizon = 20
noise = [0.1, 0.3]
targets = ["singletons", "star"]
"""
LINE = f"compare {APPLES} --agents posterior --seeds 4 --n-items 6 --horizon 20"


@pytest.mark.parametrize(
    "typed",
    [
        "run study.toml",
        f"{LINE} --noise 0.1..0.3 --targets singletons,star",
        f"{LINE} --noise 0.1,0.3 --targets singletons,star",
        f"{LINE} --set noise=0.1-0.3 --set targets=singletons,star",
    ],
)
def test_a_file_and_the_command_line_say_the_same_as_python(typed, setlearn):
    Path("study.toml").write_text(FILE)
    assert setlearn(*typed.split(), "--out", "out").returncode == 0
    wanted = compare(APPLES, ["posterior"], 4, **GAME).runs["regret"]
    assert pd.read_csv("out/runs.csv")["regret"].tolist()[:4] == wanted.tolist()[:4]


@pytest.mark.parametrize(
    ("noise", "cause"),
    [("0,1", "write 0.1 for one number"), ("0.3..0.1", "upside down"), ("much", "or a range")],
)
def test_a_doubtful_noise_gets_one_line(noise, cause, setlearn):
    done = setlearn(*LINE.split(), "--noise", noise)
    assert done.returncode != 0
    assert cause in " ".join(done.stderr.split())


def test_bayes_is_no_baseline_where_the_tasks_vary():
    for arguments in ({"noise": (0, 0.1)}, {"targets": ["star"]}):
        assert "bayes" not in {*compare(APPLES, None, 1, horizon=2, **arguments).summary["agent"]}


def test_a_search_keeps_to_the_classes_of_the_targets():
    """The empty target of the thresholds would cost `everything` half of each round."""
    found = find_worst(SETS, "everything", episodes=60, n_items=6, targets=["cosingletons"])
    env = gym.make(SETS, **found.arguments).unwrapped
    env.reset(seed=0)
    assert env.target.sum() == 5
