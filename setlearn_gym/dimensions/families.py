"""Closed forms for the named families."""

import math

from setlearn_gym.dimensions.counting import depth_limit
from setlearn_gym.hypotheses import (
    Blocks,
    Complements,
    HypothesisClass,
    Intervals,
    Powerset,
    Singletons,
    Sparse,
    Thresholds,
)
from setlearn_gym.hypotheses.names import parse_name


def closed_vc(hypotheses: HypothesisClass) -> int | None:
    if closed_depth(hypotheses, 1) is None:
        return None
    return hypotheses.vc_bound


def closed_depth(hypotheses: HypothesisClass, width: int | None) -> int | None:
    """AL_width, or without a width the Littlestone dimension; None if no closed form is known."""
    ones = math.inf if width is None else width
    match hypotheses:
        case Thresholds():
            return depth_limit(hypotheses.size, width)
        case Intervals() if ones <= 2:
            return hypotheses.n_items
        case Blocks() if ones == 1:  # singletons and the star too
            return hypotheses.size - 1
        case Sparse() if ones <= hypotheses.most:
            return hypotheses.n_items
        case Blocks() | Sparse() | Powerset() | Complements(inner=Singletons() | Sparse()):
            return hypotheses.vc_bound
    return None


def family_width(name: str) -> int | float:
    """The effective width of a named family on an unbounded domain.

    It is the least width at which AL_w stops growing with the number of items. Realizable mistakes
    in apple tasting grow as 1 if it is 1, as √T if it is larger, and as T if it is infinite.

    Args:
        name: The name of a built-in class, such as "thresholds" or "sparse:3".

    Returns:
        A whole number, or `math.inf` if there is no such width.

    Raises:
        InputError: If no family has that name.

    Example:
        >>> family_width("cosingletons"), family_width("sparse:3"), family_width("thresholds")
        (1, 4, inf)
    """
    key, parameters = parse_name(name)
    if key == "sparse:K":
        return parameters[0] + 1
    if key in ("thresholds", "intervals", "powerset"):
        return math.inf
    return 2 if key in ("singletons", "star") else 1
