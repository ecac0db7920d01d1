"""The screener's file. It holds facts only, and nothing but an erasure ever changes one."""

import sqlite3
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from setlearn_gym import InputError

FORMAT = 3
APPLICATION = int.from_bytes(b"SetL", "big")
PATIENCE = 600  # the seconds for which a call waits for another process
_NOW = "TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP"
_CASE = "number INTEGER NOT NULL REFERENCES cases"
# Of a case's outcomes and overrides, and of the settings and restarts, the latest entry holds.
_TABLES = (
    "terms (json TEXT NOT NULL)",
    # `cells` has a little-endian float64 for each of the coded columns.
    """cases (number INTEGER PRIMARY KEY, id TEXT NOT NULL, past INTEGER NOT NULL,
        cells BLOB NOT NULL, false_positive REAL NOT NULL, false_negative REAL NOT NULL)""",
    # `chance` is the probability of a good outcome, and `probe` marks a forced exploration.
    # `typed` is a JSON object of the case's values before their coding.
    f"""decisions (turn INTEGER PRIMARY KEY, {_CASE} UNIQUE, accept INTEGER NOT NULL,
        chance REAL NOT NULL, exploring INTEGER NOT NULL, margin REAL NOT NULL,
        probe INTEGER NOT NULL, decided {_NOW}, propensity REAL NOT NULL, typed TEXT)""",
    f"outcomes (entry INTEGER PRIMARY KEY, {_CASE}, good INTEGER NOT NULL, came {_NOW})",
    f"overrides (entry INTEGER PRIMARY KEY, {_CASE}, accept INTEGER NOT NULL, dated {_NOW})",
    f"withdrawals (number INTEGER PRIMARY KEY REFERENCES cases, dated {_NOW})",
    f"settings (entry INTEGER PRIMARY KEY, json TEXT NOT NULL, dated {_NOW})",
    # It came after the decision `turn`. The model forgets the cases up to the one that is named.
    f"""restarts (entry INTEGER PRIMARY KEY, turn INTEGER NOT NULL,
        forgotten_turn INTEGER NOT NULL, forgotten_number INTEGER NOT NULL, dated {_NOW})""",
    f"alarms (restarts INTEGER PRIMARY KEY, dated {_NOW})",  # raised after so many restarts
    # A call of `decide`, with its first decision, and the latest outcome that came before it.
    "calls (call INTEGER PRIMARY KEY, turn INTEGER NOT NULL, entry INTEGER NOT NULL)",
    # What the old rule, or its copy, says of a case.
    "baseline (number INTEGER PRIMARY KEY REFERENCES cases, accept INTEGER NOT NULL)",
    # `credit` is what a decision added to the budget for risks, or took from it. `assured` is the
    # probability of a good outcome to which the alarm holds it. `reasons` has a little-endian
    # uint16 for each column that lowered the probability, the strongest first.
    """grounds (number INTEGER PRIMARY KEY REFERENCES cases, credit REAL NOT NULL,
        assured REAL NOT NULL, reasons BLOB NOT NULL)""",
    # It is `swept` once the file has been rebuilt without the bytes that it freed.
    f"""erasures (entry INTEGER PRIMARY KEY, count INTEGER NOT NULL,
        swept INTEGER NOT NULL DEFAULT 0, dated {_NOW})""",
)
_INDEXES = {"cases": "id", "outcomes": "number", "overrides": "number"}
# Format 1 had no audits, and room for one case of an id and one outcome of a case.
_FROM_FORMAT_1 = {
    "terms": "*",
    "cases": "*",
    "decisions": "*, accept, NULL",
    "outcomes": "NULL, *",
}


@contextmanager
def transaction(path: Path, write: bool = False) -> Iterator[sqlite3.Connection]:
    """All of the block is on the disk when it ends, or none of it. Writers take turns.

    A file of an earlier format is migrated within the first transaction that writes. Until then, a
    reader gets a migrated copy in memory.
    """
    if not path.is_file():
        raise InputError(f"{path} is no file; make it with Screener.create (setlearn screen start)")
    with _begun(path, "rw", write) as file:
        if _one(file, "PRAGMA application_id") != APPLICATION:
            raise InputError(f"{path} is no screener")
        version = _one(file, "PRAGMA user_version")
        if version not in range(1, FORMAT + 1):
            raise InputError(
                f"{path} has format {version}, but this release reads screeners up to format "
                f"{FORMAT}; upgrade setlearn-gym"
            )
        if version == FORMAT or write:
            yield file if version == FORMAT else _migrated(file)
            return
        with closing(sqlite3.connect(":memory:")) as copy:
            file.backup(copy)
            yield _migrated(copy)


