import errno
import json
import os
import random
import shutil
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from cases import small_table
from processes import figures, start, stored, wait_until
from setlearn_agents import compare
from setlearn_agents.study import Study, open_study
from setlearn_gym import APPLES, InputError

posix = pytest.mark.skipif(sys.platform == "win32", reason="uses process groups")
QUICK = ("compare", APPLES, "--agents", "exp4at", "--horizon", 20, "--seeds", 3)
SLOW = ("compare", APPLES, "--agents", "own_agents:Slow,exp4at", "--horizon", 20, "--seeds", 60)


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in stored(folder)}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    start(*SLOW, "--out", out).communicate()
    return figures(out)


def test_a_resume_runs_only_what_is_missing(tmp_path):
    compare(APPLES, ["exp4at"], 2, out=tmp_path)
    before = stamps(tmp_path)
    more = compare(APPLES, ["patient", "exp4at"], 3, out=tmp_path)
    assert before.items() < stamps(tmp_path).items()
    assert (len(before), len(stamps(tmp_path)), len(more.runs)) == (6, 12, 12)


def test_the_key_holds_the_datas_contents_and_the_arguments(tmp_path):
    for table, noise in (
        (small_table(seed=0), 0),
        (small_table(seed=0), 0),
        (small_table(seed=4), 0),
        (small_table(seed=4), 0.1),
    ):
        compare(APPLES, ["always-1"], 1, out=tmp_path, data=table, noise=noise)
    assert len(stored(tmp_path)) == 3 * 2


def test_an_edit_to_a_users_agent_makes_its_runs_stale(tmp_path):
    for accept in (1, 0):
        source = (
            f"from own_agents import Slow\nclass Mine(Slow):\n  def act(self, o): return {accept}\n"
        )
        (tmp_path / "edited.py").write_text(source + "#" * accept)
        start(
            "compare", APPLES, "--agents", "edited:Mine", "--seeds", 2, cwd=tmp_path
        ).communicate()
        regrets = pd.read_csv(tmp_path / "results/runs.csv").groupby("agent")["regret"].sum()
        assert regrets["edited:Mine"] == regrets[f"always-{accept}"]


def test_a_run_is_small_plain_json_with_its_format_and_versions(tmp_path):
    compare(APPLES, ["always-1"], 1, out=tmp_path, horizon=50_000)
    run = json.loads(stored(tmp_path)[0].read_text())
    assert (run["format"], len(run["curve"]), run["rounds"][-1]) == (3, 200, 50_000)
    assert run["curve"][-1] == run["regret"]
    assert {"python", "setlearn-gym", "gymnasium", "numpy"} <= set(run["versions"])


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failed_run_is_recorded_and_tried_again(jobs, tmp_path, monkeypatch):
    command = (
        "compare",
        APPLES,
        "--agents",
        "own_agents:Flaky,exp4at",
        "--seeds",
        2,
        "--jobs",
        jobs,
    )
    monkeypatch.setenv("FLAKY", "no apples today")
    process = start(*command, cwd=tmp_path)
    assert "own_agents:Flaky failed in 2 runs" in process.communicate()[0]
    assert process.returncode == 1
    runs = pd.read_csv(tmp_path / "results/runs.csv")
    assert (
        runs["error"]
        .dropna()
        .str.startswith("RuntimeError: no apples today (own_agents.py")
        .tolist()
        == [True] * 2
    )
    assert runs["regret"].notna().sum() == 6

    monkeypatch.delenv("FLAKY")
    process = start(*command, cwd=tmp_path)
    process.communicate()
    assert process.returncode == 0
    assert pd.read_csv(tmp_path / "results/runs.csv")["error"].isna().all()


@pytest.mark.parametrize("name", ["Fatal", "Stillborn"])
@pytest.mark.parametrize(("jobs", "tries"), [(1, 2), (2, 1)])
def test_an_agent_that_ends_its_process_fails_alone(name, jobs, tries, tmp_path):
    command = ("compare", APPLES, "--agents", f"own_agents:{name},own_agents:Slow", "--seeds", 1)
    for _ in range(tries):
        process = start(*command, "--jobs", jobs, cwd=tmp_path)
        said = process.communicate()[0]
    assert f"own_agents:{name} failed in 1 run. Seed 0: its process ended with status 1" in said
    assert process.returncode == 1
    assert pd.read_csv(tmp_path / "results/runs.csv")["regret"].notna().sum() == 3


@posix
@pytest.mark.parametrize("jobs", [1, 2])
def test_killed_at_random_moments_and_resumed(jobs, undisturbed, tmp_path):
    chance = random.Random(jobs)
    for _ in range(3):
        enough = len(stored(tmp_path)) + chance.randint(1, 12)
        process = start(*SLOW, "--out", tmp_path, "--jobs", jobs)
        wait_until(lambda enough=enough: len(stored(tmp_path)) >= enough)
        time.sleep(chance.random() / 50)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    assert " missing; to finish the study" in str(open_study(tmp_path))
    start(*SLOW, "--out", tmp_path).communicate()
    assert figures(tmp_path) == undisturbed


@posix
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_keeps_the_finished_runs_and_says_so(jobs, undisturbed, tmp_path):
    # As in a terminal. A child inherits a signal that is ignored, and resets one that is handled.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = start(*SLOW, "--out", tmp_path, "--jobs", jobs)
    signal.signal(signal.SIGINT, before)
    wait_until(lambda: len(stored(tmp_path)) >= 10)
    os.killpg(process.pid, signal.SIGINT)
    errors = process.communicate()[1]
    assert (process.returncode, "Traceback" in errors) == (130, False)
    assert "the same command resumes" in errors
    kept = stamps(tmp_path)
    start(*SLOW, "--out", tmp_path).communicate()
    assert kept.items() < stamps(tmp_path).items()
    assert figures(tmp_path) == undisturbed


