from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from setlearn_agents import evaluate
from setlearn_gym import InputError, TableWarning

pytestmark = pytest.mark.filterwarnings("error::setlearn_gym.TableWarning")
LOG = pd.DataFrame(
    {
        "Net income": [1500, 900, 2000, 1000, 1300, 800],
        "job": ["Fixed", "free", "fixed ", "free", "FIXED", "free"],
        "new": ["yes", "no"] * 3,
        "amount": [100, 200, 300, 400, 500, 600],
        "lent": [1, 1, 1, 1, 0, 0],
        "p": [1, 1, 1, 0.5, 0.5, 0],
        "status": ["good", "bad", "good", "good", "declined", "declined"],
    },
    index=list("uvwxyz"),
)
TERMS = {"accepted": "lent", "label": "status", "positive": "good", "costs": "amount,0.5*amount"}
# The rule earns 50 + 150, and -500 or 250 on the fifth case. The log earned 50 - 200 + 150 + 200.
PROFIT, GAIN = (-300, 450), (-500, 250)


def run(rule="new", log=LOG, **changes):
    return evaluate(log, rule, **TERMS | changes)


@pytest.mark.parametrize(
    "rule",
    [
        [1, 0] * 3,
        np.array([True, False] * 3),
        (LOG["Net income"] > 1200).sort_values(),
        "NEW",
        "`net income` > 1200",
        "Job == 'Fixed' AND amount < 1e3",
        "not (job in ['free'])",
        "job != 'free' & amount > 0",
        "amount in [100,300,500]",
        "job.str.startswith('fix')",
        lambda frame: frame["Net income"] > 1200,
    ],
)
def test_every_form_of_a_rule_gives_the_same(rule):
    found = run(rule)
    assert (found.profit[1:], found.gain[1:]) == (PROFIT, GAIN)


def test_the_logs_decisions_may_be_an_expression_of_its_label():
    assert run(accepted="status != 'declined'").gain[1:] == GAIN


def test_a_file_as_people_type_it_gives_the_same(tmp_path):
    typed = LOG.assign(
        amount=[f"{amount},00 €" for amount in LOG["amount"]], lent=list("YYYYNN")
    ).rename(columns=str.upper)
    text = typed.to_csv(sep=";", index=False, decimal=",")
    (path := tmp_path / "log.csv").write_text(f"Loans of May\n\n{text}\n\n", encoding="utf-8")
    for rule in ("amount in [100, 300, 500]", [1, 0] * 3):
        assert run(rule, path).gain[1:] == GAIN


def test_a_row_of_totals_is_no_case():
    total = {"Net income": 7500, "job": "Total", "amount": 2100, "lent": 4}
    log = pd.concat([LOG, pd.DataFrame([total])])
    with pytest.warns(TableWarning, match="left out as totals"):
        assert run([1, 0] * 3 + [1], log).gain[1:] == GAIN


def test_propensities_may_be_percentages():
    typed = LOG.assign(p=["100%", "1", "100 %", "50%", "0.5", "0%"])
    assert run(log=typed, propensity="p").gain[1:] == run(propensity="p").gain[1:]
    assert run(log=typed, propensity="p").drawn == 2


def test_a_pending_word_counts_both_ways_once_it_is_named():
    log = LOG.assign(status=["good", "bad", "open", "good", "", ""])
    with pytest.raises(InputError, match="'bad', 'open', which could be good, bad or no outcome"):
        run(log=log)
    found = run(log=log, unlabelled=["open"])
    assert (found.profit[1:], found.gain[1:], found.pending) == ((-750, 450), GAIN, 1)


def test_no_cell_is_evaluated(tmp_path):
    code = f"__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch()"
    log = LOG.assign(job=[code, "free"] * 3).rename(columns={"new": code})
    assert run("job != 'free'", log).gain[1:] == run(code, log).gain[1:] == GAIN
    assert not (tmp_path / "ran").exists()


def test_dates_are_compared_as_dates_or_refused():
    days = LOG.assign(day=["2024-10-01", "2024-9-30"] * 3)
    assert run("day >= '2024-10-01'", days).gain[1:] == GAIN
    with pytest.raises(InputError, match="write them as 2024-01-31"):
        run("day >= '2024-10-01'", LOG.assign(day=["01/10/2024", "30/09/2024"] * 3))


