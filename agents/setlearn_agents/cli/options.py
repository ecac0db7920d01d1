"""Options that several commands take."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from setlearn_gym.checks import wrong

EnvId = Annotated[
    str, typer.Argument(metavar="ENV", help="PrecisionRecallSet-v0 or AppleTasting-v0.")
]
Hypotheses = Annotated[
    str | None, Option(help="A name from `setlearn list`, or a CSV file of 0/1 rows.")
]
Items = Annotated[int | None, Option(help="The number of items of a named family.  [default: 32]")]
Horizon = Annotated[
    int | None, Option(help="Rounds in an episode.  [default: 200; apples with --data: its rows]")
]
Noise = Annotated[float | None, Option(help="The chance that a label is flipped.  [default: 0]")]
FeedbackMode = Annotated[
    str | None, Option("--feedback", help="Sets: random, both or recall. Apples: apple or full.")
]
Costs = Annotated[
    str | None, Option(metavar="FP,FN", help="Apples: the two costs of a mistake.  [default: 1,1]")
]
Encoding = Annotated[str | None, Option(help="The text file's encoding.  [default: utf-8]")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]
Jobs = Annotated[int, Option(help="Processes to run in; -1 for one on each core.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
]


def comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def parse_costs(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in comma_list(text)]
    except ValueError:
        raise wrong("costs", text, "two numbers, such as 5,1") from None


def command_line(context: typer.Context) -> str:
    """The command as it was typed, quoted for a shell."""
    return shlex.join(["setlearn", *(context.obj or [])])
