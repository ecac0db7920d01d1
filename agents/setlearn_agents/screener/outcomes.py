"""Record a frame of outcomes, within one transaction."""

from itertools import compress
from typing import Any

import numpy as np

from setlearn_agents.screener.facts import Facts
from setlearn_agents.screener.intake import cases_in, has_only, read_ids, warn
from setlearn_agents.screener.terms import Terms
from setlearn_gym import InputError
from setlearn_gym.data.cells import listing
from setlearn_gym.data.labels import UnnamedLabelError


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
    ids = read_ids(frame, terms.id, facts)[1]
    known = facts.cases(ids)
    unknown = np.array([id not in known for id in ids], bool)
    bare = has_only(frame, terms.id)
    strangers = list(compress(ids, unknown & ~bare))
    if strangers:
        raise InputError(f"an outcome has a withdrawn or unknown id: {listing(strangers, 5)}")
    notes = list(compress(ids, unknown))
    if notes:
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
