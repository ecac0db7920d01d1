import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from loans import TERMS, loans, true_chances
from setlearn_agents import Screener
from setlearn_gym import InputError, TableWarning

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
PAST, TODAY, LATER = loans(0, 300), loans(1000, 400), loans(5000, 50)


@pytest.fixture
def screener(tmp_path):
    return Screener.create(tmp_path / "my loans?.db", PAST, **TERMS)


def granted(screener, frame=TODAY):
    return frame[screener.decide(frame)["accept"].to_numpy()]


def test_it_learns_the_true_probabilities_and_accepts_where_they_pay(screener):
    before = screener.chances(TODAY.drop(columns=["loan", "status"]))
    decided = screener.decide(TODAY.drop(columns="status"))
    assert list(decided.dtypes.items()) == [
        ("accept", bool),
        ("chance", float),
        ("exploring", bool),
        ("propensity", float),
        ("held", bool),
    ]
    assert decided.index.equals(pd.Index(TODAY["loan"]))
    assert decided.index.name == "loan"
    assert decided["chance"].to_numpy() == pytest.approx(before)
    assert abs(before - true_chances(TODAY)).mean() < 0.07
    assert decided["exploring"].any()
    assert ((decided["chance"] >= 2 / 3) == decided["accept"] & ~decided["exploring"]).all()
    assert np.array_equal(Screener(screener.path).chances(TODAY), before)


def test_the_order_of_the_outcomes_leaves_no_trace(screener, tmp_path):
    outcomes, before = granted(screener), screener.chances(LATER)
    twin = Screener(shutil.copy(screener.path, tmp_path / "twin.db"))
    assert screener.record(outcomes) == len(outcomes)
    for _, part in outcomes.sample(frac=1, random_state=0).groupby("status"):  # the bad ones first
        twin.record(part)
        twin.chances(LATER)
    assert np.array_equal(twin.chances(LATER), screener.chances(LATER))
    assert not np.allclose(screener.chances(LATER), before)
    assert twin.decide(LATER).equals(screener.decide(LATER))


def test_a_known_id_gets_its_first_decision_however_it_is_typed(screener):
    first = screener.decide(TODAY)
    screener.record(granted(screener))
    assert screener.record(granted(screener).astype({"loan": float})) == 0
    again = screener.decide(TODAY.astype({"loan": str}).set_index("loan")[::-1])
    assert np.array_equal(again[::-1], first)
    with pytest.raises(InputError, match="a known id comes with other values: '1000'"):
        screener.decide(TODAY[:1].assign(score=9))
    assert screener.decide(PAST)["accept"].all()
    assert len(screener.decisions()) == len(TODAY)


def test_it_starts_from_no_outcome_at_all_and_does_not_ask_twice_while_it_waits(tmp_path):
    screener = Screener.create(
        tmp_path / "a.db", TODAY.assign(status=None), **TERMS, negative="bad"
    )
    first = granted(screener)
    assert 0 < len(first) < 100
    assert len(granted(screener, LATER)) < 5
    for day in range(6):
        screener.record(granted(screener, loans(10_000 * day, 100)) if day else first)
    assert abs(screener.chances(LATER) - true_chances(LATER)).mean() < 0.15


@pytest.mark.parametrize(("good", "accepts"), [(0, 20), (3, 0)])
def test_it_warms_up_to_sixty_outcomes_unless_three_are_good(good, accepts, tmp_path):
    past = PAST.assign(status=["yes"] * good + ["no"] * (40 - good) + [None] * 260)
    screener = Screener.create(tmp_path / "a.db", past, id="loan", label="status")
    same = TODAY[:20].assign(**PAST.loc[20, ["score", "job", "amount"]])
    assert screener.decide(same)["exploring"].sum() == accepts


