"""`setlearn screen`."""

import re
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from setlearn_agents.cli import options
from setlearn_agents.cli.output import say
from setlearn_gym import InputError, TableWarning
from setlearn_gym.data.cells import tidy
from setlearn_gym.data.files import declared_texts, read_rows

if TYPE_CHECKING:
    from setlearn_agents.screener import Screener

screen = typer.Typer(
    help="Accept or refuse cases day by day with adaptive-logistic, which learns from outcomes.",
    rich_markup_mode=None,
)
Database = Annotated[Path, Argument(metavar="FILE", help="The screener's file, such as loans.db.")]
Ids = Annotated[list[str], Argument(metavar="IDS...", help="The ids of one case or more.")]
AUDIT = "The audit rate: the probability of accepting a case that would have been refused."
Baseline = Annotated[
    str | None,
    Option(
        metavar="RULE",
        help='The rule in use until now: a column of yes and no, or an expression such as "score > '
        '695". By default it is learnt from which past cases have an outcome.',
    ),
]
NoBaseline = Annotated[bool, Option("--no-baseline", help="Do without an old rule.")]
_LATER_COLUMNS = r"propensity|held|reason_\d+"
FORMATS = "a .csv, .tsv, .xlsx or .parquet file"


@screen.command()
def start(
    file: Database,
    past: Annotated[Path, Argument(help="A table of earlier cases. A label may be empty.")],
    id: Annotated[str, Option(metavar="COLUMN", help="The column of case ids.")],
    label: Annotated[str, Option(metavar="COLUMN", help="The column of outcomes.")],
    positive: options.Positive = None,
    negative: options.Negative = None,
    costs: options.Costs = None,
    drop: options.Drop = None,
    seed: Annotated[int, Option(help="The seed of its forced exploration and audits.")] = 0,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    header: options.Header = None,
    sheet: options.Sheet = None,
    separator: options.Separator = None,
    unlabelled: options.Unlabelled = None,
    types: options.Types = None,
    audit: Annotated[float, Option(help=AUDIT)] = 0.0,
    groups: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMNS",
            help="Columns by whose groups `status` gives acceptance and bad rates. They are not "
            "used as features.",
        ),
    ] = None,
    baseline: Baseline = None,
    no_baseline: NoBaseline = False,
) -> None:
    """Make a screener. The past cases fix its columns, and train its first model."""
    from setlearn_agents.screener import Screener

    reading = options.given(
        encoding=encoding, decimal=decimal, header=header, sheet=sheet, separator=separator
    )
    declared = options.types(types)
    frame = read_rows(past, label, texts=[id, *declared_texts(declared)], **reading)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", TableWarning)  # what was read repeats them
        screener = Screener.create(
            file,
            frame,
            id=id,
            label=label,
            positive=options.labels(positive),
            negative=options.labels(negative),
            costs=costs or (1, 1),
            drop=options.columns(drop),
            seed=seed,
            unlabelled=options.labels(unlabelled),
            types=declared,
            audit=audit,
            groups=options.columns(groups),
            baseline=_baseline(baseline, no_baseline),
        )
    say(f"{screener.terms.about}\nWrote {file}")


@screen.command()
def decide(
    file: Database,
    applicants: Annotated[
        Path, Argument(help="A table of new cases, with the past cases' columns.")
    ],
    out: Annotated[
        Path | None,
        Option(metavar="TABLE", help=f"Write the decisions to {FORMATS}.  [default: print them]"),
    ] = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    header: options.Header = None,
    sheet: options.Sheet = None,
    separator: options.Separator = None,
    at_most: Annotated[
        int | None, Option(help="The most new cases to accept, audits included.")
    ] = None,
    reasons: Annotated[
        int,
        Option(
            help="The number of reasons to give for each case: the columns that most lowered its "
            "probability of a good outcome."
        ),
    ] = 0,
    force: Annotated[
        bool, Option("--force", help="Decide even on cases that are far unlike the past.")
    ] = False,
) -> None:
    """Accept or refuse each case. An id that was decided before gets the same decision."""
    reading = options.given(
        encoding=encoding, decimal=decimal, header=header, sheet=sheet, separator=separator
    )
    screener, frame = _opened(file, applicants, reading)
    if out:
        _make_room(out, [screener.terms.id, "accept", "chance", "exploring"], _LATER_COLUMNS)
    decided = screener.decide(frame, at_most, reasons, force)
    decided.index = decided.index.map(tidy).rename(screener.terms.id)
    _write(out, decided.round({"chance": 6}).reset_index(allow_duplicates=True))
    accepted, exploring, held = decided[["accept", "exploring", "held"]].sum()
    count = len(decided) - held
    said = f"Decided: {count:,}; accepted: {accepted:,}, of which exploring: {exploring:,}."
    if held:
        said += f"\nHeld, as far unlike the past: {held:,}. Mend those, or give --force."
    if at_most is not None and at_most <= accepted < count:
        said += "\nThe limit is reached, so a case may be refused only because others earn more."
    print(said, file=sys.stdout if out else sys.stderr)


@screen.command()
def record(
    file: Database,
    outcomes: Annotated[Path, Argument(help="A table with the id and the label columns.")],
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    header: options.Header = None,
    sheet: options.Sheet = None,
    separator: options.Separator = None,
    correct: Annotated[
        bool, Option("--correct", help="Let an outcome replace the one on record.")
    ] = False,
) -> None:
    """Record outcomes, in any order. If any row is invalid, none is recorded."""
    reading = options.given(
        encoding=encoding, decimal=decimal, header=header, sheet=sheet, separator=separator
    )
    screener, frame = _opened(file, outcomes, reading)
    say(
        f"{'New or corrected' if correct else 'New'} outcomes: {screener.record(frame, correct):,}."
    )


