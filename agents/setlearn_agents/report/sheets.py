"""CSV files that are safe to open in a spreadsheet."""

from typing import Any

from setlearn_agents.report.text import plain

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> as_text("=1+1"), as_text(-2.5)
    ("'=1+1", -2.5)
    """
    if not isinstance(cell, str):
        return cell
    text = plain(cell).replace("\n", " ")
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def csv_bytes(frame: Any) -> bytes:
    safe = frame.rename(columns=as_text)
    for name in safe.select_dtypes(exclude="number"):
        safe[name] = safe[name].map(as_text)
    return str(safe.to_csv(index=False, lineterminator="\n")).encode()
