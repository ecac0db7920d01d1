import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from setlearn_agents.algorithms.registry import AGENTS, ONLINE_RL, OTHER_AGENTS
from setlearn_agents.claims import CLAIMS, Check, Claim
from setlearn_gym import APPLES, SETS
from setlearn_gym.hypotheses import FAMILIES


def line_of(output, start):
    return re.split(
        r"\s{2,}", next(line for line in output.splitlines() if line.startswith(start)).strip()
    )


def test_compare_prints_a_table_and_writes_its_files(setlearn):
    done = setlearn("compare", APPLES, "--data", "phishing", "--seeds", 2, "--out", "out")
    assert done.returncode == 0
    assert "phishing: 1,250 rows, 548 positive" in done.stdout
    assert line_of(done.stdout, "always-1") == [
        "always-1",
        "558.0",
        "exact",
        "558.0",
        "702.0",
        "0.00",
    ]
    assert "14/14" in done.stderr  # five learners and two constants, on two seeds
    assert Path("out/regret.png").read_bytes().startswith(b"\x89PNG")
    assert {"agent", "seed", "regret", "seconds", "mistakes"} <= set(pd.read_csv("out/runs.csv"))


@pytest.mark.parametrize("env_id", [SETS, APPLES])
def test_compare_reads_a_users_file_and_says_what_it_read(env_id, setlearn):
    rows = (f"{i};{i % 7},5;Köln;x;{'gut' if i % 3 else 'schlecht'}" for i in range(30))
    Path("kredite.csv").write_text(
        "\n".join(["id;Betrag;Ort;alt;Status", *rows, "30;1;Bonn;x;"]), encoding="cp1252"
    )
    options = ("--label", "status", "--positive", "Gut", "--drop", "alt", "--encoding", "cp1252")
    done = setlearn("compare", env_id, "--data", "kredite.csv", *options, "--seeds", 2)
    assert done.returncode == 0, done.stderr
    for said in (
        "kredite.csv: 30 rows, 20 positive",
        "numeric (1): Betrag",
        "categorical (1): Ort",
        "left out (2): alt (dropped), id (an identifier)",
        "warning: 1 row without a label is left out (row 32)",
    ):
        assert said in done.stdout


def test_compare_takes_a_class_file_and_ranges_of_items(setlearn):
    Path("class.csv").write_text("1,1,0,0\n0,0,1,1\n")
    done = setlearn(
        "compare", SETS, "--hypotheses", "class.csv", "--target", "0-1", "--available", "0..2"
    )
    assert "a matrix on 4 items, here {0, 1}, with g* = 1.000" in done.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("compare Apples", "the environment must be one of"),
        (f"compare {SETS} --agents exp4at", "EXP4AT plays AppleTasting-v0"),
        (f"compare {SETS} --agents aprl", "unknown agent 'aprl'; use one of auto"),
        (f"compare {SETS} --horizon ten", "Invalid value for '--horizon'"),
        (f"compare {SETS} --hozirn 10", "No such option"),
        (f"compare {SETS} --costs 1,2", "has no argument 'costs'"),
        (f"compare {SETS} --target 5-x", "target must be items and ranges"),
        (f"compare {APPLES} --costs a,b", "costs name the column 'a', but there is no table"),
        (
            f"compare {APPLES} --data loans.csv --label y",
            "data must be a file that exists, or one of",
        ),
        (
            f"compare {APPLES} --data table.csv",
            "name the column of labels in table.csv with --label",
        ),
        (f"compare {APPLES} --data table.csv --label y", "holds 'a', 'b'; say which one"),
        (f"compare {APPLES} --out table.csv", "cannot make the folder table.csv"),
        (f"compare {APPLES} --jobs 2 --scheduler tcp://127.0.0.1:1", "give jobs or scheduler"),
        (f"train {APPLES} --policy cnn", "policy must be one of itemwise, mlp, recurrent"),
        ("run missing.toml", "cannot read missing.toml"),
        ("report .", "holds no study"),
        ("reproduce theorem-1", "a claim must be one of sets-theorem-1"),
        ("dimensions balls", "hypotheses must be one of"),
        ("dimensions table.csv --n-items 9", "n_items is 9"),
        ("dimensions star --tree tree.gif", "must be one of .png, .svg, .pdf"),
        ("dance", "No such command"),
    ],
)
def test_a_users_error_is_one_line_and_status_2(words, message, setlearn):
    Path("table.csv").write_text("x,y\n1,a\n0,b\n")
    done = setlearn(*words.split())
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr


@pytest.mark.parametrize(
    ("option", "status", "said"),
    [
        ("--agents=exp4at", 0, ""),
        ("--agents=ppo", 2, 'pip install ".[rl]"'),
        ("--scheduler=tcp://127.0.0.1:1", 2, 'pip install ".[dask]"'),
    ],
)
def test_without_the_extras(option, status, said, tmp_path):
    code = (
        "import sys; sys.modules.update(dict.fromkeys("
        "['torch', 'stable_baselines3', 'sb3_contrib', 'distributed']));"
        "from setlearn_agents.cli import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", code, "compare", APPLES, "--seeds=2", option]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status
    assert said in done.stderr
    assert done.stderr.count("\n") == 1


def test_list_names_everything(setlearn):
    output = setlearn("list").stdout
    assert all(name in output for name in (*AGENTS, *FAMILIES, SETS, APPLES, "phishing", "dqn"))


@pytest.mark.parametrize(
    "command",
    ["", "compare", "run", "report", "train", "pretrain", "reproduce", "dimensions", "list"],
)
def test_help(command, setlearn):
    done = setlearn(*command.split(), "--help")
    assert (done.returncode, done.stdout.split()[:2]) == (0, ["Usage:", "setlearn"])


