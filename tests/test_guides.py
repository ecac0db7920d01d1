"""Each guide runs as a reader would follow it: from an empty folder, block by block, unchanged."""

import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from setlearn_agents.cli import studies

GUIDES = Path(__file__).parents[1] / "docs/guides"
# What the prose says that the reader will see.
PROMISED = {
    "benchmark-an-agent": [r"my PPO", r"QLearner"],
    "cleanrl-and-torchrl": [
        r"(?s)\ntheory .*\n(REINFORCE|TorchRL).*\n(REINFORCE|TorchRL).*\nalways-"
    ],
    "compare-on-your-table": [r"(?i)money lost", r"\nmine "],
    "distil-a-teacher": [
        r"\(1000, 50, 19\) \(1000, 50\)",
        r"intervals, noise=0\) +18\.93 +31\.07 +\S+ +(1[4-9]|2\d)\.",
        r"thresholds, noise=0\) +22\.03 +27\.97 +([5-9]|1\d)\.\d+ +[2-4]\.",
        r"worst found [2-5]\d:",
        r"shielded \* +(\d|1[0-2])\.\d+ .* 8\.93",
    ],
    "find-a-worst-case": [r"^30\.0 ", r"\n0 30\n7\.0\n7\.0\n"],
    "make-a-table": [r"significant"],
    "run-a-screener": [r"accepted: 80"],
    "score-a-rule": [r"(?s)earns less than.*does not decide.*95% confidence: the rule earns more"],
    "write-a-randomized-learner": [
        r"^ours 2\.47\nthe best 1\.71\nthe best is between 6\.578 and 8\.929\n",
        r"floor 0: 1\d\.\d to [12]\d\.\d.*item 0\.\nfloor 0\.2: [89]\.\d to ",
        r"bound 8\.929, mean [89]\.\d, most [2-5]\d",
        r"thompson +\S+ +0\.[89]",
        r"conversion +\S+ +0\.[45]",
    ],
}


@pytest.fixture(autouse=True)
def short_suite(monkeypatch):
    """The whole standard suite takes minutes, so the guide's agent runs its first task alone."""

    def shortened(plan, *arguments):
        own = [job for job in plan.jobs if job.agent.name == "my_agent:QLearner"]
        execute(replace(plan, jobs=own[:1] or plan.jobs), *arguments)

    execute = studies.execute
    monkeypatch.setattr(studies, "execute", shortened)


@pytest.mark.parametrize("guide", sorted(GUIDES.glob("*.md")), ids=lambda path: path.stem)
def test_a_guide_runs_and_shows_what_it_promises(guide, setlearn, tmp_path, capsys):
    sys.path.insert(0, str(tmp_path))
    names, output = {"__name__": "__main__"}, ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", guide.read_text("utf-8"), re.DOTALL):
        if file := re.match(r"# (\w+\.(?:py|toml))\n", code):
            Path(file[1]).write_text(code, "utf-8")
        elif language == "python":
            exec(code, names)
            output += capsys.readouterr().out
        elif language == "latex":
            files = re.findall(r"\\(?:input|includegraphics).*\{(.*)\}", code)
            assert [Path(name).exists() for name in files] == [True, True]
        else:
            for line in code.replace("\\\n", "").splitlines():
                program, *words = shlex.split(line, comments=True)
                if program != "pip":  # the dev extra has what a guide installs
                    done = setlearn(*words)
                    assert (program, done.returncode) == ("setlearn", 0), (line, done.stderr)
                    output += done.stdout
    print(output)
    assert [claim for claim in PROMISED[guide.stem] if not re.search(claim, output)] == []
