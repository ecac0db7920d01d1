import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

from logs import audited, scored, true_profit
from setlearn_agents import evaluate
from setlearn_agents.evaluation.intervals import betting, log_factors


def drawn(good, bad, pending=0):
    """1,000 cases of weight 1, each accepted with the probability 0.05."""
    labels = np.r_[[1] * good, [0] * bad, [np.nan] * (1000 - good - bad)]
    return np.ones(1000), labels, np.arange(1000) < good + bad + pending, np.full(1000, 0.05)


def least_total(good, bad, refused, p=0.05):
    """The twin for weights of 1: it finds each refusal's factor, and the bound, by search."""
    terms = []
    for (guess, share), power in product([(0.05, 0.25), (0.5, 0.5), (0.95, 0.25)], range(12)):
        bet = 0.5**power

        def logs(u, bet=bet):
            return np.log([(math.exp(bet) - (1 - p) * u) / p, (1 - (1 - p) * u) / p, u])

        weights = [p * guess, p * (1 - guess), 1 - p]
        best = minimize_scalar(
            lambda u, w=weights: -logs(u) @ w, bounds=(0, 1 / (1 - p)), options={"xatol": 1e-12}
        )
        terms.append((math.log(share / 12) + logs(best.x) @ [good, bad, refused], bet))
    totals = np.arange(good, 1000, 0.01)
    wealth = sum(np.exp(start - bet * totals) for start, bet in terms)
    return totals[np.argmax(wealth < 40)]


def test_the_interval_is_where_the_mean_wealth_is_below_40():
    low = least_total(10, 40, 950)
    high = 1000 - least_total(40, 10, 950)
    assert betting(*drawn(10, 40)) == pytest.approx((200, low, high), abs=0.02)
    estimate, *bounds = betting(*drawn(10, 35, pending=5))
    assert bounds == pytest.approx([low, 1000 - least_total(35, 15, 950)], abs=0.02)
    assert math.isnan(estimate)


def test_negative_weights_mirror_the_interval():
    weights, *rest = drawn(10, 40)
    estimate, low, high = betting(weights, *rest)
    assert betting(-2 * weights, *rest) == pytest.approx((-2 * estimate, -2 * high, -2 * low))


def test_bounds_that_cross_give_way_to_the_certain_ones():
    assert betting(*drawn(300, 300))[1:] == (300, 700)


def test_the_order_of_the_log_does_not_matter():
    rng = np.random.default_rng(5)
    log = audited(rng, np.zeros(3000, bool), rng.random(3000) < 0.03, (1, 1), 0.2)
    gains = [
        scored(rows, np.ones(3000), np.zeros(3000)).gain
        for rows in (log, log.sort_values("good"), log.sort_values("accepted"))
    ]
    assert gains[0] == pytest.approx(gains[1]) == gains[2]


@given(st.floats(1e-6, 50), st.floats(1e-4, 0.9999), st.booleans())
def test_a_factor_has_the_mean_that_makes_a_martingale(wager, p, good):
    accepted = np.array([True, False])
    factors = np.exp(log_factors(np.full(2, wager), accepted & good, accepted, np.full(2, p)))
    assert factors @ [p, 1 - p] == pytest.approx(math.exp(wager * good))


def test_the_worked_example_without_propensities():
    log = pd.DataFrame({"lent": [1, 1, 1, 1, 0, 0], "paid": [1, 0, 1, 1, None, None]})
    found = evaluate(log, [1, 0, 1, 0, 1, 0], accepted="lent", label="paid", costs=(2, 1))
    assert (found.profit[1:], found.gain[1:], found.blind) == ((0, 3), (-1, 2), 1)
    assert found.break_even == pytest.approx(1 / 3)
    assert np.isnan([found.profit.estimate, found.gain.estimate]).all()
    assert str(found).startswith("The log does not decide whether")
    assert "breaks even if 33.3% are good" in str(found)


flags, money = st.booleans(), st.integers(1, 9)


