from pathlib import Path

import pandas as pd
import pytest

from setlearn_agents.study import open_study
from setlearn_gym import APPLES, USERS, TableWarning

LOANS = pd.DataFrame({"id": range(100, 130), "income": [1, 9, 4] * 10, "paid": [0, 1, 1] * 10})
LOANS.loc[:1, "paid"] = [1, 0]  # or the income would give the label away
QUICK = ("--agents", "always-1", "--seeds", 1)


@pytest.fixture
def files(setlearn):
    LOANS.to_csv("bare.txt", sep=":", header=False, index=False)
    LOANS.to_csv("loans.csv", index=False)
    with pd.ExcelWriter("loans.xlsx") as book:
        LOANS[:6].to_excel(book, sheet_name="sample", index=False)
        LOANS.to_excel(book, sheet_name="2025", index=False)


@pytest.mark.parametrize(
    "options",
    [
        "--data bare.txt --label 3 --no-header --separator : --history bare.txt",
        "--data loans.xlsx --label paid --sheet 2025 --history loans.csv",
    ],
)
def test_compare_takes_the_layout_of_a_file(options, setlearn, files):
    done = setlearn("compare", APPLES, *options.split(), *QUICK)
    assert (done.returncode, "30 rows, 20 positive" in done.stdout) == (0, True), done.stderr


@pytest.mark.parametrize(
    "options",
    [
        'data = "bare.txt"\nlabel = 3\nheader = false\nseparator = ":"',
        'data = "loans.xlsx"\nlabel = "paid"\nsheet = 2025',
    ],
)
def test_a_study_file_takes_them_too(options, setlearn, files):
    Path("study.toml").write_text(
        f'seeds = 1\nagents = ["always-1"]\n[[environments]]\nid = "{APPLES}"\n{options}'
    )
    done = setlearn("run", "study.toml")
    assert (done.returncode, "30 rows, 20 positive" in done.stdout) == (0, True), done.stderr


def test_pairs_take_them_too(setlearn):
    Path("pairs.txt").write_text("al:tea\nbo:rum\nbo:gin\n")
    options = ("--set", "users=pairs.txt", "--no-header", "--separator", ":", "--seeds", 1)
    done = setlearn("compare", USERS, *options, "--agents", "everything")
    assert (done.returncode, "3 items for each of 2" in done.stdout) == (0, True), done.stderr


def test_a_screener_takes_them_on_every_file(setlearn, files):
    bare = ("--no-header", "--separator", ":")
    setlearn("screen", "start", "a.db", "bare.txt", "--id", 1, "--label", 3, *bare)
    Path("new.txt").write_text("1:9:\n2:1:\n")
    decided = setlearn("screen", "decide", "a.db", "new.txt", *bare).stdout.splitlines()
    assert [line.split(",")[:2] for line in decided[1:]] == [["1", "True"], ["2", "False"]]
    Path("new.txt").write_text("1:9:1\n")
    assert "New outcomes: 1." in setlearn("screen", "record", "a.db", "new.txt", *bare).stdout


def test_a_row_of_totals_is_no_case_for_a_screener(setlearn, files):
    Path("loans.csv").write_text(Path("loans.csv").read_text() + "Total,140,20\n")
    started = setlearn("screen", "start", "a.db", "loans.csv", "--id", "id", "--label", "paid")
    assert "1 row of totals is left out (row 32)" in started.stdout
    Path("new.csv").write_text("id,income\na,9\nb,9\nid,income\nc,9\nTotal,27\n")
    with pytest.warns(TableWarning, match="left out"):
        decided = setlearn("screen", "decide", "a.db", "new.csv").stdout.splitlines()
    assert [line.split(",")[0] for line in decided] == ["id", "a", "b", "c"]
    Path("new.csv").write_text("id,paid\na,1\nb,1\nc,1\nTotal,3\n")
    with pytest.warns(TableWarning, match="of totals"):
        assert "New outcomes: 3." in setlearn("screen", "record", "a.db", "new.csv").stdout


def test_an_environments_own_types_are_not_taken_for_those_of_columns(setlearn):
    words = "--set users=6 --set types=2 --horizon 5 --agents everything --seeds 1"
    assert setlearn("compare", USERS, *words.split()).returncode == 0
    assert open_study("results").sections[0].environment.arguments["types"] == 2
