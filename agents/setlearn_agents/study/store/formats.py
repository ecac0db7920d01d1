"""Stored runs of earlier formats, with the fields of today's. Their files stay as they are."""

from typing import Any

from setlearn_agents.study.store.records import Description, Run

_COUNTS = ("mistakes", "false_positives", "false_negatives")


def upgrade(run: dict[str, Any], version: int, environment: Description) -> dict[str, Any]:
    if version == 1:
        return vars(Run(**_from_format_1(run, environment)))
    if version == 2:
        run.pop("inputs", None)  # the files that a user's code had read
        return {"loss_unit": 1.0, "account": None, "metrics": {}, "attempt": ""} | run
    return run


def _from_format_1(run: dict[str, Any], environment: Description) -> dict[str, Any]:
    """It knew two problems, and had fields for the counts of one."""
    given = {name: run.pop(name, None) for name in _COUNTS}
    counts = {name: count for name, count in given.items() if count is not None}
    if run.get("error"):
        return run
    run["comparator_phrase"] = f"the best hypothesis in hindsight of {run.get('hypotheses')}"
    if not counts:
        return run | {"score_format": "g* = {:.3f}"}
    costs = environment.arguments.get("costs", [1, 1])
    plain = costs == [1, 1]
    return run | {
        "loss_unit": costs[0] if costs[0] == costs[1] else 1.0,
        "counts": counts,
        "headings": {"false_positives": "false +", "false_negatives": "false -"},
        "score_format": "{:,.10g} mistakes" if plain else "a loss of {:,.6g}",
    }
