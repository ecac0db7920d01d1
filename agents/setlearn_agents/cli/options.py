"""Options that several commands take."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from setlearn_gym import InputError
from setlearn_gym.checks import comma_list, wrong

EnvId = Annotated[
    str, typer.Argument(metavar="ENV", help="An environment from `setlearn list`, or module:Id-v0.")
]
Hypotheses = Annotated[
    str | None,
    Option(help="The hypothesis class: a name from `setlearn list`, or a CSV file of 0/1 rows."),
]
Items = Annotated[
    int | None, Option(help="The number of items in a named hypothesis class.  [default: 32]")
]
Horizon = Annotated[
    int | None,
    Option(help="The rounds in an episode.  [default: 200; for apples with --data, its rows]"),
]
Noise = Annotated[
    str | None,
    Option(
        metavar="P|LOW..HIGH",
        help="The probability that a label is flipped, or a range from which each episode draws "
        "its own.  [default: 0]",
    ),
]
Targets = Annotated[
    str | None,
    Option(
        metavar="CLASSES",
        help="Classes, separated by commas. Each episode draws one, and its target from that.  "
        "[default: that of --hypotheses]",
    ),
]
FeedbackMode = Annotated[
    str | None,
    Option(
        "--feedback",
        help="What the agent observes. For sets: random (the default), both, recall or precision. "
        "For apples: apple (the default; a label only after an accept) or full.",
    ),
]
Costs = Annotated[
    str | None,
    Option(
        metavar="FP,FN",
        help="For apple tasting: the cost of accepting a bad case, and of refusing a good one. "
        'Each is a number or a column, as in "amount,0.15*amount".  [default: 1,1]',
    ),
]
Delay = Annotated[
    int | None,
    Option(help="For apple tasting: the rounds by which each label is delayed.  [default: 0]"),
]
Label = Annotated[str | None, Option(metavar="COLUMN", help="The file's column of labels.")]
Positive = Annotated[
    list[str] | None,
    Option(
        metavar="LABELS",
        help="The labels of a positive (good) case, separated by commas, unless that is 1, yes or "
        "true.",
    ),
]
Negative = Annotated[
    list[str] | None,
    Option(
        metavar="LABELS",
        help='The labels of a negative (bad) case, separated by commas; "*" is every other label. '
        "It is needed only where there are more than two.",
    ),
]
Drop = Annotated[
    list[str] | None, Option(metavar="COLUMNS", help="Columns to leave out, separated by commas.")
]
Unlabelled = Annotated[
    list[str] | None,
    Option(
        metavar="LABELS",
        help="Labels that mean no outcome is known, such as declined, separated by commas; "
        '"" is an empty cell.',
    ),
]
Types = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN=TYPE",
        help="Set a column's type instead of inferring it: number, category or text; repeatable.",
    ),
]
Decimal = Annotated[
    str | None, Option(help="The decimal mark, a point or a comma, if the file is ambiguous.")
]
Header = Annotated[
    bool | None,
    Option(
        "--header/--no-header",
        help="Whether the file has a header. Without one, its columns are called 1, 2, ...",
        show_default=False,
    ),
]
Sheet = Annotated[
    str | None, Option(metavar="NAME", help="The sheet to read, if a workbook has several.")
]
Separator = Annotated[
    str | None,
    Option(
        help="The separator of a text file's columns: one character, or comma, semicolon, tab, "
        "bar or space.  [default: detected]"
    ),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Set any argument of the environment, to a TOML value or else to text; repeatable.",
    ),
]
Encoding = Annotated[str | None, Option(help="The text file's encoding.  [default: utf-8]")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]
Jobs = Annotated[int, Option(help="The number of processes; -1 for one on each core.")]
Fresh = Annotated[bool, Option("--fresh", help="Repeat every run, even if its result is stored.")]
Reuse = Annotated[
    bool,
    Option(
        "--reuse",
        help="Serve the stored runs of your own code and saved models, after repeating one.",
    ),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
]


def given(**flags: Any) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def columns(drop: list[str] | None) -> list[str]:
    return [name for names in drop or () for name in comma_list(names)]


def labels(typed: list[str] | None) -> str | list[str] | None:
    """One text stays whole, since only the table can tell whether a label holds a comma."""
    if not typed:
        return None
    if len(typed) == 1:
        return typed[0]
    return [label for text in typed for label in comma_list(text) or [""]]


def types(typed: list[str] | None) -> dict[str, str]:
    """Each COLUMN=TYPE; several may stand between commas."""
    found = {}
    for pair in columns(typed):
        name, _, kind = pair.rpartition("=")
        if not name:
            raise wrong("--types", pair, "COLUMN=TYPE, such as stage=category")
        found[name.strip()] = kind.strip().lower()
    return found


def typed_arguments(
    context: typer.Context, flags: dict[str, Any], settings: list[str] | None
) -> dict[str, Any]:
    """The environment's arguments from their own flags and from --set."""
    from setlearn_agents.study.arguments import number_or_text
    from setlearn_agents.study.toml import value_of

    typed = dict(flags)
    if typed.get("noise") is not None:
        typed["noise"] = number_or_text(typed["noise"])
    given = {
        key for key in flags if getattr(context.get_parameter_source(key), "name", "") != "DEFAULT"
    }
    for key, value in pairs("--set", settings).items():
        if key in given:
            raise InputError(f"{key} is given twice")
        typed[key] = value_of(value)
    return typed


def pairs(option: str, settings: list[str] | None) -> dict[str, str]:
    """A repeatable option's KEY=VALUE. A hyphen in an argument's name is an underscore."""
    found: dict[str, str] = {}
    for setting in settings or ():
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not (key and equals):
            raise wrong(option, setting, "KEY=VALUE, such as horizon=100")
        owner, dot, name = key.rpartition(".")
        key = owner + dot + name.replace("-", "_")
        if key in found:
            raise InputError(f"{key} is given twice")
        found[key] = value
    return found


def lists(option: str, settings: list[str] | None) -> dict[str, list[Any]]:
    """Values between commas, each as TOML or else as text."""
    from setlearn_agents.study.toml import value_of

    found = {}
    for key, text in pairs(option, settings).items():
        whole = value_of(f"[{text}]")
        if isinstance(whole, list):
            found[key] = whole
        else:
            found[key] = [*map(value_of, comma_list(text))]
    return found


def command_line(context: typer.Context) -> str:
    """The command as it was typed, quoted for a shell. Without --fresh it resumes too."""
    return shlex.join(["setlearn", *(word for word in context.obj or [] if word != "--fresh")])
