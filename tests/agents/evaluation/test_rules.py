import operator
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from setlearn_agents.evaluation.rules import decisions
from setlearn_gym import InputError, LimitError

SIGNS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
BANDS = ["low", "medium", "high"]
JOBS = ["fixed", "free lance", "casual"]
DAYS = [date(2024, 1, 20) + timedelta(days) for days in range(0, 40, 7)]
VALUES = {
    "age": range(0, 121, 10),
    "debt": [-2.5, 0.0, 0.5, 30.0, 1200.0],
    "owner": [False, True],
    "job": JOBS,
    "band": BANDS,
    "day": DAYS,
}


def spelt(rows, name, spell):
    return [None if row[name] is None else spell(row[name]) for row in rows]


def typed_table(rng, rows):
    """The same values in one of the forms that a frame or a file gives them."""
    forms = {
        "age": [(int, "Int8"), (int, "UInt16"), (float, float), ("{} years".format, object)],
        "debt": [(float, "float32"), (float, "Float64"), ("{:,.2f}".format, object)],
        "owner": [(bool, "boolean"), (int, "Int64"), (["no", "Yes"].__getitem__, object)],
        "job": [(str, "category"), (str.upper, object), (" {} ".format, "string")],
        "band": [(str, pd.CategoricalDtype(BANDS, ordered=True))],
        "day": [(str, "datetime64[s]"), (str, object), ("{:%d %b %Y}".format, object)],
    }
    columns = {}
    for name, choices in forms.items():
        spell, kind = pick(rng, choices)
        columns[name] = pd.Series(spelt(rows, name, spell), dtype=kind)
    return pd.DataFrame(columns)


def pick(rng, choices):
    return list(choices)[rng.integers(len(choices))]


def lifted(function, *parts):
    """Of a row: None if any part is None."""

    def value(row):
        values = [part(row) for part in parts]
        return None if None in values else function(*values)

    return value


def random_number(rng, depth):
    if depth == 0:
        name = pick(rng, ["age", "debt"])
        return name, lambda row: row[name]
    text, value = random_number(rng, depth - 1)
    if rng.random() < 0.2:
        return f"abs({text})", lifted(abs, value)
    sign = pick(rng, ARITHMETIC)
    other_text, other = random_number(rng, 0) if rng.random() < 0.5 else ("12", lambda row: 12)
    return f"({text} {sign} {other_text})", lifted(ARITHMETIC[sign], value, other)


def random_test(rng):
    sign = pick(rng, SIGNS)
    holds = SIGNS[sign]
    name = pick(rng, VALUES)
    text, number = random_number(rng, rng.integers(3))
    job, band, day = pick(rng, JOBS), pick(rng, BANDS), pick(rng, DAYS)

    def on(column, function):
        return lifted(function, lambda row: row[column])

    return pick(
        rng,
        [
            (f"{text} {sign} 30", lifted(lambda x: holds(x, 30), number)),
            (f"30 {sign} {text}", lifted(lambda x: holds(30, x), number)),
            (f"0 < {text} <= 60", lifted(lambda x: 0 < x <= 60, number)),
            (f"{text}.between(0.5, 40)", lifted(lambda x: 0.5 <= x <= 40, number)),
            (f"age {sign} debt", lifted(holds, lambda row: row["age"], lambda row: row["debt"])),
            ("debt not in [-2.5, 30]", on("debt", lambda x: x not in (-2.5, 30))),
            ("owner", on("owner", bool)),
            ("owner == False", on("owner", operator.not_)),
            (f"job != '{job.title()}'", on("job", lambda x: x != job)),
            (f"job.isin(['{job}', 'casual'])", on("job", lambda x: x in (job, "casual"))),
            ("job.str.startswith('f')", on("job", lambda x: x.startswith("f"))),
            ("job.str.contains('a')", on("job", lambda x: "a" in x)),
            (
                f"band {sign} '{band}'",
                on("band", lambda x: holds(BANDS.index(x), BANDS.index(band))),
            ),
            (f"day {sign} '{day}'", on("day", lambda x: holds(x, day))),
            (f"day {sign} '{day:%B %d, %Y}'", on("day", lambda x: holds(x, day))),
            (f"{name}.isna()", lambda row: row[name] is None),
            (f"{name}.notna()", lambda row: row[name] is not None),
        ],
    )


