import base64
import csv
import re
import shlex
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from setlearn_agents import compare
from setlearn_agents.output import html
from setlearn_agents.study import open_study
from setlearn_agents.study.report.summary import Runs, Section
from setlearn_agents.study.store.records import Description, Run
from setlearn_gym import APPLES, SETS

NASTY = ["<script>alert(1)</script>", "=1+1", "_$x_$ & \\frac", "[bold]@me[/x]"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)

    def words_in_figures(self):
        pictures = (base64.b64decode(link.partition(",")[2]) for link in self.links)
        return " ".join(text for svg in pictures for text in ElementTree.fromstring(svg).itertext())


def test_the_report_stands_alone_and_its_command_repeats_the_study(setlearn):
    words = ("compare", APPLES, "--agents", "exp4at", "--seeds", "4", "--out", "my results")
    setlearn(*words)
    page = Page("my results/report.html")
    assert page.links
    assert all(link.startswith("data:image/svg+xml;base64,") for link in page.links)
    assert not page.tags & {"script", "link", "iframe"}
    assert shlex.join(["setlearn", *words]) in page.texts
    assert {"mean difference", "Settings"} <= set(page.texts)
    for label in ("round", "regret (mean and 95% interval)", "bound for exp4at"):
        assert label in page.words_in_figures()


def test_agents_names_stay_text(setlearn):
    compare(APPLES, dict.fromkeys(NASTY, "exp4at"), 2, out="out")
    done, page = setlearn("report", "out"), Page("out/report.html")
    assert "script" not in page.tags
    for name in NASTY:
        assert name in page.texts
        assert name in page.words_in_figures()
        assert name in done.stdout
    with Path("out/runs.csv").open() as file:
        assert "'=1+1" in {row["agent"] for row in csv.DictReader(file)}
    assert "=1+1" in set(open_study("out").runs["agent"])


@pytest.mark.parametrize("name", NASTY)
def test_file_and_column_names_stay_text(name, setlearn):
    file = name.replace("/", "").replace("\\", "") + ".csv"
    Path(file).write_text(f"{name},y\n1,0\n2,0\n3,1\n")
    done = setlearn("compare", APPLES, f"--data={file}", "--label", "y", "--seeds", 2)
    page = Page("results/report.html")
    assert "script" not in page.tags
    assert f"here {name} > 2" in done.stdout
    assert f"here {name} > 2" in " ".join(page.texts)
    assert file in page.words_in_figures()


def test_differences_are_paired_by_seed():
    # On the same target, nothing loses T/2 and everything T/2 - T |target| / 2n.
    study = compare(SETS, ["everything"], 7, hypotheses="blocks:4", horizon=80)
    assert study.sections[0].differences()[1] == [
        "everything",
        "nothing",
        "-10.0",
        "seeds agree",
    ]


@pytest.mark.parametrize(
    ("regrets", "notes"),
    [
        ([8, 9, 7], []),  # the half-width is 4.30 / sqrt(3) = 2.48
        ([18, 19, 17], ["The lead over the constant policy c is not statistically significant."]),
        ([20, 20, 20], ["No learner beat the constant policy c."]),
    ],
)
def test_the_verdict_on_a_lead_over_the_constant(regrets, notes):
    def row(name, kind, values):
        runs = [Run("", seed, 0, {}, regret=value, kind=kind) for seed, value in enumerate(values)]
        return Runs(Description(name, name, {}, {}), runs)

    rows = [row("learner", "online", regrets), row("c", "constant", [20] * 3)]
    agreed, *others = Section(rows[0].agent, rows, []).notes()
    assert "seeds agree" in agreed
    assert others == notes


def test_the_table_has_the_mean_its_interval_and_the_worst_seed():
    runs = [Run("", seed, 0, {}, regret=value) for seed, value in enumerate([1, 2, 3])]
    row = Runs(Description("a", "a", {}, {}), runs)  # the half-width is 4.303 / sqrt(3)
    assert Section(row.agent, [row], []).table[1] == ["a", "2.00", "-0.48 to 4.48", "3.00", ""]


def test_a_bound_counts_in_the_cost_of_a_mistake():
    runs = compare(APPLES, ["version-space"], 1, n_items=4, costs=(3, 3)).runs
    assert runs["bound"][0] == 3 * 4


def headers(page):
    return [re.findall("<th[^>]*>([^<]*)", each) for each in page.split("<table>")[1:]]


def test_a_table_too_wide_for_the_page_continues_below_with_its_names():
    titles = [f"c{at}" for at in range(30)]
    page = html.table([["agent", *titles], ["mine", *["1,000,000"] * 30]])
    # Such a column is 8 digits wide and 2.2 of padding, so 11 fit in the 114 beside the names.
    assert headers(page) == [["agent", *titles[at : at + 11]] for at in (0, 11, 22)]
    assert page.count("<td>mine</td>") == 3


def test_a_long_name_may_break_but_a_number_may_not():
    page = html.table([["agent", "m" * 200], ["a" * 200, "1" * 20]])
    assert re.findall('class="([^"]*)">(.)', page)[1:] == [
        ("number long", "m"),
        ("long", "a"),
        ("number", "1"),
    ]


@pytest.mark.parametrize(("count", "tables"), [(1, 1), (6, 2)])
def test_metrics_get_a_table_of_their_own_if_the_page_is_too_narrow(count, tables):
    metrics = {f"m{at}": lambda episode: 1e9 for at in range(count)}
    found = headers(compare(APPLES, ["exp4at"], 2, horizon=5, metrics=metrics)._repr_html_())
    assert len(found) == tables
    assert {"mean regret", "bound"} <= {*found[0]}
    assert {"agent", "false +", *metrics} <= {*found[-1]}


def test_a_legend_keeps_both_ends_of_a_long_name_and_the_regret(tmp_path):
    compare(APPLES, {f"start {'-' * 200} end": "always-0"}, 1, n_items=4, target=[], out=tmp_path)
    assert re.search(r"start -+…-+ end: 0\.00", Page(tmp_path / "report.html").words_in_figures())
