"""Tuning, rows of several trainings, sweeps and metrics."""

import operator
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import setlearn_agents
from processes import stored
from setlearn_agents import AppleAgent, compare
from setlearn_agents.study import Study, open_study, read_study_file, run_study
from setlearn_agents.study.report.latex import escape
from setlearn_gym import APPLES, InputError
from setlearn_gym.envs import AppleGame

PLAYED = []
ALL_BAD = {"target": [], "horizon": 20}


class First(AppleAgent):
    """It accepts in the first so many rounds: on bad apples alone, that is its regret."""

    def __init__(self, rounds=0, more=0):
        self.rounds, self.more = rounds, more

    def start(self):
        assert self.rounds >= 0
        self.left = self.rounds + self.more

    def decide(self, item):
        self.left -= 1
        return self.left >= 0


@pytest.fixture(autouse=True)
def no_reports(monkeypatch, request):
    if "setlearn" not in request.fixturenames:
        monkeypatch.setattr(Study, "save", lambda *_: None)


def seeds_in(folder):
    return sorted(int(path.stem.partition("-")[2]) for path in stored(folder))


def test_a_setting_is_chosen_on_other_seeds_and_scored_alone(tmp_path):
    tuned = {"name": First, "tune": {"rounds": [3, -1, 1], "more": np.array([2, 0])}}
    study = compare(APPLES, [tuned], [0, 1], out=tmp_path, tune_seeds=[7], **ALL_BAD)
    tuning = study.tuning
    assert list(tuning) == ["environment", "agent", "rounds", "more", "regret", "chosen"]
    assert tuning["regret"].tolist() == pytest.approx([5, 3, np.nan, np.nan, 3, 1], nan_ok=True)
    assert tuning["chosen"].tolist() == [False] * 5 + [True]
    own = study.runs.query("agent == 'First'")
    assert own[["seed", "regret", "agent.rounds"]].to_numpy().tolist() == [[0, 1, 1], [1, 1, 1]]
    assert seeds_in(tmp_path) == [0] * 3 + [1] * 3 + [7] * 6
    assert "rounds=1, more=0, the best of 6 settings on 1 other seed" in str(study)
    assert not study.failures
    assert open_study(tmp_path).tuning.equals(tuning)


def test_the_default_tuning_seeds_avoid_the_scored_ones_and_resume(tmp_path):
    def study():
        tuned = {"name": "exp4at", "tune": {"eta": [0.1, 0.4]}}
        return compare(APPLES, [tuned], [1_000_001], out=tmp_path, horizon=9, guard=True)

    first, stamps = study(), [path.stat().st_mtime_ns for path in sorted(stored(tmp_path))]
    assert sorted({*seeds_in(tmp_path)}) == list(range(1_000_000, 1_000_006))
    assert seeds_in(tmp_path).count(1_000_001) == 4
    assert set(first.tuning["agent"]) == {"exp4at", "guarded exp4at"}
    assert study().summary.equals(first.summary)
    assert stamps == [path.stat().st_mtime_ns for path in sorted(stored(tmp_path))]


def test_several_agents_make_one_row_of_their_mean(tmp_path):
    row = {"label": "three", "runs": [First(2), {"name": First, "rounds": 4}, First(6)]}
    study = compare(APPLES, [row], 6, out=tmp_path, worst="any", worst_episodes=30, **ALL_BAD)
    for found in (study, open_study(tmp_path)):
        own = found.summary.set_index("agent").loc["three"]
        assert own["regret"] == 4
        assert np.isnan(own["high"])  # the trainings differ, but the seeds agree
        assert own["worst_case"] >= 4
    assert study.runs.groupby("training")["regret"].max().tolist() == [20, 4, 6]
    assert study.curves.query("agent == 'three' and round == 20")["training"].nunique() == 3
    assert "three #2" in (tmp_path / "worst.toml").read_text()


def test_a_sweep_gives_an_environment_for_each_value_and_slopes():
    study = compare(APPLES, ["always-1"], 6, target=[], sweep={"horizon": [4, 16, 64]})
    assert study.runs.query("agent == 'always-1'")["regret"].equals(
        study.runs.query("agent == 'always-1'")["horizon"].astype(float)
    )
    slopes = study.slopes.set_index("agent")
    assert slopes.loc["always-1", "slope"] == pytest.approx(1)
    assert np.isnan(slopes.loc["always-0", "slope"])
    again = eval(study.manifest.command, {"setlearn_agents": setlearn_agents})
    assert again.summary.equals(study.summary)


def half(episode):
    PLAYED.append(1)
    return episode.regret / 2


def test_a_new_or_changed_metric_runs_the_episodes_again_and_nothing_else_does(tmp_path):
    def study(**metrics):
        before = {path: path.stat().st_mtime_ns for path in stored(tmp_path)}
        options = {"out": tmp_path, "reuse": True, "metrics": metrics}
        found = compare(APPLES, ["always-1"], 2, **options, **ALL_BAD)
        return found, sum(before.get(path) != path.stat().st_mtime_ns for path in stored(tmp_path))

    assert study()[1] == 4
    found, played = study(m=half)
    assert (played, found.runs["m"].tolist()) == (4, [10, 10, 0, 0])
    assert found.summary["m"].tolist() == open_study(tmp_path).summary["m"].tolist() == [0, 10]
    assert ("10.0" in str(found), "$10.0$" in found.to_latex()) == (True, True)
    assert [study(m=half)[1], study()[1], study(renamed=half)[1]] == [0, 0, 0]
    found, played = study(m=operator.attrgetter("mistakes"))
    assert (played, found.runs["m"].max()) == (4, 20)


