"""Arguments and errors, short enough for a reader."""

import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from setlearn_gym import HypothesisClass, Table


def printable(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _printable(value) for key, value in arguments.items()}


def _printable(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Table | HypothesisClass):
        return value.name
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and value.size > 20:
        return f"an array of {' x '.join(map(str, value.shape))}"
    if isinstance(value, list | tuple | range | np.ndarray):
        return (
            [_printable(part) for part in value] if len(value) <= 20 else f"{len(value):,} values"
        )
    return printable(value) if isinstance(value, Mapping) else type(value).__name__


def describe(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"
