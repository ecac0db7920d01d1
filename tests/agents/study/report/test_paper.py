import re
from pathlib import Path

import gymnasium as gym
import matplotlib as mpl
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from setlearn_agents import EXP4AT, compare, run_episode
from setlearn_agents.study import open_study
from setlearn_agents.study.report.latex import escape, latex_table
from setlearn_agents.study.report.summary import Runs, Section
from setlearn_agents.study.report.verdict import Verdict, tally
from setlearn_agents.study.store.records import BAYES_OPTIMAL, ONLINE, Description, Run
from setlearn_gym import APPLES, InputError

NAME = "_$x^$ <b>"
TWO = f'seeds = 2\nagents = ["always-0"]\n[[environments]]\nid = "{APPLES}"\nsweep.horizon = [5, 9]'


@pytest.fixture(scope="module")
def study():
    agents = {NAME: "exp4at", "version-space": "version-space", "always-1": "always-1"}
    return compare(APPLES, agents, 3, stream=([0, 1, 2, 3], [0, 0, 1, 1]), n_items=4)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def test_curves_hold_each_runs_regret_by_round():
    curves = compare(APPLES, ["exp4at"], 2, horizon=30).curves
    assert list(curves) == ["environment", "agent", "seed", "round", "regret"]
    own = curves.query("agent == 'exp4at' and seed == 1 and round > 0")
    episode = run_episode(gym.make(APPLES, horizon=30), EXP4AT(), 1)
    assert own["round"].tolist() == list(range(1, 31))
    assert own["regret"].tolist() == episode.regret_curve.tolist()


def test_the_plot_fits_a_column_and_needs_no_colour(study):
    before = dict(mpl.rcParams)
    axes = study.plot()
    assert axes.figure.get_figwidth() <= 3.3
    assert len({(line.get_marker(), line.get_linestyle()) for line in axes.lines}) == len(
        axes.lines
    )
    (always,) = (line for line in axes.lines if line.get_label() == "always-1")
    assert always.get_ydata()[-4:].tolist() == [1, 2, 2, 2]
    assert dict(mpl.rcParams) | {"backend": 0} == before | {"backend": 0}


def test_the_plot_goes_on_the_given_axes_and_names_stay_text(study, tmp_path):
    axes = Figure().add_subplot()
    assert study.plot(axes) is axes
    assert NAME in [text.get_text() for text in axes.get_legend().get_texts()]
    axes.figure.savefig(tmp_path / "a.svg")  # as mathematics, the name would not parse


def test_several_environments_get_a_panel_and_a_page_each(setlearn):
    Path("study.toml").write_text(TWO)
    setlearn("run", "study.toml")
    study = open_study("results")
    assert [axes.get_xlim()[1] for axes in study.plot()] == [5, 9]
    assert study.plot(environment=f"{APPLES} (horizon=9)").get_xlim()[1] == 9
    with pytest.raises(InputError, match="2 environments; choose one with environment="):
        study.plot(Figure().add_subplot())
    for _ in range(2):
        assert setlearn("report", "results", "--pdf", "--latex").returncode == 0
    pdf = Path("results/regret.pdf").read_bytes()
    assert re.findall(rb"/MediaBox \[ 0 0 (\d+)", pdf) == [b"234"] * 3  # 3.25 inches; a sweep's too
    assert not re.search(rb"/Subtype /(Image|Type3)", pdf)
    assert Path("results/table.tex").read_text(encoding="utf-8") == study.to_latex()


def test_a_run_says_that_it_left_the_papers_files_as_they_were(setlearn):
    Path("study.toml").write_text(TWO)
    assert "not written again" not in setlearn("run", "study.toml").stdout
    assert "not written again" not in setlearn("report", "results", "--latex").stdout
    said = setlearn("run", "study.toml", "--seeds", "4").stdout
    assert "table.tex was not written again; `setlearn report --latex` does that" in said
    assert "regret.pdf" not in said


@pytest.mark.parametrize("name", ["regret.pdf", "table.tex"])
def test_a_users_own_file_is_not_replaced(name, setlearn):
    compare(APPLES, ["always-1"], 1, horizon=5, out="out")
    Path("out", name).write_text("mine")
    done = setlearn("report", "out", "--pdf", "--latex")
    assert (done.returncode, Path("out", name).read_text()) == (2, "mine")


def test_the_latex_table_on_paper(study):
    lines = study.to_latex().splitlines()
    assert r"Agent & Regret & Difference & Seeds & Bound \\" in lines
    # Three equal seeds give no interval.
    assert any(re.fullmatch(r"always-1 & \$2.00\$ & \S* & 3 &  \\\\", line) for line in lines)
    assert any(line.startswith(r"\_\$x\textasciicircum{}\$ \textless{}b") for line in lines)


