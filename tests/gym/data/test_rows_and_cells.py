"""Which rows are cases and what their cells mean, the same at the first read and in `encode`."""

import re
import warnings

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from setlearn_gym import InputError, TableWarning, read_table
from setlearn_gym.data.files import read_rows

HEADER = "town,kilos,price,sold\n"
ROWS = ["Bonn,2,10,1\n", "Ulm,7,20,0\n", "Ulm,1,30,1\n", "Bonn,4,15,0\n", "Bonn,3,5,1\n"]
BODY = "".join(ROWS)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("meanings") / "a.csv"


@pytest.fixture(scope="module")
def read(path):
    def read(text, **options):
        path.write_text(text, encoding="utf-8")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", TableWarning)
            return read_table(path, "sold", **options)

    return read


def column(name, cells):
    rows = (f"{cell};{row % 3};{row % 2}\n" for row, cell in enumerate(cells))
    return f"{name};other;sold\n{''.join(rows)}"


@pytest.mark.parametrize(
    ("after", "said"),
    [
        ("Total,17,80,3\n" + BODY, "1 row of totals is left out (row 7)"),
        (BODY + "GRAND TOTAL:,34,160,6\n", "1 row of totals is left out (row 12)"),
        (BODY + ",34,160,6\n", "1 row of totals"),
        (BODY + ",34,160,Total\n", "1 row of totals"),
        (BODY + "Average,3.4,16,0.6\n", "1 row of totals"),
        (BODY + "Summe,34,160,\n\n", "1 row of totals"),
        (
            f"Subtotal,17,80,3\n{BODY}Subtotal,17,80,3\n",
            "2 rows of totals are left out (rows 7, 13)",
        ),
        (HEADER + BODY, "1 row that repeats the header is left out (row 7)"),
        (HEADER.upper() + BODY + HEADER, "2 rows that repeat the header are left out (rows 7, 13)"),
        (BODY + "Source: the market\n", "1 row without a label is left out (row 12)"),
    ],
)
def test_a_row_that_is_no_case_is_left_out_with_its_reason(after, said, read):
    table = read(HEADER + BODY + after, positive=1)
    assert table.features[:, 2].tolist() == [2, 7, 1, 4, 3] * 2
    assert table.labels.tolist() == [1, 0, 1, 0, 1] * 2
    assert said in table.describe()


def test_a_note_under_a_first_column_of_labels_is_no_label(read):
    table = read("sold,kilos\n" + "good,1\nbad,2\n" * 2 + "Source: us\n", positive="good")
    assert table.warnings == ("1 row with a note in place of the label is left out (row 6)",)


def test_a_category_called_total_is_a_case(read):
    table = read(HEADER + BODY + "Total,6,12,1\n")
    assert (len(table), table.warnings) == (6, ())


def test_a_history_leaves_out_the_same_rows(read, path):
    table = read(HEADER + BODY)
    path.write_text(HEADER + BODY + HEADER + "Total,17,80,3\n")
    with pytest.warns(TableWarning) as caught:
        env = gym.make("AppleTasting-v0", data=table, history=read_rows(path, like=table.reader))
    assert (len(caught), env.unwrapped.task.history.labels.tolist()) == (2, [1, 0, 1, 0, 1])


@pytest.mark.parametrize("closing", ['Ulm"', '"Ulm', '"Ulm"'])
def test_a_stray_quotation_mark_swallows_no_rows(closing, read):
    with pytest.raises(InputError, match="quotation mark"):
        read(HEADER + BODY + '"' + BODY + f"{closing},5,5,1\n" + BODY)


def test_a_cell_may_hold_a_line_break(read):
    assert len(read(HEADER + BODY + '"Bonn,\nby the Rhine",5,5,1\n')) == 6


@pytest.mark.parametrize(("positive", "labels"), [(None, [1, 0, 0]), ("-", [0, 1, 1])])
def test_plus_and_minus_are_labels(positive, labels, read):
    assert read("x,sold\n1,+\n2,-\n3,-\n", positive=positive).labels.tolist() == labels


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["800", "1.5k", "2M", "3 bn"], [800, 1500, 2e6, 3e9]),
        (["$800", "$1.5K", "$2m", "($3)"], [800, 1500, 2e6, -3]),
        (["5m", "7m", "2m", "9m"], [5, 7, 2, 9]),
        (["1", "####", "5", "#DIV/0!"], [1, 3, 5, 3]),
        (["TRUE", "false", "True", "FALSE"], [1, 0, 1, 0]),
    ],
)
def test_numbers_as_they_are_typed(cells, numbers, read):
    assert read(column("x", cells)).features[:, 0].tolist() == numbers


