"""Arguments and errors, short enough for a reader."""

import traceback
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from setlearn_agents.study.store.records import in_utf8
from setlearn_gym import HypothesisClass, Table
from setlearn_gym.data.origin import origin


def printable(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _printable(value) for key, value in arguments.items()}


def _printable(value: Any) -> Any:
    if isinstance(value, str | PurePath):
        return in_utf8(str(value))
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, Table | HypothesisClass):
        return value.name
    if isinstance(value, pd.DataFrame):
        return in_utf8(origin(value).file or f"a DataFrame of {len(value):,} rows")
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and value.size > 20:
        return f"an array of {' x '.join(map(str, value.shape))}"
    if isinstance(value, list | tuple | range | np.ndarray):
        if len(value) <= 20:
            return [_printable(part) for part in value]
        return f"{len(value):,} values"
    if isinstance(value, Mapping):
        return printable(value)
    return type(value).__name__


def describe(error: BaseException) -> str:
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        # Code that has travelled has lost its file's name, but its globals have not.
        file = frame.f_globals.get("__file__") or frame.f_code.co_filename
        place = f" ({Path(file).name}, line {line})"
    return in_utf8(f"{type(error).__name__}: {error}{place}")
