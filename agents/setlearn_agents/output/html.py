"""The parts of a page: one file, with no script and no link to anything outside it."""

import base64
from collections.abc import Iterable
from html import escape
from itertools import pairwise
from pathlib import Path

from setlearn_agents.output.text import plain

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
MARK = b"default-src 'none'; img-src data:;"  # near the start of every page
# Widths are in digits of DejaVu Sans, the widest common system font, and follow page.css.
_PAGE = 122
_PADDING = 2.2
_LONG_CELL = 17.5
_LETTER = 1.15  # a bold one, on average
_MOST_LETTERS = 16  # a longer text is of the class "long", and may break within a word


def page(title: str, body: Iterable[str]) -> str:
    css = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    head = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        tag("title", title),
        f"<style>\n{css}</style>",
    ]
    return "\n".join([*head, "<main>", tag("h1", title), *body, "</main>\n</html>\n"])


def tag(name: str, text: str, kind: str = "") -> str:
    """The only way in which text enters the page."""
    opening = f'{name} class="{kind}"' if kind else name
    return f"<{opening}>{escape(plain(text))}</{name}>"


def box(kind: str, *parts: str) -> str:
    """Around parts that are HTML already."""
    return f'<div class="{kind}">{"".join(parts)}</div>'


def folded(summary: str, *parts: str) -> str:
    return f"<details>{tag('summary', summary)}{''.join(parts)}</details>"


def table(lines: list[list[str]], texts: int = 1) -> str:
    """The first line is the header, and the columns after the first `texts` hold numbers.

    A table that is too wide for the page becomes several, each with the columns of text.
    """
    return "".join(
        _table([line[:texts] + line[part] for line in lines], texts)
        for part in _parts(lines, texts)
    )


def fits(lines: list[list[str]], texts: int = 1) -> bool:
    """Whether `table` keeps these lines in one piece."""
    return len(_parts(lines, texts)) == 1


def _parts(lines: list[list[str]], texts: int) -> list[slice]:
    """The columns of numbers, in groups that each fit beside the columns of text."""
    widths = [
        _PADDING + max(_width(cell, row, column >= texts) for row, cell in enumerate(cells))
        for column, cells in enumerate(zip(*lines, strict=True))
    ]
    room = _PAGE - sum(widths[:texts])
    starts = [texts]
    for column in range(texts + 1, len(widths)):
        if sum(widths[starts[-1] : column + 1]) > room:
            starts.append(column)
    return [slice(*ends) for ends in pairwise([*starts, len(widths)])]


def _width(cell: str, row: int, numeric: bool) -> float:
    """The least that a cell needs. A number stays on one line, and a heading or a text wraps."""
    if row and numeric:
        return len(cell) - sum(map(cell.count, "., ")) / 2
    if _is_long(cell, row, numeric):
        return _LONG_CELL
    return _LETTER * max(map(len, cell.split()), default=0)


def _is_long(cell: str, row: int, numeric: bool) -> bool:
    return len(cell) > _MOST_LETTERS and not (row and numeric)


def _cell(cell: str, row: int, numeric: bool) -> str:
    kinds = {"number": numeric, "long": _is_long(cell, row, numeric)}
    return tag("td" if row else "th", cell, " ".join(kind for kind in kinds if kinds[kind]))


def _table(lines: list[list[str]], texts: int) -> str:
    rows = (
        "".join(_cell(cell, row, column >= texts) for column, cell in enumerate(line))
        for row, line in enumerate(lines)
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="scroll"><table>{body}</table></div>'


def picture(svg: bytes, alternative: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return f'<img alt="{escape(plain(alternative))}" src="{source}">'
