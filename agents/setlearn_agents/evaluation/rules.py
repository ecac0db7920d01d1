"""From a rule, as a user gives it, to a decision for each case."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from setlearn_agents.evaluation.columns import mark_of
from setlearn_agents.evaluation.expression import evaluated
from setlearn_agents.evaluation.syntax import advice, names_in
from setlearn_gym import InputError
from setlearn_gym.checks import Array, Mask, counted
from setlearn_gym.data.cells import heading, listing, tidy
from setlearn_gym.data.coding import NumberCoding
from setlearn_gym.data.labels import truth
from setlearn_gym.data.schema import column_names, find_column

_SHOWN = 80  # characters of an expression, in a message


def decisions(
    argument: str, rule: Any, frame: Any, hidden: Collection[str] = (), any_word: bool = False
) -> Mask:
    """`rule` is a 0/1 array, a column's name, an expression, or a function of the frame.

    A function is not given the `hidden` headings. With `any_word`, an expression may test for a
    word that no cell holds.
    """
    if is_column(rule, frame):
        cells = frame.iloc[:, find_column(argument, rule, column_names(frame))]
    elif isinstance(rule, str):
        return _expression(argument, rule, frame, any_word)
    elif callable(rule):
        cells = in_order(argument, _called(argument, rule, frame, hidden), frame.index)
    else:
        cells = in_order(argument, rule, frame.index)
    shape = shape_of(cells)
    if shape != (len(frame),):
        if len(shape) == 1:
            given = counted(shape[0], "value")
        else:
            given = f"the shape {shape}"
        raise InputError(f"{argument} has {given}, but there are {counted(len(frame), 'case')}")
    try:
        codes, distinct = pd.Series(cells).factorize()
    except TypeError:
        raise InputError(f"{argument} must have one yes or no for each case") from None
    meanings = [*map(truth, distinct.tolist()), None]  # an empty cell has the code -1
    unclear = np.array([meaning is None for meaning in meanings])[codes]
    if unclear.any():
        row = unclear.argmax()
        cell = repr(tidy(distinct[codes[row]])) if codes[row] >= 0 else "empty"
        if codes[row] >= 0:
            example = "decision == 'approved'"
        else:
            example = "decision.notna() and decision"
        raise InputError(
            f"{argument} is {cell} in row {frame.index[row]}, which is neither yes nor no; "
            f'give an expression such as "{example}"'
        )
    accepts: Mask = np.array(meanings, dtype=bool)[codes]
    return accepts


def shape_of(values: Any) -> tuple[int, ...]:
    """As `np.shape`, which refuses a ragged list."""
    shape: tuple[int, ...] = getattr(values, "shape", None) or np.array(values, dtype=object).shape
    return shape


def in_order(argument: str, values: Any, index: Any) -> Any:
    """A Series is matched by its index, or by position if it has only pandas' default index."""
    if not isinstance(values, pd.Series) or values.index.equals(index):
        return values
    if values.index.is_unique and index.is_unique and index.isin(values.index).all():
        return values.reindex(index)
    if values.index.equals(pd.RangeIndex(len(values))):
        return values
    raise InputError(
        f"{argument} is a Series whose index does not match the log's rows; "
        "to match them by position, give its to_numpy()"
    )


def is_column(rule: object, frame: Any) -> bool:
    return isinstance(rule, str) and heading(rule) in map(heading, column_names(frame))


def columns_in(rule: object, frame: Any) -> set[str]:
    """The headings that a rule names."""
    if is_column(rule, frame):
        return {heading(rule)}
    if isinstance(rule, str):
        return set(map(heading, names_in(rule)))
    return set()


def numbers(argument: str, name: str, frame: Any) -> Array:
    """A column of numbers, however they are typed, with NaN where it is empty."""
    column = frame.iloc[:, find_column(argument, name, column_names(frame))]
    return NumberCoding(name, mark_of(column, frame)).numbers(column)


def described(rule: object) -> str:
    """What a page calls a rule; nothing for an array or a lambda."""
    if isinstance(rule, str):
        return rule
    if isinstance(rule, pd.Series):
        name = rule.name
    else:
        name = getattr(rule, "__name__", None)
    return "" if name in (None, "<lambda>") else str(name)


def _shortened(expression: str) -> str:
    line = " ".join(expression.split())
    return line if len(line) <= _SHOWN else f"{line[:_SHOWN]}..."


def _expression(argument: str, expression: str, frame: Any, any_word: bool) -> Mask:
    try:
        return evaluated(expression, frame, any_word)
    except InputError as error:
        names = column_names(frame)
        if expression.isidentifier() and len(expression) <= _SHOWN:
            find_column(argument, expression, names)
        cause = f"{error}{advice(expression, names)}"
        raise type(error)(f"{argument} is {_shortened(expression)!r}, but {cause}") from None


def _called(argument: str, function: Any, frame: Any, hidden: Collection[str]) -> Any:
    names = column_names(frame)
    shown = np.array([heading(name) not in hidden for name in names])
    try:
        return function(frame.loc[:, shown].copy())
    except (KeyError, AttributeError, NameError) as error:
        asked = [name for name in np.array(names)[~shown].tolist() if repr(name) in str(error)]
        if not asked:
            raise
        raise InputError(
            f"{argument} asks for {listing(asked)}, but a function is given only the columns that "
            "were known before the decision"
        ) from error
