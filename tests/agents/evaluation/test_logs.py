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


def test_notes_under_a_log_are_no_cases(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text(LOG.to_csv(index=False) + "\nSource: the loan book\nAmounts are in euros\n")
    with pytest.warns(TableWarning, match="notes or repeated headers: 2 rows"):
        assert run("amount in [100, 300, 500]", path).gain[1:] == GAIN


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


def test_a_function_is_not_given_the_label_or_what_a_coin_decided():
    seen = []

    def rule(frame):
        seen.append(set(LOG) - set(frame))
        frame["amount"] = 1  # nor does it change the log
        return frame["new"]

    assert run(rule).gain[1:] == GAIN
    run(rule, propensity="p")
    assert seen == [{"status"}, {"status", "lent"}]
    assert run(accepted=lambda frame: frame["status"] != "declined").gain[1:] == GAIN


def test_a_series_is_matched_by_its_index_as_a_cost_too():
    backwards = LOG["amount"][::-1]
    assert run(costs=(backwards, backwards / 2)).gain[1:] == GAIN
    longer = pd.concat([pd.Series({"t": 1}), backwards])
    assert run(costs=(longer, longer / 2)).gain[1:] == GAIN
    assert run(pd.Series([1, 0] * 3)).gain[1:] == GAIN


def coins(*groups):
    """Each group is a propensity, the cases accepted, and the cases refused."""
    rows = [(p, a) for p, accepts, refusals in groups for a in [1] * accepts + [0] * refusals]
    log = pd.DataFrame(rows, columns=["p", "a"]).assign(y=1)
    return evaluate(log, np.ones(len(log)), accepted="a", label="y", propensity="p")


@pytest.mark.parametrize(
    "groups",
    [
        [(0.05, 20, 0), (0.95, 0, 380)],  # the probability of the action taken
        [(0.2, 80, 20), (0.8, 20, 80)],  # of a refusal, with the right sum
        [(0.1, 40, 0)],  # a log of the accepted cases alone
        [(0.1, 0, 400), (1, 5000, 0)],  # an audit that never ran
    ],
)
def test_propensities_that_the_log_contradicts_are_refused(groups):
    with pytest.raises(InputError, match=r"contradicts the propensities 'p'.*leave out"):
        coins(*groups)


def test_lucky_coins_are_not_refused():
    assert coins((0.001, 3, 97), (0.5, 65, 35), (1, 50, 50)).drawn == 200


def test_rounding_decides_no_verdict():
    log = pd.DataFrame({"lent": 1, "paid": [0] + [1] * 10})
    for costs, gain in [((1, 0.1), 0), ((1 + 1e-12, 0.1), 1e-12), ((1e-20, 1e-21), 0)]:
        found = evaluate(log, [0] * 11, accepted="lent", label="paid", costs=costs)
        assert found.gain.low == found.gain.high == pytest.approx(gain, rel=1e-3, abs=0)
    assert "the same" in found.verdict
    found = evaluate(log[1:], "lent", accepted="lent", label="paid", costs=(1e20, 1))
    assert found.profit.low == 10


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
        ({"rule": "amount / 1000"}, "holds 0.1, which is neither yes nor no"),
        ({"rule": "incme > 1200"}, "a column is 'incme', but the columns are 'Net income'"),
        ({"rule": "2 > 1"}, "names none of the columns"),
        ({"rule": "amount >"}, "rule is 'amount >', but it is no expression"),
        ({"rule": "job > 3"}, "'job' holds text such as 'Fixed'"),
        ({"rule": "amount > 1,200"}, "write a number plainly"),
        ({"rule": "amount > 1,200 or job == 'free'"}, "write a number plainly"),
        ({"rule": "amount > $200"}, "write a number plainly"),
        ({"rule": "net income > 1200"}, "put backticks around a name such as `Net income`"),
        ({"rule": "`net income` > and job == '$1,200'"}, "no expression[^;]*$"),
        ({"rule": "status == 'good'"}, "rule reads the label"),
        ({"rule": "lent == 1 or amount > 450", "propensity": "p"}, "which a coin made"),
        ({"rule": lambda frame: frame["status"] == "good"}, "rule asks for 'status', but"),
        ({"rule": pd.Series([1, 0] * 3, list("abcdef"))}, "index does not match.*to_numpy"),
        ({"costs": (LOG["amount"].set_axis(list("abcdef")), 1)}, "index does not match"),
        ({"costs": (1e308, 1)}, "too large to add up"),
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
    assert "Rule: new" in page
    assert "Log: log.csv" in page
    done = setlearn(*words, "--out", "log.csv")
    assert (done.returncode, len(pd.read_csv("log.csv"))) == (2, 6)
