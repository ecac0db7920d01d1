"""ARFF. A library parses it, once each line is in the one form that the library knows."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from setlearn_gym.data.origin import set_origin
from setlearn_gym.data.text import MAX_LINE, count_lines
from setlearn_gym.errors import InputError

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"(?i)(@attribute +(?:{_QUOTED}|\S+) +)(date\b.*|integer)")
_WEIGHT = re.compile(r".[,}] *\{[\d.eE+ -]+\}$")


def read_arff(file: IO[str]) -> Any:
    import arff
    import pandas as pd

    start = file.read(MAX_LINE)
    count_lines(file, len(re.findall(r"(?im)^\s*@attribute", start)), start.count("\n"))
    file.seek(0)
    dates: list[int] = []
    try:
        found = arff.load(_plain_lines(file, dates))
    except arff.ArffException as error:
        raise InputError(error.message.replace("line %d", f"line {error.line}")) from None
    names = [name for name, _ in found["attributes"]]
    frame = pd.DataFrame(found["data"], columns=names)
    frame.index += 1
    nominal = {name: "category" for name, kind in found["attributes"] if kind != str(kind)}
    return set_origin(frame.astype(nominal), dates=[names[place] for place in dates])


def _plain_lines(lines: Iterable[str], dates: list[int]) -> Iterator[str]:
    """Without comments and tabs. The place of each attribute that is a date goes into `dates`."""
    attributes = 0
    for number, typed in enumerate(lines, 1):
        line = typed.lstrip("\ufeff").strip()
        if "%" in line:
            line = _outside_quotes(r"(?:^|\s+)%.*", "", line)
        if "\t" in line:  # it separates values, but in a declaration or a sparse row it is a space
            spaced = line.startswith(("@", "{"))
            line = _outside_quotes(*((r"\t", " ") if spaced else (r"\s*,\s*| *\t\s*", ",")), line)
        if line.lower().startswith("@attribute"):
            # The library knows no dates, and rounds "integer" down.
            found = _ATTRIBUTE.fullmatch(line)
            if found:
                is_date = found[2].lower() != "integer"
                dates += [attributes] if is_date else []
                line = found[1] + ("string" if is_date else "real")
            attributes += 1
        elif line.endswith("}") and _WEIGHT.search(line):
            raise InputError(f"line {number} gives its row a weight, but rows all count alike here")
        yield line


def _outside_quotes(pattern: str, replacement: str, line: str) -> str:
    return re.sub(f"({_QUOTED})|{pattern}", lambda found: found[1] or replacement, line)
