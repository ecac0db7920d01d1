import gzip
import io

import pandas as pd
import pytest

from setlearn_gym import InputError, LimitError, TableWarning, read_matrix, read_table
from setlearn_gym.data import frames

pytestmark = pytest.mark.filterwarnings("error::setlearn_gym.TableWarning")

CLEAN = "income,town,status\n1200.5,Köln,good\n,Bonn,bad\n800,Köln,bad\n3000,Bonn,good\n"
FEATURES = [[1200.5, 0, 0, 1], [1200.5, 1, 1, 0], [800, 0, 0, 1], [3000, 0, 1, 0]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "decimal commas": GERMAN,
    "quoted decimal commas": CLEAN.replace("1200.5", '"1200,5"'),
    "thousands points": GERMAN.replace("1200", "1.200").replace("3000", "3.000"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"').replace("3000", '"3,000"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "byte-order mark and quotes": '\ufeff"income"' + CLEAN.removeprefix("income"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("bad\n", "bad\n\n,,\n  \n"),
    "a title": "Loans, by status\n\n" + CLEAN,
    "a padded title": "status;;\nExported 1.2.2026;;\n" + GERMAN,
    "a separator line": "sep=;\n" + GERMAN,
    "header case": CLEAN.replace("income,town,status", "INCOME, Town , STATUS"),
    "value case and spaces": CLEAN.replace("Köln,good", " KÖLN , Good ", 1),
    "decomposed accents": CLEAN.replace("ö", "o\u0308", 1),
    "a trailing separator": CLEAN.replace("\n", ",\n"),
    "a trailing separator but in the header": CLEAN.replace("d\n", "d,\n"),
    "NA for empty": CLEAN.replace("\n,", "\nNA,"),
    "no last line end": CLEAN.rstrip(),
}


def assert_clean(path, **options):
    table = read_table(path, label="status", positive="good", **options)
    assert (table.features.tolist(), table.labels.tolist()) == (FEATURES, [1, 0, 0, 1])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["loans.csv", "my loans.TSV.gz"])
def test_each_form_gives_the_clean_result(form, name, tmp_path):
    contents = FORMS[form].encode()
    (tmp_path / name).write_bytes(gzip.compress(contents) if name.endswith("gz") else contents)
    assert_clean(tmp_path / name)


def test_parquet(tmp_path):
    pd.read_csv(io.StringIO(CLEAN)).to_parquet(tmp_path / "loans.parquet")
    assert_clean(tmp_path / "loans.parquet")


def test_a_workbook_with_notes_first_a_title_and_an_offset(tmp_path):
    with pd.ExcelWriter(tmp_path / "loans.xlsx") as book:
        pd.DataFrame({"About": ["loans"]}).to_excel(book, sheet_name="notes", index=False)
        pd.read_csv(io.StringIO(CLEAN)).to_excel(
            book, sheet_name="data", index=False, startrow=3, startcol=1
        )
        book.sheets["data"]["A1"] = "Loans of the year"
    assert_clean(tmp_path / "loans.xlsx")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_an_option_that_the_error_names(encoding, tmp_path):
    (tmp_path / "loans.csv").write_bytes(CLEAN.encode(encoding))
    with pytest.raises(InputError, match="is not utf-8 text; name its encoding with --encoding"):
        assert_clean(tmp_path / "loans.csv")
    assert_clean(tmp_path / "loans.csv", encoding=encoding)


