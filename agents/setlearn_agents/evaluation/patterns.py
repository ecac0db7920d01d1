"""`str.contains`, `str.startswith` and `str.endswith` in a rule."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setlearn_agents.evaluation.columns import TextColumn
from setlearn_agents.evaluation.operands import Operand
from setlearn_gym import InputError
from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.cells import tidy

_ENDS = {"startswith": pc.starts_with, "endswith": pc.ends_with}


def matches(
    column: Operand,
    method: str,
    patterns: list[str],
    *,
    na: bool | None = None,
    case: bool = False,
    regex: bool | None = None,
) -> Array:
    """Whether each cell matches one of the patterns. An empty cell gives `na`, or is undecided."""
    if not isinstance(column, TextColumn):
        raise InputError(f"{column.name} holds numbers, and str.{method} needs text")
    texts = pa.array([tidy(cell) for cell in column.cells.distinct])
    filled = column.cells.keys != ""
    found = np.zeros(len(texts), dtype=bool)
    for pattern in patterns:
        if method in _ENDS:
            found |= np.asarray(_ENDS[method](texts, pattern, ignore_case=not case))
        else:
            found |= _contains(texts, filled, pattern, case, regex)
    results: Array = np.where(filled, found, np.nan if na is None else na)[column.cells.codes]
    return results.astype(float)


def _contains(texts: pa.Array, filled: Mask, pattern: str, case: bool, regex: bool | None) -> Mask:
    """Unless `regex` says so, a pattern is read in the way that finds something.

    Arrow's regular expressions take linear time, whatever the pattern.
    """
    plain: Mask = filled & np.asarray(pc.match_substring(texts, pattern, ignore_case=not case))
    if regex is False:
        return plain
    try:
        found = pc.match_substring_regex(texts, pattern, ignore_case=not case)
    except pa.ArrowInvalid:
        if regex is None and plain.any():
            return plain
        raise InputError(
            f"{pattern!r} is no regular expression; for plain text, add regex=False"
        ) from None
    matched: Mask = filled & np.asarray(found)
    if regex or not plain.any():
        return matched
    if matched.any() and (matched != plain).any():
        raise InputError(
            f"{pattern!r} finds other cells as plain text than as a regular expression; "
            "add regex=False or regex=True"
        )
    return plain
