"""The `setlearn` command. Each subcommand imports what it needs, so that `--help` is quick."""

import os
import sys
import warnings
from collections.abc import Sequence

import typer

from setlearn_agents.cli.compare import compare
from setlearn_agents.cli.dimensions import dimensions
from setlearn_agents.cli.evaluate import evaluate
from setlearn_agents.cli.listing import list_names
from setlearn_agents.cli.pretrain import pretrain
from setlearn_agents.cli.reproduce import reproduce
from setlearn_agents.cli.screen import screen
from setlearn_agents.cli.studies import report, run
from setlearn_agents.cli.train import train
from setlearn_agents.output.text import plain
from setlearn_gym import InputError, __version__

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (compare, evaluate, run, report, train, pretrain, reproduce, dimensions):
    app.command()(command)
app.command("list")(list_names)
app.add_typer(screen, name="screen", short_help=screen.info.help)
for entry in (*app.registered_commands, *screen.registered_commands):
    entry.short_help = entry.callback.__doc__  # or the list of commands would cut each one short


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", help="Show the version."),
) -> None:
    """Online learning from partial feedback: theory agents against RL."""
    if context.invoked_subcommand is None:
        typer.echo(__version__ if version else context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status: 1 for a failed run or claim, 2 for a user's error, 130 for Ctrl-C."""
    if "" not in sys.path:
        sys.path.append(os.getcwd())  # noqa: PTH109  (for module:Class)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {plain(str(message))}\n"
    words = sys.argv[1:] if arguments is None else list(arguments)
    try:
        return int(app(words, prog_name="setlearn", standalone_mode=False, obj=words) or 0)
    except InputError as error:
        message = str(error)
    except MemoryError as error:
        message = f"out of memory: {error}"
    except OSError as error:
        message = f"{error.filename or 'cannot write the output'}: {error.strerror or error}"
        _drop_unwritten_output()
    except Exception as error:
        # Click's usage errors, whose class lives in another module from one Typer to the next.
        if not hasattr(error, "format_message"):
            raise
        message = f"{error.format_message()} (see --help)"
    print("error:", plain(" ".join(message.splitlines())), file=sys.stderr)
    return 2


def _drop_unwritten_output() -> None:
    """Python would try it again on its way out, and complain a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
