"""Decide on a day's cases, within one transaction."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from setlearn_agents.screener.baseline import old_decisions, settled
from setlearn_agents.screener.facts import CASES, Case, Facts
from setlearn_agents.screener.fit import Fit
from setlearn_agents.screener.intake import cases_in, check_same, read_ids
from setlearn_agents.screener.likeness import held_back
from setlearn_agents.screener.reasons import reason_columns, reasons_of
from setlearn_agents.screener.rule import DailyRule
from setlearn_agents.screener.terms import Terms, cells_of
from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.frames import check_size

FEW_REFUSED = 0.05
_HELD = Case(0, False, b"", None, None, None, None, None, None, None)


class _Day(NamedTuple):
    frame: Any
    ids: Array
    cells: Array
    costs: Array

    def only(self, rows: Mask) -> "_Day":
        return _Day(*(part[rows] for part in self))


def decide(
    facts: Facts,
    terms: Terms,
    fitted: Callable[[Terms], Fit],
    applicants: Any,
    at_most: int | None,
    reasons: int,
    force: bool,
) -> Any:
    """`fitted` gives the model as the facts then stand."""
    frame, _ = cases_in(terms.schema.named(applicants), terms.id)
    given, ids = read_ids(frame, terms.id, facts)
    cells = cells_of(terms.schema.columns(frame))
    day = _Day(frame, np.array(ids, dtype=object), cells, terms.costs_of(frame, ids))
    known = facts.cases(ids)
    check_same(known, ids, cells)
    check_size(facts.last_number() + len(ids) - len(known), cells.shape[1])

    # A case of the past without an outcome is still open; one with an outcome was accepted.
    is_open = [id not in known or known[id].accept is known[id].good is None for id in ids]
    day = day.only(np.array(is_open, dtype=bool))
    if len(day.ids):
        day = day.only(~_held(facts, terms, day, force))
    if len(day.ids):
        terms = _with_baseline(facts, terms, day.cells)
        _decide_open(facts, terms, fitted, day, at_most)

    answers = _answers(facts, lambda: fitted(terms), ids, cells, terms, reasons)
    return pd.DataFrame(answers, index=pd.Index(given))


def _held(facts: Facts, terms: Terms, day: _Day, force: bool) -> Mask:
    """The cases that a given old rule refuses are unlike a record that has hardly any such."""
    compared = np.ones(len(day.ids), bool)
    if isinstance(terms.baseline, str):
        (refused,) = facts.one(f"SELECT 1 - avg(ifnull(old, 1)) FROM {CASES}")
        if refused < FEW_REFUSED:
            compared = old_decisions(terms, day.frame) == 1
    held = np.zeros(len(day.ids), bool)
    if compared.any():
        frame, ids, cells, costs = day.only(compared)
        typed = terms.typed(frame)
        held[compared] = held_back(facts, terms, ids.tolist(), typed, cells, costs, force)
    return held


def _with_baseline(facts: Facts, terms: Terms, cells: Array) -> Terms:
    found = settled(facts, terms, cells) if terms.baseline is None else None
    if found is None:
        return terms
    facts.add("settings", json=[json.dumps({"baseline": found})])
    return replace(terms, baseline=found)


def _decide_open(
    facts: Facts, terms: Terms, fitted: Callable[[Terms], Fit], day: _Day, at_most: int | None
) -> None:
    ids = day.ids.tolist()
    known = facts.cases(ids)
    new = np.array([id not in known for id in ids])
    numbers = np.array([known[id].number if id in known else 0 for id in ids])
    numbers[new] = facts.add_cases(day.ids[new].tolist(), day.cells[new], day.costs[new])
    unasked = np.array([id not in known or known[id].old is None for id in ids])

    old = old_decisions(terms, day.frame)
    if isinstance(terms.baseline, str):  # the model learns today's decisions of a given rule too
        facts.add("baseline", number=numbers[unasked], accept=old[unasked])
    fit = fitted(terms)
    reasons = reasons_of(fit, day.cells, old)
    if terms.baseline is True:
        old = fit.old_accepts(day.cells, old).astype(float)
        facts.add("baseline", number=numbers[new], accept=old[new])

    made, grounds = DailyRule(facts, fit).decide_all(ids, day.cells, old, day.costs, at_most)
    typed = terms.typed(day.frame)
    rows = typed.astype(object).where(typed.notna(), None).to_dict("records")
    facts.add_call()
    facts.add("decisions", number=numbers, typed=map(json.dumps, rows), **made._asdict())
    facts.add("grounds", number=numbers, reasons=reasons, **grounds._asdict())


def _answers(
    facts: Facts, fit: Callable[[], Fit], ids: list[str], cells: Array, terms: Terms, reasons: int
) -> dict[str, Array]:
    """What is on record for each id. One that has nothing was held."""
    known = facts.cases(ids)
    cases = [known.get(id, _HELD) for id in ids]
    held = np.array([case.accept is case.good is None for case in cases], dtype=bool)
    past = np.array([case.accept is None for case in cases], dtype=bool) & ~held
    probabilities = np.array([case.chance for case in cases], dtype=float)
    if past.any():
        probabilities[past] = fit().probabilities(cells[past], np.ones(past.sum()))
    propensities = np.array([case.propensity or 0 for case in cases], dtype=float)
    stored = [b"" if case.accept is None else case.reasons for case in cases]
    return {
        "accept": past | np.array([case.accept == 1 for case in cases], dtype=bool),
        "chance": probabilities,
        "exploring": np.array([bool(case.exploring and case.accept) for case in cases], dtype=bool),
        "propensity": np.where(past, 1.0, propensities),
        "held": held,
        **reason_columns(terms, stored, reasons),
    }
