"""Dates in a rule and in its columns, in any spelling that cannot confuse day and month."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from setlearn_gym import InputError
from setlearn_gym.checks import Array

_ZONE = r"(?i)(\d:\d\d(?:\.\d+)?(?: ?[ap]m)?) ?(?:z|utc|gmt|[-+]\d\d:?(?:\d\d)?)$"
_BEFORE_YEAR = r"^(\d\d?[-/. ]+\d\d?[-/. ]+|\d\d?[-/. ]*[A-Za-z]{3,9}[-/. ]*)"
_YEAR_LAST = r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})"


class Dates(NamedTuple):
    """Microseconds since 1970, with NaN for what is no date.

    `local` is the time as it is written. `universal` is None unless every date has a time zone.
    `day_first` is None unless a date such as 31/01/2024 shows the order.
    """

    local: Array
    universal: Array | None
    day_first: bool | None = None


def column_dates(column: Any) -> Dates:
    if column.dtype.kind != "M":
        codes, distinct = column.factorize()
        found = read_dates([*distinct.tolist(), ""])
        universal = None if found.universal is None else found.universal[codes]
        return Dates(found.local[codes], universal, found.day_first)
    column = pd.to_datetime(column)
    if column.dt.tz is None:
        return Dates(_microseconds(column), None)
    return Dates(_microseconds(column.dt.tz_localize(None)), _microseconds(column))


def read_dates(cells: list[Any], day_first: bool | None = None) -> Dates:
    """A date needs its year. One of two digits is read unless it is from 30 to 69.

    >>> read_dates(["2/1/1970", "13 Jan 70", "14/1/70", "Jan-11"]).local / 86_400e6
    array([ 1., 12., 13., nan])
    """
    texts = pd.Series(cells, dtype=object).astype(str).str.strip()
    texts = texts.str.replace(r"^[A-Za-z]{3,9}, (\d)", r"\1", regex=True)  # a day of the week
    texts = texts.str.replace(_BEFORE_YEAR + r"([0-2]\d)( |$)", r"\g<1>20\2\3", regex=True)
    texts = texts.str.replace(_BEFORE_YEAR + r"([7-9]\d)( |$)", r"\g<1>19\2\3", regex=True)
    texts = texts.where(texts.str.contains(r"^\D*\d{4}|[-/. ,A-Za-z]\d{4}\b", na=False), "")
    day_first = _order(texts, day_first)
    texts = texts.str.replace(_YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2", regex=True)

    written = texts.str.replace(_ZONE, r"\1", regex=True)
    local = _parsed(written)
    zoned = (written != texts).to_numpy(bool)
    if zoned.any() and zoned[~np.isnan(local)].all():
        universal = _parsed(texts)
    else:
        universal = None
    return Dates(local, universal, day_first)


def length(text: str, start: float) -> float:
    """In microseconds, of the day, month, quarter or year that a text names; 1 for a time."""
    if ":" in text:
        return 1.0
    try:
        unit = pd.Period(text).freq
    except ValueError:  # pandas does not know every spelling of a day
        unit = pd.offsets.Day()
    period = pd.Period(pd.Timestamp(int(start), unit="us"), unit)
    return float(((period + 1).start_time - period.start_time) / pd.Timedelta(microseconds=1))


def _order(texts: Any, day_first: bool | None) -> bool | None:
    texts = texts[texts.str.match(_YEAR_LAST)]
    parts = texts.str.extract(_YEAR_LAST).to_numpy(dtype=int)
    days_first = (parts[:, 0] > 12).any()
    months_first = (parts[:, 1] > 12).any()
    if days_first != months_first:
        return bool(days_first)
    unclear = (parts[:, 0] != parts[:, 1]) & (parts[:, :2] <= 12).all(axis=1)
    if days_first or (day_first is None and unclear.any()):
        raise InputError(
            f"{texts.iloc[unclear.argmax()]!r} could have the day or the month first; "
            "write such dates as 2024-01-31"
        )
    return day_first


def _parsed(texts: Any) -> Array:
    with warnings.catch_warnings(action="ignore"):  # of a zone's name, which is then passed over
        return _microseconds(pd.to_datetime(texts, format="mixed", errors="coerce", utc=True))


def _microseconds(times: Any) -> Array:
    if times.dt.tz is not None:
        times = times.dt.tz_convert(None)
    counts = times.to_numpy().astype("datetime64[us]").astype(np.int64)
    return np.where(times.isna(), np.nan, counts)
