"""Delimited text: find the separator, the header and the decimal mark, and let pandas read it."""

import csv
import math
import re
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from typing import IO, Any

from setlearn_gym.checks import wrong
from setlearn_gym.data.audit import ROW_NAMES
from setlearn_gym.data.cells import (
    EMPTY_SPELLINGS,
    are_codes,
    decimal_mark,
    heading,
    key,
    number,
    tidy,
)
from setlearn_gym.data.encoding import SAMPLE_ROWS
from setlearn_gym.data.frames import check_size, check_unpacked
from setlearn_gym.data.header import HEADER_ROWS, Reading, find_header, fits, read_names
from setlearn_gym.data.origin import set_origin
from setlearn_gym.errors import InputError, LimitError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
MAX_LINE = 1_000_000
_LIBSVM = re.compile(r"[-+\d.,]+(\s+qid:\d+)?(\s+\d+:[-+.\deE]+)+\s*(#.*\s*)?")

Rows = list[list[str]]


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


def count_lines(file: IO[str], columns: int, count: int = 0) -> int:
    """`count` and the lines that are left. It stops as soon as the table is past a limit."""
    size = 0
    block = "\n"
    while following := file.read(1 << 22):
        block = following
        size = size + len(following)
        lines = block.count("\n")
        if not lines and len(block) > MAX_LINE:
            raise LimitError(f"a line is past the limit of {MAX_LINE:,} characters")
        count += lines
        check_size(count, columns)
        check_unpacked(size)
    check_size(count, columns)
    return count + (not block.endswith("\n"))


def split(lines: Iterable[str], separator: str) -> Rows:
    try:
        return list(records(lines, separator))
    except csv.Error:  # under the wrong separator, a quote may never close
        return []