def test_a_metric_travels_to_workers():
    metrics = {"late": lambda episode: episode.regret_curve[-1] - episode.regret_curve[9]}
    assert (
        compare(APPLES, ["always-1"], 1, jobs=2, metrics=metrics, **ALL_BAD).runs["late"][0] == 10
    )


@pytest.mark.parametrize(
    ("metric", "cause"),
    [
        (lambda episode: 1 / 0, "the metric 'm' raised ZeroDivisionError.*always-1 on seed 0"),
        (lambda episode: None, "the metric 'm' must be a finite number, not None"),
        (lambda episode: episode.regret_curve, "must be a finite number"),
        (lambda episode: np.nan, "must be a finite number"),
    ],
)
def test_a_bad_metric_is_named_and_loses_no_run(metric, cause, tmp_path):
    compare(APPLES, ["always-1"], [1], out=tmp_path, **ALL_BAD)
    with pytest.raises(InputError, match=cause):
        compare(APPLES, ["always-1"], 2, out=tmp_path, metrics={"m": metric}, **ALL_BAD)
    assert seeds_in(tmp_path) == [0, 1, 1]


@pytest.mark.parametrize(
    ("agent", "options", "cause"),
    [
        ({"name": "exp4at", "tune": {"eta": [0.1]}}, {"tune_seeds": [9, 1]}, "share the seed 1"),
        ({"name": "exp4at", "tune": {}}, {}, "tune must be a table of lists that are not empty"),
        ({"name": "exp4at", "tune": {"eta": []}}, {}, "tune must be a table of lists"),
        ({"name": "exp4at", "tune": {"eta": [0.1, 7]}}, {}, "eta must be a number"),
        ({"name": "exp4at", "eta": 0.1, "tune": {"eta": [0.2]}}, {}, "eta is both set and tuned"),
        ({"runs": []}, {}, "runs must be a list of one or more agents"),
        ({"name": "exp4at", "runs": ["patient"]}, {}, "or else its runs, but not both"),
        ("exp4at", {"sweep": {"horizon": 5}}, "sweep must be a table of lists"),
        ("exp4at", {"sweep": {"horizn": [5]}}, "has no argument 'horizn'"),
        ("exp4at", {"metrics": {"regret": len}}, "names no column of a study"),
        ("exp4at", {"metrics": {"m": 3}}, "must be a function of an episode"),
    ],
)
def test_a_bad_design_is_named_before_any_run(agent, options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        compare(APPLES, [agent], 2, out=tmp_path, **options)
    assert not stored(tmp_path)


def test_an_agent_with_a_parameter_called_runs_or_tune_still_gets_it():
    class Own(First):
        def __init__(self, runs, tune):
            super().__init__(runs, tune)

    assert (
        compare(APPLES, [{"name": Own, "runs": 2, "tune": 3}], 1, **ALL_BAD).runs["regret"][0] == 5
    )


def test_a_games_counts_need_not_be_whole(monkeypatch, tmp_path):
    monkeypatch.setattr(
        AppleGame, "counts", lambda *_: {"share": np.float32(0.25), "n": np.int8(2)}
    )
    compare(APPLES, ["always-1"], 1, out=tmp_path, horizon=3)
    runs = open_study(tmp_path).runs
    assert (runs["share"][0], str(runs["n"].dtype)) == (0.25, "int64")


def test_a_study_file_and_the_command_line_say_the_same(setlearn):
    Path("mine.py").write_text("def twice(episode): return 2 * episode.regret")
    Path("s.toml").write_text(
        'seeds = 2\nmetrics.twice = "mine:twice"\n'
        'agents = [{name = "exp4at", tune.eta = [0.01, 0.3]}, "always-1", "always-0"]\n'
        f'[[environments]]\nid = "{APPLES}"\nsweep.target = ["0-3", "4-7"]\nsweep.horizon = [5, 9]'
    )
    done = setlearn(
        *("compare", APPLES, "--agents", "exp4at", "--seeds", 2, "--tune", "exp4at.eta=0.01,0.3"),
        *("--sweep", "target=0-3,4-7", "--sweep", "horizon=5,9", "--metric", "twice=mine:twice"),
    )
    assert (done.returncode, "twice" in done.stdout) == (0, True)
    typed, filed = open_study("results"), run_study(read_study_file("s.toml"))
    assert typed.summary.equals(filed.summary)
    assert (typed.tuning.equals(filed.tuning), len(typed.tuning)) == (True, 8)
    assert "for one of --agents" in setlearn("compare", APPLES, "--tune", "eta=0.1").stderr


@pytest.mark.parametrize(
    ("label", "written"),
    [
        (r"EXP4 $\eta=0.1$ & co", r"EXP4 $\eta=0.1$ \& co"),
        (r"$\sqrt{T}_1$", r"$\sqrt{T}_1$"),
        ("$5 or $6", r"\$5 or \$6"),
        ("$5-$6", r"\$5-\$6"),
        ("$a_b_c$", r"\$a\_b\_c\$"),
        ("$50%$", r"\$50\%\$"),
        (r"$\input{x}$", r"\$\textbackslash{}input\{x\}\$"),
        ("$^^5cinput$", r"\$\textasciicircum{}\textasciicircum{}5cinput\$"),
    ],
)
def test_only_a_harmless_formula_is_set_as_mathematics(label, written, tmp_path):
    assert escape(label) == written
    axes = compare(APPLES, {label: "always-1"}, 1, horizon=2).plot(Figure().add_subplot())
    (text,) = (text for text in axes.get_legend().get_texts() if text.get_text() != "always-0")
    assert text.get_parse_math() == (r"\$" not in written)
    axes.figure.savefig(tmp_path / "a.pdf")