@posix
def test_workers_end_when_their_study_is_killed(tmp_path):
    process = start(*SLOW, "--seeds", 400, "--out", tmp_path, "--jobs", 2)
    wait_until(lambda: len(stored(tmp_path)) >= 100)
    process.kill()
    process.communicate(timeout=60)  # it returns once no process holds the pipes
    assert process.returncode == -signal.SIGKILL


def test_two_processes_on_one_folder(undisturbed, tmp_path):
    processes = [start(*SLOW, "--out", tmp_path) for _ in range(2)]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0, 0]
    assert figures(tmp_path) == undisturbed
    assert not open_study(tmp_path).remarks


def test_a_full_disk_loses_no_finished_run(setlearn, monkeypatch):
    room = iter(range(5))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        done = setlearn(*QUICK)
    assert done.returncode == 2
    assert "No space left on device; the finished runs are kept" in done.stderr.splitlines()[-1]
    kept = stamps("results")
    assert len(kept) == len(list(Path("results/runs").iterdir())) == 4
    assert setlearn(*QUICK).returncode == 0
    assert kept.items() < stamps("results").items()


@pytest.mark.parametrize("length", [0, 100])
def test_a_truncated_file_costs_that_run_alone(length, setlearn):
    setlearn(*QUICK)
    whole, kept, broken = figures("results"), stamps("results"), stored("results")[4]
    os.truncate(broken, length)
    assert f"{broken} is damaged" in setlearn("report", "results").stdout
    os.truncate("results/study.json", length)
    assert (
        "study.json is damaged; run the study's command again"
        in setlearn("report", "results").stderr
    )
    assert f"{broken} was damaged" in setlearn(*QUICK).stdout
    assert figures("results") == whole
    assert [name for name, _ in kept.items() - stamps("results").items()] == [broken.name]


@pytest.mark.parametrize(
    "damage",
    [
        lambda run: {},
        lambda run: [],
        lambda run: {key: value for key, value in run.items() if key != "counts"},
        *(
            lambda run, field=field: run | field
            for field in (
                {"curve": []},
                {"regret": None},
                {"regret": "3"},
                {"seed": 77},
                {"notes": 3},
                {"format": "two"},
                {"format": 0},
                {"format": 1.5},
                {"score_format": "{1}"},
                {"kind": "trained beforehand"},
            )
        ),
    ],
)
def test_a_run_that_is_still_json_but_damaged_is_run_again(damage, tmp_path, monkeypatch):
    monkeypatch.setattr(Study, "save", lambda *_: None)
    whole, path = compare(APPLES, ["exp4at"], 1, out=tmp_path), stored(tmp_path)[0]
    path.write_text(json.dumps(damage(json.loads(path.read_text()))))
    again = compare(APPLES, ["exp4at"], 1, out=tmp_path)
    assert again.remarks == [f"{path} was damaged, so that run was repeated"]
    assert again.summary.equals(whole.summary)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        *((name, QUICK) for name in ("runs.csv", "report.html", "regret.png", "study.json")),
        *((name, ("train", APPLES)) for name in ("model.zip", "targets.json", "runs.csv")),
        ("pretrained.npz", ("pretrain",)),
        ("claims.csv", ("reproduce", "--quick")),
    ],
)
def test_a_file_of_the_users_is_not_written_over(name, command, setlearn):
    Path(name).write_text('{"mine": 1}')
    done = setlearn(*command, "--out", ".")
    assert f"{name} was not written by this command" in done.stderr
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, '{"mine": 1}')]


def test_a_study_saves_over_its_own_reports_alone(tmp_path):
    study = compare(APPLES, ["exp4at"], 1)
    study.save(tmp_path)
    study.save(tmp_path)
    (tmp_path / "runs.csv").write_text("my,own\n")
    with pytest.raises(InputError, match=r"runs.csv was not written by this command"):
        study.save(tmp_path)


def test_a_later_format_is_refused_and_left_alone(setlearn):
    Path("results").mkdir()
    Path("results/study.json").write_text('{"format": 4}')
    for command in (QUICK, ("report", "results")):
        assert "has format 4, but this release reads formats up to 3" in setlearn(*command).stderr
    assert Path("results/study.json").read_text() == '{"format": 4}'


@pytest.mark.parametrize("kept", ["format-1", "format-2", "format-3"])
def test_a_store_of_each_format_opens_whole_and_resumes(kept, setlearn, tmp_path):
    """Never rewrite these folders: a new format gets one of its own."""
    shutil.copytree(Path(__file__).with_name(kept), "kept")
    expected, before = pd.read_csv("kept/runs.csv"), stamps("kept")
    for command in (("report", "kept"), ("run", "kept/study.toml", "--out", "kept")):
        assert setlearn(*command).returncode == 0
        pd.testing.assert_frame_equal(pd.read_csv("kept/runs.csv")[expected.columns], expected)
    assert stamps("kept") == before


def test_an_upgraded_run_equals_one_run_today(setlearn):
    old = Path(__file__).with_name("format-1")
    setlearn("run", old / "study.toml")
    for key, run in open_study("results").results.items():
        upgraded = open_study(old).results[key]
        assert upgraded.account is None  # format 1 kept no account
        today = {"seconds": run.seconds, "versions": run.versions, "account": run.account}
        assert replace(upgraded, **today) == run
        assert (
            upgraded.counts.get("mistakes")
            == json.loads((old / "runs" / "{}-{}.json".format(*key)).read_text())["mistakes"]
        )
