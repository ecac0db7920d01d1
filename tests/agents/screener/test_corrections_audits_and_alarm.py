"""What lets a screener be left running: corrections, a limit, audits and the alarm."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from loans import TERMS, loans
from setlearn_agents import Screener, evaluate
from setlearn_agents.screener.allotment import allot
from setlearn_gym import InputError, TableWarning

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
PAST, TODAY, LATER = loans(0, 300), loans(1000, 400), loans(5000, 50)
OTHER = {"good": "bad", "bad": "good"}


@pytest.fixture
def make(maker):
    return maker(PAST, TERMS)


def granted(screener, frame=TODAY, **options):
    return frame[screener.decide(frame, **options)["accept"].to_numpy()]


def rows_in(path):
    with closing(sqlite3.connect(path)) as file:
        return {line for line in file.iterdump() if line.startswith("INSERT")}


def test_a_corrected_outcome_leaves_no_trace_in_the_model_and_stays_in_the_file(make):
    right, wrong = make(), make()
    right.record(outcomes := granted(right))
    wrong.record(
        granted(wrong).assign(status=outcomes["status"].mask(outcomes["score"] > 2, "bad"))
    )
    assert not np.allclose(wrong.chances(LATER), right.chances(LATER))
    before, slips = rows_in(wrong.path), (outcomes["status"][outcomes["score"] > 2] == "good").sum()
    assert wrong.record(outcomes, correct=True) == slips
    assert np.array_equal(wrong.chances(LATER), right.chances(LATER))
    assert before < rows_in(wrong.path)


def test_a_withdrawn_case_is_as_if_it_had_never_come_and_can_be_decided_again(make):
    clean, other = make(baseline=False), make(baseline=False)
    stray = loans(2000, 3).assign(score=3.0, status="bad")
    other.record(granted(other, stray))
    for screener in (clean, other):
        screener.record(granted(screener, TODAY[TODAY["score"] > 1]))
    assert not np.allclose(other.chances(LATER), clean.chances(LATER))
    before = rows_in(other.path)
    other.withdraw(stray["loan"])
    assert np.array_equal(other.chances(LATER), clean.chances(LATER))
    assert other.status().facts == clean.status().facts
    assert before < rows_in(other.path)
    with pytest.raises(InputError, match="a withdrawn or unknown id: '2000'"):
        other.record(stray)
    assert not other.decide(stray.assign(score=-3.0))["accept"].any()
    assert other.decisions()["good"][["2000", "2001"]].isna().all()


def test_an_override_is_what_was_done_but_was_not_drawn(make):
    decided = (screener := make()).decide(TODAY)
    taken, refused = decided["accept"].idxmax(), decided["accept"].idxmin()
    screener.override(taken, False)
    screener.override([str(refused)], True)
    screener.record(pd.DataFrame({"loan": [refused], "status": "good"}))
    ids = [str(taken), str(refused)]
    assert screener.decisions().loc[ids, ["accept", "overridden"]].values.tolist() == [
        [0, 1],
        [1, 1],
    ]
    assert screener.decide(TODAY)["accept"][[taken, refused]].tolist() == [False, True]
    log = screener.export().set_index("loan").loc[ids]
    assert log[["accept", "propensity"]].values.tolist() == [[False, 0], [False, 0]]
    assert log["status"].isna().all()


def test_new_settings_hold_for_later_decisions_alone(make):
    first = (screener := make()).decide(TODAY[:200])
    screener.configure(costs=(1, 1000))
    Screener(screener.path).configure(audit=1)
    assert screener.decide(TODAY)[:200].equals(first)
    log = screener.export()
    assert log["false_negative_cost"].tolist() == [*TODAY["amount"][:200] / 2, *[1000] * 200]
    assert log["accept"][200:].all()


@pytest.mark.parametrize("keep", [0, 40])
def test_after_a_restart_the_model_knows_only_the_latest_accepts(make, keep):
    flipped = PAST.assign(status=PAST["status"].map(OTHER))
    screeners = [make(past, audit=1) for past in (PAST, flipped)]
    for screener, early in zip(screeners, ("good", "bad"), strict=True):
        screener.decide(LATER)
        screener.restart(keep)  # outcomes that come later are forgotten too
        screener.record(LATER.assign(status=LATER["status"].mask(LATER.index < 50 - keep, early)))
    one, other = (screener.chances(TODAY) for screener in screeners)
    assert np.array_equal(one, other)
    assert (np.ptp(one) > 0.3) == bool(keep)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.withdraw([1000, 77_777]), "unknown, or withdrawn: '77777'"),
        (lambda s: s.withdraw(PAST["loan"]), "the past must keep a case"),
        (lambda s: s.override([1000, "x"], True), "unknown, or withdrawn: 'x'"),
        (lambda s: s.override([1000, 3], False), "with an outcome cannot be overridden: '3'"),
        (lambda s: s.override(1000, "perhaps"), "accept must be true or false"),
        (lambda s: s.decide(LATER, at_most=-1), "at_most must be .*, not -1"),
        (lambda s: s.decide(LATER, reasons=1.5), "reasons must be"),
        (lambda s: s.configure(costs=(2, 1), audit=1.5), r"audit must be a number in \[0, 1\]"),
        (lambda s: s.configure(costs=("amount", -1)), "costs must be two positive"),
        (lambda s: s.restart(-1), "keep must be"),
    ],
)
@pytest.mark.parametrize("old", [False, True])
def test_a_bad_call_is_named_and_changes_nothing(make, tmp_path, old, call, message):
    if old:
        screener = Screener(shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path))
        message = message.replace(": '3'", "")
    else:
        (screener := make()).decide(TODAY[:5])
    before = screener.path.read_bytes()
    with pytest.raises(InputError, match=message):
        call(screener)
    assert screener.path.read_bytes() == before


def test_a_limit_takes_the_largest_gains_in_money(make):
    screener = make(drop="amount")
    day = loans(2000, 4).assign(score=[3, 1.5, 2, -2], job="fixed", amount=[200, 1900, 300, 1900])
    assert screener.decide(day, at_most=1)["accept"].tolist() == [0, 1, 0, 0]
    day["loan"] += 10
    assert screener.decide(day, at_most=4)["accept"].tolist() == [1, 1, 1, 0]
    mixed = pd.concat([day, day.assign(loan=day["loan"] + 10)])  # known cases take no place
    assert screener.decide(mixed, at_most=1)["accept"].tolist() == [1, 1, 1, 0, 0, 1, 0, 0]


@pytest.mark.parametrize(
    ("audit", "at_most"), [(0.13, 5), (0.13, 12), (0.5, 3), (0.13, None), (0, 4)]
)
def test_a_propensity_is_the_share_of_the_draws_that_accept(audit, at_most):
    rng, gains = np.random.default_rng(0), np.linspace(1, -2, 20)
    draws = [
        allot(gains > 0, gains, rng.random(20), audit, at_most, rng.random()) for _ in range(3000)
    ]
    accepts, propensities = np.moveaxis(draws, 1, 0)
    assert accepts.sum(axis=1).max() <= (at_most or 20)
    assert not np.ptp(propensities, axis=0).any()
    assert accepts.mean(axis=0) == pytest.approx(propensities[0], abs=0.035)  # 4 deviations
    assert (propensities[0] > 0).all() == (audit > 0)


def test_audits_are_off_by_default_and_an_id_has_one_coin(make):
    assert set(make().decide(TODAY)["propensity"]) == {0, 1}
    screener, hopeless = make(audit=0.3), TODAY.assign(score=-3.0)
    first = screener.decide(hopeless)
    drawn = first["propensity"] == 0.3
    assert first["accept"][drawn].mean() == pytest.approx(0.3, abs=0.09)
    screener.withdraw(TODAY["loan"])
    again = screener.decide(hopeless)
    assert again["accept"][drawn & (again["propensity"] < 1)].equals(
        first["accept"][drawn & (again["propensity"] < 1)]
    )
    assert not make(audit=0.3, seed=1).decide(hopeless)["accept"].equals(first["accept"])


@pytest.mark.parametrize("at_most", [None, 150])
def test_the_status_holds_the_good_cases_missed_at_every_look(make, at_most):
    screener, missed, pending = make(audit=0.3), 0, TODAY[:0]
    for day in range(1, 5):
        screener.record(pending)
        pending = granted(screener, cases := loans(10_000 * day, 500), at_most=at_most)
        missed += (cases.drop(pending.index)["status"] == "good").sum()
        late = screener.status().missed
        assert late.low <= missed <= late.high
    screener.record(pending)
    found, refused = screener.status().missed, (~screener.decisions()["accept"]).sum()
    assert found.low <= missed <= found.high < found.low + 0.35 * refused
    assert found.estimate == pytest.approx(missed, abs=0.08 * refused)


def test_without_audits_the_status_guesses_nothing(make):
    screener = make()
    screener.record(taken := granted(screener))
    status, refused = screener.status(), TODAY.drop(taken.index)
    assert status.missed == pytest.approx((np.nan, 0, len(refused)), nan_ok=True)
    lost = taken["amount"][taken["status"] == "bad"].sum()
    assert f"refused: {lost:,} to {lost + refused['amount'].sum() / 2:,.0f}." in str(status)
    assert "rest on the model alone" in str(status)


def test_evaluate_reads_the_export(make):
    screener = make(audit=0.5, drop="amount")
    screener.record(granted(screener, today := TODAY.assign(job=TODAY["job"].str.title())))
    log = screener.export()
    assert log.iloc[:, 1:4].equals(today[["score", "job", "amount"]].astype(log.dtypes[1:4]))
    assert list(log.columns[4:]) == [
        *("accept", "chance", "propensity", "status", "false_positive_cost", "false_negative_cost")
    ]
    costs = ("false_positive_cost", "false_negative_cost")
    terms = {"accepted": "accept", "label": "status", "propensity": "propensity", "costs": costs}
    profit = evaluate(log, "score > -1", **terms).profit
    gains = TODAY["amount"] * np.where(TODAY["status"] == "good", 0.5, -1)
    assert profit.low < gains[TODAY["score"] > -1].sum() < profit.high


def test_an_old_file_exports_the_values_that_its_cells_show(tmp_path):
    screener = Screener(shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path))
    screener.decide(LATER)
    cases = pd.concat([loans(1000, 100), LATER])[["score", "job", "amount"]]
    assert screener.export()[cases.columns].values.tolist() == cases.values.tolist()


def test_groups_are_counted_and_are_no_features(make):
    screener, day = (
        make(groups=["JOB"]),
        TODAY.assign(job=TODAY["job"].mask(TODAY.index < 9, "Free")),
    )
    assert (
        np.ptp(screener.chances(LATER[:2].assign(score=0, amount=500, job=["fixed", "free"]))) == 0
    )
    screener.record(taken := granted(screener, day))
    rows = [
        [*(frame["job"].str.lower().eq(job).sum() for frame in (day, taken, bad))]
        for bad in [taken[taken["status"] == "bad"]]
        for job in ("fixed", "free")
    ]
    groups = screener.status().groups
    assert list(groups.columns) == ["column", "group", "decided", "accepted", "bad"]
    assert groups.values.tolist() == [["job", "fixed", *rows[0]], ["job", "Free", *rows[1]]]
    assert f"{rows[0][1] / rows[0][0]:.0%}" in str(screener.status()).split("job: fixed")[1][:40]


def test_the_first_reason_is_the_column_whose_typical_value_helps_most(make):
    screener = make()
    decided = screener.decide(LATER, reasons=4)
    typical = {"score": PAST["score"].median(), "amount": PAST["amount"].median()}
    typical["job"] = PAST["job"].mode()[0]
    rises = {name: screener.chances(LATER.assign(**{name: v})) for name, v in typical.items()}
    rises = pd.DataFrame(rises, decided.index).sub(decided["chance"], axis=0)
    assert (
        decided["reason_1"].tolist()
        == rises.idxmax(axis=1).where(rises.max(axis=1) > 1e-9, "").tolist()
    )
    assert (decided["reason_1"][LATER["score"].to_numpy() < -1] == "score").all()
    assert (decided["reason_4"] == "").all()


def test_the_alarm_rises_after_a_change_and_stays_until_a_restart(make):
    screener = make()
    screener.record(granted(screener))
    assert not screener.status().alarm
    late = granted(screener, loans(2000, 400))
    screener.record(late.assign(status=late["status"].mask(late.index % 2 == 0, "bad")))
    screener.record(late.assign(status="good"), correct=True)
    assert (status := screener.status()).alarm
    assert str(status).startswith("ALARM")
    assert status.bad_rates["observed"].iloc[-1] == 0 < status.bad_rates["predicted"].iloc[-1]
    with pytest.warns(TableWarning, match=r"ALARM.*restart"):
        screener.decide(LATER)
    screener.restart(keep=200)
    assert not screener.status().alarm
    screener.decide(loans(9000, 5))


def gloomy(make):
    return make(drop="amount", costs=(5, 1))


def probes(screener, first, days, size, close=True):
    accepted = []
    for day in range(days):
        cases = loans(first + size * day, size).assign(job="free", status="bad")
        cases["score"] = -2.5 + 0.03 * day * close  # each comes nearer than those before it
        taken = granted(Screener(screener.path), cases)
        accepted += (taken["loan"] - first).tolist()
        if close:
            screener.record(taken)
    return accepted


def test_forced_exploration_grows_rarer_across_calls(make):
    # After k of them the probability is 20 / (1 + k) at the most.
    screener = gloomy(make)
    with closing(sqlite3.connect(screener.path)) as file, file:
        rows = "SELECT number, 1, 0.5, 1, -9, 1, 1 FROM cases"
        columns = "number, accept, chance, exploring, margin, probe, propensity"
        file.execute(f"INSERT INTO decisions ({columns}) {rows}")
    assert len(probes(screener, 1000, 30, 1)) < 6 < len(probes(gloomy(make), 1000, 30, 1))


def test_each_call_has_random_numbers_of_its_own(make):
    screener = make(audit=0.25)
    days = (loans(1000 + 2 * day, 2).assign(score=-3.0) for day in range(9))
    assert {screener.decide(day, at_most=1)["accept"].sum() for day in days} == {0, 1}


def test_an_outcome_that_never_comes_only_pauses_the_forced_exploration(make):
    assert probes(gloomy(make), 1000, 5, 50, close=False) == [20, 100, 200]
