"""Users' text, made safe to print, to draw and to put in a cell."""

import re

_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def plain(text: str) -> str:
    r"""Without what a terminal would obey, or XML and UTF-8 cannot hold. New lines stay.

    >>> plain("a\r=1\x1b[31m")
    'a =1 [31m'
    """
    return _UNPRINTABLE.sub(" ", text)


def text_table(lines: list[list[str]]) -> str:
    r"""Names on the left, and the other columns to the right.

    >>> text_table([["who", "n"], ["a", "10"]])
    'who   n\na    10'
    """
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
        for name, *cells in lines
    )