@pytest.mark.parametrize(
    ("name", "cells", "levels"),
    [
        ("zip", ["94110", "10001", "94110"], ["10001", "94110"]),
        ("Post Code", ["8001", "3000", "8001"], ["3000", "8001"]),
        ("area", ["01067", "10115", "01067"], ["01067", "10115"]),
        ("area", ["945xx", "100xx", "945XX"], ["100xx", "945xx"]),
        ("market", ["EU", "NA", "APAC"], ["apac", "eu", "na"]),
        ("market", ["Europe", "NA", "Asia"], ["asia", "europe", "(empty)"]),
        ("coating", ["None", "wax", "None"], ["none", "wax"]),
        ("rhesus", ["+", "-", "+"], ["+", "-"]),
    ],
)
def test_codes_and_words_that_look_like_something_else(name, cells, levels, read):
    table = read(column(name, cells))
    assert table.feature_names[:-1] == tuple(f"{name}={level}" for level in levels)
    assert ("codes, not amounts" in table.describe()) == cells[0].isdecimal()


@pytest.mark.parametrize(
    "spelling", ["Mar-2{}", "202{}-03", "March 202{}", "03/202{}", "202{} Q1", "1{}-Dec"]
)
def test_months_are_dates(spelling, read):
    table = read(column("issued", map(spelling.format, range(4))))
    assert table.feature_names == ("other",)
    assert "issued (dates" in table.describe()


def test_a_stored_index_is_named(read):
    table = read(pd.DataFrame({"x": [5, 3, 4], "sold": [1, 0, 1]}, [7, 2, 9]).to_csv())
    assert (table.feature_names, "(a stored index)" in table.describe()) == (("x",), True)


def test_the_twin_of_a_rare_label_is_refused(read):
    rows = (f"{row % 7},{'gone,1' if row < 3 else 'kept,0'}\n" for row in range(60))
    with pytest.raises(InputError, match="the column 'fate' gives the label away"):
        read("x,fate,sold\n" + "".join(rows))


def test_encode_refuses_a_category_that_pandas_may_have_emptied(read, path):
    table = read(column("coating", ["None", "wax", "None"]))
    with pytest.raises(InputError, match="keep_default_na=False"):
        table.encode(pd.read_csv(path, sep=";"))
    whole = pd.read_csv(path, sep=";", keep_default_na=False)
    assert table.encode(whole) == pytest.approx(table.standardised(np.arange(len(table))))


KINDS = [
    ["1,5", "1.200", "800", "12,25", "", "n/a"],
    ["1,5", "1,200", "3", "-0,25"],
    ["$5", "$7,5k", "($2)", "####", "3"],
    ["12 kg", "7,5 kg", "3", "unknown", "1 kg"],
    ["None", "wax", " WAX", "", "oil."],
    ["EU", "NA", "APAC", ""],
    ["01067", "10115", "99084"],
    ["true", "FALSE", "", "True"],
    ["+", "-", "?"],
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_a_tables_own_rows_encode_as_its_features(read, path, data):
    kinds = data.draw(st.lists(st.sampled_from(KINDS), min_size=1, max_size=3))
    rows = data.draw(st.lists(st.tuples(*map(st.sampled_from, kinds)), min_size=2, max_size=8))
    lines = [";".join([*row, f"{n},5", str(n % 2)]) for n, row in enumerate(rows)]
    table = read("\n".join([";".join([*"abc"[: len(kinds)], "x", "sold"]), *lines]))
    own = table.standardised(range(len(rows)))
    assert table.encode(read_rows(path, like=table.reader)) == pytest.approx(own)
    typed = pd.read_csv(path, sep=";", dtype=str, keep_default_na=False)
    for row in range(len(rows)):
        assert table.encode(typed.iloc[[row]])[0] == pytest.approx(own[row])


OTHERS = [HEADER, "Total,9,9,Total\n", "Ulm,2,2,\n", "Ulm,2,2,NA\n", "A note\n", "NA,NA,NA,NA\n"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*ROWS, *OTHERS, "\n", ",,,\n"]), max_size=12))
def test_rows_read_and_rows_left_out_are_the_files_records(read, more):
    table = read(HEADER + BODY + "".join(more), unlabelled=[""])
    left_out = re.findall(r"warning: (\d+) rows? .* left out", table.describe())
    assert len(table) == len(ROWS) + sum(row in ROWS for row in more)
    assert sum(map(int, left_out)) == sum(row in OTHERS for row in more)
