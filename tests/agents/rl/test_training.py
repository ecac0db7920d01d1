import json

import pandas as pd
import pytest

from setlearn_agents.rl import train
from setlearn_agents.rl.training import split_targets
from setlearn_gym import APPLES, SETS, InputError, make_class


@pytest.mark.parametrize(("name", "n_items"), [("thresholds", 15), ("powerset", 14)])
def test_no_held_out_target_is_trained_on(name, n_items):
    training, held_out = (
        {*map(tuple, part)} for part in split_targets(make_class(name, n_items), 0.25, 0)
    )
    assert not training & held_out
    assert len(held_out) == round((len(training) + len(held_out)) / 4)


def test_shared_weights_carry_over_to_held_out_targets():
    curve = train(APPLES, n_items=16, horizon=50, steps=40_000).curve
    assert curve["steps"].is_monotonic_increasing
    assert curve["held_out"].iloc[-1] < 6  # a coin makes 25 mistakes


@pytest.mark.parametrize(
    ("env_id", "policy"), [(SETS, "itemwise"), (SETS, "recurrent"), (APPLES, "mlp")]
)
def test_the_command_saves_a_model_a_curve_and_a_comparison(env_id, policy, setlearn, tmp_path):
    done = setlearn(
        "train",
        env_id,
        "--policy",
        policy,
        "--n-items",
        5,
        "--steps",
        100,
        "--seeds",
        3,
        "--out",
        "t",
    )
    assert done.returncode == 0, done.stderr
    assert "trained beforehand for 1,600 steps" in done.stdout
    assert (tmp_path / "t/learning.png").read_bytes().startswith(b"\x89PNG")
    assert pd.read_csv("t/learning.csv")["steps"].iloc[-1] == 1600
    assert set(json.loads((tmp_path / "t/targets.json").read_text())) == {"training", "held_out"}
    again = setlearn("compare", env_id, "--n-items", 5, "--agents", "t/model.zip", "--seeds", 1)
    assert "t/model.zip: trained beforehand" in again.stdout


def test_what_cannot_be_split_is_refused():
    with pytest.raises(InputError, match="cannot take data"):
        train(APPLES, data="phishing")
    with pytest.raises(InputError, match="has one member"):
        train(APPLES, hypotheses="blocks:1")
