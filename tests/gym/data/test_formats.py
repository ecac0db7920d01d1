import bz2
import io
import lzma
import zipfile

import pandas as pd
import pytest
import xlwt

from setlearn_gym import InputError, LimitError, read_matrix, read_table
from setlearn_gym.data import frames

pytestmark = pytest.mark.filterwarnings("error::setlearn_gym.TableWarning")

HEADER = "kilos,town,sold\n"
BODY = "2.5,Bonn,1\n7,Ulm,0\n1,Ulm,1\n4,Bonn,0\n3,Bonn,0\n"
CLEAN = HEADER + BODY
FRAME = pd.read_csv(io.StringIO(CLEAN))
ARFF = (
    "% crates, by town\n@RELATION crates\n@attribute 'kilos' integer\n@ATTRIBUTE town {Bonn,Ulm}\n"
    "@attribute sold {0,1}\n\n@data\n"
)


def assert_clean(path, label="sold", **options):
    table = read_table(path, label, **options)
    assert table.features.tolist() == [[2.5, 1, 0], [7, 0, 1], [1, 0, 1], [4, 1, 0], [3, 1, 0]]
    assert table.labels.tolist() == [1, 0, 1, 0, 0]
    return table


@pytest.fixture
def saved(tmp_path):
    def save(contents, name="a.txt"):
        (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return tmp_path / name

    return save


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return packed.getvalue()


def workbook(sheets, **options):
    with pd.ExcelWriter(packed := io.BytesIO(), engine="openpyxl") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False, **options)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("spaces.txt", CLEAN.replace(",", " ")),
        ("aligned.dat", FRAME.to_string(index=False)),
        ("printed.txt", FRAME.to_string()),
        ("numpy.txt", "# " + CLEAN.replace(",", " ")),
        ("write-table.txt", FRAME.to_csv(sep=" ", quoting=2, index_label=False)),
        ("write-table.tsv", FRAME.to_csv(sep="\t", index_label=False)),
        ("write-csv.csv", FRAME.to_csv(quoting=2)),
        ("twice-saved.csv", pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv()),
        ("dense.arff", ARFF + BODY),
        ("marked.ARFF", "\ufeff" + (ARFF + BODY).replace("\n", "\r\n")),
        ("sparse.arff", ARFF + "{0 2.5,2 1}\n{0 7,1 Ulm}\n{0 1,1 Ulm,2 1}\n{0 4}\n{0 3}\n"),
        ("a.zip", zipped({"d/a.csv": CLEAN, "__MACOSX/d/._a.csv": "x", "d/README.txt": "Crates"})),
        ("arff.zip", zipped({"a.arff": ARFF + BODY})),
        ("book.zip", zipped({"a.xlsx": workbook({"a": FRAME})})),
        ("a.csv.bz2", bz2.compress(CLEAN.encode())),
        ("a.csv.xz", lzma.compress(CLEAN.encode())),
        ("index.parquet", FRAME.set_axis([9, 4, 7, 1, 3]).to_parquet()),
        ("label-as-index.parquet", FRAME.set_index("sold").to_parquet()),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_each_format_gives_the_clean_result(name, contents, saved):
    assert_clean(saved(contents, name))


