"""What a screener keeps, erases, exports and reports."""

import os
import shutil
import stat
import struct
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from loans import TERMS, loans
from setlearn_agents import Screener, evaluate
from setlearn_gym import InputError

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
PAST, TODAY, LATER = loans(0, 300), loans(1000, 400), loans(5000, 50)
BY_JOB = {"fixed": "bad", "free": "good"}
LOG = {"accepted": "accept", "costs": ("false_positive_cost", "false_negative_cost")}


@pytest.fixture
def screener(tmp_path):
    return Screener.create(tmp_path / "a.db", PAST, **TERMS)


def granted(screener, frame=TODAY):
    return frame[screener.decide(frame)["accept"].to_numpy()]


def test_an_erased_case_leaves_no_byte_and_no_trace_in_the_model(screener, tmp_path):
    twin = Screener(shutil.copy(screener.path, tmp_path / "twin"))
    people = LATER.assign(loan=[f"person-{n}@example.org" for n in range(50)], score=2.718281)
    screener.decide(people)
    screener.withdraw(people["loan"][:20])
    screener.record(granted(screener, people[10:]))  # ten of them come a second time
    for each in (screener, twin):
        each.record(granted(each, TODAY[TODAY["score"] > 1.5]))
    screener.erase(people["loan"])
    kept = b"".join(file.read_bytes() for file in tmp_path.glob("a.db*"))
    assert [part in kept for part in (b"person-", b"2.718281", struct.pack("<d", 2.718281))] == [
        False
    ] * 3
    assert np.array_equal(screener.chances(TODAY), twin.chances(TODAY))
    assert "Cases erased: 60, the latest on 20" in str(screener.status())
    assert len(screener.decide(people)) == 50


@pytest.mark.parametrize(
    ("ids", "message"),
    [([3, "nobody"], "unknown, or erased already: 'nobody'"), (PAST["loan"], "must keep a case")],
)
def test_a_bad_erasure_is_named_and_changes_nothing(screener, ids, message):
    before = screener.path.read_bytes()
    with pytest.raises(InputError, match=message):
        screener.erase(ids)
    assert screener.path.read_bytes() == before


def test_erase_and_restart_on_the_command_line(setlearn, screener):
    assert setlearn("screen", "erase", "a.db", 7, 8).stdout.startswith("Erased: 2.")
    assert "Cases of the past: 298;" in str(screener.status())
    assert setlearn("screen", "erase", "a.db", 7).stderr.count("\n") == 1
    assert "--keep" in setlearn("screen", "restart", "a.db").stderr


def test_a_decision_keeps_its_reasons_even_if_nobody_asked_then(screener, tmp_path):
    twin = Screener(shutil.copy(screener.path, tmp_path / "twin.db"))
    then = twin.decide(TODAY, reasons=2)
    screener.record(granted(screener).assign(status=lambda cases: cases["job"].map(BY_JOB)))
    screener.restart(100)
    assert screener.decide(TODAY, reasons=2).equals(then)
    assert screener.decisions(reasons=2)["reason_2"].tolist() == then["reason_2"].tolist()


def test_a_decision_of_an_earlier_release_says_that_its_reasons_were_not_recorded(tmp_path):
    screener = Screener(shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path))
    assert set(screener.decide(loans(1000, 100), reasons=1)["reason_1"]) == {"(not recorded)"}
    new = screener.decide(LATER, reasons=2)["reason_2"].tolist()
    assert "(not recorded)" not in new
    assert screener.decisions(reasons=2)["reason_2"].tolist() == ["(not recorded)"] * 100 + new
    assert set(screener.decide(PAST, reasons=1)["reason_1"]) == {""}


def test_under_a_limit_the_same_cases_get_the_same_draw(screener):
    screener.configure(audit=0.25)
    hopeless = LATER[:2].assign(score=-2.5)
    draws = set()
    for _ in range(8):
        draws.add(tuple(screener.decide(hopeless, at_most=1)["accept"]))
        screener.withdraw(hopeless["loan"])
    assert len(draws) == 1


@pytest.mark.skipif(os.name != "posix", reason="it reads file modes")
def test_the_file_is_private_and_a_replaced_file_keeps_its_mode(setlearn, screener):
    assert stat.S_IMODE(screener.path.stat().st_mode) == 0o600
    for command, out in (("export", Path("log.csv")), ("status", Path("page.html"))):
        setlearn("screen", command, "a.db", "--out", out)
        out.chmod(0o640)
        assert setlearn("screen", command, "a.db", "--out", out).returncode == 0
        assert stat.S_IMODE(out.stat().st_mode) == 0o640


