"""A day's work, within one transaction: decide on its cases, and record its outcomes."""

import json
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from setlearn_agents.screener.facts import Facts
from setlearn_agents.screener.fit import Fit
from setlearn_agents.screener.intake import cases_in, check_same, has_only, read_ids, warn
from setlearn_agents.screener.likeness import check_likeness
from setlearn_agents.screener.rule import DailyRule
from setlearn_agents.screener.terms import Terms, cells_of
from setlearn_gym import InputError
from setlearn_gym.data.cells import listing
from setlearn_gym.data.frames import check_size
from setlearn_gym.data.labels import UnnamedLabelError


def decide(
    facts: Facts, fit: Fit, applicants: Any, at_most: int | None, reasons: int, force: bool
) -> Any:
    terms = fit.terms
    frame, _ = cases_in(terms.schema.named(applicants), terms.id)
    given, ids = read_ids(frame, terms.id, facts)
    cells, costs = cells_of(terms.schema.columns(frame)), terms.costs_of(frame, ids)
    known = facts.cases(ids)
    check_same(known, ids, cells)
    new = np.array([id not in known for id in ids], dtype=bool)
    check_size(facts.last_number() + new.sum(), cells.shape[1])
    # A case of the past without an outcome is still open; one with an outcome was accepted.
    open_ = [id not in known or known[id].accept is known[id].good is None for id in ids]
    if open_ids := list(compress(ids, open_)):
        typed = terms.typed(frame[open_])
        check_likeness(facts, terms, open_ids, typed, cells[open_], costs[open_], force)
        made = DailyRule(facts, fit).decide_all(open_ids, cells[open_], costs[open_], at_most)
        added = iter(facts.add_cases(list(compress(ids, new)), cells[new], costs[new]))
        numbers = [known[id].number if id in known else next(added) for id in open_ids]
        rows = typed.astype(object).where(typed.notna(), None).to_dict("records")
        facts.add("decisions", number=numbers, typed=map(json.dumps, rows), **made._asdict())

    cases = [*map(facts.cases(ids).__getitem__, ids)]
    probabilities = np.array([case.chance for case in cases], dtype=float)
    if (past := np.isnan(probabilities)).any():
        probabilities[past] = fit.chances(cells[past])
    answers = {
        "accept": np.array([case.accept != 0 for case in cases], dtype=bool),
        "chance": probabilities,
        "exploring": np.array([bool(case.exploring and case.accept) for case in cases], dtype=bool),
        "propensity": np.where(past, 1.0, np.array([case.propensity for case in cases], float)),
    }
    if reasons:
        columns = fit.reasons(cells, reasons).T
        answers |= {f"reason_{number}": names for number, names in enumerate(columns, 1)}
    return pd.DataFrame(answers, index=pd.Index(given))


def record(facts: Facts, terms: Terms, outcomes: Any, correct: bool) -> int:
    schema = terms.schema
    assert schema.label
    frame, _ = cases_in(schema.named(outcomes), terms.id, schema.label.name, bare=True)
    try:
        labels, labelled = schema.labels(frame)
    except UnnamedLabelError as error:
        raise InputError(
            f"{error.args[0]}; if it is bad, name it with configure(negative=) (setlearn screen "
            "configure --negative), and if it is no outcome, leave the cell empty"
        ) from None
    known = facts.cases(ids := read_ids(frame, terms.id, facts)[1])
    unknown, bare = np.array([id not in known for id in ids], bool), has_only(frame, terms.id)
    if strangers := list(compress(ids, unknown & ~bare)):
        raise InputError(f"an outcome has a withdrawn or unknown id: {listing(strangers, 5)}")
    if notes := list(compress(ids, unknown)):
        warn(f"a note, or an unknown id without a label, is left out: {listing(notes, 5)}")

    told = compress(zip(ids, labels.tolist(), strict=True), labelled)
    new = {id: good for id, good in told if known[id].good != good}
    if not correct and (against := [id for id in new if known[id].good is not None]):
        raise InputError(
            f"an outcome contradicts the record: {listing(against, 5)}; "
            "to replace it, give --correct (correct=True)"
        )
    refused = [id for id in new if known[id].accept == 0 and known[id].good is None]
    if refused:
        raise InputError(
            f"a refused case has an outcome: {listing(refused, 5)}; leave its cell empty or, if a "
            "person accepted it, call override (setlearn screen override) first"
        )
    facts.add("outcomes", number=[known[id].number for id in new], good=new.values())
    return len(new)
