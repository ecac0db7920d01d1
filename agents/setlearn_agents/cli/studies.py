"""`setlearn run` and `setlearn report`, and what every command that runs a study does."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from setlearn_agents.cli import options
from setlearn_agents.cli.output import say, show_table
from setlearn_agents.output.progress import progress_bar
from setlearn_gym import InputError
from setlearn_gym.checks import comma_list, counted

if TYPE_CHECKING:
    from setlearn_agents.study import Study
    from setlearn_agents.study.plan import Plan


def run(
    context: typer.Context,
    study: Annotated[
        str, Argument(help="A TOML study file, or `standard` for the built-in suite.")
    ],
    out: options.Out = Path("results"),
    agents: Annotated[
        str,
        Option(
            help="Optional agents to add, by name or as module:Class, separated by commas. Each "
            "runs in the environments that it supports."
        ),
    ] = "",
    seeds: Annotated[
        int | None, Option(help="The number of seeds, N, in place of the file's: 0..N-1.")
    ] = None,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
    fresh: options.Fresh = False,
    reuse: options.Reuse = False,
) -> None:
    """Run a study file. The same command resumes it."""
    from setlearn_agents.study import read_study_file

    command = options.command_line(context)
    plan = read_study_file(study, seeds=seeds, guests=comma_list(agents), command=command)
    execute(plan, out, jobs, scheduler, fresh, reuse)


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder that holds a study's runs.")],
    pdf: Annotated[
        bool, Option("--pdf", help="Also write regret.pdf, with a plot for each environment.")
    ] = False,
    latex: Annotated[
        bool, Option("--latex", help="Also write table.tex, a LaTeX table of results.")
    ] = False,
) -> None:
    """Write runs.csv, regret.png and report.html from the runs in a folder."""
    from setlearn_agents.study import open_study

    study = open_study(folder)
    study.save(folder, pdf=pdf, latex=latex)
    show_study(study, folder, pdf, latex)


def execute(
    plan: "Plan",
    out: Path,
    jobs: int = 1,
    scheduler: str | None = None,
    fresh: bool = False,
    reuse: bool = False,
) -> None:
    from setlearn_agents.output.files import StoreError
    from setlearn_agents.study import run_study
    from setlearn_agents.study.workers import WorkerError

    for about in dict.fromkeys(job.environment.description.about for job in plan.jobs):
        if about:
            say(about)
    kept = f"the finished runs are kept in {out}, and the same command resumes"
    kept += " without --fresh" if fresh else ""
    try:
        with progress_bar("runs") as progress:
            study = run_study(
                plan,
                out,
                jobs=jobs,
                scheduler=scheduler,
                fresh=fresh,
                reuse=reuse,
                progress=progress,
            )
    except KeyboardInterrupt:
        print(f"interrupted: {kept}", file=sys.stderr)
        raise typer.Exit(130) from None
    except (StoreError, WorkerError) as error:
        raise InputError(f"{error}; {kept}") from error
    show_study(study, out)
    if study.failures:
        print(
            f"{counted(study.failures, 'run')} failed; the same command tries again",
            file=sys.stderr,
        )
        raise typer.Exit(1)


def show_study(study: "Study", out: Path, pdf: bool = False, latex: bool = False) -> None:
    from setlearn_agents.study.report.costs import cost_report
    from setlearn_agents.study.report.summary import scorecards
    from setlearn_agents.study.report.verdict import Verdict

    several = len(study.sections) > 1
    for section in study.sections:
        say(f"\n{section.environment.name}")
        costs = cost_report(section)
        if costs and costs.has_money:
            say()
            show_table(costs.table)
            say()
        say(f"{section.comparator()}\n")
        show_table(section.table)
        for index, note in enumerate([*filter(None, [Verdict.of(section)]), *section.notes()]):
            say(f"{note}" if index else f"\n{note}")
    for scorecard in scorecards(study.sections) if several else ():
        say("\nMean regret\n")
        show_table(scorecard)
    say()
    for remark in study.remarks:
        say(remark)
    say(f"Wrote runs.csv, regret.png and report.html to {out}")
    if study.worst:
        say(f"Wrote the worst instances found, as a study file, to {out / 'worst.toml'}")
    for name, flag, written in (("regret.pdf", "--pdf", pdf), ("table.tex", "--latex", latex)):
        if written:
            say(f"Wrote {name} too")
        elif (out / name).exists():
            say(f"{name} was not written again; `setlearn report {flag}` does that")
