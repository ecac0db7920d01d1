"""TOML, which Python reads by itself from 3.11 on."""

import sys
from typing import Any

if sys.version_info >= (3, 11):
    from tomllib import loads
else:
    from tomli import loads

__all__ = ["loads", "value_of"]


def value_of(text: str) -> Any:
    """The value that this text is in TOML, or else the text itself.

    >>> value_of("8"), value_of("[1, 2.5]"), value_of("true"), value_of("10-19")
    (8, [1, 2.5], True, '10-19')
    """
    try:
        return loads(f"value = {text}")["value"]
    except ValueError:
        return text
