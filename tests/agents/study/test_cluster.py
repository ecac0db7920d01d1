"""A real Dask scheduler and two workers on loopback, in a folder of their own."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client

from processes import figures, start, stored, wait_until
from setlearn_gym import APPLES


@pytest.fixture
def cluster(tmp_path):
    home = tmp_path / "cluster"
    home.mkdir()

    def launch(module, *words):
        command = [sys.executable, "-m", f"distributed.cli.{module}", "--scheduler-file", "at.json"]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen([*command, *words], cwd=home, stderr=subprocess.DEVNULL)

    processes = [launch("dask_scheduler", "--port", "0")]
    try:
        wait_until(
            lambda: (home / "at.json").exists() and (home / "at.json").read_text().endswith("}")
        )
        address = json.loads((home / "at.json").read_text())["address"]
        processes += [launch("dask_worker", "--nthreads", "2", "--no-nanny") for _ in range(2)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_the_results_are_those_of_one_process_even_if_a_worker_is_killed(cluster, tmp_path):
    address, (_, worker, _) = cluster
    rows = (f"{i % 17},{i % 5},{int(i % 17 > 8) ^ (i % 7 == 0)}" for i in range(40))
    (tmp_path / "table.csv").write_text("\n".join(["a,b,y", *rows]))
    # The workers can see neither this table nor the module own_agents.
    command = ("compare", APPLES, "--data", "table.csv", "--label", "y", "--seeds", 40)
    command += ("--agents", "own_agents:Slow,exp4at,optimistic-logistic,a2c")

    remote = start(*command, "--scheduler", address, "--out", "there", cwd=tmp_path)
    wait_until(lambda: len(stored(tmp_path / "there")) >= 10 or remote.poll() is not None)
    worker.kill()
    output = remote.communicate()
    assert remote.returncode == 0, output
    start(*command, "--out", "here", cwd=tmp_path).communicate()
    assert figures(tmp_path / "there") == figures(tmp_path / "here")


def test_a_lost_scheduler_ends_the_study_with_a_message(cluster, tmp_path):
    address, (scheduler, *_) = cluster
    command = ("compare", APPLES, "--agents", "own_agents:Slow", "--seeds", 500)
    remote = start(*command, "--scheduler", address, cwd=tmp_path)
    wait_until(lambda: len(stored(tmp_path / "results")) >= 10)
    scheduler.kill()
    said = remote.communicate(timeout=120)[1]
    assert "was lost; the finished runs are kept" in said
    assert (remote.returncode, "Traceback" in said) == (2, False)


def test_a_cluster_without_workers_says_so(cluster, tmp_path):
    for worker in cluster[1][1:]:
        worker.kill()
    remote = start("compare", APPLES, "--scheduler", cluster[0], cwd=tmp_path)
    try:
        assert "warning: the Dask scheduler has no worker" in remote.stderr.readline()
    finally:
        remote.kill()
        remote.communicate()


def test_a_problem_of_ones_own_travels_to_the_workers(cluster, tmp_path):
    shutil.copy(Path(__file__).parents[3] / "examples/own_problem.py", tmp_path)
    command = ("compare", "own_problem:PostedPrice-v0", "--set", "n_prices=3", "--seeds", 3)
    remote = start(*command, "--scheduler", cluster[0], "--out", "there", cwd=tmp_path)
    output = remote.communicate()
    assert remote.returncode == 0, output
    start(*command, "--out", "here", cwd=tmp_path).communicate()
    assert figures(tmp_path / "there") == figures(tmp_path / "here")
