"""Regret over the rounds, against a swept argument, and in the course of training."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from setlearn_agents.output.drawing import (
    GREY,
    IN_FULL,
    MAX_LINES,
    PAGE_WIDTH,
    Styles,
    canvas,
    encode,
    fit_legends,
    legend_below,
    log_scale,
    shortened,
    style,
)
from setlearn_agents.output.text import plain
from setlearn_agents.study.report.rows import Runs
from setlearn_agents.study.report.summary import Section
from setlearn_agents.study.report.sweeps import Sweep

MAX_PANELS = 12
DASHES = ("--", "-.", (0, (5, 2, 1, 2, 1, 2)))


def styles_for(sections: list[Section]) -> Styles:
    """One look for each agent throughout a study. Baselines are grey."""
    styles: Styles = {}
    for problem in dict.fromkeys(section.environment.source for section in sections):
        rows = [row for s in sections if s.environment.source == problem for row in s.rows]
        for index, name in enumerate(sorted({r.agent.name for r in rows if not r.is_baseline})):
            styles[name] = style(index)
        for index, name in enumerate(sorted({r.agent.name for r in rows if r.is_baseline})):
            styles[name] = {"color": GREY, "linestyle": DASHES[index % 3], "linewidth": 1.1}
    return styles


def regret_picture(
    sections: list[Section], styles: Styles, kind: str = "png", named: bool = True
) -> bytes:
    """A panel for each of the first environments."""
    shown = sections[:MAX_PANELS]
    columns = math.ceil(math.sqrt(len(shown) * 0.75))
    rows = math.ceil(len(shown) / columns)
    with canvas((6.8 if named else PAGE_WIDTH) * columns) as sheet:
        for index, section in enumerate(shown):
            _curves(sheet.add_subplot(rows, columns, index + 1), section, styles, named)
        if len(sections) > len(shown):
            sheet.suptitle(f"The first {len(shown)} of {len(sections)} environments")
        fit_legends(sheet, 3.4, rows)
        return encode(sheet, kind)


def _curves(axes: Axes, section: Section, styles: Styles, named: bool) -> None:
    environment = section.environment
    rows = section.rows[:MAX_LINES]
    parts = [environment.name] if named else []
    if environment.name == environment.source and rows and (kind := rows[0].results[0].hypotheses):
        data = environment.arguments.get("data")
        parts.append(f"{data}, {kind}" if data else kind)
    axes.set(title=": ".join(parts), xlabel="round", ylabel="regret (mean and 95% interval)")
    entries = list(
        zip(draw_curves(axes, section, styles), (_label(section, row) for row in rows), strict=True)
    )
    low, high = axes.get_ylim()
    for row in rows:
        if row.bound is not None and row.bound <= 3 * high:
            line = axes.axhline(row.bound, color=styles[row.agent.name]["color"], linestyle=":")
            entries.append((line, f"bound for {shortened(row.agent.name)}"))
            axes.set_ylim(top=max(axes.get_ylim()[1], row.bound + 0.1 * (row.bound - low)))
    legend_below(axes, entries)


def draw_curves(axes: Axes, section: Section, styles: Styles) -> list[Any]:
    """The lines of the best agents' mean regrets, with their 95% bands."""
    lines: list[Any] = []
    extremes = [0.0]
    for row in section.rows[:MAX_LINES]:
        rounds = row.results[0].rounds
        mean, band = row.band
        look = styles[row.agent.name]
        marks = (0.1 + len(lines) % 5 / 40, 0.2)
        lines += axes.plot(rounds, mean, markevery=marks, label=plain(row.agent.name), **look)
        # A beaten baseline has no band and may run off the top, or it would drown the learners.
        if not row.is_baseline or row is section.rows[0]:
            axes.fill_between(
                rounds, mean - band, mean + band, color=look["color"], alpha=0.15, lw=0
            )
            extremes += [(mean - band).min(), (mean + band).max()]
        axes.set_xlim(0, rounds[-1])
    low = min(extremes)
    high = max(extremes) if any(extremes) else 1
    axes.set_ylim(low - 0.04 * (high - low), high + 0.1 * (high - low))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(IN_FULL)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 2.5, 5, 10], integer=True))
    return lines


def _label(section: Section, row: Runs) -> str:
    trained = ", trained beforehand" if row.is_pretrained else ""
    return f"{shortened(row.agent.name)}{trained}: {section.figure(row.mean())}"


def sweep_picture(sweep: Sweep, styles: Styles, kind: str = "png") -> bytes:
    with canvas(PAGE_WIDTH) as sheet:
        axes = sheet.add_subplot()
        entries = draw_sweep(axes, sweep, styles)
        legend_below(axes, [(line, shortened(label, 56)) for line, label in entries])
        fit_legends(sheet, 3.4)
        return encode(sheet, kind)


def draw_sweep(axes: Axes, sweep: Sweep, styles: Styles) -> list[tuple[Any, str]]:
    """The lines and their labels. An axis is logarithmic unless a value is not positive."""
    axes.set(xlabel=sweep.argument, ylabel=sweep.quantity)
    lines = dict(list(sweep.points.items())[:MAX_LINES])
    entries = []
    for index, (agent, points) in enumerate(lines.items()):
        values = sorted(points)
        means = [points[value].mean for value in values]
        half_widths = [points[value].half_width for value in values]
        look = styles.get(agent, style(index))
        line = axes.errorbar(values, means, np.nan_to_num(half_widths), **look)
        entries.append((line[0], sweep.label(agent)))
    everywhere = [(value, at.mean) for points in lines.values() for value, at in points.items()]
    least_x, least_y = np.min(everywhere, axis=0)
    log_scale(axes, ("x" if least_x > 0 else "") + ("y" if least_y > 0 else ""))
    return entries


def learning_picture(curve: Any) -> bytes:
    """A `Training.curve`."""
    with canvas() as sheet:
        axes = sheet.add_subplot(xlabel="training steps", ylabel="mean regret of an episode")
        entries = [
            (axes.plot(curve["steps"], curve[column], **style(index))[0], f"on {name} targets")
            for index, (column, name) in enumerate(
                (("training", "training"), ("held_out", "held-out"))
            )
            if curve[column].notna().any()
        ]
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
        legend_below(axes, entries)
        return encode(sheet)
