"""Single values in TOML, which Python reads but does not write."""

import json
import tomllib
from collections.abc import Mapping
from typing import Any

import numpy as np

from setlearn_agents.study.store.records import in_utf8


def value_of(text: str) -> Any:
    """The value that this text is in TOML, or else the text itself.

    >>> value_of("8"), value_of("[1, 2.5]"), value_of("true"), value_of("10-19")
    (8, [1, 2.5], True, '10-19')
    """
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except ValueError:
        return text


def to_toml(value: Any) -> str:
    """A value on one line of TOML; a `TypeError` if it has no such form.

    >>> print(to_toml({"name": "a", "on or off": [True, (1, 0.5)]}))
    {name = "a", "on or off" = [true, [1, 0.5]]}
    """
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str):
        return json.dumps(in_utf8(value), ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, int | float):
        return repr(value).lower()
    if isinstance(value, Mapping):
        pairs = (f"{_key(key)} = {to_toml(part)}" for key, part in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple | range | set | frozenset):
        return f"[{', '.join(map(to_toml, value))}]"
    raise TypeError(f"a study file cannot hold a {type(value).__name__}")


def _key(key: object) -> str:
    if str(key).isascii() and str(key).isidentifier():
        return str(key)
    return to_toml(str(key))
