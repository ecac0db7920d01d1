"""Text, tables and progress on the terminal. Users' text is never read as markup."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from setlearn_agents.output.text import plain


def say(text: str = "") -> None:
    print(plain(text), flush=True)


def show_table(lines: list[list[str]], texts: int = 1) -> None:
    """The first line is the header, and the columns after the first `texts` hold numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(lines[0]):
        table.add_column(
            Text(plain(name)), justify="left" if index < texts else "right", overflow="fold"
        )
    for line in lines[1:]:
        table.add_row(*(Text(plain(cell)) for cell in line))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