@screen.command()
def override(
    file: Database,
    ids: Ids,
    accept: Annotated[bool, Option("--accept/--refuse", help="The decision that was really made.")],
) -> None:
    """Record that a person overrode the screener's decision."""
    _screener(file).override(ids, accept)
    say(f"{'Accepted' if accept else 'Refused'} by a person: {len(set(ids)):,}.")


@screen.command()
def withdraw(file: Database, ids: Ids) -> None:
    """Leave cases out of the model and the figures. Their ids may be decided again."""
    _screener(file).withdraw(ids)
    say(f"Withdrawn: {len(set(ids)):,}.")


@screen.command()
def erase(file: Database, ids: Ids) -> None:
    """Remove cases' ids and values from the file for good, and keep only a dated count."""
    _screener(file).erase(ids)
    say(f"Erased: {len(set(ids)):,}. Copies of the file, and exports, still hold them.")


@screen.command()
def configure(
    file: Database,
    costs: Annotated[
        str | None,
        Option(
            metavar="FP,FN",
            help="The cost of accepting a bad case, and of refusing a good one. Each is a number "
            'or a column, as in "amount,0.15*amount".',
        ),
    ] = None,
    audit: Annotated[float | None, Option(help=AUDIT)] = None,
    negative: Annotated[
        list[str] | None,
        Option(metavar="LABELS", help="More labels that mean a bad outcome, separated by commas."),
    ] = None,
    baseline: Baseline = None,
    no_baseline: NoBaseline = False,
) -> None:
    """Change the settings for later decisions, or name more bad outcomes."""
    screener = _screener(file)
    screener.configure(costs, audit, options.labels(negative), _baseline(baseline, no_baseline))
    terms = screener.terms
    rule = {True: "learnt from the past", False: "none", None: "none so far"}
    say(
        f"Costs: {','.join(map(str, terms.costs))}; audit: {terms.audit:g}; "
        f"old rule: {terms.baseline if isinstance(terms.baseline, str) else rule[terms.baseline]}."
    )


@screen.command()
def restart(
    file: Database,
    keep: Annotated[
        int, Option(help="The number of latest accepted cases whose outcomes the model keeps.")
    ],
) -> None:
    """After a lasting change, let the model forget what came before it. This ends an alarm."""
    _screener(file).restart(keep)
    say(f"Restarted, from the latest {keep:,} accepted cases at most.")


@screen.command()
def export(
    file: Database,
    out: Annotated[
        Path | None,
        Option(metavar="TABLE", help=f"Write the log to {FORMATS}.  [default: print it]"),
    ] = None,
) -> None:
    """Write the decisions as a log for `setlearn evaluate`."""
    log = _screener(file).export()
    if out:
        _make_room(out, log.columns.drop("baseline", errors="ignore").tolist(), "baseline")
    _write(out, log)
    if out:
        say(f"Wrote {out}")


@screen.command()
def status(
    file: Database,
    out: Annotated[
        Path | None, Option(metavar="HTML", help="Also write the status as a page, with plots.")
    ] = None,
    check: Annotated[
        bool, Option("--check", help="Exit with status 1 while the alarm is raised.")
    ] = False,
) -> None:
    """Show the screener's alarm, and what it has accepted, lost, missed and learnt."""
    found = _screener(file).status()
    if out:
        found.save(out)
    say(f"{found}\n\nWrote {out}" if out else str(found))
    if check and found.alarm:
        raise typer.Exit(1)


def _screener(file: Path) -> "Screener":
    from setlearn_agents.screener import Screener

    return Screener(file)


def _opened(file: Path, rows: Path, reading: dict[str, Any]) -> tuple["Screener", Any]:
    screener = _screener(file)
    terms = screener.terms
    texts = [terms.id, *terms.groups]
    return screener, read_rows(rows, terms.id, like=terms.schema, texts=texts, **reading)


def _baseline(rule: str | None, none: bool) -> str | bool | None:
    if none and rule is not None:
        raise InputError("give --baseline or --no-baseline, not both")
    return False if none else rule


def _make_room(out: Path, first: list[str], later: str) -> None:
    """A file is replaced only if it has our `first` columns, and the rest match `later`.

    So nobody has added a column to it.
    """
    import pandas as pd

    from setlearn_agents.output.files import check_outputs, make_folder
    from setlearn_agents.output.sheets import as_text, header_of, table_bytes

    table_bytes(pd.DataFrame(columns=["id"]), out)  # it refuses an unknown format
    header = header_of(out) or []
    ours = list(map(as_text, header[: len(first)])) == list(map(as_text, first))
    ours = ours and all(re.fullmatch(later, name) for name in header[len(first) :])
    check_outputs(out.parent, {out.name: None}, vouched=ours)
    make_folder(out.parent)


def _write(out: Path | None, frame: Any) -> None:
    from setlearn_agents.output.files import write_atomically
    from setlearn_agents.output.sheets import csv_bytes, table_bytes

    if out:
        write_atomically(out, table_bytes(frame, out))
    else:
        print(csv_bytes(frame).decode(), end="", flush=True)
