"""The prior of `bayes` on every problem: the target is a uniformly drawn hypothesis, noise-free."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from setlearn_gym import HypothesisClass, InputError
from setlearn_gym.checks import Mask
from setlearn_gym.limits import check_limit

MAX_CELLS = 20_000_000
_OTHER_TRUTHS = ("target", "targets", "stream", "data", "adversary")


def against_prior(arguments: Mapping[str, Any]) -> list[str]:
    """Those of an environment's arguments that break the assumption. Its task does not show it."""
    given = [name for name in _OTHER_TRUTHS if arguments.get(name) is not None]
    given += ["feedback"] if arguments.get("feedback") == "precision" else []
    given += ["noise"] if np.any(arguments.get("noise")) else []
    return given + variants_in(arguments)


def variants_in(arguments: Mapping[str, Any]) -> list[str]:
    """Those of the arguments that depart from the papers' models."""
    departs = {
        "recall_weight": arguments.get("recall_weight", 0.5) != 0.5,
        "score": arguments.get("score", "mean") != "mean",
        "weights": arguments.get("weights") is not None,
        "delay": bool(arguments.get("delay")),
        "hide_available": bool(arguments.get("hide_available")),
    }
    return [name for name, given in departs.items() if given]


def yardsticks(arguments: Mapping[str, Any]) -> list[str]:
    """The Bayes-optimal baselines for these arguments: `bayes`, if its prior holds."""
    return [] if against_prior(arguments) else ["bayes"]


def listed_hypotheses(hypotheses: HypothesisClass) -> Mask:
    what = f"bayes lists {hypotheses!r}, but hypotheses x items"
    check_limit(hypotheses.size * hypotheses.n_items, MAX_CELLS, what)
    return np.array(hypotheses.matrix(), dtype=bool)


def refuted() -> InputError:
    return InputError(
        "bayes has no hypothesis left that agrees with the feedback: "
        "it assumes that the target is in the hypothesis class, and that there is no noise"
    )
