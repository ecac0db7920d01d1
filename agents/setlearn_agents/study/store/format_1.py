"""Runs of format 1, which knew two problems and had fields for the counts of one."""

from typing import Any

from setlearn_agents.study.store.records import Description

_COUNTS = ("mistakes", "false_positives", "false_negatives")


def upgrade(run: dict[str, Any], environment: Description) -> dict[str, Any]:
    """The fields of format 2. The file itself is left as it is."""
    counts = {name: count for name in _COUNTS if (count := run.pop(name, None)) is not None}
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
