"""What a study says of itself is true, and bad input gets one line."""

import base64
import csv
import json
import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from xml.dom.minidom import parseString

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import TimeLimit

import own_agents
import setlearn_agents
from cases import small_table
from setlearn_agents import APRIL, SOA, AlwaysOne, Census, Conversion, Repeat, compare, make_agent
from setlearn_agents.algorithms.full_information.soa import SOALearner
from setlearn_agents.rl import OnlineLearner
from setlearn_agents.study import open_study, read_study_file, run_study
from setlearn_gym import APPLES, SETS, InputError, make_class


@pytest.mark.parametrize(
    ("env_id", "agents", "arguments"),
    [
        (SETS, {"slow": APRIL(constant=1, repair=False), "held": Repeat(Census())}, {}),
        (APPLES, [Conversion(width=2), own_agents.Slow(0, 0.1)], {"target": np.arange(25)}),
        (APPLES, [Conversion(SOALearner()), OnlineLearner("a2c", n_steps=2)], {"costs": (1, 3)}),
        (APPLES, [SOA(exact=False)], {"feedback": "full", "hypotheses": np.eye(30, dtype=int)}),
        (APPLES, None, {"wrappers": [partial(TimeLimit, max_episode_steps=9)]}),
        (APPLES, "exp4at", {"hypotheses": make_class("sparse:2", 9)}),
    ],
)
def test_the_command_repeats_the_study(env_id, agents, arguments):
    study = compare(env_id, agents, [3, 5], horizon=60, **arguments)
    *imports, call = study.manifest.command.split("\n")
    names = {"setlearn_agents": setlearn_agents}
    exec("\n".join(imports), names)
    assert eval(call, names).runs.drop(columns="seconds").equals(study.runs.drop(columns="seconds"))


def test_an_agents_parameters_are_shown_and_what_no_command_can_repeat_is_said(tmp_path):
    tuned = make_agent("exp4at")
    tuned.secret = 1
    study = compare(
        APPLES,
        {"a": make_agent("exp4at", eta=0.1), "b": tuned},
        1,
        out=tmp_path,
        data=small_table(),
    )
    assert study.runs["agent.eta"][0] == 0.1
    page = (tmp_path / "report.html").read_text()
    assert "repeats the study" not in page
    assert "It needs the script that made the EXP4AT, the table" in page
    assert "an object made in Python" in page


def test_a_study_files_command_has_its_seeds_and_optional_agents():
    plan = read_study_file("standard", seeds=2, guests=["probe"])
    assert plan.command == "setlearn run standard --agents probe --seeds 2"


def test_environments_of_one_name_get_a_table_each(tmp_path):
    tables = (
        f'[[environments]]\nid = "{APPLES}"\n{own}\n'
        for own in (
            "horizon = 5\nagents = ['always-1']",
            "horizon = 9\nagents = ['exp4at']",
            "horizon = 5\nagents = ['patient']",
        )
    )
    (tmp_path / "s.toml").write_text("seeds = 1\n" + "".join(tables))
    study = run_study(read_study_file(tmp_path / "s.toml"), tmp_path)
    manifest = tmp_path / "study.json"  # as release 0.1 wrote it
    manifest.write_text(manifest.read_text().replace(" #2", ""))
    for found in (study, open_study(tmp_path)):
        sections = {s.environment.name: {r.agent.name for r in s.rows} for s in found.sections}
        assert sections == {APPLES: {"always-1", "patient"}, f"{APPLES} #2": {"exp4at"}}


def test_control_characters_stay_text(tmp_path):
    labels = ["a\r=1", "\x1b[2J", "b\n@c", "\udcff\ufffe"]
    study = compare(APPLES, dict.fromkeys(labels, "exp4at"), 1, out=tmp_path)
    with (tmp_path / "runs.csv").open(newline="") as file:
        assert [row[1] for row in csv.reader(file)][1:5] == ["a =1", " [2J", "b @c", "? "]
    page = (tmp_path / "report.html").read_text()
    for picture in re.findall('base64,([^"]*)', page):
        assert "[2J" in parseString(base64.b64decode(picture)).toxml()
    assert "\x1b" not in page + str(study)


