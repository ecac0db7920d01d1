"""Real processes on one file, killed or side by side."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import loans
from setlearn_agents import Screener

FORMAT_1 = Path(__file__).with_name("format-1.db")
FORMAT_2 = Path(__file__).parents[2] / "releases/0.3/corrected.db"


def worker(*arguments, job="work"):
    command = [sys.executable, loans.__file__, job, *arguments]
    return subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, text=True)


def assert_kept(screener, lines):
    kept = screener.decisions()
    for line in lines:
        if line.endswith("}\n"):
            what, text = line.split(" ", 1)
            told = json.loads(text)
            if what == "decided":
                assert kept["accept"][list(told)].tolist() == list(told.values())
            else:
                assert kept["good"][list(told)].tolist() == [s == "good" for s in told.values()]
    assert len(kept) % 10 == 0  # no call is half there


def test_a_kill_at_any_moment_loses_nothing_that_was_confirmed(tmp_path):
    screener = Screener.create(tmp_path / "a.db", loans.loans(0, 100), **loans.TERMS)
    lines = []
    for turn, pause in enumerate(np.random.default_rng(0).uniform(0, 0.1, 5), 1):
        with worker(screener.path, turn * 10**5, 1000, turn * 10**7) as process:
            lines += [process.stdout.readline() for _ in range(2)]
            time.sleep(pause)
            process.kill()
            lines += process.stdout
        assert_kept(screener, lines)
    assert len(screener.decisions()) >= 100


def test_two_processes_agree_on_shared_ids_and_lose_none(tmp_path):
    screener = Screener.create(tmp_path / "a.db", loans.loans(0, 100), **loans.TERMS)
    processes = [worker(screener.path, first, 30, 9000) for first in (1000, 2000)]
    for process in processes:
        assert_kept(screener, process.communicate()[0].splitlines(keepends=True))
        assert process.returncode == 0
    assert len(screener.decisions()) == 900


def count(path, query):
    with closing(sqlite3.connect(path)) as file:
        return file.execute(query).fetchone()[0]


def test_a_kill_in_any_mending_call_loses_nothing_that_was_confirmed(tmp_path):
    path, done = shutil.copy(FORMAT_1, tmp_path), Counter()
    before = len(Screener(path).decisions())
    for turn, pause in enumerate(np.random.default_rng(1).uniform(0, 0.2, 3), 1):
        with worker(path, turn * 10**5, job="mend") as process:
            lines = [process.stdout.readline() for _ in range(3 * turn)]
            time.sleep(pause)
            process.kill()
            lines += process.stdout
        confirmed = [line.split() for line in lines[1:] if line.endswith("\n")]
        done.update(name for name, _ in confirmed)
        kept = Screener(path).decisions()
        for name, id in confirmed:
            last = kept.loc[str(int(id) + 9)] if name != "configure" else None
            assert name != "override" or last["accept"]
            assert name != "correct" or last["good"]
            assert name != "withdraw" or id not in kept.index
        assert (len(kept) - before) % 5 == 0  # no call is half there
        for name, table in (("configure", "settings"), ("restart", "restarts")):
            assert 0 <= count(path, f"SELECT count(*) FROM {table}") - done[name] <= turn


def killed_at(statement, path, call):
    """Whether a process that makes this call got as far as that statement, and was killed."""
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] != 0
    connect, seen = sqlite3.connect, iter(range(10**9))

    def traced(*arguments, **options):
        file = connect(*arguments, **options)
        file.execute("PRAGMA cache_size = 1")  # so that changes reach the disk before the commit
        file.set_trace_callback(
            lambda _: next(seen) == statement and os.kill(os.getpid(), signal.SIGKILL)
        )
        return file

    try:
        screener, sqlite3.connect = Screener(path), traced
        call(screener)
    finally:
        os._exit(0)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
@pytest.mark.parametrize(("old", "kept"), [(1, FORMAT_1), (2, FORMAT_2)])
def test_a_kill_at_each_statement_of_a_migration_leaves_one_format(old, kept, tmp_path):
    whole = Screener(shutil.copy(kept, tmp_path)).decisions()
    versions = []
    for statement in range(100):
        path = shutil.copy(kept, tmp_path / f"{statement}.db")
        killed = killed_at(statement, path, lambda screener: screener.configure(audit=0.5))
        assert Screener(path).decisions().equals(whole)
        versions.append(count(path, "PRAGMA user_version"))
        if not killed:
            break
    assert versions[:20] == [old] * 20
    assert (sorted(versions), set(versions), killed) == (versions, {old, 3}, False)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_kill_within_an_erasure_loses_no_other_case(tmp_path):
    who = "someone@example.org"
    screener = Screener.create(tmp_path / "a.db", loans.loans(0, 60), **loans.TERMS)
    screener.decide(loans.loans(1000, 9).assign(loan=[who, *"abcdefgh"]))
    others = screener.decisions().drop(who)
    erased = []
    for statement in range(0, 200, 2):
        folder = tmp_path / str(statement)
        folder.mkdir()
        path = shutil.copy(screener.path, folder)
        killed = killed_at(statement, path, lambda screener: screener.erase(who))
        left = Screener(path).decisions()
        assert left.drop(who, errors="ignore").equals(others)
        erased.append(who not in left.index)
        Screener(path).configure(audit=0)
        assert count(path, "SELECT count(*) FROM erasures WHERE swept") == erased[-1]
        assert any(who.encode() in file.read_bytes() for file in folder.iterdir()) != erased[-1]
        if not killed:
            break
    assert erased == sorted(erased)
    assert 1 < sum(erased) < len(erased)
