"""What a study keeps of its worst cases: worst.json, and each piece of work in finds/."""

import json
import math
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from setlearn_agents.output.files import check_outputs, write_atomically
from setlearn_agents.study.store.keys import digest
from setlearn_agents.study.store.records import Manifest
from setlearn_agents.study.store.soundness import DAMAGE

FORMAT = 1
TOML_MARK = "# The finds of a search for the worst case, by setlearn-gym."
_JSON_MARK = b'{"format": 1, "worst": '


@dataclass(frozen=True)
class Found:
    """An instance, the agent against which it was found, and plots of an episode of that agent."""

    against: str
    words: str
    panels: list[dict[str, Any]]


@dataclass(frozen=True)
class WorstRow:
    """One agent on all the instances found. After an error it has a `remark` and no figures."""

    means: list[float | None] = field(default_factory=list)  # by instance, on the selection seeds
    place: int | None = None  # the index of its worst instance
    regret: float | None = None  # there, on fresh seeds
    low: float | None = None  # None beside a regret if the seeds all agree, but need not have
    high: float | None = None
    bound: float | None = None  # if its theorem covers that instance
    remark: str = ""

    @property
    def estimate(self) -> tuple[float, float] | None:
        """The regret, and the half-width of its interval."""
        if self.regret is None:
            return None
        return self.regret, math.nan if self.high is None else self.high - self.regret

    @classmethod
    def of(
        cls,
        means: list[float | None],
        place: int | None,
        figures: tuple[float, float, float],
        bound: float | None,
    ) -> "WorstRow":
        """From the regret and the ends of its interval. JSON has no NaN."""
        regret, low, high = (None if math.isnan(figure) else figure for figure in figures)
        return cls(means, place, regret, low, high, bound)


@dataclass(frozen=True)
class Worst:
    """The worst cases of one environment. `kind` is "realizable" or "any"."""

    kind: str
    minimax: float | None
    finds: list[Found]
    rows: dict[str, WorstRow]  # by agent
    bracket: tuple[float, float] | None = None  # on the minimax value of randomized agents


class Finds:
    """It stands beside a `Store`, in the same folder, and leaves that one's format alone."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self._results = self.folder / "worst.json"

    def check_folder(self) -> None:
        check_outputs(self.folder, {"worst.json": _JSON_MARK, "worst.toml": TOML_MARK.encode()})

    def save(self, results: dict[str, Worst], manifest: Manifest) -> None:
        fields = {name: asdict(worst) for name, worst in results.items()}
        stored = {"format": FORMAT, "worst": fields, "study": _owner(manifest)}
        write_atomically(self._results, json.dumps(stored).encode())

    def load(self, manifest: Manifest) -> dict[str, Worst]:
        """Those of this study, by environment. It raises one of `DAMAGE` for a damaged file."""
        contents = json.loads(self._ours() or '{"worst": {}}')
        if "study" in contents and contents["study"] != _owner(manifest):
            return {}
        stored = contents["worst"]
        return {
            name: Worst(
                str(fields["kind"]),
                fields["minimax"],
                [Found(**found) for found in fields["finds"]],
                {agent: WorstRow(**row) for agent, row in fields["rows"].items()},
                tuple(fields.get("bracket") or ()) or None,
            )
            for name, fields in stored.items()
        }

    def forget(self) -> None:
        """Another study takes the folder. The pieces of work stay, as its runs do."""
        if self._ours():
            self._results.unlink(missing_ok=True)

    def keep(self, key: str, piece: dict[str, Any]) -> None:
        stored = {"format": FORMAT, "key": key, "piece": piece}
        write_atomically(self._path(key), json.dumps(stored).encode())

    def kept(self, key: str) -> dict[str, Any] | None:
        """None if it is missing or damaged."""
        with suppress(OSError, *DAMAGE):
            stored = json.loads(self._path(key).read_bytes())
            piece: dict[str, Any] = stored["piece"]
            if (stored["format"], stored["key"]) == (FORMAT, key):
                return piece
        return None

    def _ours(self) -> bytes:
        with suppress(OSError):
            contents = self._results.read_bytes()
            if contents.startswith(_JSON_MARK):
                return contents
        return b""

    def _path(self, key: str) -> Path:
        return self.folder / "finds" / f"{key}.json"


def _owner(manifest: Manifest) -> str:
    return digest([manifest.command, manifest.source, [entry.key for entry in manifest.entries]])
