"""Outcomes that come late or never."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from loans import TERMS, loans, true_chances
from setlearn_agents import Screener
from setlearn_agents.screener.delays import read_outcomes
from setlearn_gym import TableWarning

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
PAST, OTHERS = loans(0, 300), loans(90_000, 500)


def row(text):
    return np.array([np.nan if word == "-" else float(word) for word in text.split()])


def reading(call, came, good):
    return read_outcomes(row(call), row(came), row(good), np.ones(len(row(call)), bool))


def test_what_the_model_and_the_alarm_see_on_paper():
    found = reading("1 1 2 2 3 3 4 4", "2 - 5 - 4 - 5 -", "0 - 1 - 0 - 0 -")
    np.testing.assert_array_equal(found.for_model, row("0 - 1 1 0 1 - -"))
    np.testing.assert_array_equal(found.for_alarm, row("0 - 1 1 0 1 0 1"))
    assert np.flatnonzero(found.lost).tolist() == [1]


def test_until_a_bad_outcome_has_come_only_complete_calls_count():
    found = reading("1 1 2 2", "3 - 3 3", "1 - 1 1")
    np.testing.assert_array_equal(found.for_model, row("- - 1 1"))


def test_a_call_of_one_quick_default_waits_for_the_pending_calls_before_it():
    found = reading("1 2 3 4 5", "5 - - 6 -", "0 - - 0 -")
    np.testing.assert_array_equal(found.for_model, row("0 - - - -"))


def run(screener, days, wait, spoilt=lambda day: 0, size=150):
    """`wait` has the days that each label takes. A tenth of the outcomes never come."""
    rng = np.random.default_rng(0)
    taken = []
    for day in range(days):
        for age, cases in enumerate(taken[::-1], 1):
            screener.record(cases[cases["status"].map(wait) == age])
        cases = loans(1000 * (day + 1), size)
        cases["status"] = cases["status"].mask(rng.random(size) < spoilt(day), "bad")
        kept = screener.decide(cases)["accept"].to_numpy() & (rng.random(size) >= 0.1)
        taken.append(cases[kept])


@pytest.mark.parametrize("wait", [{"bad": 1, "good": 6}, {"bad": 6, "good": 1}, {"bad": 1}])
def test_unequal_delays_neither_bias_the_model_nor_raise_the_alarm(wait, tmp_path):
    screener = Screener.create(tmp_path / "a.db", PAST, **TERMS)
    run(screener, 9, wait)
    status = screener.status()
    assert not status.alarm
    assert abs((screener.chances(OTHERS) - true_chances(OTHERS)).mean()) < 0.04
    rates = status.bad_rates
    assert abs((rates["observed"] - rates["predicted"]).mean()) < 0.05


def test_a_change_raises_the_alarm_before_its_good_outcomes_come(tmp_path):
    screener = Screener.create(tmp_path / "a.db", PAST, **TERMS)
    with pytest.warns(TableWarning, match="ALARM"):
        run(screener, 6, {"bad": 1, "good": 15}, lambda day: 0.4 * (day >= 3), size=300)
    status = screener.status()
    since = screener.decisions()["accept"][900:].sum()
    assert status.alarm
    keep = int(status.warning.split("latest ")[1].split()[0].replace(",", ""))
    assert keep == pytest.approx(since, abs=40)


def test_a_migration_finds_the_calls_in_the_dates(tmp_path):
    screener = Screener.create(tmp_path / "a.db", PAST, **TERMS)
    run(screener, 5, {"bad": 1, "good": 3}, size=60)
    path = shutil.copy(screener.path, tmp_path / "old.db")
    with closing(sqlite3.connect(path)) as file, file:
        calls = file.execute("SELECT * FROM calls").fetchall()
        day = "datetime('2024-01-01', (SELECT count(*) FROM calls WHERE {}) || ' days', {})"
        split = "(decisions.turn % 60 > 30) || ' seconds'"  # a call may span two seconds
        decided = day.format("calls.turn <= decisions.turn", split)
        file.execute(f"UPDATE decisions SET decided = {decided}")
        came = day.format("calls.entry < outcomes.entry", "'9 hours'")
        file.execute(f"UPDATE outcomes SET came = {came}")
        file.execute("DROP TABLE calls")
        file.execute("PRAGMA user_version = 2")
    assert np.array_equal(Screener(path).chances(OTHERS), screener.chances(OTHERS))
    Screener(path).configure(audit=0)
    with closing(sqlite3.connect(path)) as file:
        assert file.execute("SELECT * FROM calls").fetchall() == calls


def test_an_alarm_that_an_override_brings_about_stays_raised(tmp_path):
    screener = Screener.create(tmp_path / "a.db", PAST, **TERMS)
    cases = loans(1000, 1200)
    taken = cases[screener.decide(cases)["accept"].to_numpy()]
    bad = taken[::7]
    screener.record(bad.assign(status="bad"))
    assert not screener.status().alarm
    screener.override(taken.drop(bad.index)["loan"], False)
    assert screener.status().alarm
    screener.record(bad.assign(status="good"), correct=True)
    assert screener.status().alarm