def records(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":  # any run of blanks; NumPy puts # before its header
        lines = (line.replace("\t", " ").strip().removeprefix("# ") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_layout(lines: list[str], reading: Reading) -> tuple[str, Rows, int]:
    """The separator, the lines as rows, and the place of the header."""
    if 2 * sum(bool(_LIBSVM.fullmatch(line)) for line in lines) > len(lines):
        raise InputError("LIBSVM (svmlight) files are not read; save the table as CSV")
    separator, rows = find_separator(lines, reading)
    header = find_header(rows, reading)
    if not header.width:
        raise InputError("the file is empty")
    return separator, rows, header.place


def find_separator(
    lines: list[str], reading: Reading, is_wanted: Callable[[str], bool] | None = None
) -> tuple[str, Rows]:
    """The separator, and the lines as rows.

    It is the one that gives the most wanted cells, if the reader knows what those are; then the
    one under which a header names the column; and then the one that gives rows of one length.
    """
    candidates = {each: split(lines, each) for each in _separators(reading.separator)}
    if is_wanted:
        wanted = {each: sum(map(is_wanted, chain(*rows))) for each, rows in candidates.items()}
        most = max(wanted.values())
        candidates = {each: rows for each, rows in candidates.items() if wanted[each] == most}

    def merit(separator: str) -> tuple[int, ...]:
        rows = candidates[separator]
        sure = separator != " "
        named, width, place = find_header(rows, reading)
        # In "user id;film", the space is part of a name.
        line = "".join(lines[place:][:1])
        rivals = (candidates[each] for each in candidates if each != " " and each in line)
        if named and width > 1 and (sure or not any(map(_is_regular, rivals))):
            return 2, sure, width
        numbers = sum(not math.isnan(number(cell)) for row in rows[:20] for cell in row)
        return _is_regular(rows), sure, numbers

    separator = max(candidates, key=merit)
    return separator, candidates[separator]


def _separators(given: object) -> list[str]:
    """The one that the user gave, or else all that are tried."""
    if given is None:
        return [*SEPARATORS.values()]
    named = SEPARATORS | {r"\t": "\t"}
    separator = named.get(str(given).lower(), given)
    if not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n':
        raise wrong("separator", separator, f"one character, or {', '.join(SEPARATORS)}")
    return [separator]


def _is_regular(rows: Rows) -> bool:
    """Whether most of the first rows have one length, of several cells."""
    filled = [*filter(None, rows[:HEADER_ROWS])]
    lengths = Counter(map(len, filled)).most_common(1)
    return any(length > 1 and 2 * count > len(filled) for length, count in lengths)


@contextmanager
def _cells_of_any_length() -> Iterator[None]:
    """The csv module's own limit is far below ours, and holds for the whole process."""
    before = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(before)


@_cells_of_any_length()
def read_text(file: IO[str], reading: Reading, usual: str | None, texts: Collection[str]) -> Any:
    """A data frame whose index counts rows as a spreadsheet would. `texts` never become numbers."""
    import pandas as pd

    lines = first_lines(file)
    separator, rows, place = find_layout(lines, reading)

    def parse(start: int, **options: Any) -> Any:
        file.seek(0)
        options["sep"] = r"\s+" if separator == " " else separator
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            try:
                frame = pd.read_csv(
                    file, header=None, skiprows=start, skip_blank_lines=False, **options
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
                raise InputError(_explain(error, rows, place)) from None
        frame.index += start + 1
        return frame

    if reading.verbatim:
        count_lines(file, 2)
        frame = parse(place, dtype=str, na_filter=False).rename(columns=lambda _: "")
        if separator == " " and frame.iloc[0, 0] == "#" and frame.iloc[1:, -1].eq("").all():
            frame.iloc[0] = [*frame.iloc[0, 1:], ""]  # the mark of a comment heads no column
        return frame
    quoted = any(line.startswith('"') for line in lines[place:][:1])
    if reading.header is not False and _has_row_names(rows[place:], quoted or separator != ","):
        rows[place] = [ROW_NAMES, *rows[place]]
    names, start = read_names(rows, place, reading)
    columns = list(zip_longest(*rows[start:], [""] * len(names), fillvalue=""))[: len(names)]
    texts = {*map(heading, texts)}
    others = (
        cells for name, cells in zip(names, columns, strict=True) if heading(name) not in texts
    )
    # Between commas, the point is the decimal mark and a quoted "1,234" is a thousand.
    decimal = reading.decimal or decimal_mark(others, "." if separator == "," else usual)
    count = count_lines(file, len(names), len(lines) - start)

    kept = {
        index
        for index, name in enumerate(names)
        if heading(name) in texts or are_codes(name, columns[index])
    } | ({len(names) - 1} if separator == " " else set())
    gaps = {
        index: [""] if index in kept or heading(name) == heading(reading.column) else _gaps(name, c)
        for index, (name, c) in enumerate(zip(names, columns, strict=True))
    }
    frame = parse(
        start,
        names=range(len(names)),
        index_col=False,
        skipinitialspace=True,
        decimal=decimal,
        dtype=dict.fromkeys(kept, str),
        na_values=gaps | {len(names): [""]},
        keep_default_na=False,
    )
    if len(frame) < count:
        _check_quotes(file, separator, columns)
    if separator == " " and (short := frame[frame[len(names) - 1].isna()].dropna(how="all")).size:
        raise InputError(
            f"row {short.index[0]} has fewer than {len(names)} cells, and with a space as the "
            "separator nothing shows which is empty; write NA there"
        )
    title = sum(any(map(key, row)) for row in rows[:place])
    return set_origin(frame.set_axis(names, axis=1), decimal=decimal, title=title)


def _gaps(name: str, sample: Collection[str]) -> list[str]:
    """What pandas may take as empty, so as to read numbers quickly. Text we judge ourselves."""
    words = [math.isnan(number(cell)) for cell in islice(filter(key, sample), 20)]
    if 2 * sum(words) >= len(words):
        return [""] if words else [*EMPTY_SPELLINGS]
    if math.isnan(number(name)):
        return [*EMPTY_SPELLINGS, name]
    return [*EMPTY_SPELLINGS]


def _has_row_names(rows: Rows, plausible: bool) -> bool:
    """R's write.table starts each row with a name of its own, and gives that column none."""
    header, *body = filter(None, rows)
    body = [row for row in body if len(row) > len(header)]
    firsts = {tidy(row[0]) for row in body if len(row) == len(header) + 1}
    whole = len(firsts) == len(body) >= 0.9 * (sum(map(bool, rows)) - 1) > 0
    return plausible and whole and any(row[-1] for row in body)


def _check_quotes(file: IO[str], separator: str, columns: list[Any]) -> None:
    """A cell may hold line breaks, but not what would be cases without its quotation marks."""
    file.seek(0)
    lines: list[str] = []
    columns = [column[:HEADER_ROWS] for column in columns]
    reader = records((lines.append(line) or line for line in file), separator)  # type: ignore[func-returns-value]
    for _ in reader:
        if len(lines) > 1 and lines[0].count(separator) + 1 >= len(columns):
            for line in lines[1:]:
                for row in split([line], separator) + split([line.replace('"', "")], separator):
                    if len(row) == len(columns) <= 2 * sum(map(fits, row, columns)):
                        raise InputError(
                            f"a quotation mark in line {reader.line_num - len(lines) + 1} swallows "
                            f"the rows up to line {reader.line_num}; close it, or take it out"
                        )
        lines.clear()


def _explain(error: Exception, rows: Rows, place: int) -> str:
    longer = [index + 1 for index in range(place, len(rows)) if len(rows[index]) > len(rows[place])]
    longer += map(int, re.findall(r"fields in line (\d+)", str(error)))
    if not longer:
        return f"a quotation mark or separator is out of place ({str(error).strip()})"
    return (
        f"row {longer[0]} has more cells than the header's {len(rows[place])}; "
        "a cell that holds the separator needs quotation marks"
    )
