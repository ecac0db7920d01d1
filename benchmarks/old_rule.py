"""Thirty days of a screener that replaces an old rule, with late and lost outcomes.

Name some of its parts to run only those. A tenth of the outcomes never come. Nothing was chosen on
these seeds. With another release on the path, the parts that it can run give its figures.
"""

import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, StandardScaler

from harness import report
from screening import frame
from setlearn_agents import Screener
from setlearn_agents.study.report.statistics import student_half_width
from setlearn_gym import InputError

DAYS, LOST = 30, 0.1
SEEDS = range(100, 108)
RATIOS = {"lending": 20, "credit": 5, "spam7": 2, "recid": 2, "phishing": 5, "fraud": 0.1}
AMOUNTS = {"lending": "amount", "credit": "Amount"}
WEAK = {"credit": "Age", "spam7": "crl.tot"}
# The least and the most days that a bad outcome takes, and a good one.
DELAYS = {"prompt": ((1, 1), (1, 1)), "late": ((2, 7), (15, 15)), "late bad": ((15, 15), (2, 7))}


@dataclass(frozen=True)
class Setting:
    table: str
    rule: str = "good"  # or "strict", "weak", or "hidden" for a good one whose score is no column
    delay: str = "prompt"
    policy: str = "copy"  # or "given", "none", "approved", "old rule" or "scikit-learn"
    audit: float = 0.0
    limit: float | None = None  # as a share of what the old rule accepts in a day
    ratio: float | None = None  # a false positive's cost, over a false negative's
    change: int | None = None  # the day from which a quarter of the cases turn bad


def lending(rng, count):
    """Applicants with a scorecard, which knows something that the other columns do not."""
    cases = pd.DataFrame(
        {
            "income": rng.lognormal(8, 0.5, count).round(),
            "age": rng.integers(19, 70, count),
            "utilisation": rng.beta(2, 4, count).round(3),
            "arrears": rng.poisson(0.4, count),
            "job": rng.choice(["fixed", "freelance", "none"], count, p=[0.6, 0.3, 0.1]),
            "amount": 100 * rng.integers(5, 80, count),
        }
    )
    odds = 3.3 + np.log(cases["income"] / 3000) - 0.4 * np.log(cases["amount"] / 3500)
    odds += 0.01 * (cases["age"] - 40) - 3 * (cases["utilisation"] - 0.33) - 0.8 * cases["arrears"]
    odds += cases["job"].map({"fixed": 0.5, "freelance": 0, "none": -0.8})
    odds -= 1.2 * ((cases["utilisation"] > 0.5) & (cases["age"] < 30))
    odds += rng.normal(0, 0.9, count)
    score = (600 + 29 * (odds + rng.normal(0, 0.45, count))).round()
    return cases.assign(score=score, good=rng.random(count) < expit(odds))


def numbers(cases):
    columns = pd.get_dummies(cases.drop(columns=["good", "case", "old"], errors="ignore"))
    return columns.astype(float).fillna(columns.median(numeric_only=True)).to_numpy()


@cache
def scored(table):
    """A real table, with the probabilities of a logistic model of all its labels."""
    cases = frame(table)
    model = make_pipeline(
        QuantileTransformer(n_quantiles=100, random_state=0), LogisticRegression(C=10, max_iter=999)
    )
    return cases, model.fit(numbers(cases), cases["good"]).predict_proba(numbers(cases))[:, 1]


def world(setting, seed):
    """The cases with the old rule's decisions, a good rule's, and the size of the past."""
    rng = np.random.default_rng(seed)
    ratio = setting.ratio or RATIOS[setting.table]
    if setting.table == "lending":
        cases = lending(rng, 1000 + 300 * DAYS)
        merit = cases["score"].to_numpy()
        good_rule = merit > 695
    elif setting.table == "fraud":  # the rare default is the good case, and a review is cheap
        cases = lending(rng, 1000 + 300 * DAYS)
        cases["good"] = ~cases["good"]
        merit = -cases["score"].to_numpy()
        good_rule = merit > -668
    else:
        cases, merit = scored(setting.table)
        order = rng.permutation(len(cases))
        cases, merit = cases.iloc[order].reset_index(drop=True), merit[order]
        good_rule = merit > ratio / (1 + ratio)
    share = good_rule.mean() / (2 if setting.rule == "strict" else 1)
    if setting.rule == "weak":
        merit = cases[WEAK[setting.table]].to_numpy(float)
        merit = merit * np.sign(np.corrcoef(merit.argsort().argsort(), cases["good"])[0, 1])
    old = merit > np.quantile(merit, 1 - share) if setting.rule in ("strict", "weak") else good_rule
    if setting.rule == "hidden":
        cases = cases.drop(columns="score")
    past = 500 if setting.table in ("recid", "phishing") else 1000
    return cases.assign(case=np.arange(len(cases)), old=old), good_rule, past


class Refitted:
    """scikit-learn's logistic regression, fitted each day to the outcomes that have come."""

    def __init__(self, cases, past, ratio):
        self.features = StandardScaler().fit_transform(numbers(cases))
        self.labels = cases["good"].astype(float).where(cases["old"] & (cases.index < past))
        self.least = ratio / (1 + ratio)

    def accepts(self, day):
        known = self.labels.notna().to_numpy()
        if self.labels.nunique() < 2:
            return np.ones(len(day), bool)
        model = LogisticRegression(max_iter=999).fit(self.features[known], self.labels[known])
        return model.predict_proba(self.features[day.index])[:, 1] >= self.least

    def record(self, cases):
        self.labels[cases.index] = cases["good"].astype(float)


