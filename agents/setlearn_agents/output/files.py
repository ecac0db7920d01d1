"""Writes that a crash or a full disk cannot leave half done."""

import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from setlearn_gym import InputError


class StoreError(InputError):
    """A file could not be written."""


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"cannot make the folder {path}: {cause}") from None


def check_outputs(
    folder: Path, marks: Mapping[str, bytes | None], vouched: bool = False, within: int | None = 400
) -> None:
    """Refuse to replace a file that we did not write.

    Each of ours has its mark within `within` of its start. One without a mark is ours if another
    is, or if the caller has `vouched` for the folder.
    """
    starts = {}
    for name in marks:
        with suppress(OSError), (folder / name).open("rb") as file:
            starts[name] = file.read(within)
    ours = {name for name, start in starts.items() if (mark := marks[name]) and mark in start}
    for name, start in starts.items():
        if start and name not in ours and (marks[name] or not (ours or vouched)):
            raise InputError(
                f"{folder / name} was not written by this command, and would be lost; "
                "move it, or choose another folder"
            )


def write_atomically(path: Path, contents: bytes) -> None:
    """Readers, and whoever comes after a crash, see the old file or the new one, with its mode."""
    make_folder(path.parent)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("wb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, temporary)
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise StoreError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()