@given(st.lists(st.tuples(*[flags] * 5, money, money), min_size=1, max_size=7), flags)
def test_the_bounds_are_those_of_every_labelling(cases, has_other):
    accepted, good, pending, rule, other, *costs = map(np.array, zip(*cases, strict=True))
    unknown, rival = ~accepted | pending, other if has_other else accepted
    profits, gains = [], []
    for guess in product([False, True], repeat=unknown.sum()):
        labels = good.copy()
        labels[unknown] = guess
        profits.append(true_profit(rule, labels, costs))
        gains.append(profits[-1] - true_profit(rival, labels, costs))
    # A refused case has a label here, which must not be read.
    log = pd.DataFrame({"a": accepted, "y": np.where(accepted & pending, np.nan, good)})
    against = other if has_other else None
    found = evaluate(log, rule, accepted="a", label="y", costs=costs, against=against)
    for interval, values in ((found.profit, profits), (found.gain, gains)):
        low, high = min(values), max(values)
        assert interval == pytest.approx((low if low == high else np.nan, low, high), nan_ok=True)
    assert found.blind == (rule & unknown).sum()
    assert found.verdict.startswith("The log decides") == (
        min(gains) > 0 or max(gains) < 0 or not any(gains)
    )


def population(cases, outlier=1):
    rng = np.random.default_rng(0)
    x, losses = rng.normal(size=cases), rng.lognormal(size=cases)
    losses[x.argmin()] *= outlier
    return x > 0.5, x < 1, x + rng.normal(size=cases) > -0.7, (losses, 0.6 * losses)


@pytest.mark.parametrize(
    ("propensity", "late", "outlier"), [(0.02, 0, 1), (0.3, 0, 1), (0.3, 0.5, 1), (0.3, 0, 1e4)]
)
def test_the_interval_covers_the_true_gain(propensity, late, outlier):
    old, new, good, costs = population(1500, outlier)
    rng, covered = np.random.default_rng(1), []
    for trial in range(40):
        log = audited(rng, old, good, costs, propensity, late)
        against = old if trial % 2 else None
        rival = log["accepted"].to_numpy() if against is None else old
        truth = true_profit(new, good, costs) - true_profit(rival, good, costs)
        gain = scored(log, new, against).gain
        covered.append(gain.low <= truth <= gain.high)
        assert math.isnan(gain.estimate) == bool(late) or not (log["accepted"] & ~old).any()
    assert np.mean(covered) >= 0.95


def test_the_estimate_is_near_the_truth_and_the_audit_narrows_the_bounds():
    old, new, good, costs = population(20_000)
    rng = np.random.default_rng(2)
    found, blind = (scored(audited(rng, old, good, costs, p), new, old).gain for p in (0.2, 0))
    truth = true_profit(new, good, costs) - true_profit(old, good, costs)
    assert found.high - found.low < 0.2 * (blind.high - blind.low)
    assert abs(found.estimate - truth) < 0.03 * (blind.high - blind.low)


def test_the_logs_own_decisions_earn_what_is_on_record():
    old, _, good, costs = population(500)
    log = audited(np.random.default_rng(3), old, good, costs, 0.2)
    found = scored(log, "accepted")
    assert found.profit == pytest.approx([true_profit(log["accepted"], good, costs)] * 3)
    assert found.gain == (0, 0, 0)


def test_an_audit_of_the_advised_size_decides_the_question():
    old, new, costs = np.zeros(4000, bool), np.ones(4000, bool), (np.ones(4000), np.ones(4000))
    good, rng = np.arange(4000) % 5 < 3, np.random.default_rng(4)  # 10 points over the break-even
    audit = scored(audited(rng, old, good, costs, 0), new).audit
    assert (audit.cases, audit.gap) == (4000, 800)
    for factor, least, most in ((1, 0.8, 1), (0.4, 0, 0.6)):
        logs = (audited(rng, old, good, costs, factor * audit.size / 4000) for _ in range(40))
        assert least <= np.mean([scored(log, new, old).gain.low > 0 for log in logs]) <= most


@pytest.mark.parametrize("costs", [(10, 1), (1, 10)])
def test_an_audit_is_sized_for_a_gain_that_can_exist(costs):
    log = pd.DataFrame({"lent": [1] + [0] * 100, "paid": 1})
    found = evaluate(log, [1] * 101, accepted="lent", label="paid", costs=costs)
    assert found.audit.gap == 50  # half of the 100 that can be gained, or lost
    assert "a gain or a loss of over 50 " in str(found)
