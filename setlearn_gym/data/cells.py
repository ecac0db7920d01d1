"""What one cell means, however it was typed: a name, a number, a date or nothing."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import date, time
from numbers import Real

from setlearn_gym.errors import InputError

EMPTY_SPELLINGS = (
    *("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "?", "-", ".", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"),
)
_EMPTY = {spelling.casefold() for spelling in EMPTY_SPELLINGS}

_MONTH = (
    r"(?:(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|oct(?:ober)?"
    r"|(?:sept?|nov|dec)(?:ember)?)\.?"
)
_YEAR = r"(?:19|20)\d\d"
_SPAN = rf"(?:{_MONTH}|q[1-4]|w\d\d|m\d\d?)"
_ANY_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/]\d\d?[-/]\d{2,4}",
    r"\d\d?\.\d\d?\.(?:\d\d){1,2}",
    rf"\d\d?\.?[- ]?{_ANY_MONTH}[- ]?\d{{2,4}}",
    rf"{_ANY_MONTH} \d\d?,? \d{{4}}",
)
_MONTHS = (
    rf"{_YEAR}[-/](?:0?[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])[-/]{_YEAR}",
    rf"{_YEAR}[-/ ]?{_SPAN}|{_SPAN}[-/, ]*{_YEAR}",
    rf"{_MONTH}[-/ ']+\d\d?|\d\d?[-/ ]{_MONTH}",
)
_DATE = re.compile(rf"(?:[a-z]+, )?(?:{'|'.join(_DAYS)})(?:[t, ].*)?|{'|'.join(_MONTHS)}")
_POWERS = {"k": 3, "K": 3, "M": 6, "mn": 6, "mio": 6, "B": 9, "bn": 9}
_CODE_NAME = re.compile(
    r"(?i:(.*[ _.-])?((zip|postal|post(?=[ _.-]?code))([ _.-]?code)?\d?|plz|fips"
    r"|(?<!of[ _.-])code))|.*[a-z]Code"
)


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    groups = (
        rf"[1-9]\d{{0,2}}(?:[{thousands} '\u2019]\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+,\d{{3}}"
    )
    return re.compile(
        rf"(?P<sign>[-+(]?)(?P<currency>[$€£¥₹]?) ?(?P<late_sign>-?)(?=[{decimal}]?\d)"
        rf"(?P<whole>{groups}|\d*)(?:[{decimal}](?P<fraction>\d*))?(?P<exponent>e[-+]?\d+)?"
        r"(?: ?(?P<unit>[%$€£¥₹]|°?[^\W\d_]{1,12}))?\)?"
    )


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
OTHER_MARK = {".": ",", ",": "."}


def tidy(cell: object) -> str:
    """A cell's text without stray spaces or control characters."""
    if isinstance(cell, Real) and not isinstance(cell, bool) and float(cell).is_integer():
        return str(int(float(cell)) if isinstance(cell, float) else cell)
    text = unicodedata.normalize("NFKC", str(cell))
    return " ".join(re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b]", "", text).split())


def key(cell: object) -> str:
    """The form in which two spellings of one name are equal; "" for an empty cell, or for "####".

    >>> key(" Married. "), key(12.0), key("N/A")
    ('married', '12', '')
    """
    text = "" if cell is None else tidy(cell).casefold()
    return "" if text in _EMPTY or text.startswith("##") else text.removesuffix(".")


def spelling(cell: object) -> str:
    """A `key` in which 1, 1.0, 1,0 and +1 are equal."""
    for mark in ".,":
        value, unit = quantity(cell, mark)
        if not math.isnan(value) and not unit:
            return key(value)
    return key(cell)


def heading(cell: object) -> str:
    """The form in which two spellings of a column's name are equal."""
    return tidy(cell).casefold()


def listing(words: Iterable[str], most: int = 10) -> str:
    shown = [repr(word) for word in words]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def is_date(cell: object) -> bool:
    return isinstance(cell, date | time) or bool(_DATE.fullmatch(key(cell)))


def quantity(cell: object, decimal: str) -> tuple[float, str]:
    """A cell's number and its unit; NaN if it is no number.

    >>> quantity("1.234,5 kg", decimal=","), quantity("($12.50)", decimal=".")
    ((1234.5, 'kg'), (-12.5, '$'))
    >>> quantity("7.3k", decimal="."), quantity("5m", decimal="."), quantity("$5m", decimal=".")
    ((7300.0, ''), (5.0, 'm'), (5000000.0, '$'))
    """
    if isinstance(cell, Real):
        return float(cell), ""
    found = _NUMBER[decimal].fullmatch(key(cell).replace("−", "-"))
    if not found or set(unit := found["unit"] or "") == {"x"}:  # 945xx is a masked code
        return math.nan, ""
    power = 0
    if unit:  # without a currency, "5m" may be metres and "300 K" kelvin
        typed = tidy(cell).rstrip(".)")[-len(unit) - 1 :]
        if found["currency"]:
            typed = unit.upper()
        elif typed[0] != " ":
            typed = typed[1:]
        power = _POWERS.get(typed) or (_POWERS.get(unit, 0) if unit[1:] else 0)
    whole = re.sub(r"\D", "", found["whole"])
    size = float(f"{whole}.{found['fraction'] or 0}{found['exponent'] or f'e{power}'}")
    negative = found["sign"] in ("-", "(") or found["late_sign"]
    return -size if negative else size, found["currency"] + ("" if power else unit)


def number(cell: object) -> float:
    """A cell's number under either decimal mark, for a first look at a file; or else NaN."""
    value = quantity(cell, ".")[0]
    return quantity(cell, ",")[0] if math.isnan(value) else value


def are_codes(name: object, sample: Iterable[object]) -> bool:
    """Digits that name something: in a column called so, or of one width with a leading zero."""
    words = [word for word in map(key, sample) if word]
    if not words or not all(word.isdecimal() for word in words):
        return False
    padded = len({*map(len, words)}) == 1 and len({word[0] == "0" for word in words}) == 2
    return (padded and len(words[0]) > 4) or bool(_CODE_NAME.fullmatch(tidy(name)))


def decimal_mark(columns: Iterable[Iterable[object]], usual: str | None = None) -> str:
    """The decimal mark that a sample of each column shows; without a sign of one, the `usual`.

    "12,5" and "1,234.5" each fit one mark only, and so settle it. "1,234" and "1.234" fit both.
    That matters only beside a number such as 800, since a column's scale does not: if nothing
    settles it then and no mark is usual, it refuses to guess.
    """
    votes: Counter[str] = Counter()
    unclear = None
    for column in columns:
        twofold = None
        plain = False
        for cell in column:
            point = quantity(cell, ".")[0]
            if "," in str(cell) or "." in str(cell):
                comma = quantity(cell, ",")[0]
            else:
                comma = point
            if math.isnan(point) != math.isnan(comma):
                votes["," if math.isnan(point) else "."] += 1
            elif point == comma:
                plain = plain or point != 0
            elif not math.isnan(point):
                twofold = twofold or f"{tidy(cell)!r} could be {point:g} or {comma:g}"
        unclear = unclear or (twofold if plain else None)
    if unclear and not (usual or votes):
        raise InputError(f"{unclear}; name the decimal mark, . or , with --decimal (decimal=)")
    return max((usual or ".", ".", ","), key=votes.__getitem__)