def test_one_at_a_time_it_forces_exploration_after_twenty_refusals_and_then_waits(screener):
    hopeless = loans(2000, 30).assign(score=-3, job="free", amount=5000 - np.arange(30))
    accepts = [
        Screener(screener.path).decide(hopeless[i : i + 1])["accept"].item() for i in range(30)
    ]
    assert np.flatnonzero(accepts).tolist() == [20]


def test_one_enormous_or_tiny_cost_does_not_make_it_accept_hopeless_cases(tmp_path):
    terms = TERMS | {"drop": "amount"}
    usual = Screener.create(tmp_path / "a.db", PAST, **terms)
    skewed = Screener.create(tmp_path / "b.db", changed(PAST, amount=1e12), **terms)
    assert (usual.decide(TODAY)["accept"] == skewed.decide(TODAY)["accept"]).mean() > 0.99
    with pytest.warns(TableWarning, match="'amount' is unlike the past"):
        assert not usual.decide(LATER[:1].assign(score=-3, amount=1e-6))["accept"].item()


def test_a_new_category_is_scored_and_reported(screener):
    jobs = pd.DataFrame(
        {"loan": [*"abc"], "score": 0, "amount": 500, "job": ["free", "Pilot", "fixed"]}
    )
    with pytest.warns(TableWarning, match="new categories.*'pilot' in 'job'"):
        assert screener.decide(jobs)["chance"].is_monotonic_increasing


def test_an_override_counts_and_an_open_case_does_not(screener):
    refused = TODAY.drop(granted(screener).index)[:2]
    outcomes = refused.assign(status=["good", ""])
    with pytest.raises(InputError, match="a refused case has an outcome: '1000'"):
        screener.record(outcomes)
    screener.override(refused["loan"], True)
    assert screener.record(outcomes) == 1
    assert screener.decisions()["good"].count() == 1


def test_no_rows_are_no_error(screener):
    assert (len(screener.decide(TODAY[:0])), screener.record(TODAY[:0])) == (0, 0)
    assert screener.chances(TODAY[:0]).shape == (0,)


def changed(frame, **cells):
    """With other cells in its last row."""
    return frame.assign(**{name: [*frame[name][:-1], cell] for name, cell in cells.items()})


@pytest.mark.parametrize(
    ("call", "frame", "message"),
    [
        ("decide", LATER.drop(columns="job"), "a column of the table is 'job', but the columns"),
        (
            "decide",
            LATER.rename(columns={"loan": "ref"}),
            "id is 'loan', but the columns are 'ref'",
        ),
        ("decide", changed(LATER, loan=5000), "the column 'loan' repeats an id: '5000'"),
        ("decide", changed(LATER, loan=None), "the id 'loan' is empty in row 49"),
        ("decide", changed(LATER, loan=7), "the past has another case with the same id: '7'"),
        ("decide", changed(LATER, amount=None), "the cost 'amount' is empty for the id '5049'"),
        ("decide", changed(LATER, amount=0), "the cost 'amount' is 0 for the id '5049'"),
        ("decide", changed(LATER, score="high"), "'score' is numeric, but holds 'high'"),
        ("decide", LATER.to_numpy(), "must be a pandas DataFrame"),
        ("record", changed(TODAY, loan="x"), "an outcome has a withdrawn or unknown id: 'x'"),
        ("record", changed(TODAY, loan=1000), "repeats an id: '1000'"),
        ("record", changed(TODAY, status="god"), "holds 'god', which could be good, bad"),
        ("record", TODAY.drop(columns="status"), "label is 'status', but the columns"),
        (
            "record",
            changed(TODAY, loan=3, status={"good": "bad", "bad": "good"}[PAST["status"][3]]),
            "contradicts the record: '3'",
        ),
    ],
)
def test_a_bad_frame_is_named_and_changes_nothing(screener, call, frame, message):
    screener.decide(TODAY)
    before = screener.path.read_bytes()
    with pytest.raises(InputError, match=message):
        getattr(screener, call)(frame)
    assert screener.path.read_bytes() == before


