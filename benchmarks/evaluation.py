"""`evaluate` beside vw-estimators on real tables, and its time on a million rows."""

import sys
from itertools import product

import numpy as np
from estimators.bandits import cressieread
from sklearn.linear_model import LogisticRegression

from harness import ROOT, report, seconds
from tables import load

sys.path.append(str(ROOT / "tests/support"))
from logs import audited, scored, true_profit

LOGS = 200
COSTS = {"credit": (1, 0.4), "spam7": (1, 1), "recid": (1.5, 1), "phishing": (1, 1)}


def two_rules(name):
    """Both are fitted on a third of the rows, the old one on half of the features."""
    table, rng = load(name), np.random.default_rng(0)
    fitted, rest = np.split(rng.permutation(len(table)), [len(table) // 3])
    amounts = table.numbers("Amount")[rest] if name == "credit" else np.ones(len(rest))
    costs = np.outer(COSTS[name], amounts)
    rules = []
    for columns in (slice(None, None, 2), slice(None)):
        model = LogisticRegression().fit(
            table.standardised(fitted)[:, columns], table.labels[fitted]
        )
        good = model.predict_proba(table.standardised(rest)[:, columns])[:, 1]
        rules.append(good * costs.sum(axis=0) > costs[0])
    return *rules, table.labels[rest], costs


def cressie_read(log, total_costs, propensity):
    """Its interval for the total of total cost x label, cut as ours is to what the log allows."""
    interval = cressieread.Interval(wmax=1 / propensity, rmax=total_costs.max())
    for accepted, good, cost in zip(log["accepted"], log["good"], total_costs, strict=True):
        interval.add_example(
            *((propensity, cost * good, 1) if accepted else (1 - propensity, 0, 0))
        )
    certain = total_costs @ (log["good"] == 1), total_costs @ (log["good"] != 0)
    return np.clip(len(total_costs) * np.array(interval.get(0.05)), *certain)


def coverage(name):
    old, new, good, costs = two_rules(name)
    truth = true_profit(new, good, costs) - true_profit(old, good, costs)
    drawn, rng = new & ~old, np.random.default_rng(1)
    total_costs = costs.sum(axis=0)[drawn]
    for propensity, late in product((0.02, 0.05, 0.2), (0, 0.5)):
        logs = [audited(rng, old, good, costs, propensity, late) for _ in range(LOGS)]
        found = {"betting": [scored(log, new, old).gain[1:] for log in logs]}
        if not late:  # it has no way to take a pending outcome
            known = truth - total_costs @ good[drawn]
            found["vw"] = [
                known + cressie_read(log[drawn], total_costs, propensity) for log in logs
            ]
        for method, intervals in found.items():
            low, high = np.transpose(intervals)
            width = np.mean(high - low) / total_costs.sum()
            covered = (low - 1e-6 <= truth) & (truth <= high + 1e-6)
            what = f"{name} ({drawn.sum()} drawn), p = {propensity}, late = {late}, {method}"
            least = 95 if method == "betting" else None
            report(f"{what}: width {width:.2f}, % covered", 100 * covered.mean(), least)


def rare_good_cases(share, propensity, cases=3000):
    """Every case is drawn. The log is sorted by outcome, as a spreadsheet often is."""
    rng = np.random.default_rng(2)
    good = np.arange(cases) < share * cases
    everyone = np.ones(cases, dtype=bool)
    truth = true_profit(everyone, good, (1, 1))
    logs = [audited(rng, ~everyone, good, (1, 1), propensity) for _ in range(LOGS)]
    gains = [scored(log.sort_values("good"), everyone, ~everyone).gain for log in logs]
    _, low, high = np.transpose(gains)
    width = np.mean(high - low) / 2 / cases
    what = f"{cases:,} drawn, {share:.0%} good, p = {propensity}: width {width:.3f}, % covered"
    report(what, 100 * np.mean((low <= truth) & (truth <= high)), 95)


def large_log(rows):
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows)
    amounts = rng.lognormal(size=rows)
    log = audited(rng, x > 0.5, x + rng.normal(size=rows) > 0, (amounts, amounts), 0.05)
    days = np.datetime64("2020-01-01") + rng.integers(1500, size=rows)
    return log.assign(x=x, job=rng.choice(["fixed", "free", "casual"], rows), day=days.astype(str))


def scoring_time(log, rule="x > -0.5"):
    return min(seconds(scored, log, rule) for _ in range(3))


if __name__ == "__main__":
    for name in COSTS:
        coverage(name)
    for share, propensity in product((0.03, 0.5), (0.02, 0.05, 0.2)):
        rare_good_cases(share, propensity)
    million = large_log(1_000_000)
    time = scoring_time(million)
    report("a million rows, seconds", time, at_most=10)
    report("to a tenth of the rows", time / scoring_time(large_log(100_000)))
    report("four million rows, to a million", scoring_time(large_log(4_000_000)) / time)
    rule = "x > -0.5 and (job != 'casual' or day >= '2021-06-01')"
    report("a rule on text and dates too, to one on numbers", scoring_time(million, rule) / time)