def random_rule(rng, depth):
    """An expression, and its twin: a function from a row to True, False or None."""
    if depth == 0:
        return random_test(rng)
    text, left = random_rule(rng, depth - 1)
    if rng.random() < 0.25:
        return f"{pick(rng, ['not ', '~'])}({text})", lifted(operator.not_, left)
    other, right = random_rule(rng, rng.integers(depth))
    word = pick(rng, ["and", "&", "or", "|"])
    settles = word in ("or", "|")

    def value(row):
        sides = [left(row), right(row)]
        if settles in sides:
            return settles
        return None if None in sides else not settles

    return f"({text}) {word} ({other})", value


@pytest.mark.parametrize("seed", range(6))
def test_random_rules_agree_with_a_twin_that_goes_row_by_row(seed):
    rng = np.random.default_rng(seed)
    decided = 0
    for _ in range(60):
        rows = [{name: pick(rng, values) for name, values in VALUES.items()} for _ in range(26)]
        for row, job in zip(rows, JOBS, strict=False):  # a word that no cell holds is refused
            row["job"] = job
        for _ in range(3):
            pick(rng, rows[3:])[pick(rng, VALUES)] = None
        frame = typed_table(rng, rows)
        text, twin = random_rule(rng, rng.integers(4))
        expected = [twin(row) for row in rows]
        if None in expected:
            with pytest.raises(InputError, match=rf"in row {expected.index(None)}\b.*notna"):
                decisions("rule", text, frame)
        else:
            assert decisions("rule", text, frame).tolist() == expected, text
            decided += 1
    assert 15 < decided < 55


def accepts(rule, **columns):
    return decisions("rule", rule, pd.DataFrame(columns)).astype(int).tolist()


@pytest.mark.parametrize(
    ("rule", "cells", "expected"),
    [
        ("not x", [2, 1, 0], [0, 0, 1]),
        ("x > 1 & x < 3 | x == 0", [2, 1, 0], [1, 0, 1]),
        ("x * 12 > 400", np.array([30, 40, 50], "int8"), [0, 1, 1]),
        ("x == 0.1", np.array([0.1, 0.2], "float32"), [1, 0]),
        ("x == 9007199254740993", [2**53, 2**53 + 1], [0, 1]),
        ("x == '02139'", ["02139", "10001"], [1, 0]),
        ("x == '36 months'", ["36 months", "60 months"], [1, 0]),
        ("x > 40", ["36 months", "60 months"], [0, 1]),
        ("x >= '$1,200'", ["$900", "$1,200.00"], [0, 1]),
        ("x < '10%'", ["9.5%", "12%"], [1, 0]),
        ("x in [4, 5]", ["4", "unknown", "1"], [1, 0, 0]),
        ("x != 'unknown' and x > 2", ["4", "unknown", "1"], [1, 0, 0]),
        ("x == '1A'", ["1A", "1B", "1"], [1, 0, 0]),
        ("x == 'NA'", ["NA", "EU"], [1, 0]),
        ("x == ''", ["a", None], [0, 1]),
        ("x <= 'B'", ["A", "b", "C"], [1, 1, 0]),
        ("x.str.contains('a|b', na=False)", ["Ash", "oak", "elm", None], [1, 1, 0, 0]),
        ("x.str.contains('c++')", ["C++", "rust"], [1, 0]),
        ("x.str.contains('(a+)+$')", ["a" * 60 + "!", "a"], [0, 1]),
        ("x >= '2024-10-01'", ["01/10/2024", "30/09/2024"], [1, 0]),
        ("x >= '01/10/2024'", ["01.10.2024", "30.09.2024"], [1, 0]),
        ("x >= '2024-10-01'", ["10/1/24", "9/30/24"], [1, 0]),
        ("x == '2024-03-10'", ["2024-03-10T23:30:00-05:00", "2024-03-11T00:30:00+01:00"], [1, 0]),
        ("x > '2024-03-11 01:00Z'", ["2024-03-10T23:30-05:00", "2024-03-11T00:30+01:00"], [1, 0]),
        ("x == '2024-02'", ["2024-02-29", "2024-03-01"], [1, 0]),
    ],
)
def test_a_rule_means_what_it_says(rule, cells, expected):
    assert accepts(rule, x=cells) == expected


