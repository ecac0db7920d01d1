"""Archives, workbooks and Parquet: a library reads each, once its size has been checked."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from setlearn_gym.data.cells import heading, key, listing
from setlearn_gym.data.frames import check_size, check_unpacked
from setlearn_gym.data.header import HEADER_ROWS, Reading, find_header, read_names
from setlearn_gym.data.origin import forget_origin, set_origin
from setlearn_gym.errors import InputError, LimitError
from setlearn_gym.limits import MAX_WORKBOOK_BYTES, check_limit

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
_PACKED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_NO_TABLE = re.compile(
    r"(?i)__macosx/.*|(.*/)?(\..*|index|(readme|licen[cs]e).*|.*\.(names|md|pdf|docx?|html?|json)|)"
)


@contextmanager
def opened(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """The suffix and the bytes of a file, or of the one table that is packed in it."""
    with ExitStack() as stack:
        name = path.name
        kind = path.suffix.lower()
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        # Parquet packs its own pages, and so often has a suffix such as .gzip or .snappy.
        if file.peek(5).startswith(b"PAR1\x15"):  # type: ignore[attr-defined]
            name = "table.parquet"
        elif kind == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(file))
            names = [name for name in archive.namelist() if not _NO_TABLE.fullmatch(name)]
            if len(names) != 1:
                found = listing(names) or "none"
                raise InputError(f"a zip must hold one table, but has {found}; unpack yours")
            name = names[0]
            check_unpacked(archive.getinfo(name).file_size)
            file = stack.enter_context(archive.open(name))
        elif kind in _PACKED:
            name = path.stem
            file = stack.enter_context(_PACKED[kind](file))
        kind = Path(name).suffix.lower()
        if kind in (".zip", ".json", ".7z", ".tar", *_PACKED):
            raise InputError(f"{name} is not read; save the table as CSV, Parquet or xlsx")
        yield kind, file


def read_parquet(file: IO[bytes], reading: Reading) -> Any:
    import pandas as pd
    from pyarrow import parquet

    metadata = parquet.read_metadata(file)
    check_size(metadata.num_rows, metadata.num_columns)
    check_unpacked(
        sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    )
    frame = forget_origin(pd.read_parquet(file))
    labelled = heading(reading.column) in map(heading, filter(None, frame.index.names))
    return frame.reset_index() if labelled else frame


def read_workbook(file: IO[bytes], reading: Reading) -> Any:
    """The chosen sheet, or else the only one that names the column."""
    import pandas as pd
    import python_calamine as calamine

    packed = io.BytesIO(file.read(MAX_WORKBOOK_BYTES + 1))
    check_limit(len(packed.getbuffer()), MAX_WORKBOOK_BYTES, "its size in bytes", "save it as CSV")
    if zipfile.is_zipfile(packed):
        check_unpacked(sum(part.file_size for part in zipfile.ZipFile(packed).infolist()))
    packed.seek(0)
    try:
        sheet = _sheet(calamine.load_workbook(packed), reading)
        rows = sheet.to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        kind = LimitError if "limit" in str(error) else InputError
        raise kind(f"cannot read the workbook: {error}") from None
    place = find_header(rows, reading).place
    left = sheet.start[1]
    rows = [row[left:] for row in rows] if left else rows
    names, start = read_names(rows, place, reading)
    frame = pd.DataFrame(rows[start:], range(start + 1, len(rows) + 1), dtype=object)
    frame = frame.where(frame != "").infer_objects().reindex(columns=range(len(names)))
    title = sum(any(map(key, row)) for row in rows[:place])
    return set_origin(frame.set_axis(names, axis=1), sheet=sheet.name, title=title)


def _sheet(book: Any, reading: Reading) -> Any:
    if reading.sheet is None:
        names = [each.name for each in book.sheets_metadata if "Hidden" not in str(each.visible)]
    elif not (names := [n for n in book.sheet_names if heading(n) == heading(reading.sheet)]):
        raise InputError(f"sheet is {reading.sheet!r}, but it has {listing(book.sheet_names)}")
    best = (False, 0)
    chosen = None
    candidates = []
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.end is None:
            continue
        check_size(sheet.end[0], sheet.end[1] + 1)
        named, width, _ = find_header(sheet.to_python(False, HEADER_ROWS), reading)
        named = width > 1 and (named or reading.header is False)
        candidates += [sheet.name] * named
        if (named, width) > best:
            best = (named, width)
            chosen = sheet
    if len(candidates) > 1:
        raise InputError(
            f"the table could be on {listing(candidates)}; name the sheet with --sheet (sheet=)"
        )
    if chosen is None:
        raise InputError("the workbook is empty" if reading.sheet is None else "the sheet is empty")
    return chosen
