"""What a user can declare of a table, and where the reader asks for that."""

import csv
import pickle
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from setlearn_gym import InputError, Table, TableWarning, read_table

pytestmark = pytest.mark.filterwarnings("error::setlearn_gym.TableWarning")
LOG = pd.DataFrame({"income": [5, 1, 7, 2, 9, 3], "status": ["good", "Declined", "bad"] * 2})
CASES = [[20 + row % 7, row % 5, row % 2] for row in range(40)]
NAMES = ["income", "debt", "paid"]


def column(cells, **options):
    frame = pd.DataFrame({"x": cells, "y": np.arange(len(cells)) // 7 % 2})
    return Table.from_frame(frame, "y", **options)


@pytest.mark.parametrize("unlabelled", ["declined", ["DECLINED ", "withdrawn"]])
def test_unlabelled_rows_are_left_out_and_the_answer_is_said_not_to_cover_them(unlabelled):
    with pytest.warns(TableWarning):
        table = Table.from_frame(LOG, "status", "good", unlabelled=unlabelled)
    assert (table.features[:, 0].tolist(), table.labels.tolist()) == ([5, 7, 2, 3], [1, 0, 1, 0])
    rows, scope = table.warnings
    assert rows == "2 rows without a label are left out (rows 1, 4)"
    assert "says nothing of refused" in scope
    assert "setlearn evaluate" in scope
    assert table.reader.labels(LOG)[1].tolist() == [1, 0, 1] * 2


def test_an_unlabelled_number_leaves_the_usual_spellings():
    with pytest.warns(TableWarning):
        table = Table.from_frame(LOG.assign(status=[1, -1, 0] * 2), "status", unlabelled=[-1])
    assert table.labels.tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unlabelled": ["Good"]}, "'good' is both positive and unlabelled"),
        ({"types": {"incme": "number"}}, "a column of types is 'incme', but the columns are"),
        ({"types": {"income": "float"}}, "the type of 'income' must be .*number.*category.*text"),
        ({"types": {"status": "text"}}, "types names 'status', but that is the label"),
        ({"types": ["income"]}, "types must be a type for each"),
        ({"types": {"income": "text"}}, "'income' has too little text"),
    ],
)
def test_a_bad_declaration_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Table.from_frame(LOG, "status", "good", negative="*", **options)


def test_a_type_replaces_each_guess():
    stages = ["1B", "2B", "3B"] * 10
    assert column(stages, types={"X": "category"}).feature_names == ("x=1b", "x=2b", "x=3b")
    assert column(stages, types={"x": "number"}).features[:3, 0].tolist() == [1e9, 2e9, 3e9]
    assert column([3, 1, 2] * 10, types={"x": "category"}).feature_names == ("x=1", "x=2", "x=3")
    codes = ["01234", "94110", "10001"] * 10
    assert column(codes, types={"x": "number"}).features[:2, 0].tolist() == [1234, 94110]
    names = [f"name {number}" for number in range(30)]
    assert len(column(names, types={"x": "category"}).feature_names) == 30
    with pytest.raises(InputError, match="'x' should hold numbers, but has 'name 0'"):
        column(names, types={"x": "number"})


def test_a_declared_category_stays_as_it_was_typed(tmp_path):
    (path := tmp_path / "t.csv").write_text("version,y\n" + "1.1,0\n1.10,1\n1.10,0\n1.1,1\n" * 3)
    table = read_table(path, "y", types={"version": "category"})
    assert table.feature_names == ("version=1.1", "version=1.10")


@pytest.mark.parametrize("cells", ["1 1B 2 2B", "1 1A 2A 3A", "1 2 3 1K 2K", "6M 12M 1 2"])
def test_a_letter_that_could_be_part_of_a_name_is_refused(cells):
    with pytest.raises(InputError, match=r"amount or a name; give --types x=number .* x=category"):
        column(cells.split() * 10)


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        ("45K 60K 120K", [45e3]),
        ("800 5K 300K 2M", [800]),
        ("19% 7 25%", [19]),
        ("1A 1B 2A 2B", [1, 0, 0, 0]),
    ],
)
def test_a_suffix_with_one_meaning_needs_no_option(cells, first):
    assert column(cells.split() * 10).features[0].tolist() == first


