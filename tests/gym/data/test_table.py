import numpy as np
import pandas as pd
import pytest

from setlearn_gym import InputError, LimitError, Table, TableWarning
from setlearn_gym.data import as_table

pytestmark = pytest.mark.filterwarnings("error::setlearn_gym.TableWarning")
LABELS = np.random.default_rng(1).integers(2, size=200)


def with_labels(labels, **options):
    return Table.from_frame(pd.DataFrame({"x": range(len(labels)), "y": labels}), "y", **options)


def with_column(values, name="x", **options):
    frame = pd.DataFrame(
        {"base": np.arange(len(values)) % 3, name: values, "y": LABELS[: len(values)]}
    )
    return Table.from_frame(frame, "y", **options)


@pytest.mark.parametrize(
    "labels",
    [
        [1, 0, 1],
        [1, -1, 1],
        [1.0, 0.0, 1.0],
        [True, False, True],
        ["+1", "-1", "1.0"],
        [" Yes", "NO ", "y"],
        ["TRUE", "false", "True"],
        pd.Categorical(["yes", "no", "yes"]),
        pd.array([True, False, True], dtype="boolean"),
    ],
)
def test_usual_labels_are_understood(labels):
    assert with_labels(labels).labels.tolist() == [True, False, True]
    assert with_labels(labels, positive=0).labels.tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("labels", "found"),
    [(["good", "bad"], "'bad', 'good'"), ([1, 2], "'1', '2'"), ([-1, 0, 1], "'-1', '0', '1'")],
)
def test_other_labels_ask_for_the_positive_one(labels, found):
    with pytest.raises(InputError, match=f"holds {found}; say which one .* --positive"):
        with_labels(labels)


def test_the_positive_value_matches_in_any_spelling_but_must_be_there():
    assert with_labels(["Good ", "bad", "BAD"], positive="GOOD").labels.tolist() == [1, 0, 0]
    assert with_labels([1, 2, 2], positive="2.0").labels.tolist() == [0, 1, 1]
    with pytest.raises(InputError, match="positive is 'fine', but the label column 'y' holds"):
        with_labels(["good", "bad"], positive="fine")


@pytest.mark.parametrize("gap", [None, np.nan, "", " ", "N/A", "?"])
def test_a_row_without_a_label_is_reported_and_left_out(gap):
    with pytest.warns(TableWarning, match=r"1 row without a label is left out \(row 1\)"):
        table = with_labels(["good", gap, "bad"], positive="good")
    assert (table.features.ravel().tolist(), table.labels.tolist()) == ([0, 2], [True, False])


def test_only_accepted_cases_get_a_warning():
    with pytest.warns(TableWarning, match="every label is 1"):
        with_labels([1, 1])


def test_text_is_one_hot_gaps_are_flagged_and_a_constant_is_zero():
    frame = pd.DataFrame(
        {"n": [1, None, 2, 9], "kind": ["A", " a", None, "b"], "same": 0.1, "y": [0, 1, 0, 1]}
    )
    table = Table.from_frame(frame, "Y")
    assert table.feature_names == ("n", "n=(empty)", "kind=a", "kind=b", "kind=(empty)", "same")
    assert table.features[:, :5].tolist() == [
        [1, 0, 1, 0, 0],
        [2, 1, 1, 0, 0],
        [2, 0, 0, 0, 1],
        [9, 0, 0, 1, 0],
    ]
    assert table.standardised(np.arange(4))[:, [2, 5]].tolist() == [
        [1, 0],
        [1, 0],
        [-1, 0],
        [-1, 0],
    ]
    assert table.describe().splitlines() == [
        "table: 4 rows, 2 positive (50.0%), 6 features",
        "  label: y (1 is '1'; 0 is '0')",
        "  numeric (2): n (1 empty, filled with the median and flagged), same",
        "  categorical (1): kind (2 values, 1 empty and flagged)",
    ]
    assert frame["n"].isna().sum() == 1  # the user's frame is untouched


