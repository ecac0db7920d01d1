"""Writes that a crash or a full disk cannot leave half done."""

import os
import uuid
from contextlib import suppress
from pathlib import Path

from setlearn_gym import InputError


class StoreError(InputError):
    """A file could not be written."""


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}") from None


def write_atomically(path: Path, contents: bytes) -> None:
    """Readers, and whoever comes after a crash, see the old file or the new one."""
    make_folder(path.parent)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise StoreError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()