@contextmanager
def creation(path: Path) -> Iterator[sqlite3.Connection]:
    """A `transaction` on a new file, or on the empty one that a killed creation leaves."""
    taken = InputError(f"{path} exists already, and would be lost; choose another name")
    if path.exists() and path.stat().st_size and not Path(f"{path}-journal").exists():
        raise taken
    with suppress(OSError):  # SQLite names the cause
        if not path.exists():
            path.touch(0o600)
        elif path.is_file() and not path.stat().st_size:
            path.chmod(0o600)
    with _begun(path, "rwc", write=True) as file:
        if _one(file, "SELECT count(*) FROM sqlite_master"):
            raise taken
        file.execute(f"PRAGMA application_id = {APPLICATION}")
        _create_tables(file)
        yield file


def _create_tables(file: sqlite3.Connection) -> None:
    file.execute(f"PRAGMA user_version = {FORMAT}")
    for table in _TABLES:
        file.execute(f"CREATE TABLE IF NOT EXISTS {table}")
    for table, column in _INDEXES.items():
        file.execute(f"CREATE INDEX IF NOT EXISTS {table}_by_{column} ON {table} ({column})")


def _migrated(file: sqlite3.Connection) -> sqlite3.Connection:
    rewritten = _FROM_FORMAT_1 if _one(file, "PRAGMA user_version") == 1 else {}
    for table in rewritten:
        file.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    _create_tables(file)
    for table, columns in rewritten.items():
        file.execute(f"INSERT INTO {table} SELECT {columns} FROM old_{table}")
        file.execute(f"DROP TABLE old_{table}")
    _add_calls(file)
    return file


def _add_calls(file: sqlite3.Connection) -> None:
    """Formats 1 and 2 have only dates. Decisions that follow within a second are one call."""
    seconds = "CAST(strftime('%s', {}) AS INTEGER)"
    query = f"SELECT {seconds.format('came')} FROM outcomes ORDER BY entry"
    outcomes = [time for (time,) in file.execute(query)]
    query = f"SELECT turn, {seconds.format('decided')} FROM decisions ORDER BY turn"
    calls = []
    before = 0
    for turn, time in file.execute(query):
        if time > before + 1:
            calls.append((turn, bisect_right(outcomes, time)))
        before = time
    file.executemany("INSERT INTO calls (turn, entry) VALUES (?, ?)", calls)


@contextmanager
def _begun(path: Path, mode: str, write: bool) -> Iterator[sqlite3.Connection]:
    address = f"{path.absolute().as_uri()}?mode={mode}"
    try:
        file = sqlite3.connect(address, timeout=PATIENCE, isolation_level=None, uri=True)
        with closing(file):
            file.execute("PRAGMA synchronous = EXTRA")
            file.execute("PRAGMA secure_delete = ON")
            file.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield file
            file.execute("COMMIT")
            if write:
                _sweep(file)
    except sqlite3.DatabaseError as error:
        if "not a database" in str(error):
            raise InputError(f"{path} is no screener") from None
        raise InputError(f"cannot use the screener {path}: {error}; nothing was changed") from error


def _sweep(file: sqlite3.Connection) -> None:
    """SQLite can leave old copies of a row in free space. After a kill, the next writer sweeps."""
    latest = _one(file, "SELECT max(entry) FROM erasures WHERE NOT swept")
    if not latest:
        return
    try:
        file.execute("VACUUM")
        file.execute("UPDATE erasures SET swept = 1 WHERE entry <= ?", [latest])
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"the call is on record, but erased cases may linger in the file's free space: {error}"
        ) from error


def _one(file: sqlite3.Connection, query: str) -> object:
    return file.execute(query).fetchone()[0]
