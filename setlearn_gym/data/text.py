"""Delimited text: find the separator, the header and the decimal mark, and let pandas read it."""

import csv
import gzip
import re
import warnings
from collections.abc import Collection, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO, Any

from setlearn_gym.data.cells import EMPTY_SPELLINGS, decimal_mark, heading, key
from setlearn_gym.data.frames import SAMPLE_ROWS, check_size
from setlearn_gym.errors import InputError, LimitError

SEPARATORS = ",;\t|"
HEADER_ROWS = 100  # how far down a header may stand
MAX_LINE = 1_000_000

Rows = Sequence[Sequence[object]]


def open_text(path: Path, encoding: str) -> IO[str]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    file: IO[str] = opener(path, "rt", encoding=encoding)
    return file


def first_lines(file: IO[str]) -> list[str]:
    lines: list[str] = []
    length = 0
    for line in islice(iter(lambda: file.readline(MAX_LINE), ""), SAMPLE_ROWS):
        if len(line) == MAX_LINE:
            raise LimitError(f"line {len(lines) + 1} is past the limit of {MAX_LINE:,} characters")
        lines.append(line.replace("\0", "").lstrip("\ufeff"))
        length += len(line)
        if length > MAX_LINE and len(lines) > HEADER_ROWS:
            break
    return lines


def split(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # under the wrong separator, a quote may never close
        return []


def width(row: Sequence[object]) -> int:
    return sum(key(cell) != "" for cell in row)


def find_header(rows: Rows, label: str) -> tuple[bool, int, int]:
    """Whether a row that is wide enough for a header names the label; its width; its place.

    If none does, the first wide row stands in, so that an error can list the columns.
    """
    widths = [width(row) for row in rows[:HEADER_ROWS]]
    wide = [index for index, count in enumerate(widths) if 2 * count > max(widths)]
    named = [index for index in wide if heading(label) in map(heading, rows[index])]
    if not wide:
        return False, 0, 0
    place = (named or wide)[0]
    return bool(named), widths[place], place


def find_layout(lines: list[str], label: str) -> tuple[str, list[list[str]], int]:
    """The separator, the lines as rows, and the place of the header."""
    candidates = {separator: split(lines, separator) for separator in SEPARATORS}
    separator = max(candidates, key=lambda s: find_header(candidates[s], label)[:2])
    _, filled, place = find_header(candidates[separator], label)
    if not filled:
        raise InputError("the file is empty")
    return separator, candidates[separator], place


def read_text(
    path: Path,
    label: str,
    encoding: str,
    decimal: str | None,
    usual: str | None,
    texts: Collection[str],
) -> tuple[Any, str]:
    """The file as a data frame whose index counts rows as a spreadsheet would, and its mark."""
    import pandas as pd

    with open_text(path, encoding) as file:
        lines = first_lines(file)
        separator, rows, place = find_layout(lines, label)
        names = rows[place]
        # Between commas, the point is the decimal mark and a quoted "1,234" is a thousand.
        sample = zip_longest(*rows[place + 1 :])
        decimal = decimal or decimal_mark(sample, "." if separator == "," else usual)
        kept = {i for i, name in enumerate(names) if heading(name) in map(heading, texts)}

        count = len(lines) - place - 1
        while block := file.read(1 << 22):
            count += block.count("\n")
            check_size(count, len(names))

        file.seek(0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            try:
                frame = pd.read_csv(
                    file,
                    sep=separator,
                    header=None,
                    names=range(len(names)),
                    index_col=False,
                    skiprows=place + 1,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    decimal=decimal,
                    dtype=dict.fromkeys(kept, str),
                    na_values={
                        i: [""] if i in kept else EMPTY_SPELLINGS for i in range(len(names) + 1)
                    },
                    keep_default_na=False,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
                raise InputError(_explain(error, rows, place)) from None
    frame.columns = names
    frame.index += place + 2
    return frame, decimal


def _explain(error: Exception, rows: Rows, place: int) -> str:
    longer = [index + 1 for index in range(place, len(rows)) if len(rows[index]) > len(rows[place])]
    longer += map(int, re.findall(r"fields in line (\d+)", str(error)))
    if not longer:
        return f"a quotation mark or separator is out of place ({str(error).strip()})"
    return (
        f"row {longer[0]} has more cells than the header's {len(rows[place])}; "
        "a cell that holds the separator needs quotation marks"
    )
