"""Real processes on one file, killed or side by side."""

import json
import subprocess
import sys
import time

import numpy as np

import loans
from setlearn_agents import Screener


def worker(path, first, days, shared):
    command = [sys.executable, loans.__file__, path, first, days, shared]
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
