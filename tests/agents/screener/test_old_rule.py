"""A screener starts from the rule that made its past."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from loans import TERMS, loans, true_chances
from setlearn_agents import Screener
from setlearn_agents.screener.caution import cautious
from setlearn_agents.screener.old_rule import Copy, InformedModel
from setlearn_gym import InputError

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
RULE = "score > 1.4"
STEEP = TERMS | {"costs": ("amount", "0.05*amount")}  # the break-even is near that score
PAST, TODAY = loans(0, 1500), loans(10_000, 1500)
APPROVED = PAST["score"] > 1.4
SELECTIVE = PAST.assign(status=PAST["status"].where(APPROVED))


@pytest.fixture
def make(maker):
    return maker(SELECTIVE, STEEP)


def share_of_the_old_profit(screener, cases=TODAY):
    gains = cases["amount"] * (1.05 * true_chances(cases) - 1)
    accepts = screener.decide(cases)["accept"].to_numpy()
    return gains[accepts].sum() / gains[cases["score"] > 1.4].sum()


def test_the_budget_on_paper():
    means = np.array([4, 0.9, 0.5, 2.5, 2, 1.9, 1.5])
    given = (means > 1.3, np.arange(7) < 3, means, np.ones(7), np.tile([300, 100], (7, 1)))
    accepts, credits = cautious(*given)
    assert accepts.tolist() == [1, 1, 0, 1, 1, 0, 0]
    assert credits == pytest.approx([8.69, -2.72, 0, 5.71, -7.6, 0, 0], abs=0.03)
    assert cautious(*given, carried=11.4)[0].tolist() == [1, 1, 0, 1, 1, 0, 0]
    assert cautious(*given, carried=11.6)[0].tolist() == [1, 1, 0, 1, 1, 1, 0]


def test_without_an_outcome_the_model_is_the_old_rules_two_terms():
    features = np.random.default_rng(0).normal(size=(200, 2))
    copy = Copy(features, features, features[:, 0] > 0)
    model = InformedModel(2, copy)
    model.fit(features, np.zeros((0, 3)), np.zeros(0, bool))
    log_odds = model.basis(features) @ copy.weights[:, 0]
    old = np.arange(200) % 2
    means, _ = model.belief.scores(model.terms(np.c_[features, old]))
    assert means == pytest.approx(log_odds / log_odds.std() + old - expit(log_odds))


def test_on_the_first_day_it_earns_about_what_the_old_rule_does(make):
    learnt = make()
    assert "old rule: learnt from the past, where its copy is right on 100.0%" in learnt.terms.about
    assert share_of_the_old_profit(learnt) > 0.7
    assert share_of_the_old_profit(make(baseline=RULE)) > 0.7
    assert share_of_the_old_profit(make(baseline=False)) < 0


def test_a_past_of_accepted_cases_alone_needs_the_rule(make):
    screener = make(PAST[APPROVED])
    before = screener.path.read_bytes()
    with pytest.raises(InputError, match=r"unlike the past.*configure\(baseline=\)"):
        screener.decide(TODAY)
    assert screener.path.read_bytes() == before
    screener.configure(baseline=RULE)
    assert share_of_the_old_profit(screener) > 0.7
    assert len(screener.decisions()) == len(TODAY)  # none was held


def test_small_calls_are_compared_with_the_past_once_they_make_fifty_cases(make):
    screener = make(PAST[APPROVED])
    usual = TODAY[TODAY["score"] > 0.2]
    screener.decide(usual[:30])
    with pytest.raises(InputError, match="unlike the past"):
        screener.decide(usual[30:60])
    screener.configure(baseline=False)
    assert len(screener.decide(usual[30:60])) == 30


def test_a_column_that_is_the_same_all_day_is_no_sign_of_a_rule(make):
    screener = make(PAST.assign(weekday=np.arange(len(PAST)) % 5))
    screener.decide(TODAY.assign(weekday=4))
    assert screener.terms.baseline is not True


def test_a_rule_that_the_columns_cannot_copy_must_be_given(make, tmp_path):
    noise = np.random.default_rng(7).normal(size=len(PAST))
    lent = PAST["score"] + noise > 0
    past = PAST.assign(status=PAST["status"].where(lent))
    with pytest.raises(InputError, match=r"copy it on only 7\d%.*--baseline.*baseline=False"):
        make(past)
    assert not list(tmp_path.iterdir())
    screener = make(past.assign(lent=lent), baseline="Lent")
    assert "agrees on 100.0%" in screener.terms.about
    pair = TODAY[:1].loc[[0, 0]].assign(lent=["yes", "no"])
    assert np.diff(screener.chances(pair)) < -0.01
    with pytest.raises(InputError, match="baseline is 'Lent', but the columns"):
        screener.decide(TODAY)


@pytest.mark.parametrize("rows", [30, 100, 1500])
@pytest.mark.parametrize("seed", range(3))
def test_outcomes_that_are_missing_at_random_show_no_rule(make, rows, seed):
    past = loans(seed, rows)
    missing = np.random.default_rng([1, seed]).random(rows) < 0.4
    past = past.assign(status=past["status"].mask(missing))
    screener = make(past, types={"score": "number"})
    screener.decide(TODAY[:200], force=True)
    assert Screener(screener.path).terms.baseline is False


def test_a_past_with_every_outcome_is_decided_as_without_an_old_rule(make):
    assert make(PAST).decide(TODAY).equals(make(PAST, baseline=False).decide(TODAY))


def test_the_alarm_expects_less_of_a_case_that_the_old_rule_refuses(make):
    screener = make(baseline=RULE)
    decided = screener.decide(TODAY[:200])
    with closing(sqlite3.connect(screener.path)) as file:
        assured = pd.read_sql("SELECT assured FROM grounds ORDER BY number", file)["assured"]
    old = TODAY["score"][:200] > 1.4
    assert (assured == decided["chance"].to_numpy()).tolist() == old.tolist()
    assert (assured <= decided["chance"].to_numpy()).all()


def credits(screener):
    with closing(sqlite3.connect(screener.path)) as file:
        return pd.read_sql("SELECT credit FROM grounds ORDER BY number", file)["credit"]


def test_calls_of_one_case_share_a_budget(make):
    past = PAST[:300]
    screener = make(past.assign(status=past["status"].where(past["score"] > 1)), costs=(2, 1))
    screener.decide(TODAY[:1].assign(score=0.5))
    assert credits(screener).tolist() == [0]
    for place in range(1, 12):
        screener.decide(TODAY[place : place + 1].assign(score=2.0))
    for place, score in enumerate(np.linspace(0.9, 0.2, 8), 20):
        screener.decide(TODAY[place : place + 1].assign(score=score))
    assert (credits(screener) < 0).any()
    assert (credits(screener).cumsum() >= 0).all()


@pytest.mark.parametrize(
    ("baseline", "message"),
    [
        ("points > 600", "baseline names 'points', but the past's columns are"),
        ("approved", "baseline names 'approved'"),
        ("Status", "baseline names the label 'status'"),
        ("score > 1 and status.notna()", "baseline names the label"),
        ("score >", "baseline cannot be read"),
        (len, "baseline must be a column or an expression"),
    ],
)
def test_a_bad_baseline_is_named_and_changes_nothing(make, tmp_path, baseline, message):
    with pytest.raises(InputError, match=message):
        make(baseline=baseline)
    assert not list(tmp_path.iterdir())
    screener = make(PAST[:100])
    before = screener.path.read_bytes()
    with pytest.raises(InputError, match=message):
        screener.configure(baseline=baseline)
    assert screener.path.read_bytes() == before


def test_a_screener_of_format_2_learns_its_old_rule_at_the_next_decision(make, tmp_path):
    path = shutil.copy(make(baseline=False).path, tmp_path / "old.db")
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("UPDATE terms SET json = json_remove(json, '$.baseline', '$.names')")
        for table in ("calls", "baseline", "grounds", "erasures"):
            file.execute(f"DROP TABLE {table}")
        file.execute("PRAGMA user_version = 2")
    assert share_of_the_old_profit(Screener(path)) > 0.7


@pytest.mark.parametrize("baseline", [None, RULE])
def test_the_first_reason_follows_the_old_rules_terms_too(make, baseline):
    screener = make(baseline=baseline)
    cases = TODAY[:40]
    decided = screener.decide(cases, reasons=1)
    typical = {"job": PAST["job"].mode()[0], "amount": PAST["amount"].median()}
    if baseline:  # a given rule's decision is a fact, so keep to one side of it
        cases = cases[cases["score"] < 1.4]
        decided = decided.loc[cases["loan"]]
    typical["score"] = PAST["score"].median()
    rises = {name: screener.chances(cases.assign(**{name: v})) for name, v in typical.items()}
    rises = pd.DataFrame(rises, decided.index).sub(decided["chance"], axis=0)
    best = rises.idxmax(axis=1).where(rises.max(axis=1) > 1e-9, "")
    assert decided["reason_1"].tolist() == best.tolist()


def test_the_commands_take_a_baseline(setlearn):
    SELECTIVE.to_csv("past.csv", index=False)
    start = ("past.csv", "--id", "loan", "--label", "status", "--positive", "good")
    assert "its copy is right on" in setlearn("screen", "start", "a.db", *start).stdout
    said = setlearn("screen", "start", "b.db", *start, "--baseline", RULE).stdout
    assert f"old rule: {RULE}; it accepts {APPROVED.mean():.0%} of the past" in said
    assert "old rule: none." in setlearn("screen", "configure", "b.db", "--no-baseline").stdout
    both = setlearn("screen", "configure", "b.db", "--no-baseline", "--baseline", RULE)
    assert (both.returncode, both.stderr.count("\n")) == (2, 1)
