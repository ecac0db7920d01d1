"""A study's table for a paper."""

import math
import re

from setlearn_agents.output.figures import Estimate, Figures
from setlearn_agents.output.text import plain
from setlearn_agents.study.report.maths import pieces
from setlearn_agents.study.report.rows import Runs
from setlearn_agents.study.report.summary import Section
from setlearn_agents.study.report.verdict import Verdict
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

    def across(text: str) -> str:
        return rf"\multicolumn{{{len(header)}}}{{@{{}}l@{{}}}}{{{text}}} \\"

    lines = [
        rf"\begin{{tabular}}{{@{{}}l{'r' * len(header[1:])}@{{}}}}",
        r"\toprule",
        _line(header),
    ]
    for section, table in zip(sections, tables, strict=True):
        lines.append(r"\midrule")
        if len(sections) > 1:
            lines.append(across(rf"\emph{{{escape(section.environment.name)}}}"))
        lines += [_line([cells.get(title, "") for title in header]) for cells in table]
        lines += [
            across(rf"\footnotesize {escape(agent.name)} failed in {counted(len(runs), 'run')}")
            for agent, runs in section.failures
        ]
    lines.append(r"\bottomrule")
    if any(row.is_pretrained for section in sections for row in section.rows):
        lines.append(across(r"\footnotesize $^\dagger$Trained beforehand."))
    if "Worst found" in header:
        lines.append(across(r"\footnotesize The worst found is a lower bound on the worst case."))
    return "\n".join([*_OPENING, *lines, r"\end{tabular}", ""])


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
