"""A lender's job on the command line: the replay, its report, and the screener."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from loans import TERMS, loans, true_chances
from setlearn_agents import Screener, compare
from setlearn_agents.study import open_study
from setlearn_agents.study.report.costs import cost_report
from setlearn_gym import APPLES, Table

PAST, TODAY = loans(0, 200), loans(1000, 300)
COSTS = ("--label", "status", "--positive", "good", "--costs", "amount,0.5*amount")
REPLAY = ("compare", APPLES, "--data", "today.csv", *COSTS, "--seeds", 2, "--drop", "loan")
START = ("screen", "start", "a.db", "past.csv", "--id", "loan", *COSTS)
STUDY = """
seeds = 2
agents = ["adaptive-logistic"]
[[environments]]
id = "AppleTasting-v0"
history = "past.csv"
data = "today.csv"
label = "status"
positive = "good"
drop = ["loan"]
costs = ["amount", "0.5*amount"]
delay = 20
"""


@pytest.fixture(autouse=True)
def files(setlearn):
    PAST.to_csv("past.csv", index=False, sep=";", decimal=",")
    TODAY.to_csv("today.csv", index=False)


def regrets(agent="adaptive-logistic"):
    return pd.read_csv("results/runs.csv").query(f"agent == '{agent}'")["regret"].tolist()


def test_flags_a_study_file_and_python_agree_and_a_new_history_is_run_again(setlearn):
    table = Table.from_frame(TODAY, "status", "good", drop="loan")
    arguments = {"data": table, "costs": TERMS["costs"], "delay": 20, "history": PAST}
    wanted = compare(APPLES, ["adaptive-logistic"], 2, **arguments).runs["regret"][:2].tolist()
    assert setlearn(*REPLAY, "--delay", 20, "--history", "past.csv").returncode == 0
    assert regrets() == wanted
    Path("study.toml").write_text(STUDY)
    assert (setlearn("run", "study.toml").returncode, regrets()) == (0, wanted)
    PAST[:20].to_csv("past.csv", index=False)
    assert setlearn("run", "study.toml").returncode == 0
    assert regrets() != wanted


def test_a_change_to_a_dropped_cost_column_is_run_again(setlearn):
    command = (*REPLAY, "--drop", "amount", "--agents", "always-1")
    setlearn(*command)
    before = regrets("always-1")
    TODAY.assign(amount=2 * TODAY["amount"]).to_csv("today.csv", index=False)
    setlearn(*command)
    assert regrets("always-1") == [2 * regret for regret in before]


def test_the_report_has_a_cost_report(setlearn):
    TODAY.rename(columns={"job": "<b>$job$"}).to_csv("today.csv", index=False)
    printed = setlearn(*REPLAY, "--order", "file", "--agents", "greedy").stdout
    costs = cost_report(open_study("results").sections[0])
    good = TODAY["status"] == "good"
    accept, refuse = TODAY["amount"] * ~good, TODAY["amount"] / 2 * good
    lines = {line[0]: line[1:] for line in costs.table}
    assert lines["accept everything"][:2] == [f"{accept.sum():,.0f}", "100%"]
    assert lines["refuse everything"][:2] == [f"{refuse.sum():,.0f}", "0%"]
    assert lines["greedy"][0] == f"{regrets('greedy')[0] + costs.rule_lost:,.0f}"
    assert lines["greedy"][2:] == ["50", f"{(accept - refuse)[:50].sum():,.0f}"]
    assert costs.shares("greedy")[0][:3] == [15, 30, 45]
    assert costs.shares("greedy")[1][:3] == [1, 1, 1]
    score = costs.effects[0]
    truth = [true_chances(TODAY.assign(score=value)).mean() for value in score.values]
    assert (score.column, score.probabilities) == ("score", pytest.approx(truth, abs=0.15))

    page = Path("results/report.html").read_text(encoding="utf-8")
    assert all(part in page and part in printed for part in ("money lost", lines["greedy"][0]))
    assert (page.count("<img"), "<b>" in page) == (3, False)


def test_a_run_with_a_damaged_account_is_run_again(setlearn):
    setlearn(*REPLAY, "--agents", "greedy")
    path = next(Path("results/runs").iterdir())
    run = json.loads(path.read_text())
    run["account"]["ends"].pop()
    path.write_text(json.dumps(run))
    assert "was damaged" in setlearn(*REPLAY, "--agents", "greedy").stdout


def test_a_day_of_screening_equals_pythons(setlearn):
    assert "left out (1): loan" in setlearn(*START).stdout
    Path("today.csv").write_text(f"Applicants\n\n{TODAY.to_csv(index=False)}\n,,,,\n")
    assert setlearn("screen", "decide", "a.db", "today.csv", "--out", "new/d.csv").returncode == 0
    wanted = Screener.create("b.db", PAST, **TERMS).decide(TODAY)
    found = pd.read_csv("new/d.csv", index_col="loan")
    pd.testing.assert_frame_equal(found, wanted, atol=1e-6)
    assert setlearn("screen", "decide", "a.db", "today.csv").stdout == Path("new/d.csv").read_text()

    TODAY[found["accept"].to_numpy()][["status", "loan"]].to_csv("o.csv", index=False, sep="\t")
    count = found["accept"].sum()
    assert setlearn("screen", "record", "a.db", "o.csv").stdout == f"New outcomes: {count}.\n"
    status = setlearn("screen", "status", "a.db", "--out", "s.html").stdout
    assert f"Decided: 300; accepted: {count}," in status
    assert Path("s.html").read_text(encoding="utf-8").count("<img") == 3


def test_a_limit_that_is_reached_is_named_as_a_cause_of_refusals(setlearn):
    setlearn(*START)
    for cases, limit, reached in ((TODAY[:100], "100", False), (TODAY[100:], "10", True)):
        cases.to_csv("today.csv", index=False)
        said = setlearn("screen", "decide", "a.db", "today.csv", "--at-most", limit).stderr
        assert ("The limit is reached" in said) == reached


def test_ids_stay_text_on_the_way_out_and_back(setlearn):
    setlearn(*START)
    for ids in (["0300", "1e5", "12345678901234567890"], ["=1+1", "NA", "@a,b"]):
        TODAY[:3].assign(loan=ids, score=3).to_csv("today.csv", index=False)
        text = setlearn("screen", "decide", "a.db", "today.csv").stdout
        sheet = pd.read_csv(io.StringIO(text), dtype=str, na_filter=False)
        assert sheet["loan"].tolist() == ["'" * (id[0] in "=@") + id for id in ids]
        sheet.assign(status="bad").to_csv("o.csv", index=False)
        assert setlearn("screen", "record", "a.db", "o.csv").stdout == "New outcomes: 3.\n"


def test_a_file_that_shows_no_decimal_mark_takes_that_of_the_past(setlearn):
    setlearn(*START)
    Path("one.csv").write_text("loan;score;job;amount\nx;1;free;1.200\n")
    setlearn("screen", "decide", "a.db", "one.csv")
    row = pd.DataFrame({"score": [1], "job": "free", "amount": 1200})
    screener = Screener("a.db")
    assert np.allclose(screener.decisions()["chance"], screener.chances(row))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("screen decide today.csv today.csv", "today.csv is no screener"),
        ("screen decide a.db today.csv --out past.csv", "would be lost"),
        ("screen status a.db --out a.db", "would be lost"),
        ("screen record a.db today.csv", "unknown id: '1000', '1001'"),
        ("screen decide a.db none.csv", "No such file"),
        (" ".join(START), "exists already"),
        (f"compare {APPLES} --history past.csv", "give data too"),
        (f"compare {APPLES} --data phishing --history past.csv", "history: label is 'label'"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(setlearn, command, message):
    setlearn(*START)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = setlearn(*command.split())
    assert (done.returncode, done.stderr.count("\n"), message in done.stderr) == (2, 1, True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
