"""`evaluate`: a rule's profit on a log, and its gain over other decisions."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from setlearn_agents.evaluation.intervals import Interval, audit_size, total
from setlearn_agents.evaluation.log import Log, Rows
from setlearn_agents.evaluation.result import Audit, Evaluation
from setlearn_agents.evaluation.rules import columns_in, described
from setlearn_gym import InputError
from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.cells import heading


def evaluate(
    log: Any,
    rule: Any,
    *,
    accepted: Any,
    label: str,
    positive: object = None,
    costs: object = (1, 1),
    propensity: str | None = None,
    against: Any = None,
    unlabelled: object = (),
    negative: object = None,
    **reading: Any,
) -> Evaluation:
    """Off-policy evaluation: what a rule would have earned on a log with selective labels.

    Only the accepted cases of such a log show an outcome. With propensities it gives an estimate,
    by self-normalised inverse propensity weighting, and a 95% betting interval. Without them it
    gives the exact bounds that the unknown outcomes allow, and does no reject inference. Both are
    about the cases in the log, and hold only for a rule that was not fitted to their outcomes.

    Args:
        log: A DataFrame, or a file as for `read_table`, with a row for each case.
        rule: Which cases to accept: a 0/1 array, a column's name, an expression such as
            `"income > 1200"`, or a function from the frame to such an array. A function is
            not given the label. A Series is matched by its index, as a cost is.
        accepted: The column of the log's own decisions, or any other form of a rule.
        label: The column of outcomes. It is read only where the case was accepted, and there an
            empty cell is pending.
        positive: The label that means good, or a list of them, unless that is 1, yes or true.
        costs: What a bad case loses if it is accepted, and what a good one earns. Each is a
            number, an array, or a column with an optional factor, such as `"0.15*amount"`.
        propensity: The column with the probability that each case had of being accepted, even
            where it was refused. None means that no decision was random.
        against: Another rule, over which to measure the gain. By default the gain is over what
            the log's own decisions earned.
        unlabelled: Labels that mean pending, such as "open".
        negative: The label that means bad, or a list of them; "*" is every label that is not named.
            It is needed only where there are more than two labels.
        **reading: For a file, `read_table`'s `encoding`, `decimal`, `header`, `sheet` and
            `separator`.

    Returns:
        An `Evaluation`: the profit, the gain, and what the log leaves open. It prints as sentences.

    Raises:
        InputError: If the log cannot be read, a column is missing, the log contradicts its
            propensities, or a rule does not give one yes or no for each case. Also if a rule reads
            the outcomes, or the log's own decisions where those were random.

    Example:
        >>> import pandas as pd
        >>> log = pd.DataFrame({"lent": [1, 1, 1, 1, 0, 0], "paid": [1, 0, 1, 1, None, None]})
        >>> evaluate(log, [1, 0, 1, 0, 1, 0], accepted="lent", label="paid", costs=(2, 1)).gain
        Interval(estimate=nan, low=-1.0, high=2.0)
    """
    rows = Rows(log, label, reading)
    cases = Log.of(rows, accepted, positive, negative, unlabelled, costs, propensity)

    # What a coin decided was not known before the decision, any more than the outcome was.
    coins = columns_in(accepted, rows.cases) if cases.drawn.any() else set()

    def decided(argument: str, given: Any) -> Mask:
        named = columns_in(given, rows.cases)
        if given is accepted or (named and named <= columns_in(accepted, rows.cases)):
            accepts = rows.decisions(argument, given)
            if np.array_equal(accepts, cases.accepted):
                return accepts
        if heading(label) in named:
            raise InputError(
                f"{argument} reads the label {label!r}, which is known only afterwards"
            )
        accepts = rows.decisions(argument, given, hidden={heading(label), *coins})
        if named & coins and (accepts & cases.drawn).any():
            raise InputError(
                f"{argument} reads the log's own decisions, which a coin made; with propensities, "
                "a rule may use only what was known before the coin"
            )
        return accepts

    other = None if against is None else decided("against", against)
    found = score(cases, decided("rule", rule), other)
    return replace(found, rule=described(rule), against=described(against), log=rows.name)


def score(log: Log, rule: Mask, against: Mask | None = None) -> Evaluation:
    """Without `against`, the gain is over the log's own decisions."""
    other = log.accepted if against is None else against
    change = rule * 1.0 - other
    unknown = np.isnan(log.labels)
    blind = unknown & ~log.drawn
    total_costs = log.losses + log.earnings
    gain = _gain(log, rule, other)

    break_even = math.nan
    blind_cost = float(abs(change * total_costs)[blind].sum())
    if blind_cost:
        rest = _gain(log, rule & ~blind, other & ~blind)
        break_even = -(rest.estimate + _certain(log, change * blind).low) / blind_cost

    return Evaluation(
        profit=_gain(log, rule, np.zeros_like(rule)),
        gain=gain,
        blind=int((rule & blind).sum()),
        break_even=break_even,
        cases=len(rule),
        accepts=int(rule.sum()),
        pending=int((log.accepted & unknown).sum()),
        drawn=int(log.drawn.sum()),
        against_log=against is None,
        unknown=(int((blind & (change > 0)).sum()), int((blind & (change < 0)).sum())),
        at_stake=blind_cost,
        audit=_audit((change * total_costs)[~log.accepted & (change != 0)], gain),
    )


def _audit(refused: Array, gain: Interval) -> Audit | None:
    """`refused` has the total costs of the refused cases on which the two sides differ."""
    if not len(refused) or not gain.low <= 0 <= gain.high or gain.low == gain.high:
        return None
    total_cost = float(abs(refused).sum())
    halves = [abs(bound) / 2 for bound in (gain.low, gain.high) if bound]
    gap = min(total_cost / 10, *halves)
    return Audit(audit_size(refused, gap / total_cost), len(refused), gap)


def _gain(log: Log, rule: Mask, other: Mask) -> Interval:
    change = rule * 1.0 - other
    certain = _certain(log, change)
    at_odds = _to_bet_on(log, rule) - _to_bet_on(log, other)
    if not at_odds.any():
        return certain
    bet = total(at_odds * (log.losses + log.earnings), log.labels, log.accepted, log.propensities)
    found = bet.plus(-float(at_odds @ log.losses)).plus(_certain(log, change - at_odds))
    return found.within(certain)


def _to_bet_on(log: Log, accepts: Mask) -> Array:
    """Decisions that the coins made cannot be bet on, but what they earned is on record."""
    if np.array_equal(accepts[log.drawn], log.accepted[log.drawn]):
        return np.zeros(len(accepts))
    return (accepts & log.drawn) * 1.0


def _certain(log: Log, change: Array) -> Interval:
    """The exact bounds on the gain from accepting (1) or refusing (-1) these cases instead."""
    differ = change != 0
    labels = log.labels[differ]
    if_good = (change * log.earnings)[differ]
    if_bad = -(change * log.losses)[differ]
    one = np.where(labels == 0, if_bad, if_good)
    other = np.where(labels == 1, if_good, if_bad)
    low = _sum(np.minimum(one, other))
    high = _sum(np.maximum(one, other))
    return Interval(math.nan if np.isnan(labels).any() else low, low, high)


def _sum(money: Array) -> float:
    """A sum within the rounding of its terms is 0, so ten earnings of 0.1 meet a loss of 1."""
    exact = math.fsum(money.tolist())
    if abs(exact) > 4 * np.finfo(float).eps * abs(money).sum():
        return exact
    return 0.0
