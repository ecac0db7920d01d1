"""The parts of a page: one file, with no script and no link to anything outside it."""

import base64
from collections.abc import Iterable
from html import escape
from pathlib import Path

from setlearn_agents.report.text import plain

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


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


def table(lines: list[list[str]], texts: int = 1) -> str:
    """The first line is the header, and the columns after the first `texts` hold numbers."""
    rows = (
        "".join(
            tag("td" if place else "th", cell, "number" if column >= texts else "")
            for column, cell in enumerate(line)
        )
        for place, line in enumerate(lines)
    )
    return (
        '<div class="scroll"><table>'
        + "".join(f"<tr>{row}</tr>" for row in rows)
        + "</table></div>"
    )


def picture(svg: bytes, alternative: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return f'<img alt="{escape(plain(alternative))}" src="{source}">'