def test_percentages_beside_fractions_are_refused():
    cells = ["19%", "0.19", "7%", "0.25", "25%"] * 6
    with pytest.raises(InputError, match=r"'19%' and '0.25', which seem to be on two scales"):
        column(cells)
    assert column(cells, types={"x": "number"}).features[:2, 0].tolist() == [19, 0.19]


@pytest.mark.parametrize(("then", "now"), [(["10%", "30%"], [0.2]), ([0.1, 0.3], ["20%"])])
def test_new_rows_cannot_change_between_percentages_and_fractions(then, now):
    with pytest.raises(InputError, match=r"percent signs, and a median of .* write it as it was"):
        column(then * 10).encode(pd.DataFrame({"x": now}))
    assert column(["10%", "30%"] * 10).encode(pd.DataFrame({"x": ["30", "0", "10%"]})).tolist() == [
        [1],
        [-2],
        [-1],
    ]


def test_distinct_numbers_that_leave_gaps_are_a_measurement():
    numbers = np.random.default_rng(0).choice(900_000, 60, replace=False) + 100_000
    assert column(numbers).feature_names == column(np.sort(numbers)).feature_names == ("x",)


def messages(count):
    rng = np.random.default_rng(0)
    words = [["prize", "winner", "claim", "cash"], ["lunch", "later", "mother", "home"]]
    good = np.arange(count) % 2
    texts = [" ".join(rng.choice([*words[kind], "the", "your"], 7)) for kind in good]
    return pd.DataFrame({"my text": texts, "length": np.arange(count) % 5, "good": good})


def test_free_text_is_left_out_with_the_way_to_use_it():
    repeated = pd.concat([messages(60), messages(60)[:30]])
    with pytest.warns(TableWarning, match="is free text: left out; .* --types 'my text=text'"):
        assert Table.from_frame(repeated, "good").feature_names == ("length",)


def test_text_is_the_svd_of_its_tf_idf():
    texts = ["ab", "ab ab", "Ab cd", "cd", "cd cd cd", None]
    # With its spaces each word has five n-grams, and all have one idf. So two components keep
    # every angle, and a text is (1 + ln count) of each word, scaled to length 1.
    rows = np.array([[1, 0], [1, 0], [0.5**0.5] * 2, [0, 1], [0, 1], [0, 0]])
    frame = pd.DataFrame({"x": texts, "y": [0, 1] * 3})
    features = Table.from_frame(frame, "y", types={"x": "text"}).features
    assert features @ features.T == pytest.approx(rows @ rows.T, abs=1e-6)


