"""Read a user's file: a table with labels, or a class as rows of 0 and 1."""

import os
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from setlearn_gym.checks import Mask, choice
from setlearn_gym.data.cells import OTHER_MARK
from setlearn_gym.data.frames import check_size
from setlearn_gym.data.matrix_text import parse_matrix
from setlearn_gym.data.schema import Schema
from setlearn_gym.data.table import Table
from setlearn_gym.data.text import (
    HEADER_ROWS,
    find_header,
    find_layout,
    first_lines,
    open_text,
    read_text,
)
from setlearn_gym.errors import InputError
from setlearn_gym.limits import MAX_WORKBOOK_BYTES, check_limit


def read_table(
    path: str | os.PathLike[str],
    label: str,
    positive: object = None,
    *,
    drop: Iterable[str] = (),
    encoding: str = "utf-8",
    decimal: str | None = None,
) -> Table:
    """Read a CSV or TSV file (also gzipped), a Parquet file or an xlsx workbook.

    The header is the row that names `label`, in any letter case; in a workbook, on the first
    sheet that has one. The separator and the decimal mark are taken from the file, and the
    encoding never is. For the other arguments, see `Table.from_frame`.
    """
    file = Path(os.path.expanduser(path))  # noqa: PTH111  (it leaves an unknown ~user)
    frame = read_rows(file, label, encoding=encoding, decimal=decimal)
    with explained(file, encoding):
        return Table.from_frame(frame, label, positive, drop=drop, name=file.name)


def read_rows(
    path: str | os.PathLike[str],
    column: str = "",
    *,
    like: Schema | None = None,
    texts: Collection[str] = (),
    encoding: str = "utf-8",
    decimal: str | None = None,
) -> Any:
    """A file as a data frame, whose `attrs` have its name and its decimal mark.

    The header is the row that names `column`. The columns in `texts` are never made numbers. If
    the rows are `like` a table's, its decimal mark holds unless the file shows the other.
    """
    file = Path(os.path.expanduser(path))  # noqa: PTH111  (it leaves an unknown ~user)
    if decimal is not None:
        choice("decimal", decimal, OTHER_MARK)
    column = column or (like.label.name if like and like.label else "")
    with explained(file, encoding):
        kind = file.suffix.lower()
        if kind in (".parquet", ".pq"):
            frame = _read_parquet(file)
        elif kind in (".xlsx", ".xlsm"):
            frame = _read_workbook(file, column)
        elif kind in (".xls", ".ods", ".zip", ".json"):
            raise InputError(f"{kind} files are not read; save it as CSV, TSV, Parquet or xlsx")
        else:
            usual = like.decimal if like else None
            frame, decimal = read_text(file, column, encoding, decimal, usual, texts)
    frame.attrs = {"file": file.name, "decimal": decimal}
    return frame


def read_matrix(path: str | os.PathLike[str], *, encoding: str = "utf-8") -> Mask:
    """Read a class from a text file with one row of 0 and 1 for each member."""
    file = Path(os.path.expanduser(path))  # noqa: PTH111  (it leaves an unknown ~user)
    with explained(file, encoding), open_text(file, encoding) as text:
        return parse_matrix(text)


def read_cells(file: Path, label: str, encoding: str) -> Any:
    """A table's filled rows and columns as text, from its header or its first full row on."""
    import pandas as pd

    if (kind := file.suffix.lower()) in (".parquet", ".pq", ".xlsx", ".xlsm"):
        frame = _read_parquet(file) if kind.startswith(".p") else _read_workbook(file, label)
        rows = pd.DataFrame([frame.columns, *frame.to_numpy(object, na_value="")], dtype=object)
    else:
        with open_text(file, encoding) as text:
            separator, _, place = find_layout(first_lines(text), label)
            text.seek(0)
            options: dict[str, Any] = {"header": None, "dtype": str, "na_filter": False}
            rows = pd.read_csv(
                text, sep=separator, skiprows=place, skip_blank_lines=False, **options
            )
        rows.index += place
    cells = rows.map(lambda cell: str(cell).strip() or None).set_axis(rows.index + 1)
    return cells.dropna(how="all").dropna(how="all", axis=1)


@contextmanager
def explained(file: Path, encoding: str) -> Iterator[None]:
    """Turn whatever goes wrong in reading into an error that names the file and the cause."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{file}: {error}") from None
    except UnicodeError:
        raise InputError(
            f"{file} is not {encoding} text; name its encoding with --encoding (encoding=), "
            "such as cp1252 or utf-16"
        ) from None
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror or error}") from None
    except (ValueError, LookupError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"cannot read {file}: {error}") from error


def _read_parquet(file: Path) -> Any:
    import pandas as pd
    from pyarrow import parquet

    metadata = parquet.read_metadata(file)
    check_size(metadata.num_rows, metadata.num_columns)
    return pd.read_parquet(file)


def _read_workbook(file: Path, label: str) -> Any:
    import pandas as pd

    check_limit(file.stat().st_size, MAX_WORKBOOK_BYTES, "its size in bytes", "save it as CSV")
    with pd.ExcelFile(file, engine="openpyxl") as book:
        options: dict[str, Any] = {"header": None, "dtype": object, "na_filter": False}
        headers = {
            sheet: find_header(
                pd.read_excel(book, sheet, nrows=HEADER_ROWS, **options).values.tolist(), label
            )
            for sheet in book.sheet_names
        }
        named = [sheet for sheet, header in headers.items() if header[0]]
        sheet = named[0] if named else max(headers, key=lambda name: headers[name][1])
        _, filled, place = headers[sheet]
        if not filled:
            raise InputError("the workbook is empty")
        cells = pd.read_excel(book, sheet, **options)
    frame = cells.iloc[place + 1 :].set_axis(cells.iloc[place].tolist(), axis=1)
    frame.index += 1
    return frame
