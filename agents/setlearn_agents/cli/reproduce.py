"""`setlearn reproduce`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from setlearn_agents.cli import options
from setlearn_agents.cli.output import say, show_table
from setlearn_agents.output.progress import progress_bar


def reproduce(
    claims: Annotated[
        list[str] | None,
        Argument(
            metavar="[CLAIM]...",
            help="The claims to test, such as sets-theorem-5, or module:name for your own.  "
            "[default: all]",
        ),
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="Use small sizes, which take under a minute in all.")
    ] = False,
    controls: Annotated[
        bool,
        Option(
            "--controls",
            help="Also run each claim's negative controls: wrong variants on which it must fail.",
        ),
    ] = False,
    out: options.Out = Path("claims"),
    jobs: options.Jobs = -1,
) -> None:
    """Test the papers' results by experiment; exit 1 on an unexpected verdict."""
    from setlearn_agents.claims import reproduce
    from setlearn_agents.claims.running import control_table

    with progress_bar("claims") as progress:
        findings = reproduce(
            claims or (), quick=quick, controls=controls, out=out, jobs=jobs, progress=progress
        )
    lines = [["claim", "verdict", "tightest check", "measured", "bound"]]
    for finding in findings:
        check = finding.decisive
        verdict = finding.verdict
        if verdict != finding.claim.expected:
            verdict += f" (expected: {finding.claim.expected})"
        if not finding.claim.controls:
            verdict += " (no control)"
        lines.append([finding.claim.name, verdict, check.what, check.measurement(), check.limit()])
    show_table(lines, texts=3)
    if controls:
        say()
        show_table(control_table(findings), texts=4)
    tables = "claims.csv, checks.csv" + (", controls.csv" if controls else "")
    say(f"\nWrote {tables} and a figure for each claim to {out}")
    if not all(finding.as_expected for finding in findings):
        raise typer.Exit(1)