class Screening:
    def __init__(self, folder, cases, past, ratio, setting, seed):
        amount = AMOUNTS.get(setting.table)
        costs = (amount, f"{1 / ratio}*{amount}") if amount else (1, 1 / ratio)
        options = {"id": "case", "label": "good", "costs": costs, "seed": seed}
        before = cases[:past]
        before = before.assign(good=before["good"].astype(object).where(before["old"]))
        if setting.policy in ("given", "approved"):
            options["baseline"] = "old"
        else:
            options["drop"] = ["old"]
        if setting.policy == "none":
            options["baseline"] = False
        if setting.policy == "approved":
            before = before[before["old"]]
        self.screener = Screener.create(
            Path(folder, "a.db"), before, audit=setting.audit, **options
        )
        daily = cases["old"].mean() * ((len(cases) - past) // DAYS)
        self.at_most = setting.limit and round(setting.limit * daily)
        self.record = self.screener.record

    def accepts(self, day):
        return self.screener.decide(day.drop(columns="good"), self.at_most)["accept"].to_numpy()


def run(setting, seed):
    """The profit, a good old rule's, and the day of the alarm."""
    warnings.simplefilter("ignore")
    cases, good_rule, past = world(setting, seed)
    rng = np.random.default_rng([1, seed])
    size = (len(cases) - past) // DAYS
    day_of = (np.arange(len(cases)) - past) // size
    if setting.change is not None:
        cases["good"] &= (day_of < setting.change) | (rng.random(len(cases)) >= 0.25)
    bad_wait, good_wait = (rng.integers(a, b + 1, len(cases)) for a, b in DELAYS[setting.delay])
    due = day_of + np.where(cases["good"], good_wait, bad_wait)
    due[rng.random(len(cases)) < LOST] = -1
    ratio = setting.ratio or RATIOS[setting.table]
    gains = cases.get(AMOUNTS.get(setting.table), 1) * np.where(cases["good"], 1 / ratio, -1)
    gains = np.asarray(gains) * (day_of >= 0) * (day_of < DAYS)
    if setting.policy == "old rule":
        return gains @ cases["old"], gains @ good_rule, None

    accepted, alarm = np.zeros(len(cases), bool), None
    with tempfile.TemporaryDirectory() as folder:
        if setting.policy == "scikit-learn":
            policy = Refitted(cases, past, ratio)
        else:
            try:
                policy = Screening(folder, cases, past, ratio, setting, seed)
            except InputError:  # it cannot copy the old rule
                return np.nan, gains @ good_rule, None
        for day in range(DAYS):
            policy.record(cases[accepted & (due == day)])
            with warnings.catch_warnings(record=True) as said:
                warnings.simplefilter("always")
                accepted[day_of == day] = policy.accepts(cases[day_of == day])
            if alarm is None and any("ALARM" in str(each.message) for each in said):
                alarm = day
    return gains @ accepted, gains @ good_rule, alarm


def runs(setting, seeds=SEEDS):
    return list(POOL.map(partial(run, setting), seeds))


def share(setting, at_least=None):
    """The profit as a percentage of a good old rule's, with its 95% half-width over the seeds."""
    profits, best = np.array([found[:2] for found in runs(setting)]).T
    said = [f"{key}={value}" for key, value in vars(setting).items() if value]
    name = ", ".join(part.split("=")[1] if index < 4 else part for index, part in enumerate(said))
    refused = np.isnan(profits)
    if refused.any():
        name += f", refused in {refused.sum()}"
    if refused.all():
        print(name, flush=True)
        return
    profits, best = profits[~refused], best[~refused]
    percent = 100 * profits.sum() / best.sum()
    half_width = student_half_width((100 * profits - percent * best) / best.mean())
    report(f"{name} (± {half_width:.0f})", percent, at_least)


ROWS = {
    **{(table, "good"): 92 for table in ("lending", "credit", "spam7")},
    **{(table, "good"): 85 for table in ("recid", "phishing")},
    **{(table, "weak"): 65 for table in ("credit", "spam7")},
    ("lending", "strict"): None,
    ("credit", "strict"): None,
    ("lending", "hidden"): None,
}


def profits():
    for ((table, rule), target), delay in product(ROWS.items(), ("prompt", "late")):
        share(Setting(table, rule, delay), target)


def controls():
    for table, rule in ROWS:
        share(Setting(table, rule, policy="old rule"))
        for policy, delay in product(("given", "none", "scikit-learn"), ("prompt", "late")):
            share(Setting(table, rule, delay, policy))


def variants():
    for table, delay in product(("lending", "credit"), ("prompt", "late")):
        plain = Setting(table, delay=delay)
        share(replace(plain, audit=0.05))
        share(replace(plain, limit=0.5))
    for table, rule, delay in product(("credit", "spam7"), ("good", "weak"), DELAYS):
        share(Setting(table, rule, delay, ratio=0.5))


def fraud():
    for policy, delay in product(("copy", "scikit-learn"), DELAYS):
        share(Setting("fraud", delay=delay, policy=policy))


def approved_only():
    for table, delay in product(("lending", "credit"), ("prompt", "late")):
        share(Setting(table, delay=delay, policy="approved"))


def alarms():
    for delay in DELAYS:
        tables = [Setting(table, delay=delay) for table in ("lending", "credit", "spam7")]
        days = [alarm for each in tables for *_, alarm in runs(each, range(400, 412))]
        report(f"{delay}: false alarms in 36 runs", 36 - days.count(None), at_most=0)
        changed = (replace(each, change=5) for each in tables)
        days = [alarm for each in changed for *_, alarm in runs(each, range(500, 504))]
        waits = [day - 5 for day in days if day is not None and day >= 5]
        median = np.median(waits) if waits else np.nan
        report(f"{delay}: alarms in 12 changed runs, after {median:g} days", len(waits), 12)


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as POOL:
        for part in (profits, controls, variants, fraud, approved_only, alarms):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
