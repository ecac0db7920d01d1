"""A study's table for a paper."""

import math
import re
from functools import partial

from setlearn_agents.output.figures import Estimate, Figures
from setlearn_agents.output.text import plain
from setlearn_agents.study.report.maths import pieces
from setlearn_agents.study.report.rows import Runs
from setlearn_agents.study.report.summary import Section
from setlearn_agents.study.report.verdict import Verdict
from setlearn_agents.study.store.records import Description
from setlearn_gym.checks import counted

MARK = "% From setlearn-gym."
_OPENING = (
    f"{MARK} Means, with the half-width of a 95% confidence interval where there is one.",
    "% Bold marks a statistically significant winner.",
    "% A difference is to the best agent, paired by seed, with a Bonferroni correction.",
    "% The rules are those of booktabs, if it is loaded.",
    "".join(rf"\providecommand{{\{rule}rule}}{{\hline}}" for rule in ("top", "mid", "bottom"))
    + "%",
)
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[*`"}  # these would join the command or sign before them
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
)


def escape(text: str) -> str:
    r"""
    >>> print(escape(r"50%_of {a}--b, $\eta_1$"))
    50\%\_of \{a\}-{}-b, $\eta_1$
    """
    return "".join(
        f"${piece}$" if is_maths else re.sub("-(?=-)", "-{}", piece.translate(_ESCAPES))
        for piece, is_maths in pieces(" ".join(plain(text).split()))
    )


def latex_table(sections: list[Section]) -> str:
    tables = [_table(section) for section in sections]
    every = [cells for table in tables for cells in table]
    titles = dict.fromkeys(["Agent", "Regret", *(title for cells in every for title in cells)])
    header = [title for title in titles if not every or any(cells.get(title) for cells in every)]

    across = partial(_across, len(header))
    lines = []
    for section, table in zip(sections, tables, strict=True):
        lines.append(r"\midrule")
        if len(sections) > 1:
            lines.append(across(rf"\emph{{{escape(section.environment.name)}}}"))
        lines += [_line([cells.get(title, "") for title in header]) for cells in table]
        lines += [
            across(rf"\footnotesize {escape(agent.name)} failed in {counted(len(runs), 'run')}")
            for agent, runs in section.failures
        ]
    return _tabular(header, lines, sections, "Worst found" in header)


def latex_grid(sections: list[Section]) -> str:
    """A row for each agent, and a column for each environment and for its worst found."""
    families = {section.environment.family for section in sections}
    columns: list[tuple[str, dict[str, str]]] = []
    for section in sections:
        title = _task(section.environment, len(families) == 1)
        table = _table(section)
        columns.append((_stacked(title), {cells["Agent"]: cells["Regret"] for cells in table}))
        if section.worst:
            found = {cells["Agent"]: cells["Worst found"] for cells in table}
            columns.append((_stacked([*title, "worst found"]), found))
    agents = dict.fromkeys(agent for _, cells in columns for agent in cells)
    lines = [r"\midrule"]
    lines += [_line([agent, *(cells.get(agent, "") for _, cells in columns)]) for agent in agents]
    for section in sections:
        for agent, runs in section.failures:
            failures = counted(len(runs), "run")
            said = f"{agent.name} failed in {failures} of {section.environment.name}"
            lines.append(_across(1 + len(columns), rf"\footnotesize {escape(said)}"))
    header = ["Agent", *(title for title, _ in columns)]
    return _tabular(header, lines, sections, any(section.worst for section in sections))


def _tabular(header: list[str], body: list[str], sections: list[Section], has_worst: bool) -> str:
    notes = []
    if any(row.is_pretrained for section in sections for row in section.rows):
        notes.append(r"$^\dagger$Trained beforehand.")
    if has_worst:
        notes.append("The worst found is a lower bound on the worst case.")
    lines = [
        rf"\begin{{tabular}}{{@{{}}l{'r' * len(header[1:])}@{{}}}}",
        r"\toprule",
        _line(header),
        *body,
        r"\bottomrule",
        *(_across(len(header), rf"\footnotesize {note}") for note in notes),
    ]
    return "\n".join([*_OPENING, *lines, r"\end{tabular}", ""])


def _across(columns: int, text: str) -> str:
    return rf"\multicolumn{{{columns}}}{{@{{}}l@{{}}}}{{{text}}} \\"


def _task(environment: Description, alone: bool) -> list[str]:
    """The lines of its heading. Where all are of one family, the swept values say enough."""
    swept = [f"{key}={value}" for key, value in environment.swept.items()]
    return swept if alone and swept else [environment.family, *swept]


def _stacked(lines: list[str]) -> str:
    if len(lines) == 1:
        return escape(lines[0])
    return r"\shortstack[r]{" + r"\\".join(map(escape, lines)) + "}"


def _table(section: Section) -> list[dict[str, str]]:
    verdict = Verdict.of(section)
    winner = verdict.best if verdict and verdict.significant else None
    return [_cells(section, row, row is winner) for row in section.rows]


def _cells(section: Section, row: Runs, wins: bool) -> dict[str, str]:
    """By column. A metric's title ends in a space, so that it can be none of the others."""
    worst = section.worst_of(row)
    show = section.figure
    return {
        "Agent": escape(row.agent.name) + (r"$^\dagger$" if row.is_pretrained else ""),
        "Regret": _number(show, row.regret, bold=wins),
        "Difference": _number(show, section.behind.get(row.agent.name), signed=True),
        "Worst found": _number(show, worst.estimate and Estimate(*worst.estimate)),
        **{
            escape(name) + " ": _number(Figures.apart([mean]), Estimate(mean, math.nan))
            for name, mean in zip(
                section.metrics, map(row.mean_metric, section.metrics.values()), strict=True
            )
        },
        "Seeds": f"{len(row.seeds):,}"
        + (rf" $\times$ {row.trainings}" if row.trainings > 1 else ""),
        "Bound": "" if row.bound is None else _number(show, Estimate(row.bound, math.nan)),
    }


def _number(show: Figures, found: Estimate | None, bold: bool = False, signed: bool = False) -> str:
    if found is None or math.isnan(found.mean):
        return ""
    mean, *plus_minus = show.with_half_width(found, signed and not bold).split(" ± ")
    parts = [rf"\mathbf{{{mean}}}" if bold else mean, *plus_minus]
    return "$" + r" \pm ".join(parts).replace(",", "{,}") + "$"


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
