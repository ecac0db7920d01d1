"""Every label is positive, negative or unlabelled, or else the table is refused."""

import numpy as np
import pandas as pd
import pytest

from setlearn_gym import InputError, Table, read_table

pytestmark = pytest.mark.filterwarnings("ignore::setlearn_gym.TableWarning")
LOANS = ["repaid", "Default", "repaid early", "open"]


def labels(cells, **options):
    frame = pd.DataFrame({"x": np.arange(len(cells)) % 3, "z": 1, "y": cells})
    return Table.from_frame(frame, "y", **options).labels.astype(int).tolist()


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (LOANS, {"positive": "repaid", "negative": "*"}, [1, 0, 0, 0]),
        (LOANS, {"positive": ["repaid", "REPAID EARLY"], "unlabelled": "open"}, [1, 0, 1]),
        (LOANS, {"positive": "repaid, repaid early", "negative": "open,default"}, [1, 0, 1, 0]),
        (LOANS[:2], {"negative": "default"}, [1, 0]),
        (["yes, paid", "no"], {"positive": "Yes, paid"}, [1, 0]),
        (["yes", "N", "late", "y"], {"negative": "late"}, [1, 0, 0, 1]),
        ([1, 0, "late"], {"positive": [0, "late"]}, [0, 1, 1]),
        ([1, 0, -1], {"positive": 1, "negative": [0, -1]}, [1, 0, 0]),
        ([1, 0, -1], {"positive": [0, 1]}, [1, 1, 0]),
        (list("tyab"), {"positive": "t", "negative": "*"}, [1, 0, 0, 0]),
        (["yes", "no"], {"negative": "yes"}, [0, 1]),
        (["+", "-", "x"], {"negative": "x"}, [1, 0, 0]),
        ([1, 2], {"positive": 1}, [1, 0]),
    ],
)
def test_named_labels_are_read_so(cells, options, expected):
    assert labels(cells, **options) == expected


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (LOANS, {"positive": "repaid"}, "'default', 'open', 'repaid early', which could be good"),
        (LOANS, {"positive": "repaid", "negative": ["default", "open"]}, "holds 'repaid early',"),
        (LOANS[:2], {"positive": "repaid", "negative": "defualt"}, "holds 'default', which"),
        ([1, 0, -1], {"positive": 1}, r"'-1', '0', which could be .* --negative"),
        (["yes", "no", "open"], {"positive": "yes"}, "'open', which could be"),
        (LOANS, {"positive": ["repaid", "repaid erly"], "negative": "*"}, "names 'repaid erly'"),
        (LOANS, {"negative": "*"}, "say which one counts as 1"),
        (LOANS, {"positive": "open", "negative": "Open"}, "both positive and negative"),
    ],
)
def test_a_label_in_doubt_is_refused(cells, options, message):
    with pytest.raises(InputError, match=message):
        labels(cells, **options)


def test_two_rows_in_a_hundred_may_lack_a_label_and_more_only_if_the_user_says_so():
    assert len(labels([None] * 10 + [0, 1] * 245)) == 490
    log = [None] * 6 + ["NA"] * 5 + [0, 1] * 244 + ["declined"]
    with pytest.raises(InputError, match=r'11 of 500 rows have no .* evaluate.* --unlabelled ""'):
        labels(log, unlabelled="declined")
    assert len(labels(log, unlabelled=["declined", ""])) == 488


def test_notes_under_a_short_table_are_not_refused_cases(tmp_path):
    notes = "Source: the bank\nPrinted in May\nPage 1\n"
    (path := tmp_path / "t.csv").write_text("a,b,y\n" + "1,2,0\n3,1,1\n2,2,1\n" + notes)
    assert len(read_table(path, "y")) == 3


def test_the_command_takes_lists_and_the_empty_cell(setlearn):
    frame = pd.DataFrame({"x": range(15), "z": 1, "y": [*LOANS, None] * 3})
    frame.to_csv("log.csv", index=False)
    words = [
        "compare",
        "AppleTasting-v0",
        "--data",
        "log.csv",
        "--label",
        "y",
        "--agents",
        "always-1",
        "--seeds",
        "1",
    ]
    words += ["--positive", "repaid,repaid early", "--negative", "default", "--unlabelled", "open"]
    assert "3 of 15 rows have no label" in setlearn(*words).stderr
    assert "9 rows, 6 positive" in setlearn(*words, "--unlabelled", "").stdout