def test_text_means_the_same_in_new_rows_in_any_order_and_under_other_labels():
    frame, types = messages(200), {"my text": "text"}
    table = pickle.loads(pickle.dumps(Table.from_frame(frame, "good", types=types)))
    assert len(table.feature_names) == 33
    assert table.encode(frame[5:9]) == pytest.approx(table.standardised(np.arange(5, 9)), abs=1e-5)
    other = Table.from_frame(frame[::-1].assign(good=np.arange(200) // 7 % 2), "good", types=types)
    assert other.features[::-1] == pytest.approx(table.features)


def test_text_without_scikit_learn_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.feature_extraction.text", None)
    with pytest.raises(InputError, match=r"needs scikit-learn: .*setlearn-gym\[text\]"):
        Table.from_frame(messages(20), "good", types={"my text": "text"})


def test_a_frames_attrs_are_the_users(tmp_path):
    frame = pd.DataFrame({"x": ["1,234.5", "2.5"] * 4, "y": [0, 1, 1, 0] * 2})
    frame.attrs = {"title": "Loans", "decimal": "two places", "numbered": True, "sheet": 3}
    frame.to_parquet(path := tmp_path / "t.parquet")
    for table in (Table.from_frame(frame, "y"), read_table(path, "y")):
        assert table.features[:2, 0].tolist() == [1234.5, 2.5]
        assert len(table.notes) == 2


@pytest.mark.parametrize("name", ["t.parquet.gzip", "t.parquet.gz", "part-0000"])
def test_parquet_is_read_under_any_name(tmp_path, name):
    pd.DataFrame(CASES, columns=NAMES).to_parquet(tmp_path / name, compression="gzip")
    assert read_table(tmp_path / name, "paid").features.tolist() == [row[:2] for row in CASES]


def test_a_column_called_par1_is_no_parquet(tmp_path):
    pd.DataFrame(CASES, columns=["PAR1", "PAR2", "y"]).to_csv(tmp_path / "t.csv", index=False)
    assert read_table(tmp_path / "t.csv", "y").feature_names == ("PAR1", "PAR2")


def test_a_long_cell_is_read_and_the_csv_modules_limit_is_left_alone(tmp_path):
    frame = pd.DataFrame(CASES, columns=NAMES).assign(note=["x" * 200_000] + ["fine"] * 39)
    frame.to_csv(tmp_path / "t.csv", index=False)
    before = csv.field_size_limit()
    assert len(read_table(tmp_path / "t.csv", "paid", drop=["note"])) == 40
    assert csv.field_size_limit() == before < 200_000


def saved(path, rows):
    width = max(map(len, rows))
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(row + [None] * (width - len(row)) for row in rows)
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    return path


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("title", [[], [["Loans"], []]])
def test_workings_beside_a_table_are_left_out(tmp_path, name, title):
    rows = [NAMES, *map(list, CASES)]
    workings = [["band", "paid", "bad", "share"], [1, 9, 11, 0.45], ["Total", 9, 11, 0.45]]
    for row, cells in zip(rows[3:], workings, strict=False):
        row += [None, *cells]
    with pytest.warns(TableWarning, match="notes beside the table, in 4 unnamed columns"):
        table = read_table(saved(tmp_path / name, title + rows), "paid")
    assert table.features.tolist() == [row[:2] for row in CASES]


def test_a_column_without_a_heading_that_touches_the_table_is_kept(tmp_path):
    path = saved(tmp_path / "t.xlsx", [NAMES, *([*row, row[0] / 2] for row in CASES)])
    assert read_table(path, "paid").feature_names == ("income", "debt", "unnamed 4")


HEAD = "@relation r\n@attribute a numeric\n@attribute b {'5 %','x\ty'}\n@attribute y {0,1}\n@data\n"
ROWS = "1,'5 %',0\n2,'x\ty',1\n4,'5 %',1\n"


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "1\t'5 %'\t0\n2,\t'x\ty' \t1\n4\t\t'5 %'\t1\n",
        HEAD.replace("te ", "te\t").replace(" n", "\tn").replace("n r", "n\tr") + ROWS,
        HEAD.replace("numeric", "integer % years") + ROWS.replace("0\n", "0 % it's checked\n"),
        HEAD + "{0\t1}\n{0 2,\t1 'x\ty', 2 1}\n{0 4, 2 1}\n",
        HEAD.replace("@data", "@attribute 'the day' date yyyyMMdd\n@data")
        + ROWS.replace("\n", ",20200101\n"),
    ],
)
def test_each_form_of_arff_gives_the_same_table(tmp_path, text):
    (path := tmp_path / "t.arff").write_text(text)
    table = read_table(path, "y")
    assert table.feature_names == ("a", "b=5 %", "b=x y")
    assert table.features.tolist() == [[1, 1, 0], [2, 0, 1], [4, 1, 0]]


@pytest.mark.parametrize("row", ["1,'5 %',0, {5}", "{0 1}, {0.5}"])
def test_a_weight_in_arff_is_refused_by_name(tmp_path, row):
    (path := tmp_path / "t.arff").write_text(f"{HEAD}{row}\n{ROWS}")
    with pytest.raises(InputError, match="line 6 gives its row a weight"):
        read_table(path, "y")
