"""A call of `compare` as Python that repeats it."""

import math
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np

import setlearn_agents
from setlearn_agents.core.params import (
    Parameterized,
    attributes_named_by_arguments,
    without_defaults,
)
from setlearn_agents.study.store.fingerprint import Fingerprint
from setlearn_gym import Table
from setlearn_gym.data import BUNDLED, as_table

MAX_VALUES = 10_000


def made_with(value: Any) -> dict[str, Any] | None:
    """Its arguments other than the defaults; None unless they make an equal object."""
    with suppress(Exception):  # whatever a user's class raises
        ours = isinstance(value, Parameterized)
        if ours:
            params = value.get_params()
        else:
            params = attributes_named_by_arguments(value)
        if Fingerprint(type(value)(**params)).text == Fingerprint(value).text:
            return without_defaults(type(value), params)
    return None


class _Writer:
    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.lacking: dict[str, None] = {}

    def call(self, function: Any, /, *values: Any, **named: Any) -> str:
        parts = [*map(self.write, values), *(f"{k}={self.write(v)}" for k, v in named.items())]
        return f"{self.write(function)}({', '.join(parts)})"

    def write(self, value: Any) -> str:
        if isinstance(value, np.generic | np.ndarray) and value.size <= MAX_VALUES:
            value = value.tolist()
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        if value is None or isinstance(value, str | int | float | range):
            return repr(value)
        if isinstance(value, PurePath):
            return repr(str(value))
        if isinstance(value, Mapping):
            pairs = (f"{self.write(key)}: {self.write(part)}" for key, part in value.items())
            return "{" + ", ".join(pairs) + "}"
        if isinstance(value, list | tuple | set | frozenset) and len(value) <= MAX_VALUES:
            return f"[{', '.join(map(self.write, value))}]"
        if isinstance(value, Table):
            bundled = value.name in BUNDLED and as_table(value.name).digest == value.digest
            if bundled:
                return repr(value.name)
            return self._lack(f"the table {value.name}")
        if isinstance(value, partial):
            return self.call(partial, value.func, *value.args, **value.keywords)
        if hasattr(value, "__qualname__"):
            return self._name(value)
        arguments = made_with(value)
        if arguments is not None:
            return self.call(type(value), **arguments)
        return self._lack(f"the {type(value).__name__}")

    def _name(self, value: Any) -> str:
        module = getattr(value, "__module__", None)
        name = value.__qualname__
        if name in setlearn_agents.__all__ and getattr(setlearn_agents, name) is value:
            return f"setlearn_agents.{name}"
        if module == "__main__" or getattr(sys.modules.get(str(module)), name, None) is not value:
            self.lacking[name] = None
            return str(name)
        self.imports.add(str(module))
        return f"{module}.{name}"

    def _lack(self, what: str) -> str:
        self.lacking[what] = None
        return f"<{what}>"


def call_as_python(function: Any, /, *values: Any, **named: Any) -> str:
    """If only the script that made the call can repeat it, a comment comes first and says why."""
    writer = _Writer()
    call = writer.call(function, *values, **named)
    lines = [f"import {module}" for module in sorted(writer.imports)]
    if writer.lacking:
        lines.insert(0, f"# It needs the script that made {', '.join(writer.lacking)}.")
    return "\n".join([*lines, call])
