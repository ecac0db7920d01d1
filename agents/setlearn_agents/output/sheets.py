"""Tables as files that are safe to open in a spreadsheet."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from setlearn_agents.output.text import plain
from setlearn_gym import InputError
from setlearn_gym.limits import check_limit

MAX_SHEET_ROWS = 1_048_575
_SEPARATORS = {"": ",", ".csv": ",", ".txt": ",", ".tsv": "\t"}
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


def csv_bytes(frame: Any, separator: str = ",") -> bytes:
    safe = frame.rename(columns=as_text)
    for name in safe.select_dtypes(exclude="number"):
        safe[name] = safe[name].map(as_text)
    return str(safe.to_csv(sep=separator, index=False, lineterminator="\n")).encode()


def table_bytes(frame: Any, path: Path) -> bytes:
    """In the format that the file's name says."""
    suffix = path.suffix.lower()
    if suffix in _SEPARATORS:
        return csv_bytes(frame, _SEPARATORS[suffix])
    if suffix == ".parquet":
        return bytes(frame.to_parquet(index=False))
    if suffix == ".xlsx":
        return _workbook_bytes(frame)
    raise InputError(f"cannot write {path}: name a .csv, .tsv, .xlsx or .parquet file")


def header_of(path: Path) -> list[str] | None:
    """The columns of a file like those of `table_bytes`; None for any other."""
    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            import pyarrow.parquet

            return list(pyarrow.parquet.read_schema(path).names)
        if suffix == ".xlsx":
            (sheet,) = pd.read_excel(path, sheet_name=None, engine="openpyxl", nrows=1).values()
            return list(map(str, sheet.columns))
        row = pd.read_csv(
            path, sep=_SEPARATORS[suffix], header=None, nrows=1, dtype=str, na_filter=False
        )
    except Exception:  # each library has errors of its own for a file that is not its kind
        return None
    return list(row.iloc[0])


def _workbook_bytes(frame: Any) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    check_limit(len(frame), MAX_SHEET_ROWS, "the number of rows in a workbook", "write a .csv")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, plain(value))
        text.data_type = "s"  # or one that begins with = would be a formula
        return text

    for row in [frame.columns, *frame.astype(object).to_numpy()]:
        sheet.append(list(map(cell, row)))
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