@pytest.mark.parametrize("name", ["log.csv", "log.TSV", "log.xlsx", "log.parquet"])
def test_an_export_has_the_format_of_its_name(setlearn, screener, name):
    taken = granted(screener, LATER.assign(loan=["=1+1", *LATER["loan"][1:]]))
    screener.record(taken)
    for _ in range(2):
        assert setlearn("screen", "export", "a.db", "--out", name).returncode == 0
    profit = taken["amount"] @ np.where(taken["status"] == "good", 0.5, -1)
    assert evaluate(name, "accept", label="status", **LOG).profit.low == profit
    starts = {"csv": b"loan,", "TSV": b"loan\t", "xlsx": b"PK", "parquet": b"PAR1"}
    assert Path(name).read_bytes().startswith(starts[name[4:]])
    if name == "log.xlsx":
        book = openpyxl.load_workbook(name)
        assert (book.active["A2"].value, book.active["A2"].data_type) == ("=1+1", "s")
        book.create_sheet("my notes")
        book.save(name)
        assert "would be lost" in setlearn("screen", "export", "a.db", "--out", name).stderr


def test_an_unknown_format_is_refused_before_anything_is_decided(setlearn, screener):
    LATER.to_csv("day.csv", index=False)
    said = setlearn("screen", "decide", "a.db", "day.csv", "--out", "d.json").stderr
    assert "name a .csv, .tsv, .xlsx or .parquet file" in said
    assert screener.decisions().empty


@pytest.mark.parametrize(
    ("label", "good", "bad", "column", "word"),
    [
        ("status", "repaid", "default", "status", "default"),
        ("paid", 1, 0, "paid", "paid=no"),
        ("default", 0, 1, "default=no", "default=yes"),
        ("status", "N", "Y", "status=no", "status=yes"),
        ("fraud", "legit", "fraud", "fraud=legit", "fraud"),
        ("fraud", "fraud", "legit", "fraud", "legit"),
    ],
)
def test_the_export_and_the_status_use_the_users_words(tmp_path, label, good, bad, column, word):
    def renamed(cases):
        labels = cases["status"].map({"good": good, "bad": bad})
        return cases.drop(columns="status").assign(**{label: labels})

    screener = Screener.create(
        tmp_path / "a.db", renamed(PAST), id="loan", label=label, positive=good
    )
    taken = granted(screener, renamed(TODAY))
    screener.record(taken)
    assert screener.export()[column].dropna().tolist() == (taken[label] == good).tolist()
    share = f"{(taken[label] == bad).mean():.1%}"
    assert screener.status().figures[3][:2] == (f"Turned out “{word}”", share)


@pytest.mark.parametrize("audit", [0, 0.4])
def test_the_profit_and_the_gain_over_the_old_rule(tmp_path, audit):
    screener = Screener.create(tmp_path / "a.db", PAST, **TERMS, baseline="score > 0", audit=audit)
    for cases in (TODAY, loans(2000, 400)):
        screener.record(granted(screener, cases))
    granted(screener, LATER)  # these are pending, and so in neither figure
    cases = pd.concat([TODAY, loans(2000, 400)])
    accepted = screener.decisions()["accept"].to_numpy()[:800]
    old = (cases["score"] > 0).to_numpy()
    gains = (cases["amount"] * np.where(cases["status"] == "good", 0.5, -1)).to_numpy()
    status = screener.status()
    assert status.profit == gains[accepted].sum()
    assert status.gain.low < gains[accepted].sum() - gains[old].sum() < status.gain.high
    assert status.figures[1].name == "Gain over the old rule"
    assert screener.export()["baseline"][:800].tolist() == old.tolist()
    if not audit:
        added = gains[accepted & ~old].sum()
        forgone = cases["amount"][old & ~accepted].sum()
        assert status.gain[1:] == pytest.approx((added - forgone / 2, added + forgone))


def test_the_page_opens_with_the_alarm_and_keeps_a_users_words_as_text(tmp_path):
    words = {"good": "good", "bad": "<b>lost</b>"}
    past = PAST.assign(status=PAST["status"].map(words))
    screener = Screener.create(tmp_path / "a.db", past, **TERMS)
    screener.record(granted(screener).assign(status=words["bad"]))
    screener.status().save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.split("</h1>\n")[1].startswith('<div class="alarm"><strong>Alarm')
    assert ("<b>" in page, "&lt;b&gt;lost" in page, "restart(" in page) == (False, True, False)
    assert page.index("Net profit so far") < page.index("<img") < page.index("<details>")
