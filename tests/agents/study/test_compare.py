import re
import threading

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import own_agents
from setlearn_agents import APRIL, EXP4AT, Census, compare, run_episode
from setlearn_gym import APPLES, SETS, InputError


def test_runs_are_those_of_run_episode_and_the_constants_always_play():
    runs = compare(APPLES, ["exp4at", "always-0"], seeds=3, noise=0.1).runs
    assert runs["agent"].unique().tolist() == ["exp4at", "always-0", "always-1"]
    for row in runs[runs["agent"] == "exp4at"].itertuples():
        episode = run_episode(gym.make(APPLES, noise=0.1), EXP4AT(), row.seed)
        for field in ("regret", "mistakes", "false_positives", "false_negatives"):
            assert getattr(row, field) == getattr(episode, field)
    assert runs.groupby("seed")["best_score"].nunique().eq(1).all()
    assert runs["best_score"].nunique() > 1


def test_the_interval_is_students_over_seeds():
    study = compare(SETS, ["random"], seeds=[3, 5, 8, 13])
    regrets = study.runs.query("agent == 'random'")["regret"]
    row = study.summary.set_index("agent").loc["random"]
    expected = stats.t.interval(0.95, 3, regrets.mean(), stats.sem(regrets))
    assert (row["low"], row["high"], row["worst"]) == pytest.approx((*expected, regrets.max()))


def test_one_seed_gives_no_interval():
    study = compare(SETS, "random", seeds=1)
    assert study.summary[["low", "high"]].isna().all(axis=None)
    assert "one seed" in str(study)


def test_agents_can_be_objects_classes_paths_and_labelled():
    agent = APRIL(constant=1)
    study = compare(
        SETS, {"slow start": agent, "usual": "april", "twin": "april", "mine": Census}, 2
    )
    regrets = study.runs.groupby("agent")["regret"].sum()
    assert regrets["usual"] == regrets["twin"] != regrets["slow start"]
    assert not hasattr(agent, "task")
    assert "own_agents:Slow" in set(compare(APPLES, ["own_agents:Slow"], 1).runs["agent"])


def test_an_agent_that_cannot_be_copied_enters_as_a_class():
    class Locked(own_agents.Slow):
        def __init__(self):
            super().__init__(seconds=0)
            self.lock = threading.Lock()

    with pytest.raises(InputError, match=r"each run needs a copy of the Locked.*give its class"):
        compare(APPLES, [Locked()], 1)
    assert compare(APPLES, [Locked], 1).failures == 0


def test_two_processes_give_the_results_of_one():
    one, two = (
        compare(
            APPLES, ["exp4at", "dqn", own_agents.Slow(0)], 3, jobs=jobs, data="phishing", horizon=60
        ).runs.drop(columns="seconds")
        for jobs in (1, 2)
    )
    assert one.equals(two)
    assert one["error"].isna().all()


@pytest.mark.parametrize(
    ("env_id", "agents", "arguments", "said"),
    [
        (
            APPLES,
            ["exp4at"],
            {"data": "phishing"},
            "stumps on 1,250 items, here .* with 144 mistakes",
        ),
        (SETS, ["april"], {"data": "phishing", "hypotheses": "boxes"}, r"g\* = 0.876"),
        (SETS, ["april"], {}, r"differs by seed, with g\* = 1.000"),
        (APPLES, ["exp4at"], {"target": range(32)}, "No learner beat the constant policy always-1"),
        (APPLES, ["exp4at"], {"horizon": 20}, "exp4at: its bound, 25.1, is larger than T = 20"),
        (APPLES, ["exp4at"], {"costs": (3, 1)}, "exp4at: counts mistakes and ignores the costs"),
        (SETS, ["april-printed"], {}, "april-printed: stage 1 of APRIL as printed takes"),
    ],
)
def test_what_a_reader_must_know_is_said(env_id, agents, arguments, said):
    assert re.search(said, str(compare(env_id, agents, 3, **arguments)))


def test_a_realizable_bound_is_given_only_where_it_applies():
    bounds = [
        compare(APPLES, ["version-space"], 2, noise=noise).runs["bound"][0] for noise in (0, 0.2)
    ]
    assert bounds[0] == 32
    assert np.isnan(bounds[1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"env_id": "Apples"}, "the environment must be one of PrecisionRecallSet-v0, Apple"),
        ({"env_id": "CartPole-v1"}, "CartPole-v1 is no .*SingleEnv, so it lacks a task"),
        ({"agents": ["exp4at", "april"]}, "APRIL plays PrecisionRecallSet-v0"),
        ({"agents": []}, "agents is empty"),
        ({"agents": ["exp4at", "exp4at"]}, "twice"),
        ({"agents": ["missing.zip"]}, "cannot read the model missing.zip"),
        ({"seeds": 0}, "seeds must be a whole number of at least 1, not 0"),
        ({"seeds": [1, 1]}, "distinct seeds"),
        ({"jobs": 0}, "jobs must be"),
        ({"available": [1]}, "AppleTasting-v0 has no argument 'available'; it takes hypotheses"),
        ({"horizon": 0}, "horizon must be"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, message, tmp_path):
    with pytest.raises(InputError, match=message):
        compare(**{"env_id": APPLES, "agents": ["exp4at"], "out": tmp_path / "out"} | arguments)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("env_id", [SETS, APPLES])
def test_bayes_joins_the_default_agents_and_each_agent_has_its_gap(env_id):
    study = compare(env_id, seeds=4, n_items=6, horizon=30)
    regrets = study.runs.pivot(index="seed", columns="agent", values="regret")
    gaps = regrets.sub(regrets["bayes"], axis=0)
    assert study.summary.set_index("agent")["gap"].to_dict() == pytest.approx(gaps.mean().to_dict())
    header, *lines = study.sections[0].table
    worst = gaps[lines[-1][0]]
    shown = [float(part) for part in lines[-1][header.index("gap to bayes")].split("±")]
    comparisons = {SETS: 6 + 3, APPLES: 3 + 3}[env_id]  # the learners' pairs, and the fixed three
    reach = stats.t.ppf(1 - 0.025 / comparisons, 3) * worst.sem()
    assert shown == pytest.approx([worst.mean(), reach], abs=0.05)
    assert "prior" not in str(study)


@pytest.mark.parametrize(
    "arguments",
    [
        {"noise": 0.1},
        {"target": [31]},
        {"targets": [[1] * 32]},
        {"stream": ([0] * 5, [0] * 5)},
        {"data": "phishing"},
        {"agents": ["exp4at"]},
    ],
)
def test_bayes_stays_out_where_its_prior_does_not_hold_or_the_agents_are_named(arguments):
    study = compare(APPLES, seeds=1, horizon=5, **arguments)
    assert "bayes" not in str(study)
    assert "gap" not in study.summary


def test_bayes_is_skipped_past_its_budget_but_refuses_if_named():
    study = compare(APPLES, seeds=1, hypotheses="singletons")
    assert "bayes is skipped in AppleTasting-v0: bayes solves the game" in str(study)
    with pytest.raises(InputError, match="bayes solves the game"):
        compare(APPLES, ["bayes"], hypotheses="singletons")


def test_bayes_is_marked_where_its_prior_does_not_hold_and_is_no_learner():
    text = str(compare(APPLES, ["bayes", "random"], 2, n_items=4, target=[]))
    assert "bayes: its prior does not hold here" in text
    assert "No learner beat" not in text
