"""An APRIL that was pickled by release 0.1, which kept its state in one object for each stage."""

from typing import Any

from setlearn_agents.sets.april_estimates import Estimates


class Screening:
    """Stages 1 and 2."""


class Refining:
    """Stage 3."""


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    stage = state.get("stage")
    if not isinstance(stage, Screening | Refining):
        return state
    old, estimates = (
        vars(stage),
        Estimates(state["task"], state["first_alpha"], state["lengths"][0]),
    )
    vars(estimates).update({name: old[name] for name in old.keys() & vars(estimates).keys()})
    return state | {"stage": old.get("stage", 3), "estimates": estimates}
