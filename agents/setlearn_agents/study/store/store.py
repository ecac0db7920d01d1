"""A study on disk: study.json, and one JSON file for each run. Every write is atomic."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from setlearn_agents.output import html
from setlearn_agents.output.files import check_outputs, write_atomically
from setlearn_agents.study.store import formats
from setlearn_agents.study.store.records import Description, Manifest, Pairing, Run, told_apart
from setlearn_agents.study.store.soundness import DAMAGE, read_run
from setlearn_gym import InputError

FORMAT = 3
# The reports, and what stands near the start of each.
OUTPUTS = {
    "runs.csv": b"environment,agent,seed,regret,",
    "report.html": html.MARK,
    "regret.png": None,
}


class LaterFormatError(InputError):
    """A later release wrote the file."""


class Store:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self.damaged: list[Path] = []
        self._manifest = self.folder / "study.json"

    def check_folder(self) -> None:
        """Refuse to write over a file that is no study's, or over a later release's study."""
        has_runs = any(self.folder.glob("runs/" + "[0-9a-f]" * 32 + "-*.json"))
        check_outputs(self.folder, OUTPUTS, vouched=has_runs)
        try:
            self._read(self._manifest)
        except LaterFormatError:
            raise
        except (OSError, *DAMAGE):
            if not has_runs:
                check_outputs(self.folder, {self._manifest.name: b'{"format": '})

    def save_manifest(self, manifest: Manifest) -> None:
        self._write(self._manifest, asdict(manifest))

    def manifest(self) -> Manifest:
        try:
            fields, _ = self._read(self._manifest)
            entries = [
                Pairing(
                    entry["key"], Description(**entry["environment"]), Description(**entry["agent"])
                )
                for entry in fields.pop("entries")
            ]
            # Release 0.1 let two environments have one name.
            marks = [(entry.environment.arguments, entry.environment.about) for entry in entries]
            fields["seeds"] = [int(seed) for seed in fields["seeds"]]
            return Manifest(entries=told_apart(entries, marks), **fields)
        except LaterFormatError:
            raise
        except OSError:
            raise InputError(f"{self.folder} holds no study: it has no study.json") from None
        except DAMAGE:
            raise InputError(
                f"{self._manifest} is damaged; run the study's command again, which keeps its runs"
            ) from None

    def save(self, result: Run) -> None:
        self._write(self._path(result.key, result.seed), vars(result))

    def load(self, pairing: Pairing, seed: int) -> Run | None:
        """None if the run is missing. If its file is damaged, that is noted in `damaged` too."""
        path = self._path(pairing.key, seed)
        try:
            fields, version = self._read(path)
            run = read_run(formats.upgrade(fields, version, pairing.environment))
            if (run.key, run.seed) == (pairing.key, seed):
                return run
        except LaterFormatError:
            raise
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, *DAMAGE):
            pass
        self.damaged.append(path)
        return None

    @contextmanager
    def watch(self) -> Iterator[bool]:
        """Yields whether an earlier process died inside this block, or another is still in it."""
        mark = self.folder / ".playing"
        new = not self.folder.exists()
        before = mark.exists()
        write_atomically(mark, b"")
        try:
            yield before
        finally:
            with suppress(OSError):
                mark.unlink()
                if new:
                    self.folder.rmdir()  # if it is still empty

    def _path(self, key: str, seed: int) -> Path:
        return self.folder / "runs" / f"{key}-{seed}.json"

    def _write(self, path: Path, fields: dict[str, Any]) -> None:
        write_atomically(path, json.dumps({"format": FORMAT, **fields}).encode())

    def _read(self, path: Path) -> tuple[dict[str, Any], int]:
        fields = json.loads(path.read_bytes())
        version = fields.pop("format")
        if version > FORMAT:
            raise LaterFormatError(
                f"{path} has format {version}, but this release reads formats up to {FORMAT}; "
                "upgrade setlearn-gym, or choose another folder"
            )
        if version not in range(1, FORMAT + 1):
            raise ValueError(f"no release writes format {version}")
        return fields, version
