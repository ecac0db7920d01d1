"""Stored runs of a user's code are run again, except to finish their own study."""

import sys
from pathlib import Path

import gymnasium as gym
import pytest

from processes import stored
from setlearn_agents import compare
from setlearn_agents.study import Study, open_study
from setlearn_gym import APPLES, InputError

AGENT = """from pathlib import Path
from setlearn_agents import AppleAgent
class Reader(AppleAgent):
    def decide(self, item):
        with open("played", "a") as log:
            log.write(".")
        if Path("stop").exists() and len(Path("played").read_text()) > 2:
            raise KeyboardInterrupt
        return Path("weights").read_text() == "accept"
def weight(episode):
    return len(Path("weights").read_text())
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "reader", raising=False)
    monkeypatch.setattr(Study, "save", lambda *_: None)
    Path("reader.py").write_text(AGENT)
    Path("weights").write_text("accept")


def study(seeds=5, agent="reader:Reader", **options):
    """One round on a bad apple, so the regret is 1 for an accept."""
    Path("played").write_text("")
    return compare(APPLES, {"it": agent}, seeds, out="out", target=[], horizon=1, **options)


def played():
    return len(Path("played").read_text())


def regrets(study):
    return study.runs.query("agent == 'it'")["regret"].tolist()


def interrupt_after_two_runs(**options):
    Path("stop").touch()
    with pytest.raises(KeyboardInterrupt):
        study(**options)
    Path("stop").unlink()


def test_a_users_runs_are_repeated_by_default_and_served_with_reuse():
    study()
    study()
    assert played() == 5
    assert regrets(study(reuse=True)) == [1] * 5
    assert played() == 1


def test_an_interrupted_study_resumes_once_without_a_flag():
    interrupt_after_two_runs()
    assert regrets(study()) == [1] * 5
    assert played() == 1 + 3
    study()
    assert played() == 5


def test_a_change_since_the_interruption_repeats_everything():
    interrupt_after_two_runs()
    Path("weights").write_text("discard")
    assert regrets(study()) == [0] * 5


def test_an_interrupted_rerun_neither_deletes_nor_mixes_in_the_older_runs():
    study()
    count = len(stored("out"))
    Path("weights").write_text("discard")
    interrupt_after_two_runs()
    assert len(stored("out")) == count
    assert regrets(open_study("out")) == [0, 0]
    assert regrets(study()) == [0] * 5
    assert played() == 1 + 3


def test_a_replay_that_fails_deletes_nothing():
    study()
    Path("weights").rename("away")
    assert study(2, reuse=True).failures == 2
    Path("away").rename("weights")
    assert regrets(study(reuse=True)) == [1] * 5
    assert played() == 1


def test_an_interrupted_fresh_study_goes_on_being_fresh():
    study()
    interrupt_after_two_runs(fresh=True)
    study(reuse=True)
    assert played() == 1 + 3


@pytest.mark.parametrize("reuse", [False, True])
def test_a_metric_follows_the_file_that_it_reads(reuse):
    options = {"agent": "exp4at", "metrics": {"weight": "reader:weight"}, "reuse": reuse}
    assert set(study(**options).runs["weight"]) == {len("accept")}
    Path("weights").write_text("no")
    assert set(study(**options).runs["weight"]) == {len("no")}


def test_fresh_and_reuse_together_are_refused():
    with pytest.raises(InputError, match="fresh or reuse, not both"):
        study(fresh=True, reuse=True)


def test_an_environment_with_an_argument_called_reuse_gets_it(monkeypatch):
    import own_envs

    def make(reuse=2):
        return own_envs.CoinEnv(reuse)

    monkeypatch.setitem(gym.registry, "Own-v0", gym.envs.registration.EnvSpec("Own-v0", make))
    assert compare("Own-v0", ["own_envs:Heads"], 1, reuse=3).runs["misses"][0] == 12 / 3
