"""A study on disk: study.json, and one JSON file for each run. Every write is atomic."""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from setlearn_agents.store import format_1
from setlearn_agents.store.files import write_atomically
from setlearn_agents.store.records import Description, Manifest, Pairing, Run
from setlearn_gym import InputError

FORMAT = 2


class Store:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self.damaged: list[Path] = []
        self._manifest = self.folder / "study.json"

    def save_manifest(self, manifest: Manifest) -> None:
        with suppress(OSError, json.JSONDecodeError, UnicodeError):
            self._read(self._manifest)  # never write over a later release's study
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
            return Manifest(entries=entries, **fields)
        except OSError:
            raise InputError(f"{self.folder} holds no study: it has no study.json") from None
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError):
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
            return Run(
                **(format_1.upgrade(fields, pairing.environment) if version == 1 else fields)
            )
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, json.JSONDecodeError, UnicodeError, TypeError):
            self.damaged.append(path)
            return None

    def _path(self, key: str, seed: int) -> Path:
        return self.folder / "runs" / f"{key}-{seed}.json"

    def _write(self, path: Path, fields: dict[str, Any]) -> None:
        write_atomically(path, json.dumps({"format": FORMAT, **fields}).encode())

    def _read(self, path: Path) -> tuple[dict[str, Any], int]:
        fields = json.loads(path.read_bytes())
        version = fields.pop("format", None) if isinstance(fields, dict) else None
        if version is None or version not in range(1, FORMAT + 1):
            raise InputError(
                f"{path} has format {version}, but this release reads formats up to {FORMAT}; "
                "upgrade setlearn-gym, or choose another folder"
            )
        return dict(fields), int(version)
