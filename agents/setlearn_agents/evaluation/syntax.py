"""The text of a rule as a syntax tree. Python parses it, and never runs it."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from setlearn_gym import InputError
from setlearn_gym.data.cells import heading
from setlearn_gym.limits import check_limit

MAX_CHARACTERS = 100_000
MAX_NODES = 5_000  # names, values and operations; a list of values is one
MAX_DEPTH = 200
ADVICE = "give a function or a column for a larger rule"

_KEYWORDS = {word.lower(): word for word in ("and", "or", "not", "in", "True", "False")}
_SIGNS = {"&": " and ", "|": " or ", "&&": " and ", "||": " or "}
_TOKEN = re.compile(
    r"""(?P<text>'[^']*'|"[^"]*")|`(?P<quoted>[^`]*)`"""
    r"|(?P<number>(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
    r"|\.[^\W\d]\w*"
    r"|(?P<name>[^\W\d]\w*)(?=(?P<call>\s*\(|=(?!=))?)"
    r"|&&?|\|\|?|\#|\s+"
)


class Parsed(NamedTuple):
    """In the `tree` a column is a placeholder, whose name in the table is in `columns`."""

    tree: ast.expr
    columns: dict[str, str]


def names_in(expression: str) -> list[str]:
    """The columns that an expression names.

    >>> names_in("abs(`net income`) > 1e3 AND job.isin(['class', 'x'])")
    ['net income', 'job']
    """
    tokens = _TOKEN.finditer(expression[:MAX_CHARACTERS])
    return [name for name in map(_column, tokens) if name]


def parse(expression: str) -> Parsed:
    check_limit(len(expression), MAX_CHARACTERS, "the number of characters", ADVICE)
    placeholders: dict[str, str] = {}

    def rewritten(token: re.Match[str]) -> str:
        name = _column(token)
        if name:
            return placeholders.setdefault(name, f"column{len(placeholders)}") + " "
        if token["text"]:
            return f"({token['text'][1:-1]!r})"  # or Python would join two texts in a row
        if token[0] == "#" or re.fullmatch(r"0\d+", token[0]):
            raise InputError(f"it has {token[0]}, which is no part of an expression")
        if token[0].isspace():
            return " "
        word = token[0].lower()
        return _KEYWORDS.get(word) or _SIGNS.get(word, word)

    try:
        tree = ast.parse(_TOKEN.sub(rewritten, expression).strip(), mode="eval").body
    except (SyntaxError, ValueError) as error:
        cause = re.split(r"[.;:] ", str(error.args[0]))[0]
        raise InputError(f"it is no expression ({cause})") from None
    except (RecursionError, MemoryError):
        raise InputError(f"it is nested too deeply; {ADVICE}") from None
    _check_size(tree)
    return Parsed(tree, {placeholder: name for name, placeholder in placeholders.items()})


def advice(expression: str, names: Sequence[str]) -> str:
    """How to mend an expression that spells a name or a value as only a table may; or nothing."""
    bare = re.sub(r"""'[^']*'|"[^"]*"|`[^`]*`""", " ", expression[:MAX_CHARACTERS])
    bare = heading(re.sub(r"\b(na|regex|case|inclusive)=|\[[^][]*\]", " ", bare))
    for name in names:
        if not name.isidentifier() and any(map(str.isalpha, name)) and heading(name) in bare:
            return f"; put backticks around a name such as `{name}` (in a shell, in single quotes)"
    if re.search(r"\d{4}-\d\d?-\d|\d/\d\d?/\d|\d ?%(?! *[\w(])|\d% |(?<![\w.,])0\d", bare):
        return "; put a date, a code or a percentage in quotes"
    if re.search(r"\d,\d(?![^(]*\))|[$€£]", bare):
        return "; write a number plainly, as in 1200.5, with no comma or unit"
    if re.search(r"(?<![=<>!])=(?![=<>])|<>", bare):
        return "; write == for equal, and != for unequal"
    if re.search(r"\b(none|nan|null)\b", bare) and "none" not in map(heading, names):
        return "; test for an empty cell with isna() or notna(), as in income.notna()"
    return ""


def _column(token: re.Match[str]) -> str:
    if token["name"] and not token["call"] and token["name"].lower() not in _KEYWORDS:
        return token["name"]
    return token["quoted"] or ""


def _check_size(tree: ast.expr) -> None:
    level = [tree]
    nodes = 0
    depth = 0
    while level:
        nodes += len(level)
        depth += 1
        check_limit(nodes, MAX_NODES, "the number of terms", ADVICE)
        check_limit(depth, MAX_DEPTH, "the depth of nesting", ADVICE)
        level = [
            child
            for node in level
            if not isinstance(node, ast.List | ast.Tuple | ast.Set)
            for child in ast.iter_child_nodes(node)
            if isinstance(child, ast.expr)
        ]