@pytest.mark.parametrize("separator", ";\t")
def test_an_ambiguous_mark_is_an_option_that_the_error_names(separator, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("x;y\n1.200;1\n800;0\n".replace(";", separator))
    with pytest.raises(InputError, match=r"'1\.200' could be 1\.2 or 1200.*--decimal"):
        read_table(path, "y")
    assert read_table(path, "y", decimal=",").features.tolist() == [[1200], [800]]
    assert read_table(path, "y", decimal=".").features.tolist() == [[1.2], [800]]


def test_a_row_without_a_label_is_named_as_a_spreadsheet_counts_it(tmp_path):
    (tmp_path / "a.csv").write_text(f"Title\n\n{CLEAN}\n5,Bonn,\n", encoding="utf-8")
    with pytest.warns(TableWarning, match=r"a\.csv: 1 row without a label .* \(row 9\)"):
        assert_clean(tmp_path / "a.csv")


def test_a_stray_word_far_down_a_long_column_is_found(tmp_path):
    rows = [f"{i % 997}.5,{i % 2}" for i in range(300_000)] + ["oops,1"]
    (tmp_path / "a.csv").write_text("\n".join(["x,y", *rows]))
    with pytest.warns(TableWarning, match="'oops' counts as empty"):
        assert read_table(tmp_path / "a.csv", "y").feature_names == ("x", "x=(empty)")


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a.csv", "", "the file is empty"),
        ("a.csv", "x,status\n", "no rows"),
        ("a.csv", "x;state\n1;1\n", "label is 'status', but the columns are 'x', 'state'"),
        ("a.csv", "status,x,status\n1,1,1\n", "2 columns have that name"),
        ("a.csv", "x,status\n1,0\n2,5,1\n", "row 3 has more cells than the header's 2"),
        ("a.csv", "x,status\n1,5,0\n2,5,1\n", "row 2 has more cells"),
        ("a.csv", 'x,status\n"1,0\n2,1\n', "quotation mark"),
        ("a.csv.gz", "x,status\n", "cannot read"),
        ("a.parquet", "x,status\n", "cannot read"),
        ("a.xlsx", "x,status\n", "cannot read"),
        ("a.xls", "", "cannot read the workbook"),
        ("missing.csv", None, "No such file"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(name, contents, message, tmp_path):
    if contents is not None:
        (tmp_path / name).write_text(contents)
    with pytest.raises(InputError, match=message) as caught:
        read_table(tmp_path / name, "status")
    assert name in str(caught.value)


def test_a_file_past_the_limit_is_refused_before_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "MAX_TABLE_CELLS", 5000)
    monkeypatch.setattr(pd, "read_csv", None)
    (tmp_path / "a.csv").write_text("x,y\n" + "1,0\n" * 3000)
    with pytest.raises(LimitError, match="rows x columns is 6,000, past the limit of 5,000"):
        read_table(tmp_path / "a.csv", "y")


ROWS = "0,1,1\n1,0,0\n0,0,1\n"


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        ROWS.replace(",", ";"),
        ROWS.replace(",", "\t"),
        ROWS.replace(",", " "),
        ROWS.replace("1", "1.000e+00"),
        ROWS.replace("1", "TRUE").replace("0", "false"),
        "\ufeff" + ROWS.replace("\n", ",\r\n\r\n"),
        "My class\n\na,b,c\n" + ROWS,
        "x,y,z\n" + ROWS,
        "0,1,2\n" + ROWS,
        ",0,1,2\n0,0,1,1\n1,1,0,0\n2,0,0,1\n",
        "name,a,b,c,note\nh1,0,1,1,\nh2,1,0,0,checked\nh3,0,0,1,\n",
    ],
)
def test_each_form_of_a_class_gives_the_clean_matrix(text, tmp_path):
    (tmp_path / "class.csv").write_bytes(text.encode())
    assert read_matrix(tmp_path / "class.csv").tolist() == [[0, 1, 1], [1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,2,1\n1,0,0\n", "row 1, column 2 is '2', not 0 or 1"),
        ("0,l,1\n1,0,0\n", "row 1, column 2 is 'l'"),
        (",1,1\n1,0,0\n", "row 1, column 1 is ''"),
        ("0,1,1\n1,0\n", "row 2 does not have 3 items"),
        ("a,b\n", "no row of 0 and 1"),
    ],
)
def test_a_bad_class_file_names_the_cell(text, message, tmp_path):
    (tmp_path / "class.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_matrix(tmp_path / "class.csv")