def test_an_old_workbook(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("crates")
    for row, cells in enumerate([FRAME.columns, *FRAME.to_numpy()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(tmp_path / "a.xls")
    assert_clean(tmp_path / "a.xls")


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("a.data", BODY),
        ("a.txt", BODY.replace(",", " ")),
        ("titled.csv", "Crates\n\n" + BODY),
        ("a.xlsx", workbook({"a": FRAME}, header=False)),
    ],
    ids=range(4),
)
def test_a_file_without_a_header_is_read_only_when_that_is_said(name, contents, saved):
    assert assert_clean(saved(contents, name), "3", header=False).feature_names[0] == "1"
    with pytest.raises(InputError, match=r"looks like a case.*--no-header"):
        read_table(saved(contents, name), "1")


def test_a_header_is_not_taken_for_a_case(saved):
    with pytest.raises(InputError, match="row 1 looks like a header"):
        read_table(saved(CLEAN), "3", header=False)


def test_a_header_that_looks_like_a_case_can_be_insisted_on(saved):
    assert_clean(saved("3,Ulm,1\n" + BODY), "1", header=True)


def test_rows_without_a_header_are_encoded_as_pandas_numbers_them(saved):
    table = read_table(saved(BODY), "3", header=False)
    frame = pd.read_csv(saved(BODY), header=None)
    assert table.encode(frame) == pytest.approx(table.standardised(range(5)))


@pytest.mark.parametrize(("separator", "said"), [(":", ":"), ("\t", r"\t"), ("\t", "Tab")])
def test_a_separator_can_be_named(separator, said, saved):
    assert_clean(saved(CLEAN.replace(",", separator)), separator=said)


def test_a_space_in_a_name_is_no_separator(saved):
    with pytest.raises(InputError, match="the columns are 'kilos', 'town', 'sold out'"):
        read_table(saved(CLEAN.replace("sold", "sold out").replace("kilos", " kilos")), "out")


def test_two_sheets_that_name_the_label_need_a_choice(saved):
    glossary = pd.DataFrame({"column": FRAME.columns, "meaning": ["weight", "place", "1 if so"]})
    path = saved(workbook({"glossary": glossary, "Crates": FRAME}), "a.xlsx")
    with pytest.raises(InputError, match=r"could be on 'glossary', 'Crates'.*--sheet"):
        read_table(path, "sold")
    assert "sheet: Crates" in assert_clean(path, sheet="crates").notes
    with pytest.raises(InputError, match="sheet is 'boxes', but it has 'glossary', 'Crates'"):
        read_table(path, "sold", sheet="boxes")


@pytest.mark.parametrize(
    ("name", "contents", "options", "message"),
    [
        ("a.txt", "1 1:0.5 3:2\n-1 2:1\n", {}, "LIBSVM"),
        ("a.txt", "+1 qid:3 1:0.5\n-1 qid:3 2:1e-3\n", {"header": False}, "LIBSVM"),
        ("a.zip", zipped({"a.csv": CLEAN, "b.csv": CLEAN}), {}, "has 'a.csv', 'b.csv'"),
        ("a.zip", zipped({"README": "none"}), {}, "one table, but has none"),
        ("a.zip", zipped({"a.zip": zipped({"a.csv": CLEAN})}), {}, "a.zip is not read"),
        ("a.zip", CLEAN, {}, "not a zip file"),
        ("a.arff", ARFF + "2.5,Graz,1\n", {}, "Graz.*line 8"),
        ("a.txt", "kilos town sold\n2.5 Bonn 1\n7 0\n1 Ulm 1\n", {}, "row 3 has fewer than 3"),
        ("a.csv", CLEAN, {"sheet": "a"}, "sheet does not apply"),
        ("a.arff", ARFF + BODY, {"header": False}, "--no-header does not apply"),
        ("a.csv", CLEAN, {"separator": "::"}, "one character"),
        ("a.csv", CLEAN, {"header": 0}, "True or False"),
    ],
    ids=range(12),
)
def test_a_refusal_names_the_cause(name, contents, options, message, saved):
    with pytest.raises(InputError, match=message):
        read_table(saved(contents, name), "sold", **options)


LONG = pd.DataFrame({"note": [f"{'x' * 200}{row}" for row in range(100)], "sold": [0, 1] * 50})


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("a.zip", zipped({"a.csv": LONG.to_csv()})),
        ("a.csv.xz", lzma.compress((LONG.to_csv() * 20).encode())),
        ("a.xlsx", workbook({"a": LONG})),
        ("a.parquet", LONG.to_parquet()),
    ],
    ids=range(4),
)
def test_the_limit_holds_for_what_a_file_unpacks_to(name, contents, saved, monkeypatch):
    monkeypatch.setattr(frames, "MAX_UNPACKED_BYTES", 15_000)
    assert len(contents) < 15_000
    with pytest.raises(LimitError, match="unpacked size"):
        read_table(saved(contents, name), "sold")


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("a.zip", zipped({"a.csv": CLEAN})),
        ("a.xlsx", workbook({"a": FRAME})),
        ("a.arff", ARFF + BODY),
    ],
    ids=range(3),
)
def test_the_limit_on_cells_holds_in_every_format(name, contents, saved, monkeypatch):
    monkeypatch.setattr(frames, "MAX_TABLE_CELLS", 14)
    monkeypatch.setattr(pd, "DataFrame", None)
    monkeypatch.setattr(pd, "read_csv", None)
    with pytest.raises(LimitError, match="rows x columns"):
        read_table(saved(contents, name), "sold")


@pytest.mark.parametrize("members", [[[0, 1, 1], [1, 0, 0]], [[1, 1, 0]]])
def test_the_index_of_a_short_class_is_no_item(members, saved):
    assert read_matrix(saved(pd.DataFrame(members).to_csv())).tolist() == members
