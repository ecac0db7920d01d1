"""The costs of a false positive and of a false negative: one pair, or a pair for each item."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from setlearn_gym.checks import Array, as_array, comma_list, frozen, wrong
from setlearn_gym.errors import InputError, LimitError
from setlearn_gym.limits import MAX_COST_SPAN

Columns = Callable[[str], Array]  # a table's column of numbers, by its name

_PAIR = "two positive numbers: of a false positive and of a false negative"
_FACTOR = r"\s*(?P<factor>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(?P<percent>%?)\s*"
_FORMS = (rf"{_FACTOR}(?P<name>)", rf"{_FACTOR}\*(?P<name>.+)", rf"(?P<name>.+)\*{_FACTOR}")


def read_costs(costs: object, horizon: int = 1) -> tuple[float, float]:
    """The costs as one pair of positive numbers, which all items share."""
    array = as_array("costs", costs, _PAIR)
    if array.shape != (2,) or not (np.isfinite(array) & (array > 0)).all():
        raise wrong("costs", costs, _PAIR)
    check_span(float(array.min()), float(array.max()), horizon)
    return float(array[0]), float(array[1])


def check_span(low: float, high: float, horizon: int, total: float | None = None) -> None:
    """Refuse costs from `low` to `high` if rounding in an episode's `total` would lose the least.

    By default the highest cost can come in every round.
    """
    total = high * horizon if total is None else total
    if total > MAX_COST_SPAN * low or max(total, high) > 1e300:
        raise LimitError(
            f"costs of {low:g} and {high:g} cannot be added up exactly over {horizon:,} rounds: "
            f"an episode's total can reach {total:g}, and must stay finite and below "
            f"{MAX_COST_SPAN:g} times the least cost"
        )


def two_parts(costs: Any) -> list[Any]:
    parts = comma_list(costs) if isinstance(costs, str) else costs
    if not isinstance(parts, Iterable) or len(pair := list(parts)) != 2:
        raise wrong("costs", costs, f"{_PAIR}; each may be a column, or have one for each item")
    return pair


def split_cost(text: str) -> tuple[float, str]:
    """The factor, and the column's name, which a plain number lacks.

    >>> split_cost("0.15*amount"), split_cost("amount * 50%"), split_cost("amount"), split_cost("5")
    ((0.15, 'amount'), (0.5, 'amount'), (1.0, 'amount'), (5.0, ''))
    """
    for form in _FORMS:
        found = re.fullmatch(form, text)
        if found:
            return float(found["factor"]) / (100 if found["percent"] else 1), found["name"].strip()
    return 1.0, text.strip()


def item_costs(
    costs: object, n_items: int, columns: Columns | None, items: Callable[[int], str]
) -> Array:
    """A pair if both are plain numbers, or else a row for each item. `items` names one."""
    parts = [_cost(part, n_items, columns, items) for part in two_parts(costs)]
    if not all(part.ndim or 0 < part < np.inf for part in parts):
        raise wrong("costs", costs, _PAIR)
    return frozen(np.stack(np.broadcast_arrays(*parts), axis=-1))


def _check_no_column(number: str, columns: Columns) -> None:
    """Without a header, the columns are called 1, 2, ..."""
    try:
        columns(number)
    except InputError:
        return
    raise InputError(
        f"the cost {number!r} is both a number and a column's name; "
        f"write 1*{number} for the column, or {float(number)} for the number"
    )


def _cost(part: Any, n_items: int, columns: Columns | None, items: Callable[[int], str]) -> Array:
    expected = f"a positive number, one for each of {n_items:,} items, or a column's name"
    if isinstance(part, str):
        factor, name = split_cost(part)
        if name and columns is None:
            raise InputError(f"costs name the column {name!r}, but there is no table; give data")
        if columns and not name:
            _check_no_column(part.strip(), columns)
        values = factor * columns(name) if name and columns else np.array(factor)
    elif hasattr(part, "iloc") and not part.index.is_monotonic_increasing:
        raise InputError(
            "a cost is a Series whose index is out of order, and items have no index to match it "
            "to; name the table's column, or give its to_numpy() to match by position"
        )
    else:
        values = as_array("each of the two costs", part, expected).astype(float)
    if values.shape not in ((), (n_items,)):
        raise wrong("each of the two costs", part, expected)
    if values.ndim and len(bad := np.flatnonzero(~(np.isfinite(values) & (values > 0)))):
        first = values[bad[0]]
        named = f"the cost {part!r}" if isinstance(part, str) else "a cost"
        raise InputError(
            f"{named} is {'empty' if np.isnan(first) else f'{first:g}'} for {items(int(bad[0]))}"
            f"{f' and unusable for {len(bad) - 1:,} more' * (len(bad) > 1)}; costs must be positive"
        )
    return values
