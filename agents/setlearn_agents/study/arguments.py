"""From what a user types, on a command line or in a study file, to an environment's arguments."""

import os
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gymnasium.envs.registration import EnvSpec

from setlearn_agents.core.loading import load
from setlearn_agents.study.environment_spec import check_names, parameters, typed_as
from setlearn_gym import InputError, Table, TableWarning, read_matrix, read_table
from setlearn_gym.checks import comma_list, flag, read_flags, wrong
from setlearn_gym.data import BUNDLED, as_table
from setlearn_gym.data.encoding import read_types
from setlearn_gym.data.files import read_rows
from setlearn_gym.envs.users.pairs import read_pairs
from setlearn_gym.limits import MAX_ITEMS, check_limit

LAYOUT = ("header", "sheet", "separator")
FILE_OPTIONS = ("encoding", "decimal", *LAYOUT)
READING = ("label", "positive", "drop", *FILE_OPTIONS)  # how a table's file is read
# The same, unless the environment has an argument so named.
DECLARING = ("negative", "unlabelled", "types")
OF_PAIRS = (*LAYOUT, "drop", "types")


class Reader:
    """Reads what typed arguments stand for. A sweep's files are read once."""

    def __init__(self, registered: EnvSpec, folder: Path = Path()) -> None:
        self.registered = registered
        self.folder = folder
        self.kinds = typed_as(registered)
        reads_files = {"table", "matrix", "pairs"} & {*self.kinds.values()}
        declaring = [name for name in DECLARING if name not in parameters(registered)]
        self.options = (*READING, *declaring) if reads_files else ()
        self._files: dict[str, Any] = {}

    def resolve(self, typed: Mapping[str, Any]) -> dict[str, Any]:
        arguments = {key: value for key, value in typed.items() if value is not None}
        check_names(self.registered, arguments, also=(*self.options, "wrappers"))
        reading = {
            key: _option(key, arguments.pop(key)) for key in self.options if key in arguments
        }
        unused = set(reading)
        # Costs, and a file of more rows, are read in the terms of the table.
        for key in sorted(arguments, key=lambda key: self.kinds.get(key) in ("costs", "rows")):
            kind = self.kinds.get(key)
            value = arguments[key]
            if kind == "items" and isinstance(value, str | int):
                arguments[key] = parse_items(key, str(value))
            elif not isinstance(value, str):
                continue
            elif kind == "pair":
                arguments[key] = _pair(key, value)
            elif kind == "range":
                arguments[key] = _range(key, value)
            elif kind == "costs":
                names = _column_names(arguments)  # the environment refuses a number among them
                arguments[key] = [p if p in names else number_or_text(p) for p in comma_list(value)]
            elif kind == "rows":
                arguments[key] = self._rows(
                    key, value, arguments, _like_data(value, typed, reading)
                )
                unused -= {*FILE_OPTIONS}
            elif kind == "function":
                arguments[key] = load(key, value)
            elif kind == "pairs" or (kind == "matrix" and "." in value and ":" not in value[2:]):
                if kind == "pairs":
                    read: Any = read_pairs
                    takes: tuple[str, ...] = OF_PAIRS
                else:
                    read = read_matrix
                    takes = ()
                options = {name: reading[name] for name in ("encoding", *takes) if name in reading}
                arguments[key] = self._read(read, value, **options)
                unused -= {*options}
            elif kind == "table" and value not in BUNDLED:
                arguments[key] = self._table(key, value, reading)
                unused.clear()
        if unused:
            raise InputError(f"{min(unused)} applies only when data names a file")
        return read_flags(parameters(self.registered), arguments)

    def _table(self, key: str, name: str, reading: dict[str, Any]) -> Table:
        self._check_file(key, name, reading)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", TableWarning)  # the table's description repeats them
            table: Table = self._read(read_table, name, **reading)
        return table

    def _check_file(self, key: str, name: str, reading: dict[str, Any]) -> None:
        if not os.path.exists(self._path(name)):  # noqa: PTH110  (a Path raises for a long name)
            raise wrong(key, name, f"a file that exists, or one of {', '.join(BUNDLED)}")
        if "label" not in reading:
            raise InputError(f"name the column of labels in {name} with --label (label=)")

    def _rows(self, key: str, name: str, arguments: dict[str, Any], reading: dict[str, Any]) -> Any:
        tables = [arguments.get(other) for other, kind in self.kinds.items() if kind == "table"]
        if not tables or tables[0] is None:
            raise InputError(f"{key} has the columns of a table; give data too")
        return self._read(read_rows, name, like=as_table(tables[0]).reader, **reading)

    def _path(self, name: str) -> Path:
        return self.folder / os.path.expanduser(name)  # noqa: PTH111  (it leaves an unknown ~user)

    def _read(self, read: Any, name: str, **options: Any) -> Any:
        key = repr((read.__name__, name, options))
        if key not in self._files:
            self._files[key] = read(self._path(name), **options)
        return self._files[key]