def test_a_stray_word_leaves_a_numeric_column_numeric_and_is_named():
    values = [str(value / 4) for value in range(199)] + ["unknown"]
    with pytest.warns(
        TableWarning, match="'x' is numeric, so 1 cell with 'unknown' counts as empty"
    ):
        assert with_column(values).feature_names == ("base", "x", "x=(empty)")


def test_a_few_numbers_with_a_word_are_categories_and_say_so():
    with pytest.warns(TableWarning, match=r"mixes numbers with '3\+'"):
        assert with_column(["0", "1", "2", "3+"] * 10).feature_names[1:] == (
            "x=0",
            "x=1",
            "x=2",
            "x=3+",
        )


@pytest.mark.parametrize(
    "cells",
    [
        ["$1,200.50", "-$3", "$40"],
        ["1200.5 kg", "−3 kg", "40kg"],
        ["1.200,5", "(3)", "40"],
        ["1 200,5%", "-3%", "4e1%"],
    ],
)
def test_numbers_are_read_as_people_type_them(cells):
    assert with_column(cells).features[:, 1].tolist() == [1200.5, -3, 40]


@pytest.mark.parametrize("twofold", ["3.000", "3,000"])
def test_a_number_that_could_be_two_is_refused(twofold):
    with pytest.raises(InputError, match=f"'{twofold}' could be .* --decimal"):
        with_column([twofold, "800", "5"])


@pytest.mark.parametrize(
    "spelling", [None, "%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "%b %d, %Y", "%d-%b-%Y %H:%M"]
)
def test_dates_are_left_out_in_any_spelling(spelling):
    dates = pd.Series(pd.date_range("2024-01-01", periods=5).repeat(8))
    table = with_column(dates.dt.strftime(spelling) if spelling else dates)
    assert table.feature_names == ("base",)
    assert "left out (1): x (dates" in table.describe()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("name", [f"case {i}" for i in range(200)]),
        ("customer_id", np.random.default_rng(1).permutation(10**6)[:200]),
        ("number", np.arange(200)),
        ("ref", 5000 + np.random.default_rng(1).permutation(220)[:200]),
    ],
)
def test_an_identifier_or_a_counter_is_left_out(name, values):
    with pytest.warns(TableWarning, match=f"'{name}' (is an identifier|counts the rows): left out"):
        assert with_column(values, name).feature_names == ("base",)


def test_a_declared_counter_is_kept():
    assert with_column(np.arange(200), types={"x": "number"}).feature_names == ("base", "x")


def test_a_counter_is_found_among_the_labelled_rows_of_a_log():
    rows = np.arange(200)
    log = pd.DataFrame({"base": rows % 3, "ref": rows, "y": np.where(rows % 5, np.nan, LABELS)})
    with pytest.warns(TableWarning):
        assert Table.from_frame(log, "y", unlabelled=[""]).feature_names == ("base",)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (LABELS, "number"),
        (np.where(LABELS, "paid", "owing"), "category"),
        (np.where(LABELS, 0, np.linspace(1, 2, 200)), "number"),
        (np.where(LABELS, np.nan, np.linspace(-1, 1, 200)), "number"),
        (np.where(LABELS & (np.arange(200) > 1), 0, np.linspace(1, 2, 200)), "number"),
    ],
)
def test_a_column_that_is_filled_after_the_outcome_is_refused(values, kind):
    with pytest.raises(InputError, match=f"'x' gives the label away.* --drop .* x={kind}"):
        with_column(values)
    assert len(with_column(values, types={"x": kind}).feature_names) > 1
    assert with_column(values, drop="x").feature_names == ("base",)


def test_a_threshold_on_a_measurement_is_a_clean_rule():
    table = with_column(np.linspace(0, 1, 200) - 5 * LABELS)
    assert "x (it alone predicts the label)" in table.describe()


def test_numbers_marked_as_categories_stay_so():
    assert with_column(pd.Categorical([7, 9, 7])).feature_names == ("base", "x=7", "x=9")


