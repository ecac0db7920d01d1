"""Whether a stored run is whole. Damage can leave a file that is still JSON."""

from dataclasses import fields
from typing import Any

from setlearn_agents.study.store.records import PRETRAINED, Run

DAMAGE = (ValueError, TypeError, AttributeError, LookupError, RecursionError)


def read_run(stored: dict[str, Any]) -> Run:
    """It raises one of `DAMAGE` if the run is not whole."""
    run = Run(**{field.name: stored[field.name] for field in fields(Run)})
    if len(stored) > len(fields(Run)):
        raise ValueError("it has an unknown field")
    texts: list[Any] = [
        run.key,
        run.kind,
        run.attempt,
        *run.notes,
        *run.headings.values(),
        *run.versions.values(),
    ]
    numbers: list[Any] = [run.seconds, run.loss_unit, *run.counts.values(), *run.curve, *run.rounds]
    numbers += run.metrics.values()
    texts.append(run.error or "")
    if not run.error:
        texts += [run.comparator, run.score_format.format(run.best_score)]
        numbers += [run.regret, run.best_score, run.bound or 0]
        numbers += [run.training_steps] if run.kind == PRETRAINED else []
        if not len(run.curve) == len(run.rounds) > 0:
            raise ValueError("its curve is cut")
    account = run.account
    if account is not None:
        numbers += [account[key] for key in ("lost", "accept_all", "refuse_all")]
        numbers += [account.get(key, 0) for key in ("explored", "exploring_cost")]
        numbers += [
            n for pair in zip(account["ends"], account["accepts"], strict=True) for n in pair
        ]
        for effect in account["effects"]:
            texts.append(effect["column"])
            numbers += [p for _, p in zip(effect["values"], effect["chances"], strict=True)]
    if {*map(type, texts)} - {str} or {*map(type, numbers)} - {int, float}:
        raise TypeError("a field is of the wrong kind")
    return run
