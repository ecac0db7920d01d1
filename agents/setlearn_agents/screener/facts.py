"""What one transaction reads from a screener's file, and adds to it."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from setlearn_gym.checks import Array

# Each case that is not withdrawn, as things stand. `accept` is what was really done.
CASES = """(
    SELECT cases.*, turn, decisions.accept AS decision, chance, exploring, margin, probe,
        propensity, typed, decided, good, came, outcomes.entry, credit, reasons,
        baseline.accept AS old, ifnull(assured, chance) AS assured,
        ifnull(overrides.accept, decisions.accept) AS accept,
        (ifnull(turn, 0), cases.number) > (
            SELECT ifnull(forgotten_turn, 0), ifnull(forgotten_number, 0)
            FROM (SELECT max(entry), * FROM restarts)
        ) AS remembered
    FROM cases
    LEFT JOIN decisions USING (number)
    LEFT JOIN grounds USING (number)
    LEFT JOIN baseline USING (number)
    LEFT JOIN outcomes
        ON outcomes.entry = (SELECT max(entry) FROM outcomes WHERE number = cases.number)
    LEFT JOIN overrides
        ON overrides.entry = (SELECT max(entry) FROM overrides WHERE number = cases.number)
    WHERE cases.number NOT IN (SELECT number FROM withdrawals)
)"""

# An erased case keeps its rows, so that no number is used twice, but nothing is left in them.
_BLANKS = {
    "cases": "id = '', cells = zeroblob(length(cells)), false_positive = 0, false_negative = 0",
    "decisions": "accept = 0, chance = 0, exploring = 0, margin = 0, probe = 0, propensity = 0, "
    "typed = NULL",
    "grounds": "credit = 0, assured = 0, reasons = x''",
    "baseline": "accept = 0",
    "outcomes": "good = 0",
    "overrides": "accept = 0",
}
_AMONG = "IN (SELECT value FROM json_each(?))"


class Case(NamedTuple):
    """A case as it stands. Each field after `cells` is None until there is such a fact."""

    number: int
    past: bool
    cells: bytes
    accept: bool | None
    chance: float | None
    exploring: bool | None
    propensity: float | None
    good: bool | None
    reasons: bytes | None
    old: bool | None


class Facts:
    def __init__(self, file: sqlite3.Connection) -> None:
        self.file = file

    def one(self, query: str, *values: object) -> Any:
        return self.file.execute(query, values).fetchone()

    def add(self, table: str, **columns: Iterable[object]) -> None:
        """Add rows to a table, given as its columns."""
        query = (
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        )
        plain = (
            each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values()
        )
        self.file.executemany(query, zip(*plain, strict=True))

    def add_cases(self, ids: list[str], cells: Array, costs: Array, past: bool = False) -> range:
        """Add new cases, and return their numbers."""
        first = self.last_number() + 1
        numbers = range(first, first + len(ids))
        self.add(
            "cases",
            number=numbers,
            id=ids,
            past=[past] * len(ids),
            cells=map(bytes, cells),
            false_positive=costs[:, 0],
            false_negative=costs[:, 1],
        )
        return numbers

    def add_call(self) -> None:
        """Begin a call of `decide`, before its decisions are added."""
        (turn,) = self.one("SELECT ifnull(max(turn), 0) + 1 FROM decisions")
        (entry,) = self.one("SELECT ifnull(max(entry), 0) FROM outcomes")
        self.add("calls", turn=[turn], entry=[entry])

    def last_number(self) -> int:
        return int(self.one("SELECT ifnull(max(number), 0) FROM cases")[0])

    def cases(self, ids: Iterable[str]) -> dict[str, Case]:
        """Those of the ids that are known."""
        query = f"SELECT id, {', '.join(Case._fields)} FROM {CASES} "
        rows = self.file.execute(f"{query} WHERE id {_AMONG}", [json.dumps(list(ids))])
        return {row[0]: Case(*row[1:]) for row in rows}

    def numbers(self, where: str, *columns: str, order: str = "number") -> Array:
        """A row for each of these columns of some cases, with NaN for none."""
        query = f"SELECT {', '.join(columns)} FROM {CASES} WHERE {where} ORDER BY {order}"
        return np.array(self.file.execute(query).fetchall(), float).reshape(-1, len(columns)).T

    def cells(self, numbers: Array) -> Array:
        """A row for each of these cases, in this order."""
        query = "SELECT cells FROM json_each(?) CROSS JOIN cases ON number = value"
        found = bytearray()
        for (row,) in self.file.execute(query, [json.dumps(numbers.astype(int).tolist())]):
            found += row
        width = self.one("SELECT length(cells) / 8 FROM cases")[0]
        return np.frombuffer(found, "<f8").reshape(-1, width)

    def decided(self, *columns: str) -> Any:
        """A frame of these columns, by id, in the order of the decisions."""
        query = f"SELECT id, {', '.join(columns)} FROM {CASES} WHERE turn ORDER BY turn"
        return pd.read_sql(query, self.file, index_col="id")

    def ever_known(self, ids: Iterable[str]) -> list[tuple[str, int]]:
        """The ids and numbers of these cases, withdrawn ones included."""
        query = f"SELECT id, number FROM cases WHERE id != '' AND id {_AMONG}"
        return self.file.execute(query, [json.dumps(list(ids))]).fetchall()

    def erase(self, numbers: list[int]) -> None:
        listed = [json.dumps(numbers)]
        for table, blanks in _BLANKS.items():
            self.file.execute(f"UPDATE {table} SET {blanks} WHERE number {_AMONG}", listed)
        withdrawal = "INSERT OR IGNORE INTO withdrawals (number) SELECT value FROM json_each(?)"
        self.file.execute(withdrawal, listed)
        self.add("erasures", count=[len(numbers)])

    def forget(self, keep: int) -> None:
        """Restart from the latest `keep` accepted cases."""
        query = f"SELECT ifnull(turn, 0), number FROM {CASES} WHERE accept OR good NOTNULL "
        turn, number = self.one(query + "ORDER BY 1 DESC, 2 DESC LIMIT 1 OFFSET ?", keep) or (0, 0)
        now = self.one("SELECT ifnull(max(turn), 0) FROM decisions")
        self.add("restarts", turn=now, forgotten_turn=[turn], forgotten_number=[number])
