"""`evaluate`: a rule's profit on a log, and its gain over other decisions."""

import math
from typing import Any

import numpy as np

from setlearn_agents.evaluation.intervals import Interval, audit_size, total, worst_case
from setlearn_agents.evaluation.log import Log, Rows
from setlearn_agents.evaluation.result import Audit, Evaluation
from setlearn_agents.evaluation.rules import columns_in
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
            `"income > 1200"`, or a function from the frame to such an array.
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
        InputError: If the log cannot be read, a column is missing, a propensity is impossible, or
            a rule does not give one yes or no for each case. Also if a rule reads the outcomes, or
            the log's own decisions where those were random.

    Example:
        >>> import pandas as pd
        >>> log = pd.DataFrame({"lent": [1, 1, 1, 1, 0, 0], "paid": [1, 0, 1, 1, None, None]})
        >>> evaluate(log, [1, 0, 1, 0, 1, 0], accepted="lent", label="paid", costs=(2, 1)).gain
        Interval(estimate=nan, low=-1.0, high=2.0)
    """
    rows = Rows(log, label, reading)
    cases = Log.of(rows, accepted, positive, negative, unlabelled, costs, propensity)

    def decided(argument: str, given: Any) -> Mask:
        accepts, named = rows.decisions(argument, given), columns_in(given, rows.cases)
        if np.array_equal(accepts, cases.accepted):
            return accepts
        if heading(label) in named:
            raise InputError(
                f"{argument} reads the label {label!r}, which is known only afterwards"
            )
        if named & columns_in(accepted, rows.cases) and (accepts & cases.drawn).any():
            raise InputError(
                f"{argument} reads the log's own decisions, which a coin made; with propensities, "
                "a rule may use only what was known before the coin"
            )
        return accepts

    other = None if against is None else decided("against", against)
    return score(cases, decided("rule", rule), other)


def score(log: Log, rule: Mask, against: Mask | None = None) -> Evaluation:
    """Without `against`, the gain is over the log's own decisions."""
    other = log.accepted if against is None else against
    unknown, change = np.isnan(log.labels), rule * 1.0 - other
    blind, total_costs = unknown & ~log.drawn, log.losses + log.earnings
    gain = _gain(log, rule, other)

    break_even = math.nan
    if blind_cost := float(abs(change * total_costs)[blind].sum()):
        rest = _gain(log, rule & ~blind, other & ~blind)
        break_even = -(rest.estimate + _certain(log, change * blind).low) / blind_cost

    audit, refused = None, (change * total_costs)[~log.accepted & (change != 0)]
    if len(refused) and gain.low <= 0 <= gain.high:
        gap = min(0.1, (gain.high - gain.low) / 4 / abs(refused).sum())
        audit = Audit(audit_size(refused, gap), len(refused), gap * float(abs(refused).sum()))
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
        audit=audit,
    )


def _gain(log: Log, rule: Mask, other: Mask) -> Interval:
    """Decisions that the coins made cannot be bet on, but what they earned is on record."""
    drawn = log.drawn
    of_rule, of_other = (
        side * drawn * 1.0 * np.array_equal(side[drawn], log.accepted[drawn])
        for side in (rule, other)
    )
    change, recorded = rule * 1.0 - other, of_rule - of_other
    weights = (change - recorded) * (log.losses + log.earnings)
    bet = total(weights, log.labels, log.accepted, log.propensities)
    found = bet.plus(-float((change - recorded) @ log.losses)).plus(_certain(log, recorded))
    return found.within(_certain(log, change))


def _certain(log: Log, change: Array) -> Interval:
    """The exact bounds on the gain from accepting (1) or refusing (-1) these cases instead."""
    total_costs = log.losses + log.earnings
    return worst_case(change * total_costs, log.labels).plus(-float(change @ log.losses))
