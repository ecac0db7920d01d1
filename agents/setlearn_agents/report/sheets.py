"""CSV files that are safe to open in a spreadsheet."""

from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> as_text("=1+1"), as_text(-2.5)
    ("'=1+1", -2.5)
    """
    risky = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if risky else cell


def csv_bytes(frame: Any) -> bytes:
    safe = frame.rename(columns=as_text)
    for name in safe.select_dtypes(exclude="number"):
        safe[name] = safe[name].map(as_text)
    return str(safe.to_csv(index=False, lineterminator="\n")).encode()