def test_dimensions_of_a_family(setlearn):
    done = setlearn(
        "dimensions",
        "thresholds",
        "--n-items",
        15,
        "--horizon",
        100,
        "--tree",
        "t.svg",
        "--width",
        2,
    )
    values = [
        line_of(done.stdout, name)[1] for name in ("VC", "Littlestone", "Apple Littlestone, AL_2")
    ]
    assert values == ["1", "4", "5"]
    assert "linear" in done.stdout
    assert re.search(r"Theorem 16\s+49.95", done.stdout)  # 3 sqrt(100 ln 16)
    assert "a shattered tree of width 2 and depth 5" in Path("t.svg").read_text()


@pytest.mark.parametrize(
    ("spec", "regime"),
    [("cosparse:2", "constant"), ("sparse:2", "square root"), ("powerset", "linear")],
)
def test_the_regime_of_a_huge_family(spec, regime, setlearn):
    done = setlearn("dimensions", spec, "--n-items", 100_000)
    assert (done.returncode, f"grows: {regime}" in done.stdout) == (0, True)


def test_dimensions_rounds_the_bracket_outwards(setlearn):
    shown = setlearn("dimensions", "thresholds", "--n-items", 16, "--horizon", 50).stdout
    assert shown.splitlines()[-1].split()[-5:] == ["minimax,", "randomized", "6.57", "to", "8.93"]


def test_dimensions_of_a_file(setlearn):
    Path("class.csv").write_text("a;b;c\n1;0;0\n0;1;0\n0;0;1\n")
    assert line_of(setlearn("dimensions", "class.csv").stdout, "Apple Littlestone, AL_1")[1] == "2"


def test_past_the_budget_dimensions_shows_what_it_found(setlearn):
    done = setlearn("dimensions", "intervals", "--n-items", 100_000)
    assert (done.returncode, line_of(done.stdout, "Littlestone")[1]) == (2, "2 to 32")
    assert "the Littlestone dimension is between 2 and 32" in done.stderr


def test_claims_have_their_expected_verdicts_and_fail_their_controls(setlearn):
    """.ci/run gives the same command every claim."""
    verdicts = {"apple-proposition-20": "fails as printed", "sets-thinned-hedge": "holds"}
    done = setlearn("reproduce", *verdicts, "--quick", "--controls", "--out", "claims")
    assert done.returncode == 0, done.stdout
    claims = pd.read_csv("claims/claims.csv").set_index("claim")
    assert claims["verdict"].to_dict() == verdicts
    assert claims[["bound", "measured", "low", "high", "statement"]].notna().all(axis=None)
    assert all(Path(f"claims/{name}.png").exists() for name in verdicts)
    controls = pd.read_csv("claims/controls.csv").set_index("claim")
    assert controls["verdict"].to_dict() == dict.fromkeys(verdicts, "fails")


def test_every_claim_has_a_control_and_all_but_the_errata_must_hold():
    assert all(claim.controls for claim in CLAIMS.values())
    errata = {name for name, claim in CLAIMS.items() if claim.expected != "holds"}
    assert errata == {"sets-theorem-5", "sets-remark-1", "apple-proposition-20"}


def test_a_users_claims_run_and_one_without_a_control_is_marked(setlearn):
    Path("my_claims.py").write_text("""
from setlearn_agents.claims import Check, Claim, Control
def bare(lab): yield Check("one", 1, "<=", 2)
def sharp(lab): yield Check("the smaller", lab.part(min)(1, 3), "<=", 2)
def blunt(lab): yield Check("the smaller", lab.part(min)(1, 3), "<=", 4)
def silent(lab): yield from ()
larger = [Control("the larger", swaps={min: max})]
BARE, SILENT = Claim(bare), Claim(silent)
SHARP, BLUNT = Claim(sharp, controls=larger), Claim(blunt, controls=larger)
""")
    done = setlearn("reproduce", "my_claims:BARE", "my_claims:SHARP", "--controls")
    assert (done.returncode, "holds (no control)" in done.stdout) == (0, True)
    assert pd.read_csv("claims/controls.csv").iloc[:, :3].values.tolist() == [
        ["bare", "none", "no control"],
        ["sharp", "the larger", "fails"],
    ]
    assert setlearn("reproduce", "my_claims:BLUNT").returncode == 0
    assert setlearn("reproduce", "my_claims:BLUNT", "--controls").returncode == 1
    assert "must yield one or more Check" in setlearn("reproduce", "my_claims:SILENT").stderr
    assert "a claim must be a name" in setlearn("reproduce", "my_claims:bare").stderr


def test_an_unexpected_verdict_is_status_1(setlearn, monkeypatch):
    def sets_erm(lab):
        """One is at most zero."""
        yield Check("one", 1, "<=", 0)

    monkeypatch.setitem(CLAIMS, "sets-erm", Claim(sets_erm))
    done = setlearn("reproduce", "sets-erm")
    assert (done.returncode, "fails (expected: holds)" in done.stdout) == (1, True)


def test_the_list_has_each_agent_in_one_group(setlearn):
    tables = [table.splitlines() for table in setlearn("list").stdout.strip().split("\n\n")[3:]]
    groups = {head.split("  ")[0]: [row.split()[0] for row in rows] for head, _, *rows in tables}
    assert list(groups) == ["agents to use", "from the papers", "baselines", "counterexamples"]
    listed = [name for names in groups.values() for name in names]
    assert sorted(listed) == sorted([*AGENTS, *OTHER_AGENTS, *ONLINE_RL])
    assert "any-consistent" in groups["counterexamples"]
