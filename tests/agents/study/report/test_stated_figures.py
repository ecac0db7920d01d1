"""A study states only the figures that its runs support."""

import shutil
from functools import partial

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

from setlearn_agents import compare
from setlearn_agents.study import open_study
from setlearn_agents.study.comparison import comparison
from setlearn_gym import APPLES, InputError, LimitError, Table


def row(study, agent):
    return study.summary.set_index("agent").loc[agent]


def test_seeds_that_agree_by_luck_give_no_interval():
    study = compare(APPLES, ["always-0"], 6, hypotheses="singletons", n_items=20_000, horizon=5)
    assert row(study, "always-0")["regret"] == 0
    assert np.isnan(row(study, "always-0")[["low", "high"]].astype(float)).all()
    assert "seeds agree" in str(study)


def test_a_fixed_rule_on_one_pass_of_a_table_is_exact(tmp_path):
    frame = pd.DataFrame({"x": np.linspace(0.5, 3, 12), "y": [1, 0, 0] * 4})
    study = compare(APPLES, ["always-1"], 3, data=Table.from_frame(frame, "y"), out=tmp_path)
    for found in (row(study, "always-1"), row(open_study(tmp_path), "always-1")):
        assert found["low"] == found["regret"] == found["high"]
    assert "exact" in str(study)


def test_an_agent_with_failed_runs_is_no_baseline_for_a_gap():
    study = compare(APPLES, ["bayes", "version-space"], 20, n_items=6, horizon=12, noise=0.2)
    assert 0 < study.failures < 20
    assert "gap to bayes" not in str(study)
    assert "Bayes-optimal baseline" not in str(study)


def searched(**arguments):
    options = {"hypotheses": [[0], [1]], "horizon": 3, "worst": "realizable", "worst_episodes": 20}
    return compare(APPLES, ["always-1"], 2, **options | arguments)


@pytest.mark.parametrize(
    "other",
    [
        {"noise": 0.5},
        {"delay": 1},
        {"feedback": "full"},
        {"costs": (1, 2)},
        {"target": [0]},
        {"wrappers": [partial(gym.wrappers.TimeLimit, max_episode_steps=1)]},
    ],
)
def test_no_minimax_value_is_quoted_for_another_game(other):
    assert "can guarantee" not in str(searched(**other))


def test_the_bracket_is_quoted_in_the_games_unit_and_only_if_realizable(tmp_path):
    """With one doubtful item it is from T / (T + 1) to 1 - 2^-T mistakes."""
    searched(costs=(4, 4), out=tmp_path)
    assert open_study(tmp_path).worst[APPLES].bracket == (3, 3.5)
    page = (tmp_path / "report.html").read_text()
    assert "No deterministic agent can guarantee less than 4.00" in page
    assert "randomized agent can guarantee is from 3.00 to 3.50" in page
    assert "randomized" not in str(searched(worst="any"))


def test_a_folders_finds_belong_to_their_study(tmp_path):
    small = {"n_items": 4, "horizon": 4}
    first, second = tmp_path / "first", tmp_path / "second"
    compare(APPLES, ["exp4at"], 2, out=first, worst="any", worst_episodes=20, **small)
    compare(APPLES, ["version-space"], 2, out=second, **small)
    shutil.copy(first / "worst.json", second)
    assert "worst found" in str(open_study(first))
    assert "worst found" not in str(open_study(second))


def test_tuning_runs_count_towards_the_limit():
    tuned = {"name": "exp4at", "tune": {"eta": list(np.linspace(0.01, 0.4, 100))}}
    with pytest.raises(LimitError, match="the number of runs"):
        comparison(APPLES, [tuned], 1, {"tune_seeds": 20_000})


@pytest.mark.parametrize(
    ("metrics", "cause"),
    [({"mistakes": len}, "names no column"), ({"huge": lambda _: 10**400}, "finite number")],
)
def test_a_metric_that_would_spoil_the_table_is_refused(metrics, cause):
    with pytest.raises(InputError, match=cause):
        compare(APPLES, ["exp4at"], 1, metrics=metrics)
