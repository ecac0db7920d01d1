"""Read a user's file: a table with labels, or a hypothesis class as rows of 0 and 1."""

import csv
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from setlearn_gym.checks import Mask, choice, wrong
from setlearn_gym.data import formats
from setlearn_gym.data.cells import OTHER_MARK, tidy
from setlearn_gym.data.encoding import read_types
from setlearn_gym.data.header import Reading
from setlearn_gym.data.matrix_text import parse_matrix
from setlearn_gym.data.origin import origin, set_origin
from setlearn_gym.data.rows import filled
from setlearn_gym.data.schema import Schema
from setlearn_gym.data.table import Table
from setlearn_gym.data.text import read_text
from setlearn_gym.data.weka import read_arff
from setlearn_gym.errors import InputError

_DAMAGED = (
    *(ValueError, LookupError, EOFError, csv.Error, zlib.error, lzma.LZMAError, zipfile.BadZipFile),
    RuntimeError,  # a zip with a password
)


def read_table(
    path: str | os.PathLike[str],
    label: str,
    positive: object = None,
    *,
    drop: Iterable[str] = (),
    encoding: str = "utf-8",
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    unlabelled: Iterable[object] = (),
    types: Mapping[str, str] | None = None,
    negative: object = None,
) -> Table:
    r"""Read a table of features and labels from delimited text, a workbook, Parquet or ARFF.

    Columns become features as in `Table.from_frame`. Whatever is left out gives a `TableWarning`,
    or is listed by `Table.describe`.

    Args:
        path: The file. It may be compressed as .gz, .bz2 or .xz, or be a zip of one table.
        label: The column of labels. The header is the row that names it, in any letter case.
        positive: The label that counts as 1, or a list of them. The usual spellings (0/1, -1/1,
            yes/no, true/false) do not need it.
        drop: Columns not to use as features. They can still hold costs.
        encoding: The encoding of a text file, such as "cp1252". It is never guessed.
        decimal: The decimal mark, "." or ",", if the file leaves it open.
        header: With False the file has none, and the columns are called "1", "2", ...; True accepts
            a header that looks like a case, which by default is an error.
        sheet: The name of a workbook's sheet; by default the only visible one that names the label.
        separator: One character, or "comma", "semicolon", "tab", "bar" or "space". By default it is
            detected among those five.
        unlabelled: Labels that mean "no outcome", such as "declined", or "" for an empty cell.
            Their rows are left out. Unless "" is named, at most 2% of the rows may be empty.
        types: For some columns by name, "number", "category" or "text", in place of a guess.
        negative: The label that counts as 0, or a list of them; "*" is every label that is not
            named. It is needed only where there are more than two labels.

    Returns:
        The table, named after the file, for the `data` argument of an environment.

    Raises:
        InputError: If the file cannot be read, or leaves open what one of these arguments settles.
        LimitError: If it is too large, such as a table of more than 60,000,000 cells.

    Example:
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     path = Path(folder, "loans.csv")
        ...     _ = path.write_text("income,repaid\n1200,yes\n800,no\n")
        ...     table = read_table(path, label="repaid")
        >>> table.feature_names, table.labels.tolist()
        (('income',), [True, False])
    """
    file = Path(os.path.expanduser(path))  # noqa: PTH111  (it leaves an unknown ~user)
    layout: dict[str, Any] = {"header": header, "sheet": sheet, "separator": separator}
    texts = declared_texts(types)
    frame = read_rows(file, label, texts=texts, encoding=encoding, decimal=decimal, **layout)
    with explained(file, encoding):
        return Table.from_frame(
            frame,
            label,
            positive,
            drop=drop,
            name=file.name,
            unlabelled=unlabelled,
            types=types,
            negative=negative,
        )


def declared_texts(types: object) -> list[str]:
    """The columns whose cells must stay as they were typed, so that 1.10 is not 1.1."""
    return [name for name, kind in read_types(types).items() if kind != "number"]


def read_rows(
    path: str | os.PathLike[str],
    column: str = "",
    *,
    like: Schema | None = None,
    texts: Collection[str] = (),
    **options: Any,
) -> Any:
    """A file as a data frame, with its `origin`. The `options` are `read_table`'s.

    The header is the row that names `column`. The columns in `texts` are never made numbers. If
    the rows are `like` a table's, its decimal mark holds unless the file shows the other.
    """
    file = Path(os.path.expanduser(path))  # noqa: PTH111  (it leaves an unknown ~user)
    reading = Reading(column or (like.label.name if like and like.label else ""), **options)
    if reading.decimal is not None:
        choice("decimal", reading.decimal, OTHER_MARK)
    if not isinstance(reading.header, bool | None):
        raise wrong("header", reading.header, "True or False")
    with explained(file, reading.encoding), formats.opened(file) as (kind, contents):
        own_names = kind in (*formats.PARQUET, ".arff")
        for option, misplaced in {
            "sheet": reading.sheet is not None and kind not in formats.WORKBOOKS,
            "separator": reading.separator is not None and (own_names or kind in formats.WORKBOOKS),
            "--no-header": reading.header is False and own_names,
        }.items():
            if misplaced and not reading.verbatim:
                raise InputError(f"{option} does not apply to this kind of file")
        if kind in formats.PARQUET:
            frame = formats.read_parquet(contents, reading)
        elif kind in formats.WORKBOOKS:
            frame = formats.read_workbook(contents, reading)
        else:
            with io.TextIOWrapper(contents, reading.encoding) as text:
                usual = like.decimal if like and like.marked else None
                texts = [*texts, *(like.texts if like else ())]
                arff = kind == ".arff"
                frame = read_arff(text) if arff else read_text(text, reading, usual, texts)
    decimal = origin(frame).decimal or reading.decimal
    numbered = reading.header is False
    set_origin(frame, file=file.name, kind=kind, decimal=decimal, numbered=numbered)
    return frame if reading.verbatim else _without_side_notes(frame)


def _without_side_notes(frame: Any) -> Any:
    """A table ends at the first empty column after its last heading."""
    last = max((place for place, name in enumerate(frame.columns) if tidy(name)), default=-1)
    used = [filled(frame.iloc[:, [place]]).any() for place in range(last + 1, frame.shape[1])]
    end = [*used, False].index(False)
    beside = int(sum(used[end:]))
    if not beside:
        return frame
    return set_origin(frame.iloc[:, : last + 1 + end], beside=beside)


def read_matrix(path: str | os.PathLike[str], *, encoding: str = "utf-8") -> Mask:
    """Read a hypothesis class from a text file with a row of 0 and 1 for each hypothesis.

    The cells may also be true and false, or yes and no. A title, a header, and columns of names,
    notes or row numbers are skipped.

    Args:
        path: The file, with commas, semicolons, tabs, bars or spaces between its cells. It may be
            compressed, as for `read_table`.
        encoding: The encoding of the text, such as "cp1252". It is never guessed.

    Returns:
        A boolean matrix, hypotheses by items, for the `hypotheses` argument of an environment.

    Raises:
        InputError: If the file cannot be read, its rows differ in length, or a cell is not 0 or 1.
        LimitError: If it has more than 5,000,000 hypotheses or 200,000,000 cells.
    """
    file = Path(os.path.expanduser(path))  # noqa: PTH111  (it leaves an unknown ~user)
    with explained(file, encoding), formats.opened(file) as (_, contents):
        return parse_matrix(io.TextIOWrapper(contents, encoding))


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
            "such as cp1252 or utf-16; a workbook needs its suffix, such as .xlsx"
        ) from None
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror or error}") from None
    except _DAMAGED as error:
        raise InputError(f"cannot read {file}: {error}") from error
