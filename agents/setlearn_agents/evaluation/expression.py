"""The evaluator of a rule's expression, over typed columns and with three truth values."""

import ast
import functools
from collections.abc import Iterable
from typing import Any

import numpy as np

from setlearn_agents.evaluation.columns import typed
from setlearn_agents.evaluation.operands import Constant, Operand, Sign
from setlearn_agents.evaluation.patterns import matches
from setlearn_agents.evaluation.syntax import parse
from setlearn_gym import InputError
from setlearn_gym.checks import Array, Mask, counted
from setlearn_gym.data.cells import listing, tidy
from setlearn_gym.data.schema import column_names, find_column

Value = Operand | Constant | list[Constant]

_ARITHMETIC: dict[type, Sign] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
}
_SIGNS: dict[type, Sign] = {
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_MIRRORED: dict[type, type] = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_BETWEEN = {
    "both": (ast.GtE, ast.LtE),
    "neither": (ast.Gt, ast.Lt),
    "left": (ast.GtE, ast.Lt),
    "right": (ast.Gt, ast.LtE),
}
_COMPUTED = "a computed value"
_ALLOWED = (
    "an expression has comparisons, arithmetic, and, or, not, in, abs, isin, between, isna, notna, "
    "str.contains, str.startswith and str.endswith; give a function for anything else"
)


def evaluated(expression: str, frame: Any, any_word: bool = False) -> Mask:
    """The cases of which the expression is true. With `any_word`, it may name an absent word."""
    parsed = parse(expression)
    names = column_names(frame)
    if not parsed.columns:
        raise InputError(f"it names none of the columns {listing(names, 40)}")
    places = {name: find_column("a column", name, names) for name in parsed.columns.values()}
    columns = {name: typed(name, frame.iloc[:, place], frame) for name, place in places.items()}
    evaluator = _Evaluator(
        {placeholder: columns[name] for placeholder, name in parsed.columns.items()}, any_word
    )
    try:
        with np.errstate(all="ignore"):
            truths = _operand(evaluator.value(parsed.tree)).truths(counts=False)
    except OverflowError:
        raise InputError("it has a number that is too large") from None
    if np.isnan(truths).any():
        cells = {name: frame.iloc[:, place] for name, place in places.items()}
        raise _undecided(np.isnan(truths), columns, cells)
    accepts: Mask = truths == 1
    return accepts


class _Evaluator:
    def __init__(self, columns: dict[str, Operand], any_word: bool) -> None:
        self.columns = columns
        self.any_word = any_word

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Name(id=placeholder) if placeholder in self.columns:
                return self.columns[placeholder]
            case ast.Constant(value=bool() | int() | float() | str() as constant):
                return constant
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return [_literal(item) for item in items]
            case ast.BoolOp(op=ast.And(), values=terms):
                return _all(_truths(self.value(term)) for term in terms)
            case ast.BoolOp(op=ast.Or(), values=terms):
                return _not(_all(1 - _truths(self.value(term)) for term in terms))
            case ast.UnaryOp(op=ast.Not() | ast.Invert(), operand=term):
                return _not(self.value(term))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=term):
                return _calculated(_ARITHMETIC[_binary(sign)], 0, self.value(term))
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _ARITHMETIC:
                return _calculated(_ARITHMETIC[type(sign)], self.value(left), self.value(right))
            case ast.Compare(left=left, ops=signs, comparators=others):
                return _all(self._chain(left, signs, others))
            case ast.Call(func=ast.Name(id="abs"), args=[term], keywords=[]):
                return _calculated(np.copysign, self.value(term), 1)
            case ast.Call(func=ast.Attribute(value=owner, attr=method), args=terms):
                options = {word.arg: _literal(word.value) for word in node.keywords}
                return self._called(owner, method, [self.value(term) for term in terms], options)
        raise InputError(_ALLOWED)

    def _chain(self, first: ast.expr, signs: list[Any], others: list[ast.expr]) -> Iterable[Array]:
        left = self.value(first)
        for sign, other in zip(signs, others, strict=True):
            right = self.value(other)
            yield self._compared(left, type(sign), right)
            left = right

    def _compared(self, left: Value, sign: type, right: Value) -> Array:
        if sign in _SIGNS and not isinstance(left, Operand):
            left, right = right, left
            sign = _MIRRORED.get(sign, sign)
        if isinstance(right, Operand):
            if sign not in _SIGNS:
                raise InputError("after in comes a list of values; or use str.contains")
            return _operand(left).paired(_SIGNS[sign], right)
        if sign in (ast.Eq, ast.In, ast.NotEq, ast.NotIn):
            found = _operand(left).among(_listed(right), self.any_word)
            return found if sign in (ast.Eq, ast.In) else 1 - found
        if sign not in _SIGNS or isinstance(right, list):
            raise InputError(_ALLOWED)
        return _operand(left).compared(_SIGNS[sign], right)

    def _called(self, owner: ast.expr, method: str, terms: list[Value], options: Any) -> Value:
        if isinstance(owner, ast.Attribute) and owner.attr == "str":
            return _matched(_operand(self.value(owner.value)), method, terms, options)
        operand = _operand(self.value(owner))
        ends = _BETWEEN.get(options.pop("inclusive", "both"))
        match method, terms:
            case _ if options or not ends:
                pass
            case "isna" | "isnull", []:
                return Operand(_COMPUTED, operand.empty * 1.0)
            case "notna" | "notnull", []:
                return Operand(_COMPUTED, 1.0 - operand.empty)
            case "abs", []:
                return _calculated(np.copysign, operand, 1)
            case "isin", [values]:
                return Operand(_COMPUTED, self._compared(operand, ast.In, values))
            case "between", [_, _]:
                pairs = zip(ends, terms, strict=True)
                return _all(self._compared(operand, sign, end) for sign, end in pairs)
        raise InputError(_ALLOWED)


