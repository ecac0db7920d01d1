"""The examples, and the Python in the README and the docs, still run."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

from setlearn_agents.claims import CLAIMS
from setlearn_agents.registry import AGENTS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_an_example_runs(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example), run_name="__main__")
    output = capsys.readouterr().out
    assert re.search(r"(regret|reward)", output)
    assert "failed" not in output


def test_the_example_study_runs(setlearn):
    assert setlearn("run", ROOT / "examples/study.toml", "--seeds", 2).returncode == 0
    assert "regret against horizon" in Path("results/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_a_pages_python_runs(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "setlearn_gym/data/phishing.csv", "sites.csv")
    exec("\n".join(blocks(page, "python")), {"__name__": "__main__"})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_a_pages_links_lead_to_files(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(("page", "names"), [("agents.md", AGENTS), ("papers.md", CLAIMS)])
def test_every_name_is_documented(page, names):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert [name for name in names if f"`{name}`" not in text] == []


@pytest.mark.parametrize("command", blocks(ROOT / "docs/open-problems.md", "sh"))
def test_an_open_problems_command_runs(command, setlearn):
    words = command.replace("mine:Agent", "random").split()[1:]
    assert setlearn(*words, "--seeds", 1, "--horizon", 60).returncode == 0
