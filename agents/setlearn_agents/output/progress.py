"""A progress bar on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


@contextmanager
def progress_bar(what: str, after: float = 0) -> Iterator[Callable[[int, int], None]]:
    """A function of (done, total). The bar appears at its first call `after` so many seconds."""
    columns = Progress.get_default_columns()
    bar = Progress(*columns[:2], MofNCompleteColumn(), columns[-1], console=Console(stderr=True))
    task = bar.add_task(what)
    due = time.monotonic() + after

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if time.monotonic() >= due:
            bar.start()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
