"""The files that a user's code reads while it plays, such as a checkpoint."""

import hashlib
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from setlearn_agents.store.origins import is_installed

_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/lib", "/usr/share/")
_watching = threading.local()
# Code may keep what it has read, so a file counts for a module's later runs, until it is reloaded.
_read_by: dict[str, tuple[object, dict[str, str | None]]] = {}


def file_hash(path: Path) -> str | None:
    try:
        about = path.stat()
        return (
            _hash(path, about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns)
            if path.is_file()
            else None
        )
    except (OSError, ValueError):
        return None


@lru_cache(4096)
def _hash(path: Path, *stamp: int) -> str:
    found = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            found.update(block)
    return found.hexdigest()[:32]


@contextmanager
def files_read(modules: Iterable[str]) -> Iterator[dict[str, str | None]]:
    """Afterwards the dictionary has a hash of each file that these modules' code has opened."""
    inputs: dict[str, str | None] = {}
    if not (records := [_record(module) for module in modules]):
        yield inputs
        return
    _listen()
    outer, _watching.records = getattr(_watching, "records", None), records
    try:
        yield inputs
    finally:
        _watching.records = outer
        for record in records:
            inputs |= record


def _record(module: str) -> dict[str, str | None]:
    loading = getattr(sys.modules.get(module), "__spec__", None)
    if module not in _read_by or _read_by[module][0] is not loading:
        _read_by[module] = loading, {}
    return _read_by[module][1]


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not (records := getattr(_watching, "records", None)):
        return
    given, _, flags = arguments
    if isinstance(given, int) or flags & (os.O_WRONLY | os.O_RDWR):
        return
    name = os.fsdecode(given)
    with suppress(ValueError):
        name = source_from_cache(name)
    path = Path(name).absolute()
    if is_installed(path) or name.startswith(_SYSTEM) or path.is_dir():
        return
    if path.is_relative_to(Path.cwd()):  # so that a copy of the project looks at its own files
        path = path.relative_to(Path.cwd())
    _watching.records = None  # hashing opens it too
    try:
        found = file_hash(path)
    finally:
        _watching.records = records
    for record in records:
        record[str(path)] = found