@pytest.mark.parametrize(
    ("past", "changes", "message"),
    [
        (changed(PAST, amount=-5), {}, "is -5 for the id '299'"),
        (changed(PAST, loan=0), {}, "repeats an id"),
        (PAST, {"costs": ("size", 1)}, "a cost's column is 'size'"),
        (PAST, {"costs": (PAST["amount"], 1)}, "two numbers or columns"),
        (PAST, {"positive": "fine"}, "positive is 'fine'"),
    ],
)
def test_a_bad_start_leaves_no_file(past, changes, message, tmp_path):
    with pytest.raises(InputError, match=message):
        Screener.create(tmp_path / "a.db", past, **TERMS | changes)
    assert not list(tmp_path.iterdir())


def sql(path, statement):
    with closing(sqlite3.connect(path)) as file, file:
        file.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("loan,score\n1,2\n" * 50), "is no screener"),
        (lambda path: (path.unlink(), sql(path, "CREATE TABLE mine (x)")), "is no screener"),
        (lambda path: sql(path, "PRAGMA user_version = 4"), "has format 4.* upgrade"),
        (lambda path: sql(path, "DELETE FROM terms"), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "malformed"),
    ],
)
def test_a_file_that_is_no_screener_is_named_and_left_alone(screener, spoil, message):
    spoil(screener.path)
    before = screener.path.read_bytes()
    with pytest.raises(InputError, match=message):
        Screener(screener.path)
    with pytest.raises(InputError, match="exists already"):
        Screener.create(screener.path, PAST, **TERMS)
    assert screener.path.read_bytes() == before


def test_opening_makes_no_file(tmp_path):
    with pytest.raises(InputError, match="is no file; make it with"):
        Screener(tmp_path / "a.db")
    assert not list(tmp_path.iterdir())


def test_the_cost_report_is_exact_once_every_outcome_is_known(screener):
    assert screener.status().books is None
    screener.decide(TODAY)
    screener.override(TODAY["loan"], True)
    screener.record(TODAY)
    good, status = TODAY["status"] == "good", screener.status()
    accept, refuse = TODAY["amount"] * ~good, TODAY["amount"] / 2 * good
    lines = {line[0]: line[1:] for line in status.books.table}
    assert lines["the screener"][:2] == [f"{accept.sum():,.0f}", "100%"]
    assert lines["accept everything"][0] == f"{accept.sum():,.0f}"
    assert lines["refuse everything"][0] == f"{refuse.sum():,.0f}"
    cuts = TODAY["score"].quantile(np.arange(1, 17) / 17)
    assert status.books.rule_lost == min(
        accept.where(TODAY["score"] > c, refuse).sum() for c in cuts
    )
    assert [effect.column for effect in status.books.effects] == ["score", "job", "amount"]
    assert f"which lost {accept.sum():,.0f}." in str(status)


@pytest.mark.parametrize(
    "kept", sorted(Path(__file__).parent.glob("format-*.db")), ids=lambda path: path.name
)
def test_every_earlier_file_opens_whole_and_goes_on(kept, tmp_path):
    """It was made from loans(0, 300); it decided loans(1000, 100), and heard of the first 50."""
    screener, then = Screener(shutil.copy(kept, tmp_path)), loans(1000, 100)
    decided = screener.decisions()
    assert decided.index.tolist() == then["loan"].astype(str).tolist()
    columns = ["accept", "chance", "exploring", "propensity"]
    assert np.array_equal(screener.decide(then)[columns], decided[columns])
    heard = decided["accept"].to_numpy() & (np.arange(100) < 50)
    assert decided["good"].dropna().tolist() == (then["status"][heard] == "good").tolist()
    assert screener.record(granted(screener, then)) == decided["accept"][50:].sum()
    assert abs(screener.decide(LATER)["chance"] - true_chances(LATER)).mean() < 0.07