@pytest.mark.parametrize(
    ("name", "written"),
    [
        (r"\input{a}", r"\textbackslash{}input\{a\}"),
        ("[1] a&b #2", r"{[}1] a\&b \#2"),
        ("*a~\n\nb", r"{*}a\textasciitilde{} b"),
    ],
)
def test_a_name_stays_text_in_latex(name, written):
    assert escape(name) == written


def test_a_notebook_shows_the_table_with_names_as_text(study):
    shown = study._repr_html_()
    assert ("<table>" in shown, "_$x^$ &lt;b&gt;" in shown, "<b>" in shown) == (True, True, False)


def test_the_report_opens_with_its_answer_and_has_its_title_once(study, tmp_path):
    study.save(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8").partition("<main>")[2]
    title, answer, *rest = filter(None, map(str.strip, re.split("<[^>]*>", page)))
    assert (title, title in rest, "(s)" in page) == (APPLES, False, False)
    assert "version-space" in answer
    assert "a mean regret of" in answer


def verdict(**regrets):
    rows = [
        Runs(
            Description(name, name, {}, {}),
            [
                Run(
                    "", seed, 0, {}, regret=value, kind=BAYES_OPTIMAL if name == "bayes" else ONLINE
                )
                for seed, value in enumerate(values)
            ],
        )
        for name, values in regrets.items()
    ]
    return Verdict.of(Section(Description("e", "e", {}, {}), rows, []))


@pytest.mark.parametrize(
    ("regrets", "said"),
    [
        # Leads of 4, 5 and 6 have the half-width t(2) / sqrt(3) = 4.303 / 1.732.
        (
            {"a": [0, 50, 100], "b": [4, 55, 106]},
            "by 5.00 ± 2.48. With 3 seeds, its lead over every rival is statistically significant",
        ),
        ({"a": [0, 0, 0], "b": [1, 2, 3]}, "its lead over b is not statistically significant"),
        (
            {"a": [0, 0, 0], "b": [9, 9.1, 9.2], "c": [-1, 0, 90]},
            "its lead over c is not statistically significant",
        ),
        ({"a": [0] * 5, "b": [9] * 5}, "by 9.00. All 5 seeds agree on its lead over b"),
        ({"a": [0], "b": [9]}, "by 9.00. One seed is too few"),
        ({"a": [1, 2], "b": [1, 2]}, "It is a tie"),
        ({"a": [1, 2]}, "With no rival, a has a mean regret of 1.50"),
        ({"bayes": [0] * 3, "a": [1] * 3, "b": [3, 3.1, 3.2]}, "The winner is a, "),
    ],
)
def test_the_answer_says_whether_the_lead_is_significant(regrets, said):
    assert said in str(verdict(**regrets))


def test_the_answer_of_several_environments_counts_only_significant_wins():
    verdicts = [verdict(a=[0] * 3, b=[1, 1.1, 1.2]), verdict(b=[0, 0], a=[0, 1])]
    assert tally(verdicts).endswith("winner, at the 5% level, in 1 of 2 environments: a wins 1.")


def test_the_latex_table_marks_a_winner_only_if_its_lead_is_significant():
    assert r"a & $\mathbf{0.00}" in latex_table([verdict(a=[0] * 3, b=[1, 1.1, 1.2]).section])
    assert r"\mathbf" not in latex_table([verdict(a=[0, 0], b=[0, 1]).section])


def test_a_grid_lays_out_agents_against_tasks():
    """On one good item, or one bad one, a constant policy is right or wrong in every round."""
    game = {"n_items": 3, "horizon": 4, "sweep": {"target": [[], [0, 1, 2]]}}
    study = compare(APPLES, {"a_1": "always-1"}, 2, worst="realizable", worst_episodes=9, **game)
    rows = [line.removesuffix(r" \\").split(" & ") for line in study.to_latex("grid").splitlines()]
    header, *body = (row for row in rows if len(row) == 5)
    assert header[1:3] == ["target={[}]", r"\shortstack[r]{target={[}]\\worst found}"]
    assert body == [
        ["always-0", "$0.00$", "$0.00$", "$4.00$", "$4.00$"],
        [r"a\_1", "$4.00$", "$4.00$", "$0.00$", "$0.00$"],
    ]
    with pytest.raises(InputError, match="layout must be one of list, grid"):
        study.to_latex("wide")


def test_a_grid_sets_the_worst_found_beside_the_mean():
    """The one good item seldom comes by chance, and a search offers it in every round."""
    game = {"n_items": 1000, "horizon": 4, "target": [999]}
    study = compare(APPLES, ["always-0"], 2, worst="realizable", worst_episodes=40, **game)
    assert r"always-0 & $0.00$ & $4.00$ \\" in study.to_latex("grid")
