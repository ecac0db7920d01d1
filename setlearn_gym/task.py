"""What a learner may know. No label, target, stream or seed can be reached from a task."""

from dataclasses import dataclass

from setlearn_gym.checks import Mask
from setlearn_gym.hypotheses import HypothesisClass


@dataclass(frozen=True, eq=False)
class Task:
    hypotheses: HypothesisClass
    n_items: int
    horizon: int
    feedback: str


@dataclass(frozen=True, eq=False)
class SetTask(Task):
    """The task of `PrecisionRecallSet-v0`."""

    available: Mask


@dataclass(frozen=True, eq=False)
class AppleTask(Task):
    """The task of `AppleTasting-v0`. `n_features` is 0 without a table."""

    costs: tuple[float, float]
    n_features: int