@pytest.mark.parametrize(
    ("rule", "cells", "message"),
    [
        ("x == 'fixd'", ["fixed", "free"], "no cell of 'x' is 'fixd'.*give a function or a column"),
        ("x == 'fixed' or 'free'", ["fixed", "free"], "'free' stands where a column"),
        ("x > 3", ["fixed", "free"], "whose order is not known"),
        ("x >= 'low'", ["low", "high"], "make it an ordered category"),
        ("x + 1 > 3", ["fixed", "free"], "holds text such as 'fixed', not numbers"),
        ("x > 2", ["4", "1", "tbd"], "in row 2, 'x' is 'tbd'"),
        ("x == 'high'", [1, 2], "holds plain numbers"),
        ("not x", [1, 2], "holds 2, which is neither yes nor no"),
        ("x / x > 0", [1, 0], "as 0 / 0 has none"),
        ("x < 0.1", ["9%", "12%"], "write '0.1%' or '10%'"),
        ("x > '05/02/2024'", ["2024-01-01", "2024-03-01"], "the day or the month first"),
        ("x > '2024-02-05'", ["01/02/2024", "03/04/2024"], "the day or the month first"),
        ("x > 2024-02-05", ["2024-01-01", "2024-03-01"], "put a date, a code or a percentage in"),
        ("x > '2024-02-05'", ["2024-02-05 10:00", "2024-03-01 10:00"], "use >= or <"),
        ("x == None", [1, None], "with isna"),
        ("x = 1", [1, 2], "write == for equal"),
        ("x > x.mean()", [1, 2], "give a function for anything else"),
        ("x.__class__", [1, 2], "give a function for anything else"),
        ("x > __import__('os').getpid()", [1, 2], "give a function for anything else"),
        ("x > 10 ** 10 ** 10 - 10 ** 400", [1, 2], "has no value"),
        ("x > 1" + "0" * 400, [1, 2], "too large"),
    ],
)
def test_a_rule_that_leaves_a_doubt_is_refused(rule, cells, message):
    with pytest.raises(InputError, match=message) as caught:
        accepts(rule, x=cells)
    assert "\n" not in str(caught.value)


def test_a_word_that_no_cell_holds_can_be_allowed():
    frame = pd.DataFrame({"job": ["fixed", "free"]})
    assert decisions("rule", "job != 'casual'", frame, any_word=True).all()


@pytest.mark.parametrize(
    "rule",
    [
        "x > 1 or " * 20_000 + "x > 1",
        "x > 1 or " * 2_000 + "x > 1",
        "x" + " + 1" * 300 + " > 1",
        "x" + " + 1" * 20_000 + " > 1",
        "(" * 5_000 + "x" + ")" * 5_000,
        "not " * 20_000 + "x",
        "-" * 90_000 + "x > 1",
    ],
    ids=range(7),
)
def test_a_very_long_or_deep_expression_is_refused_in_a_short_line(rule):
    with pytest.raises((InputError, LimitError), match=r"limit|nested") as caught:
        accepts(rule, x=[0, 1])
    assert len(str(caught.value)) < 300


def test_a_long_list_and_many_terms_are_within_the_limits():
    assert accepts(f"x in {list(range(1, 10_000))}", x=[0, 1]) == [0, 1]
    assert accepts(" or ".join(f"x == {n}" for n in range(1, 1_000)), x=[0, 1]) == [0, 1]
    assert accepts("x" + " + 1" * 190 + " > 190", x=[0, 1]) == [0, 1]