@pytest.mark.parametrize(("costs", "horizon", "empty"), [(10, 1000, False), (0.1, 10, True)])
def test_a_bound_is_set_against_the_cost_of_all_mistakes(costs, horizon, empty):
    study = compare(APPLES, ["exp4at"], 1, costs=(costs, costs), horizon=horizon)
    assert ("it is vacuous" in str(study)) == empty


@pytest.mark.parametrize(("promise", "flagged"), [(5, True), (99, False)])
def test_a_bound_that_the_mean_clearly_breaks_is_flagged(promise, flagged):
    class Boastful(AlwaysOne):
        def bound(self):
            return promise

    study = compare(APPLES, [Boastful], 20, target=range(16, 32))
    assert study.summary.set_index("agent")["regret"]["Boastful"] > 0
    assert ("significantly above its bound" in str(study)) == flagged


def test_no_bound_is_shown_under_wrappers():
    assert compare(APPLES, ["exp4at"], 1, wrappers=["OrderEnforcing"]).runs["bound"].isna().all()


def test_a_counter_called_training_steps_does_not_make_an_agent_trained_beforehand():
    agent = AlwaysOne()
    agent.training_steps = 5
    assert "beforehand" not in str(compare(APPLES, {"mine": agent}, 1))


@pytest.mark.parametrize(
    ("word", "meant"), [("false", False), ("No", False), ("TRUE", True), (0, False)]
)
def test_a_word_for_true_or_false_means_what_it_says(word, meant):
    assert APRIL(repair=word).repair is meant
    assert setlearn_agents.APRILSearch(repair=word).repair is meant
    assert setlearn_agents.OptimisticLogistic(restart=word).restart is meant
    assert setlearn_agents.EXP4ATCover(exact=word).exact is SOALearner(word).exact is meant
    assert Conversion(exact=word).learner.exact is meant
    assert OnlineLearner("ppo", normalize_advantage=word).params["normalize_advantage"] == meant
    assert make_agent("own_agents:Slow", eager=word).eager == meant
    with pytest.raises(InputError, match="repair must be true or false, not 'never'"):
        APRIL(repair="never")


def test_sizes_are_refused_before_the_memory_is_taken(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"number of seeds.* past the limit"):
        compare(APPLES, ["exp4at"], range(10**12))
    with pytest.raises(InputError, match="jobs is 100,000, past the limit"):
        compare(APPLES, ["exp4at"], jobs=100_000)
    wide = gym.make(APPLES, n_items=20_000, horizon=50_000)
    for learner in (OnlineLearner("dqn"), OnlineLearner("ppo", n_steps=50_000)):
        with pytest.raises(InputError, match="keeps each step"):
            learner.check(wide)
    values = json.dumps(list(range(1, 2001)))
    (tmp_path / "s.toml").write_text(
        f'seeds = 1\nagents = [{{name = "april", sweep.constant = {values}}}]\n'
        f'[[environments]]\nid = "{SETS}"\nsweep.horizon = {values}'
    )
    monkeypatch.delattr("setlearn_agents.study.study_file.Job")
    with pytest.raises(InputError, match="the number of runs is 4,000,000"):
        read_study_file(tmp_path / "s.toml")


@pytest.mark.parametrize(
    "words",
    [
        *(("--agents", f"{module}:A") for module in ("misspelt", "leaving", "dividing")),
        ("--set", "wrappers=dividing:A"),
        *(
            (option, name)
            for option in ("--data", "--hypotheses")
            for name in ("~nobody9/a.csv", "a" * 300 + ".csv")
        ),
        *(("--data", "t.csv", "--set", f"{key}=3") for key in ("drop", "encoding", "decimal")),
        ("--out", "a" * 300),
        ("--out", "misspelt.py/out"),
        ("--out", "a\0b"),
        ("--agents", "a\0b.zip"),
        ("--agents", "\x1b[2J.npz"),
    ],
)
def test_bad_input_gets_one_line(words, setlearn):
    Path("misspelt.py").write_text("class A(Missing): pass")
    Path("t.csv").write_text("x,y\n1,0\n2,1\n")
    Path("leaving.py").write_text("raise SystemExit")
    Path("dividing.py").write_text("1 / 0")
    done = setlearn("compare", APPLES, *words, *["--label", "y"] * ("--data" in words))
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "\x1b" not in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output_gets_one_line():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "setlearn_agents.cli", "list"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.stderr == "error: cannot write the output: No space left on device\n"
    assert done.returncode == 2
