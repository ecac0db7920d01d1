"""A finding in pictures: each check beside its bound, and the curves behind its slopes."""

import textwrap
from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes

from setlearn_agents.claims.claim import Check, Finding
from setlearn_agents.output.drawing import COLOURS, canvas, encode, legend_below, log_scale, style


def finding_pictures(finding: Finding) -> Iterator[tuple[str, bytes]]:
    """Each picture's file name and contents."""
    claim = finding.claim
    checks = finding.checks
    with canvas(8.5, 1.8 + 0.42 * len(checks)) as sheet:
        title = f"{claim.name}: {finding.verdict}\n{textwrap.fill(claim.statement, 100)}"
        sheet.suptitle(title, x=0.01, ha="left", size=11)
        _checks(sheet.add_subplot(), checks)
        picture = encode(sheet)
    yield f"{claim.name}.png", picture
    curves = [check for check in checks if check.curve]
    if curves:
        with canvas() as sheet:
            _curves(sheet.add_subplot(title=claim.name), curves, *claim.axes)
            picture = encode(sheet)
        yield f"{claim.name}-slopes.png", picture


def _checks(axes: Axes, checks: list[Check]) -> None:
    """Each line has its own scale, on which the larger of the value and the bound is at 1."""
    for line, check in enumerate(checks):
        scale = max(abs(check.measured) + check.margin, abs(check.bound) + check.tolerance, 1e-6)
        bound = check.bound / scale
        room = max(check.tolerance / scale, 0.005)
        left = -1.1 if check.side == "<=" else bound - room
        right = 1.1 if check.side == ">=" else bound + room
        axes.barh(line, right - left, 0.6, left, color="#dcebf5")
        axes.plot([bound, bound], [line - 0.3, line + 0.3], color="black")
        look: dict[str, Any] = (
            {"color": COLOURS[0], "marker": "o"}
            if check.holds
            else {"color": COLOURS[1], "marker": "X"}
        )
        axes.errorbar(check.measured / scale, line, xerr=check.margin / scale, markersize=8, **look)
        axes.text(1.15, line, f"{check.measurement()}  ({check.limit()})", va="center", size=9)
    lowest = min(min(check.measured, check.bound) for check in checks)
    axes.set_yticks(range(len(checks)), [textwrap.fill(check.what, 44) for check in checks], size=9)
    axes.set(xlim=(-1.1 if lowest < 0 else -0.1, 1.1), ylim=(len(checks) - 0.5, -0.5), xticks=[0])
    axes.set_xlabel("measured (dot), bound (bar), allowed (shaded)", size=9)
    axes.grid(visible=False, axis="y")


def _curves(axes: Axes, checks: list[Check], xlabel: str, ylabel: str) -> None:
    entries = []
    for index, check in enumerate(checks):
        (line,) = axes.plot(*zip(*check.curve, strict=True), **style(index))
        entries.append(
            (
                line,
                f"{check.what.removeprefix('slope: ')}: slope {round(check.measured, 2) + 0.0:.2f}",
            )
        )
    axes.set(xlabel=xlabel, ylabel=ylabel)
    log_scale(axes, "xy")
    legend_below(axes, entries)