def test_rare_categories_share_a_level():
    table = with_column([f"town {i % 150}" for i in range(200)])
    assert (len(table.feature_names), table.feature_names[-1]) == (102, "x=(other)")
    assert (table.features[:, 1:].sum(axis=1) == 1).all()


def test_huge_values_standardise_and_infinite_ones_count_as_empty():
    with pytest.warns(TableWarning, match="1 infinite"):
        table = with_column([1e300, -1e300, np.inf])
    assert table.standardised(np.arange(3))[:, 1] == pytest.approx([1.5**0.5, -(1.5**0.5), 0])


def test_new_rows_are_encoded_as_the_tables_own():
    frame = pd.DataFrame({"n": [1, None, 2, 9], "kind": ["a", "a", None, "b"], "y": [0, 1, 0, 1]})
    table = Table.from_frame(frame, "y")
    assert table.encode(frame[["kind", "n"]]) == pytest.approx(table.standardised(np.arange(4)))
    with pytest.warns(TableWarning, match="new categories, .* 'c' in 'kind'"):
        unseen = table.encode(pd.DataFrame({"N": ["9"], "kind": ["c"]}))[0]
    assert unseen[0] == pytest.approx(table.standardised(3)[0])
    assert (unseen[2:] < 0).all()
    with pytest.raises(InputError, match="'n' is numeric, but holds 'many'"):
        table.encode(pd.DataFrame({"n": ["many"], "kind": ["a"]}))


def test_a_new_row_keeps_the_tables_decimal_mark_unit_and_stray_words():
    cells = [f"{value},125 l" for value in range(1, 30)] + ["3,5 l", "unknown"]
    with pytest.warns(TableWarning, match="'unknown' counts as empty"):
        table = with_column(cells)
    for row in (0, 30):
        alone = pd.DataFrame({"base": [0], "x": [cells[row]]})
        assert table.encode(alone)[0] == pytest.approx(table.standardised(row))
    with pytest.raises(InputError, match="'x' is numeric, but holds '3 kg'"):
        table.encode(pd.DataFrame({"base": [0], "x": ["3 kg"]}))


def test_a_column_of_numbers_comes_back_with_its_gaps_even_if_it_is_dropped():
    frame = pd.DataFrame({"a": [1, None, 3], "b": ["$5", "$6", ""], "c": "x", "y": [0, 1, 0]})
    table = Table.from_frame(frame, "y", drop=["b"])
    assert np.array_equal(table.numbers("A"), [1, np.nan, 3], equal_nan=True)
    assert np.array_equal(table.numbers("b"), [5, 6, np.nan], equal_nan=True)
    assert table.feature_names == ("a", "a=(empty)", "c=x")


def test_what_cannot_be_a_table_is_named():
    frame = pd.DataFrame({"x": [1, 2], "y": [0, 1]})
    for arguments, message in [
        ({"label": "z"}, "label is 'z', but the columns are 'x', 'y'"),
        ({"label": "y", "drop": ["w"]}, "drop is 'w'"),
        ({"label": "y", "drop": "y"}, "drop names the label column"),
        ({"label": "y", "drop": ["X"]}, r"no column but the label .* x \(dropped\)"),
    ]:
        with pytest.raises(InputError, match=message):
            Table.from_frame(frame, **arguments)
    with pytest.raises(LimitError, match="the number of columns is 5,001"):
        Table.from_frame(pd.DataFrame(np.zeros((1, 5001))), 0)


@pytest.mark.parametrize(
    ("name", "shape"), [("phishing", (1250, 9, 548)), ("breast-cancer", (569, 30, 357))]
)
def test_the_bundled_tables(name, shape):
    table = as_table(name)
    assert (*table.features.shape, table.labels.sum()) == shape


def test_a_measurement_that_is_usually_0_for_one_label_is_kept():
    occupied = np.arange(1000) % 2 == 0
    light = np.where(occupied, np.linspace(400, 600, 1000), 0)
    light[1:40:2] = np.linspace(10, 300, 20)  # in 4% of the empty rooms
    table = Table.from_frame(pd.DataFrame({"light": light, "y": occupied}), "y")
    assert list(table.feature_names) == ["light"]
