"""A rule of the user's own in a comparison, and a log that has refused cases in it."""

from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

from loans import TERMS, loans
from setlearn_agents import Screener, check_agent, compare, make_agent, run_episode
from setlearn_agents.instances import find_worst
from setlearn_gym import APPLES, SETS, InputError, Table

LOANS = loans(0, 60).drop(columns="loan")
TABLE = Table.from_frame(LOANS, "status", "good")
OLD = (LOANS["score"] > 0.5).to_numpy()
COMPARE = ("compare", APPLES, "--data", "log.csv", "--label", "status", "--positive", "good")


def losses():
    runs = pd.read_csv("results/runs.csv").set_index("agent")
    return runs["regret"] + runs["best_score"]


def test_fixed_makes_the_mistakes_of_its_rule():
    env, agent = gym.make(APPLES, data=TABLE, delay=3), make_agent("fixed", accept=OLD)
    check_agent(agent, env)
    assert run_episode(env, agent, 0).mistakes == (TABLE.labels != OLD).sum()


@pytest.mark.parametrize(
    ("accept", "message"), [(OLD[:5], "for 5 rows, but the task has 60"), ([2] * 60, "0 or 1")]
)
def test_fixed_refuses_another_rule(accept, message):
    with pytest.raises(InputError, match=message):
        compare(APPLES, [{"name": "fixed", "accept": accept}], 1, data=TABLE)


def test_no_search_reorders_the_rows_under_a_fixed_rule():
    agent = make_agent("fixed", accept=OLD)
    with pytest.raises(InputError, match="knows the rows by their places"):
        find_worst(APPLES, agent, data=TABLE)
    study = compare(APPLES, [agent], 1, data=TABLE, worst="any", worst_episodes=5)
    assert study.summary.set_index("agent")["worst_case"].isna().to_dict() == {
        "fixed": True,
        "always-1": False,
        "always-0": False,
    }


def test_a_baseline_plays_the_rows_that_have_a_label(setlearn):
    declined = np.arange(60) % 4 == 1
    log = LOANS.assign(old=np.where(OLD, "Yes", "no"))
    log.assign(status=log["status"].mask(declined, "declined")).to_csv("log.csv", index=False)
    rules = ("--baseline", "OLD", "--baseline", "job == 'Fixed'", "--unlabelled", "declined")
    done = setlearn(*COMPARE, *rules, "--seeds", 1, "--agents", "greedy")
    for name, accepts in (("OLD", OLD), ("job == 'Fixed'", LOANS["job"] == "fixed")):
        assert losses()[name] == (accepts != TABLE.labels)[~declined].sum()
    assert "old (dropped)" in done.stdout
    assert "categorical (1): job" in done.stdout
    assert "says nothing of refused ones; to score a rule" in done.stdout


def test_a_baseline_on_a_bundled_table(setlearn):
    table = gym.make(APPLES, data="phishing").unwrapped.game.table
    words = ("--data", "phishing", "--baseline", f"{table.feature_names[0]} < 0.5")
    setlearn("compare", APPLES, *words, "--agents", "always-1", "--seeds", 1)
    assert losses()[words[-1]] == ((table.features[:, 0] < 0.5) != table.labels).sum()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((*COMPARE, "--baseline", "status == 'good'"), "reads the label"),
        ((*COMPARE, "--baseline", "scor > 1"), "'scor', but the columns are"),
        ((*COMPARE, "--types", "job"), "--types must be COLUMN=TYPE"),
        (("compare", APPLES, "--baseline", "x > 1"), "give --data too"),
    ],
)
def test_a_bad_option_gets_one_line(setlearn, words, message):
    LOANS.to_csv("log.csv", index=False)
    done = setlearn(*words)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr


def test_with_costs_money_comes_first_and_no_default_agent_ignores_it(setlearn):
    LOANS.to_csv("log.csv", index=False)
    done = setlearn(*COMPARE, "--costs", "amount,0.2*amount", "--seeds", 1)
    page = Path("results/report.html").read_text(encoding="utf-8")
    assert "exp4at" not in losses()
    for text in (done.stdout, page, str(compare(APPLES, ["greedy"], 1, data=TABLE, costs=(5, 1)))):
        assert text.index("money") < text.index("regret")
    setlearn(*COMPARE, "--seeds", 1)
    assert "exp4at" in losses()


def test_a_cost_that_is_also_a_columns_name_is_not_taken_in_silence(setlearn):
    LOANS.to_csv("log.csv", index=False, header=False)
    words = (*COMPARE[:4], "--no-header", "--label", 4, "--positive", "good", "--seeds", 1)
    refused = setlearn(*words, "--agents", "always-1", "--costs", "3,0.2*3")
    assert "write 1*3 for the column, or 3.0 for the number" in refused.stderr
    setlearn(*words, "--agents", "always-1", "--costs", "1*3,0.2*3")
    assert losses()["always-1"] == LOANS["amount"][~TABLE.labels].sum()


def with_comments(frame):
    words = np.where(frame["status"] == "good", "steady pay since", "missed rent in")
    return frame.assign(comment=words + " " + frame["amount"].astype(str), score=0.0)


@pytest.mark.parametrize("env_id", [APPLES, SETS])
def test_text_plays_in_both_environments(setlearn, env_id):
    with_comments(loans(0, 300)).to_csv("log.csv", index=False)
    words = ("--drop", "loan", "--types", "comment=text", "--agents", "random", "--seeds", 1)
    done = setlearn("compare", env_id, *COMPARE[2:], *words)
    assert "text (1): comment (32 components" in done.stdout
    best = pd.read_csv("results/runs.csv")["best_score"][0]
    assert best == (0 if env_id == APPLES else 1)  # one cut of one component is the label


def test_a_screener_takes_unlabelled_and_text(tmp_path):
    past, today = with_comments(loans(0, 200)), with_comments(loans(200, 50))
    past["status"] = past["status"].mask(past.index < 20, "declined")
    declared = {"unlabelled": ["declined"], "types": {"comment": "text"}}
    Screener.create(tmp_path / "a.db", past, **TERMS, **declared)
    screener = Screener(tmp_path / "a.db")
    assert "Cases of the past: 200; with an outcome: 180." in str(screener.status())
    assert (
        (screener.decide(today)["chance"] > 0.5).to_numpy() == (today["status"] == "good")
    ).all()
    assert screener.record(today.assign(status="Declined")) == 0
