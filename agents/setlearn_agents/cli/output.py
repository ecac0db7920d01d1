"""Text, tables and progress on the terminal. Users' text is never read as markup."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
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


@contextmanager
def progress_bar(what: str) -> Iterator[Callable[[int, int], None]]:
    """A function of (done, total). The bar appears at its first call, after any refusal."""
    columns = Progress.get_default_columns()
    bar = Progress(*columns[:2], MofNCompleteColumn(), columns[-1], console=Console(stderr=True))
    task = bar.add_task(what)

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
