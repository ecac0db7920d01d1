"""The plots on a screener's page."""

from typing import Any

import numpy as np

from setlearn_agents.output.drawing import PAGE_WIDTH, canvas, encode, legend_below, style

DATES = 4  # on an axis


def course_picture(spans: Any, label: str) -> bytes:
    """The spans have equal numbers of cases, and each stands at the date of its last."""
    places = np.arange(len(spans))
    with canvas(PAGE_WIDTH, 3) as sheet:
        axes = sheet.add_subplot(xlabel="decided up to", ylabel=f"share {label}")
        entries = [
            (axes.plot(places, spans[name], **style(index))[0], name)
            for index, name in enumerate(spans.columns.drop(["cases", "date"]))
        ]
        ticks = np.unique(np.linspace(0, len(spans) - 1, DATES).round().astype(int))
        axes.set_xticks(ticks, spans["date"].iloc[ticks])
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
        axes.set_ylim(0, max(0.01, 1.1 * axes.get_ylim()[1]))
        legend_below(axes, entries)
        return encode(sheet, "svg")
