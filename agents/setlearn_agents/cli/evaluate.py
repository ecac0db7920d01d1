"""`setlearn evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from setlearn_agents.cli import options
from setlearn_agents.cli.output import say


def evaluate(
    log: Annotated[Path, Argument(help="A table with a row for each case, accepted or refused.")],
    rule: Annotated[
        str,
        Option(help='The cases to accept: a column, or an expression such as "income > 1200".'),
    ],
    accepted: Annotated[
        str,
        Option(
            metavar="COLUMN", help="The logging policy's decisions: a column, or an expression."
        ),
    ],
    label: Annotated[
        str,
        Option(
            metavar="COLUMN",
            help="The column of outcomes. An accepted case without one is pending.",
        ),
    ],
    positive: options.Positive = None,
    negative: options.Negative = None,
    unlabelled: options.Unlabelled = None,
    costs: Annotated[
        str | None,
        Option(
            metavar="LOSS,EARNING",
            help="What an accepted case loses if it is bad, and earns if it is good. Each is a "
            'number or a column, as in "amount,0.15*amount".  [default: 1,1]',
        ),
    ] = None,
    propensity: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help="The column with the probability that each case had of being accepted.",
        ),
    ] = None,
    against: Annotated[
        str | None,
        Option(
            metavar="RULE", help="The rule to compare it with.  [default: the log's own decisions]"
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="HTML", help="Also write the result as a page, with a plot.")
    ] = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    header: options.Header = None,
    sheet: options.Sheet = None,
    separator: options.Separator = None,
) -> None:
    """Evaluate a rule off-policy, on a log in which only accepted cases have an outcome."""
    from setlearn_agents import evaluation

    found = evaluation.evaluate(
        log,
        rule,
        accepted=accepted,
        label=label,
        positive=options.labels(positive),
        negative=options.labels(negative),
        costs=costs or (1, 1),
        propensity=propensity,
        against=against,
        unlabelled=options.labels(unlabelled),
        **options.given(
            encoding=encoding, decimal=decimal, header=header, sheet=sheet, separator=separator
        ),
    )
    if out:
        found.save(out)
    say(f"{found}\n\nWrote {out}" if out else str(found))
