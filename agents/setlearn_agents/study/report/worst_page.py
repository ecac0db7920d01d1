"""The worst cases of one environment, as part of a page."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from setlearn_agents.output import html
from setlearn_agents.output.drawing import (
    COLOURS,
    GREY,
    IN_FULL,
    MAX_LINES,
    PAGE_WIDTH,
    Styles,
    canvas,
    encode,
    fit_legends,
    legend_below,
    shortened,
)
from setlearn_agents.study.report.summary import Section
from setlearn_agents.study.store.finds import Worst

MAX_DRAWN = 14
# A panel's series come in an order in which the last, which show the harm, stand out.
_POINTS = (("#9ecae1", "o", 3), ("#c7c7c7", "s", 3), (COLOURS[1], "X", 6), (COLOURS[3], "v", 6))
_LINES = (("-", 3.5, 0.5), ("--", 1.8, 1), ("-", 1.1, 1))  # so that none hides another


def worst_html(section: Section, worst: Worst, styles: Styles | None) -> Iterator[str]:
    """Without `styles` it has no pictures."""
    yield html.tag("h3", "Mean against worst case")
    if styles:
        yield html.picture(_against_mean(section, worst, styles), "Mean against worst regret found")
    if not worst.finds:
        return
    yield html.tag("h3", "The worst instances found")
    yield html.tag(
        "p",
        "Each agent's mean regret on each instance that a search found. These runs only select an "
        "agent's worst instance; the worst found above is measured on fresh seeds.",
    )
    lines = [
        [agent, *("error" if mean is None else section.figure(mean) for mean in row.means)]
        for agent, row in worst.rows.items()
        if row.means
    ]
    yield html.table([["agent", *(f"instance {at + 1}" for at in range(len(worst.finds)))], *lines])
    for at, found in enumerate(worst.finds):
        yield html.tag("h4", f"Instance {at + 1}, found against {found.against}")
        yield html.tag("p", found.words)
        if styles and found.panels and at < MAX_DRAWN:
            yield html.picture(_sketch(found.panels), f"An episode of {found.against} on it")


def _against_mean(section: Section, worst: Worst, styles: Styles) -> bytes:
    pairs = [(runs, section.worst_of(runs)) for runs in section.rows[:MAX_LINES]]
    with canvas(PAGE_WIDTH) as sheet:
        axes = sheet.add_subplot(xlabel="mean regret", ylabel="worst regret found (a lower bound)")
        entries: list[tuple[Any, str]] = []
        top = max((row.regret or 0 for _, row in pairs), default=0)
        for runs, row in pairs:
            if row.regret is None or row.estimate is None:
                continue
            look: dict[str, Any] = {"marker": "o", **styles[runs.agent.name]}
            look |= {"linestyle": "", "markersize": 7}
            half_widths = np.nan_to_num([row.estimate[1], runs.regret.half_width])
            point = axes.errorbar(runs.mean(), row.regret, *half_widths, **look)
            label = f"{shortened(runs.agent.name)}: {section.figure(row.regret)}"
            entries.append((point[0], label))
            if row.bound is not None and row.bound <= 3 * top:
                mean = runs.mean()
                colour = look["color"]
                axes.plot([mean, mean], [row.regret, row.bound], ":", color=colour)
                axes.plot(mean, row.bound, "_", color=colour, markersize=14)
        if any(row.bound is not None and row.bound <= 3 * top for _, row in pairs):
            entries.append((axes.plot([], "_", color=GREY, markersize=14)[0], "an agent's bound"))
        if worst.minimax is not None:
            line = axes.axhline(worst.minimax, color="black", linestyle="--", linewidth=1)
            game = "" if worst.kind == "realizable" else ", if realizable"
            entries.append((line, f"minimax, deterministic{game}: {section.figure(worst.minimax)}"))
        if worst.bracket:
            band = axes.axhspan(*worst.bracket, color=GREY, alpha=0.25, linewidth=0)
            bracket = section.figure.outwards(*worst.bracket)
            entries.append((band, f"minimax, randomized: {bracket}"))
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(IN_FULL)
        legend_below(axes, entries)
        fit_legends(sheet, 3.8)
        return encode(sheet, "svg")


def _sketch(panels: list[dict[str, Any]]) -> bytes:
    with canvas(PAGE_WIDTH, 2.9 * len(panels)) as sheet:
        for at, panel in enumerate(panels):
            _panel(sheet.add_subplot(len(panels), 1, at + 1), panel)
        return encode(sheet, "svg")


def _panel(axes: Axes, panel: dict[str, Any]) -> None:
    axes.set(xlabel=panel["x"], ylabel=panel["y"])
    entries = []
    for at, (name, (xs, ys)) in enumerate(panel["series"].items()):
        if panel["joined"]:
            dashes, width, alpha = _LINES[at % len(_LINES)]
            colour = COLOURS[at % len(COLOURS)]
            (line,) = axes.plot(xs, ys, dashes, color=colour, lw=width, alpha=alpha, ds="steps-mid")
        else:
            colour, marker, size = _POINTS[at % len(_POINTS)]
            (line,) = axes.plot(xs, ys, marker, color=colour, markersize=size)
        if xs:
            entries.append((line, name))
    for at, axis in enumerate((axes.xaxis, axes.yaxis)):
        whole = not any(np.mod(points[at], 1).any() for points in panel["series"].values())
        axis.set_major_locator(MaxNLocator(6, integer=whole, min_n_ticks=1))
        axis.set_major_formatter(IN_FULL)
    legend_below(axes, entries)
