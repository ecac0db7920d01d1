"""A day's file that differs from the past, or holds rows that are no cases."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from loans import TERMS, loans
from setlearn_agents import Screener
from setlearn_gym import InputError, TableWarning

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:new categories")
PAST, TODAY = loans(0, 300), loans(1000, 40)
START = ("screen", "start", "a.db", "--id", "loan", "--label", "status", "--positive", "good")


@pytest.fixture
def screener(tmp_path):
    return Screener.create(tmp_path / "a.db", PAST, **TERMS)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"amount": 100 * TODAY["amount"]}, "'amount' .*: its typical size is"),
        ({"amount": 20 * TODAY["amount"]}, "'amount' .* most cases had 200 to 1,900"),
        ({"amount": TODAY["amount"] / 20 - 9}, "'amount' "),
        ({"score": TODAY["score"] / 100}, "'score' .*: its typical size is"),
        ({"score": TODAY["score"] + 600}, "'score' "),
        ({"score": np.nan}, "'score' .*: it is empty"),
        ({"job": TODAY["job"].str[:2]}, "'job' .*: it is empty or new"),
    ],
)
def test_a_whole_column_that_is_off_is_refused_unless_forced(screener, changes, message):
    before = screener.path.read_bytes()
    with pytest.raises(InputError, match=f"{message}.*--force"):
        screener.decide(TODAY.assign(**changes))
    assert screener.path.read_bytes() == before
    with pytest.warns(TableWarning, match=message):
        assert len(screener.decide(TODAY.assign(**changes), force=True)) == 40


def test_a_column_of_costs_is_checked_though_it_is_no_feature(tmp_path):
    screener = Screener.create(tmp_path / "a.db", PAST, **TERMS, drop="amount")
    with pytest.raises(InputError, match="'amount' is unlike the past"):
        screener.decide(cents := TODAY.assign(amount=100 * TODAY["amount"]))
    screener.configure(costs=("0.01*amount", "0.005*amount"))
    assert len(screener.decide(cents)) == 40


@pytest.mark.parametrize("cell", [1e12, np.nan])
def test_an_odd_row_is_held_until_it_is_mended(screener, cell):
    with pytest.warns(TableWarning, match=r"'score' is unlike the past, for '1007'.* is held"):
        decided = screener.decide(TODAY.assign(score=TODAY["score"].mask(TODAY.index == 7, cell)))
    assert decided.index[decided["held"]].tolist() == [1007]
    assert decided.loc[1007, ["accept", "propensity"]].tolist() == [False, 0]
    assert "1007" not in screener.decisions().index
    mended = screener.decide(TODAY)
    assert mended.drop(1007).equals(decided.drop(1007))
    assert (mended["held"].any(), len(screener.decisions())) == (False, 40)


def test_a_column_that_was_often_empty_may_not_be_wholly_so(tmp_path):
    past = PAST.assign(score=PAST["score"].mask(PAST.index % 3 == 0))
    screener = Screener.create(tmp_path / "a.db", past, **TERMS)
    with pytest.raises(InputError, match="'score' is unlike the past: it is empty"):
        screener.decide(TODAY.assign(score=np.nan))
    half = TODAY.assign(score=TODAY["score"].mask(TODAY.index < 22))
    assert not screener.decide(half)["held"].any()


@pytest.mark.parametrize("never", [999, 10**9])
def test_days_like_the_past_pass_though_a_column_has_two_humps(never, tmp_path):
    rng = np.random.default_rng(0)

    def with_gap(cases):
        days = rng.integers(1, 15, len(cases))
        return cases.assign(gap=np.where(rng.random(len(cases)) < 0.48, never, days))

    screener = Screener.create(tmp_path / "a.db", with_gap(PAST), **TERMS)
    for day in range(1, 11):
        assert not screener.decide(with_gap(loans(1000 * day, 12)))["held"].any()


@pytest.mark.parametrize("cell", [1e12, np.nan])
def test_an_odd_row_that_is_forced_costs_the_model_little(screener, cell):
    before, odd = screener.chances(TODAY), TODAY["score"].mask(TODAY.index == 7, cell)
    with pytest.warns(TableWarning, match="'score' is unlike the past, for '1007'"):
        decided = screener.decide(TODAY.assign(score=odd), force=True)
    assert not decided["held"].any()
    screener.record(TODAY[decided["accept"].to_numpy()][-1:])
    assert abs(screener.chances(TODAY) - before).mean() < 0.03


def test_a_row_with_an_id_and_a_value_is_a_case_unless_the_id_says_total(screener):
    day = TODAY[:5].assign(loan=["a", "b", "c", "ALL-17", "e"], amount=[200, 300, 400, 900, 500])
    extra = pd.DataFrame({"loan": ["Total", "Exported on 3 May"], "amount": [2300, None]})
    with pytest.warns(TableWarning) as caught:
        assert screener.decide(pd.concat([day, extra])).index.tolist() == day["loan"].tolist()
    assert [str(warning.message)[:17] for warning in caught] == [
        "1 row of totals i",
        "1 row with a note",
    ]


def test_a_category_that_sounds_like_a_sum_drops_nobody(tmp_path):
    past = PAST.assign(job=PAST["job"].replace("free", "all risks")).drop(columns="score")
    screener = Screener.create(tmp_path / "a.db", past, **TERMS)
    day = TODAY[:5].assign(
        job=[*["fixed"] * 3, "all risks", "fixed"], amount=[200, 300, 400, 900, 500]
    )
    assert len(screener.decide(day.drop(columns="score"))) == 5


def test_a_bad_outcome_that_the_past_lacks_must_be_named(tmp_path):
    past = PAST[PAST["status"] == "good"]
    screener = Screener.create(tmp_path / "a.db", past, **TERMS, audit=1)
    screener.decide(TODAY)
    outcomes = TODAY[:3].assign(status=["good", "pending", "lost"])
    with pytest.raises(InputError, match=r"'lost', 'pending', which could be .*configure"):
        screener.record(outcomes)
    screener.configure(negative="lost")
    with pytest.raises(InputError, match="holds 'pending', which"):
        screener.record(outcomes)
    assert Screener(screener.path).record(outcomes.iloc[[0, 2]]) == 2
    with pytest.raises(InputError, match="'good' is both positive and negative"):
        screener.configure(negative=["Good"])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (PAST["score"] + 9 * (PAST["status"] == "good"), "gives the label away"),
        (np.arange(len(PAST)) ** 2, "rises from row to row"),
    ],
)
def test_a_past_with_a_column_that_new_cases_cannot_share_is_refused(values, message, tmp_path):
    with pytest.raises(InputError, match=f"'x' {message}"):
        Screener.create(tmp_path / "a.db", PAST.assign(x=values), **TERMS)
    Screener.create(tmp_path / "a.db", PAST.assign(x=values), **TERMS, types={"x": "number"})


def test_an_id_with_a_point_and_a_zero_is_the_whole_number(screener):
    taken = TODAY[screener.decide(TODAY)["accept"].to_numpy()]
    assert screener.record(taken.astype({"loan": float}).astype({"loan": str})) == len(taken)


@pytest.mark.parametrize("past", ["past.xlsx", "whole.csv", "gap.csv"])
def test_after_a_past_that_shows_no_decimal_mark_it_is_not_guessed(setlearn, past):
    PAST.to_excel("past.xlsx", index=False)
    PAST.assign(score=PAST["score"].round().astype(int)).to_csv("whole.csv", index=False, sep=";")
    scores = pd.array([*[0, 1] * 149, None, None], "Int64")  # their median is 0.5
    PAST.assign(score=scores).to_csv("gap.csv", index=False, sep=";")
    setlearn(*START, past)
    Path("day.csv").write_text("loan;score;job;amount\n901;1;free;1.800\n902;1;free;950\n")
    assert "--decimal" in setlearn("screen", "decide", "a.db", "day.csv").stderr
    setlearn("screen", "decide", "a.db", "day.csv", "--decimal", ",")
    assert Screener("a.db").export()["amount"].tolist() == [1800, 950]


@pytest.mark.parametrize(
    ("header", "status"),
    [
        ("loan,accept,chance,exploring", 0),
        ("loan,accept,chance,exploring,propensity,held,reason_1", 0),
        ("loan,paid,accept,chance,exploring", 2),
        ("paid,loan,accept,chance,exploring,propensity", 2),
        ("loan,accept,chance,exploring,propensity,", 2),
    ],
)
def test_a_file_of_decisions_is_replaced_only_if_nobody_added_to_it(
    setlearn, screener, header, status
):
    TODAY.to_csv("day.csv", index=False)
    Path("d.csv").write_text(f"{header}\n")
    assert setlearn("screen", "decide", "a.db", "day.csv", "--out", "d.csv").returncode == status
    assert (Path("d.csv").read_text() == f"{header}\n") == bool(status)


def test_each_call_has_a_command(setlearn):
    PAST.to_csv("past.csv", index=False)
    (day := loans(1000, 300)).to_csv("day.csv", index=False)

    def screen(command, *words):
        return setlearn("screen", command, "a.db", *words)

    setlearn(*START, "past.csv", "--audit", 0.1, "--groups", "job")
    assert (
        screen("configure", "--costs", "2,1").stdout
        == "Costs: 2,1; audit: 0.1; old rule: none so far.\n"
    )
    screen("decide", "day.csv", "--at-most", 100, "--reasons", 1, "--out", "d.csv")
    decided = pd.read_csv("d.csv")
    assert list(decided.columns[4:]) == ["propensity", "held", "reason_1"]
    assert 99 <= decided["accept"].sum() <= 100
    refused = decided["loan"][~decided["accept"]].tolist()
    screen("override", refused[0], "--accept")
    screen("withdraw", *refused[1:3])
    assert Screener("a.db").decisions()["accept"][str(refused[0])]
    assert screen("status", "--check").returncode == 0
    day[decided["accept"]].assign(status="bad").to_csv("o.csv", index=False)
    screen("record", "o.csv")
    done = screen("status", "--check", "--out", "s.html")
    assert (done.returncode, done.stdout[:5]) == (1, "ALARM")
    assert "<strong>Alarm" in Path("s.html").read_text(encoding="utf-8")
    day[decided["accept"]].to_csv("o.csv", index=False)
    assert screen("record", "o.csv").returncode == 2
    assert screen("record", "o.csv", "--correct").returncode == 0
    screen("restart", "--keep", 50)
    assert screen("status", "--check").returncode == 0
    for _ in range(2):
        assert screen("export", "--out", "log.csv").returncode == 0
    terms = ("--accepted", "accept", "--label", "status", "--propensity", "propensity")
    assert "of 298 cases" in setlearn("evaluate", "log.csv", "--rule", "score > 0", *terms).stdout
