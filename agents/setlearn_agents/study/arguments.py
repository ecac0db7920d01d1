"""From what a user types, on a command line or in a study file, to an environment's arguments."""

import inspect
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from setlearn_gym import APPLES, SETS, InputError, TableWarning, read_matrix, read_table
from setlearn_gym.checks import choice, wrong
from setlearn_gym.data import BUNDLED
from setlearn_gym.envs import AppleGame, SetGame
from setlearn_gym.limits import MAX_ITEMS, check_limit

GAMES = {SETS: SetGame, APPLES: AppleGame}
READING = ("label", "positive", "drop", "encoding", "decimal")


def known_id(env_id: object) -> str:
    name = env_id.removeprefix("setlearn_gym:") if isinstance(env_id, str) else env_id
    return choice("the environment", name, GAMES)


def check_names(env_id: str, names: Mapping[str, Any], also: tuple[str, ...] = ()) -> None:
    known = [*inspect.signature(GAMES[env_id]).parameters, *also]
    for name in names:
        if name not in known:
            raise InputError(f"{env_id} has no argument {name!r}; it takes {', '.join(known)}")


def resolve(typed: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Read the files that `data` and `hypotheses` name, and spell out ranges of items."""
    arguments = {key: value for key, value in typed.items() if value is not None}
    reading = {key: arguments.pop(key) for key in READING if key in arguments}
    hypotheses, data = arguments.get("hypotheses"), arguments.get("data")

    if isinstance(hypotheses, str) and "." in hypotheses and ":" not in hypotheses[2:]:
        arguments["hypotheses"] = read_matrix(
            folder / hypotheses, encoding=reading.get("encoding", "utf-8")
        )
        reading = reading if data else {key: reading[key] for key in reading.keys() - {"encoding"}}
    if isinstance(data, str) and data not in BUNDLED:
        path = folder / Path(data).expanduser()
        if not path.exists():
            raise wrong("data", data, f"a file that exists, or one of {', '.join(BUNDLED)}")
        if "label" not in reading:
            raise InputError(f"name the column of labels in {data} with --label (label=)")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", TableWarning)  # the table's description repeats them
            arguments["data"] = read_table(path, **reading)
    elif reading:
        raise InputError(f"{min(reading)} applies only when data names a file")

    for key in ("target", "available"):
        if isinstance(arguments.get(key), str):
            arguments[key] = parse_items(key, arguments[key])
    return arguments


def parse_items(name: str, text: str) -> list[int]:
    """Items written as numbers and ranges.

    >>> parse_items("target", "0, 5-7")
    [0, 5, 6, 7]
    """
    items: list[int] = []
    for part in filter(str.strip, text.split(",")):
        if not (found := re.fullmatch(r"\s*(\d+)\s*(?:(?:-|\.\.)\s*(\d+)\s*)?", part)):
            raise wrong(name, text, "items and ranges, such as 3,10-19")
        first, last = int(found[1]), int(found[2] or found[1])
        if last < first:
            raise wrong(name, text, "ranges from low to high")
        check_limit(len(items) + last - first + 1, MAX_ITEMS, f"the number of items in {name}")
        items += range(first, last + 1)
    return items