def _matched(column: Operand, method: str, terms: list[Value], options: Any) -> Operand:
    patterns = _listed(terms[0]) if terms else []
    if (
        len(terms) != 1
        or method not in ("contains", "startswith", "endswith")
        or not all(isinstance(pattern, str) for pattern in patterns)
        or not options.keys() <= {"na", "case", "regex"}
        or not all(isinstance(option, bool) for option in options.values())
    ):
        raise InputError(_ALLOWED)
    return Operand(_COMPUTED, matches(column, method, patterns, **options))


def _literal(node: ast.expr) -> Constant:
    match node:
        case ast.Constant(value=bool() | int() | float() | str() as constant):
            return constant
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
    raise InputError("a list holds only numbers, and text in quotes")


def _listed(value: Value) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _binary(sign: ast.unaryop) -> type:
    return ast.Sub if isinstance(sign, ast.USub) else ast.Add


def _operand(value: Value) -> Operand:
    if not isinstance(value, Operand):
        raise InputError(f"{value!r} stands where a column or a test of one should")
    return value


def _calculated(operation: Sign, left: Value, right: Value) -> Value:
    sides: list[Any] = []
    for side in (left, right):
        if isinstance(side, str | list):
            raise InputError(f"arithmetic needs numbers, and not {side!r}")
        sides.append(side.numbers() if isinstance(side, Operand) else float(side))
    result = operation(*sides)
    if np.ndim(result):
        for side in sides:  # a power of 0 would hide an empty cell
            result[np.isnan(side)] = np.nan
        return Operand(_COMPUTED, result)
    if np.isnan(result):
        raise InputError("its arithmetic has no value, as 0 / 0 has none")
    return float(result)


def _truths(value: Value) -> Array:
    """No constant is a truth, so that the slip `job == 'a' or 'b'` is refused."""
    return _operand(value).truths()


def _not(value: Value) -> Operand:
    return Operand(_COMPUTED, 1 - _truths(value))


def _all(terms: Iterable[Array]) -> Operand:
    """False if any term is, and otherwise undecided if any term is."""

    def both(left: Array, right: Array) -> Array:
        return np.where((left == 0) | (right == 0), 0.0, left * right)

    return Operand(_COMPUTED, functools.reduce(both, terms))


def _undecided(cases: Mask, columns: dict[str, Operand], cells: dict[str, Any]) -> InputError:
    row = cases.argmax()
    start = f"it cannot decide {counted(cases.sum(), 'case')}: in row "
    start += str(next(iter(cells.values())).index[row])
    empty = [name for name, column in columns.items() if column.empty[row]]
    if empty:
        name = max(empty, key=lambda name: columns[name].empty[cases].sum())
        written = name if name.isidentifier() else f"`{name}`"
        return InputError(
            f"{start}, {name!r} is empty; say what such a case gets, with "
            f"{written}.notna() and (...) or with {written}.isna() or (...)"
        )
    for name, column in columns.items():
        if np.isnan(column.values[row]) and not np.isnan(column.values).all():
            word = tidy(cells[name].iloc[row])
            return InputError(f"{start}, {name!r} is {word!r}; test for that first, with == or !=")
    values = listing(tidy(column.iloc[row]) for column in cells.values())
    return InputError(f"{start} it has no value, as 0 / 0 has none; the cells are {values}")
