"""The examples, and the snippets in the README and the docs, still run."""

import re
import runpy
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import setlearn_gym
from loans import loans
from setlearn_agents.algorithms.registry import AGENTS
from setlearn_agents.claims import CLAIMS
from setlearn_agents.cli import studies
from setlearn_agents.study import read_study_file, run_study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EVERY_PAGE = [*PAGES, *sorted(ROOT.glob("docs/*/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_an_example_runs(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example), run_name="__main__")
    output = capsys.readouterr().out
    assert re.search(r"regret|reward|profit", output)
    assert "failed" not in output


SMALL = {
    "compare": "--seeds 1",
    "run": "--seeds 1",
    "train": "--steps 1 --seeds 1",
    "reproduce": "--quick apple-lemma-8",
}
SETTING_UP = ("make", "pip", "python3", ".venv/bin/uv", "dask")  # CI and test_cluster.py do these


@pytest.fixture
def readers_folder(setlearn, monkeypatch):
    """The files and modules that the pages speak of. A study file plays one environment."""
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copy(ROOT / "setlearn_gym/data/phishing.csv", "sites.csv")
    loans(0, 210).to_csv("loans.csv", index=False)
    loans(300, 210).to_csv("granted.csv", index=False)
    Path("my-class.csv").write_text("0,1\n1,1\n")
    for module in ("my_module", "mine"):
        Path(f"{module}.py").write_text(
            "from setlearn_agents import Random as Agent\nMyAgent = Agent"
        )
    Path("study.toml").write_text(*blocks(ROOT / "docs/studies.md", "toml"), encoding="utf-8")

    def first_environment(plan, *arguments):
        jobs = [job for job in plan.jobs if job.environment == plan.jobs[0].environment]
        execute(replace(plan, jobs=jobs), *arguments)

    execute = studies.execute
    monkeypatch.setattr(studies, "execute", first_environment)


def test_the_example_study_runs(setlearn):
    assert setlearn("run", ROOT / "examples/study.toml", "--seeds", 2).returncode == 0
    assert "regret against horizon" in Path("results/report.html").read_text(encoding="utf-8")


def test_the_study_file_of_the_docs_runs(readers_folder):
    assert run_study(read_study_file("study.toml", seeds=1)).failures == 0


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "(?:python|sh)")], ids=lambda path: path.name
)
def test_a_pages_snippets_run(page, setlearn, readers_folder, monkeypatch, capsys):
    if code := blocks(page, "python"):
        exec("\n".join(code), {"__name__": "__main__"})
        assert capsys.readouterr().out
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        program, *words = shlex.split(re.sub(r"--scheduler \S+", "", line), comments=True)
        if program == "cd":
            monkeypatch.chdir(*words)
        elif program not in SETTING_UP:
            words += SMALL.get(words[0], "").split()
            words += ["--horizon", "60"] * (page.name == "open-problems.md")
            done = setlearn(*words)
            assert (program, done.returncode) == ("setlearn", 0), (line, done.stderr)


@pytest.mark.parametrize("page", EVERY_PAGE, ids=lambda path: str(path.relative_to(ROOT)))
def test_a_pages_links_lead_to_files(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(("page", "names"), [("agents.md", AGENTS), ("papers.md", CLAIMS)])
def test_every_name_is_documented(page, names):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert [name for name in names if f"`{name}`" not in text] == []


def test_the_citation_has_the_version():
    assert f"\nversion: {setlearn_gym.__version__}\n" in (ROOT / "CITATION.cff").read_text()
