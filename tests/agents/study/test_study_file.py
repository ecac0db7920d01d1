import pandas as pd
import pytest

import own_agents
from setlearn_agents.study import read_study_file, run_study
from setlearn_agents.study.report.sweeps import find_sweeps

STUDY = """
seeds = 2
agents = ["everything", { name = "exp4at", label = "hedge", sweep.eta = [0.1, 0.2] }]

[[environments]]
id = "PrecisionRecallSet-v0"
name = "half"
n_items = 8
target = "0-3"
sweep.horizon = [10, 100, 1000]

[[environments]]
id = "AppleTasting-v0"
name = "loans"
data = "loans.csv"
label = "status"
positive = "good"
drop = ["note"]
sweep = { order = ["file", "shuffle"], noise = [0] }
agents = [{ name = "beside:Eager", taste = 1 }]
"""
BESIDE = """
class Eager:
    def __init__(self, taste): self.taste = taste
    def reset(self, task, seed=None): pass
    def act(self, observation): return self.taste
    def learn(self, observation, reward): pass
"""


def test_sweeps_files_and_own_agents(setlearn, tmp_path):
    folder = tmp_path / "paper"
    folder.mkdir()
    (folder / "study.toml").write_text("\ufeff" + STUDY.replace("\n", "\r\n"), encoding="utf-8")
    (folder / "beside.py").write_text(BESIDE)
    (folder / "loans.csv").write_text("x;note;status\n1;a;good\n2;b;bad\n3;c;good\n")
    done = setlearn("run", "paper/study.toml", "--out", "out")
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("loans.csv: 3 rows, 2 positive") == 1

    runs = pd.read_csv("out/runs.csv")
    assert len(runs) == 2 * (3 + 2 * 3)
    assert runs.groupby("horizon")["regret"].mean().to_dict() == {10: 2.5, 100: 25, 1000: 250}
    assert set(runs.query("`agent.eta` == 0.2")["agent"]) == {"hedge (eta=0.2)"}
    assert set(runs.query("agent == 'beside:Eager taste=1'")["false_positives"]) == {1}

    sweeps = find_sweeps(run_study(read_study_file("paper/study.toml"), "out").sections)
    assert [sweep.argument for sweep in sweeps] == ["horizon", "eta", "eta"]
    assert sweeps[0].slope("everything").mean == pytest.approx(1)


ENV = '[[environments]]\nid = "AppleTasting-v0"\n'
GOOD = 'agents = ["exp4at"]\n' + ENV


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "seed = 3\n" + GOOD,
            "a key must be one of title, seeds, agents, environments, tune_seeds, metrics, worst",
        ),
        (GOOD + "horizons = 3", "has no argument 'horizons'"),
        (GOOD + "sweep.nois = [0.1]", "has no argument 'nois'"),
        (GOOD + "horizon = [10, 20]", "for several: sweep.horizon = [...]"),
        (GOOD + "sweep.horizon = 10", "sweep must be a table of lists"),
        (GOOD + "horizon = 5\nsweep.horizon = [10]", "horizon is both set and swept"),
        (GOOD + "sweep.horizon = [10, 0]", "(horizon=0): horizon must be a whole number"),
        (GOOD + "label = 'y'", "label applies only when data names a file"),
        (GOOD + "agents = [{name = 'patient', speed = 2}]", "'speed'; it takes no parameters"),
        (GOOD + "agents = [{name = 'ppo', speed = 2}]", "not 'speed'"),
        (GOOD + "agents = ['soa']", "needs feedback='full'"),
        (GOOD + "agents = [{eta = 2}]", "an agent's name must be text"),
        (GOOD + ENV, "twice; give each its own name"),
        (
            'agents = ["exp4at", "april"]\n' + ENV,
            "april is for PrecisionRecallSet-v0, which is not",
        ),
        ('agents = "exp4at"\n' + ENV, "agents must be a list"),
        (ENV, "has no agent for"),
        ('agents = ["exp4at"]', "at least one [[environments]]"),
        ("agents = [", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_file_is_found_before_the_first_run(text, message, setlearn, tmp_path):
    (tmp_path / "study.toml").write_text(text)
    done = setlearn("run", "study.toml")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr
    assert not (tmp_path / "results").exists()


def test_an_environments_optional_agents_run_if_they_can(setlearn, tmp_path):
    text = 'agents = ["random"]\n[[environments]]\nid = "AppleTasting-v0"\n'
    (tmp_path / "s.toml").write_text(text + 'guests = ["exp4at", "soa"]')
    done = setlearn("run", "s.toml", "--seeds", 1)
    assert "soa is skipped in AppleTasting-v0: SOA needs feedback='full'" in done.stdout
    assert set(pd.read_csv("results/runs.csv")["agent"]) == {"random", "exp4at"}


def test_an_optional_agent_gets_a_scorecard_on_the_standard_tasks_that_it_supports(setlearn):
    done = setlearn("run", "standard", "--agents", "own_agents:Slow,counting,census", "--seeds", 1)
    assert done.returncode == 0, done.stderr
    tasks = pd.read_csv("results/runs.csv").groupby("agent")["environment"].nunique()
    assert tasks[["own_agents:Slow", "census", "exp4at", "counting"]].tolist() == [6, 6, 6, 1]
    assert "counting is skipped in apples, noisy: thresholds" in done.stdout
    assert "Mean regret" in done.stdout


def test_the_encoding_reaches_the_table_and_the_class(setlearn, tmp_path):
    (tmp_path / "t.csv").write_text("größe,y\n1,0\n2,1\n", encoding="utf-16")
    (tmp_path / "h.csv").write_text("0,1\n1,1\n", encoding="utf-16")
    files = 'data = "t.csv"\nlabel = "y"\nhypotheses = "h.csv"\nencoding = "utf-16"\n'
    (tmp_path / "study.toml").write_text(GOOD + files)
    assert "here {1}, with 0 mistakes" in setlearn("run", "study.toml").stdout


def test_an_optional_agent_is_checked_once_and_not_again_on_a_resume(
    setlearn, tmp_path, monkeypatch
):
    (tmp_path / "study.toml").write_text("seeds = 1\n" + GOOD)
    starts = []
    monkeypatch.setattr(own_agents.Slow, "start", lambda agent: starts.append(1))
    for _ in range(2):
        setlearn("run", "study.toml", "--agents", "own_agents:Slow", "--reuse")
    assert len(starts) == 3  # one check, one run, and that run again to see that it still holds
    for guest in ("april", "soa"):
        assert (
            "supports none of the environments"
            in setlearn("run", "study.toml", "--agents", guest).stderr
        )