@pytest.mark.parametrize(
    ("rule", "log", "message"),
    [
        ("job == 'fixd'", LOG, "names 'fixd', which no text in its columns holds"),
        ("x == '2'", LOG.assign(x=[*"22222", "tbd"]), "'x' mixes numbers with 'tbd'"),
        ("x > 1", LOG.assign(x=[2, None] * 3), "'x' is empty in 3 cases"),
    ],
)
def test_a_comparison_that_cannot_hold_is_named(rule, log, message):
    with pytest.warns(TableWarning, match=message):
        run(rule, log)


def test_the_probability_of_a_refusal_is_not_taken_for_a_propensity():
    accepted = np.arange(400) % 20 == 0
    log = pd.DataFrame({"a": accepted, "y": 1, "p": np.where(accepted, 0.05, 0.95)})
    with pytest.warns(TableWarning, match="add up to 362 accepts, but the log has 20"):
        evaluate(log, np.ones(400), accepted="a", label="y", propensity="p")


def with_p(*values):
    return {"propensity": "p", "log": LOG.assign(p=values)}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (with_p(1, 1, 1, 1, 5, 0), "'p' is 5 in row y, but it must be a probability"),
        (with_p(1, 1, 1, 1, -0.1, 0), "'p' is -0.1 in row y"),
        (with_p(1, 1, 1, 1, None, 0), "'p' is empty in row y"),
        (with_p(1, 0, 1, 1, 0, 0), "'p' is 0 in row v, but that case was accepted"),
        ({"propensity": "q"}, "propensity is 'q', but the columns are"),
        ({"label": "paid"}, "label is 'paid', but the columns are"),
        ({"accepted": "granted"}, "accepted is 'granted', but the columns are"),
        ({"accepted": "status"}, "accepted is 'good' in row u, which is neither yes nor no"),
        ({"rule": [1, 0]}, "rule has 2 values, but there are 6 cases"),
        ({"against": lambda frame: True}, r"against has the shape \(\)"),
        ({"rule": [1, 0, 1, 0, None, 0]}, "rule is empty in row y"),
        ({"rule": "amount / 1000"}, "rule is '0.1' in row u"),
        ({"rule": "incme > 1200"}, "a column in rule is 'incme', but the columns are 'Net income'"),
        ({"rule": "2 > 1"}, "names none of the columns"),
        ({"rule": "amount >"}, "cannot work out rule, 'amount >': SyntaxError"),
        ({"rule": "job > 3"}, "cannot work out rule, 'job > 3': TypeError"),
        ({"rule": "amount > 1,200"}, "write a number plainly"),
        ({"rule": "amount > 1,200 or job == 'free'"}, "write a number plainly"),
        ({"rule": "amount > $200"}, "write a number plainly"),
        ({"rule": "net income > 1200"}, "put backticks around a name such as `Net income`"),
        ({"rule": "`net income` > and job == '$1,200'"}, "SyntaxError[^;]*$"),
        ({"rule": "status == 'good'"}, "rule reads the label"),
        ({"rule": "lent == 1 or amount > 450", "propensity": "p"}, "which a coin made"),
        ({"costs": ("amount", 0)}, "costs must be two positive numbers"),
        ({"log": LOG[:0]}, "the log has no cases"),
        ({"log": [[1, 0]]}, "log must be a pandas DataFrame or a file"),
        ({"sheet": "May"}, "sheet applies only when log names a file"),
    ],
)
def test_bad_input_gets_one_line(changes, message):
    with pytest.raises(InputError, match=message) as caught:
        run(**changes)
    assert "\n" not in str(caught.value)


def test_the_command_prints_the_answer_and_writes_a_page(setlearn):
    LOG.to_csv("log.csv", index=False)
    words = ["evaluate", "log.csv", "--rule", "new"]
    words += [part for key, value in TERMS.items() for part in (f"--{key}", value)]
    for _ in range(2):
        done = setlearn(*words, "--out", "pages/rule.html")
    assert "Its gain is between -500 and 250." in done.stdout
    assert "accept about 1 of the 1 refused case" in done.stdout
    page = Path("pages/rule.html").read_text(encoding="utf-8")
    assert "The log does not decide" in page
    assert "<img" in page
    done = setlearn(*words, "--out", "log.csv")
    assert (done.returncode, len(pd.read_csv("log.csv"))) == (2, 6)