def _like_data(name: str, typed: Mapping[str, Any], reading: dict[str, Any]) -> dict[str, Any]:
    """The options for a file of more rows: a sheet or separator holds only for files of a kind."""
    kinds = {Path(name).suffix.lower(), Path(str(typed.get("data"))).suffix.lower() or None}
    own = ("sheet", "separator") if len(kinds - {None}) > 1 else ()
    return {key: reading[key] for key in FILE_OPTIONS if key in reading and key not in own}


def _option(key: str, value: object) -> object:
    if key == "types":
        return read_types(value)
    if key in ("positive", "negative", "unlabelled"):
        labels = value if isinstance(value, list) else [value]
        if not all(isinstance(label, str | int | float) for label in labels):
            raise wrong(key, value, "a label, or a list of labels")
        return value
    if key == "drop":
        columns = value if isinstance(value, list) else [value]
        if not all(isinstance(part, str | int) for part in columns):
            raise wrong(key, value, "a list of columns")
        return [*map(str, columns)]
    if key == "header":
        return flag(key, value)
    if key in ("encoding", "decimal", "separator") and not isinstance(value, str):
        raise wrong(key, value, "text")
    if not isinstance(value, str | int | float):
        raise wrong(key, value, "one value")
    return value


def _column_names(arguments: Mapping[str, Any]) -> set[str]:
    tables = (value for value in arguments.values() if isinstance(value, Table))
    return {column.name for table in tables for column in (*table.columns, *table.spare)}


def number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _pair(name: str, text: str) -> list[float]:
    try:
        return [float(part) for part in comma_list(text)]
    except ValueError:
        raise wrong(name, text, "two numbers, such as 5,1") from None


def _range(name: str, text: str) -> object:
    """A number, or two.

    >>> _range("noise", "1e-2"), _range("noise", "0, 0.3"), _range("noise", "1e-1..0.3")
    (0.01, [0.0, 0.3], [0.1, 0.3])
    """
    if re.fullmatch(r"\s*0,\d+\s*", text):
        meant = text.strip().replace(",", ".")
        raise InputError(f"{name} is {text!r}: write {meant} for one number, or a range as 0..0.3")
    whole = number_or_text(text)
    if isinstance(whole, float):
        return whole
    ends = [number_or_text(end) for end in re.split(r",|\.\.|(?<![eE])-", text.strip(" ()[]"))]
    if len(ends) != 2 or any(isinstance(end, str) for end in ends):
        raise wrong(name, text, "a number, or a range such as 0..0.3")
    return ends


def parse_items(name: str, text: str) -> list[int]:
    """Items written as numbers and ranges.

    >>> parse_items("target", "0, 5-7")
    [0, 5, 6, 7]
    """
    items: list[int] = []
    for part in filter(str.strip, text.split(",")):
        found = re.fullmatch(r"\s*(\d+)\s*(?:(?:-|\.\.)\s*(\d+)\s*)?", part)
        if not found:
            raise wrong(name, text, "items and ranges, such as 3,10-19")
        first = int(found[1])
        last = int(found[2] or found[1])
        if last < first:
            raise wrong(name, text, "ranges from low to high")
        check_limit(len(items) + last - first + 1, MAX_ITEMS, f"the number of items in {name}")
        items += range(first, last + 1)
    return items
