"""A screener's status as a page: first what a manager needs, and the workings folded away."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from setlearn_agents.report import html
from setlearn_agents.report.cost_page import effects_html
from setlearn_agents.report.cost_report import EXPLORING
from setlearn_agents.report.drawing import canvas, encode, legend_below, style
from setlearn_agents.report.plots import PAGE_WIDTH

if TYPE_CHECKING:
    from setlearn_agents.screener.status import Status

DATES = 4  # on an axis


def render(status: "Status") -> str:
    return html.page(status.title, _body(status))


def _body(status: "Status") -> Iterator[str]:
    bad = f"“{status.words.bad}”"
    if status.alarm:
        yield html.box("alarm", html.tag("strong", "Alarm"), html.tag("p", status.warning))
    else:
        calm = f"Nothing so far shows clearly more {bad} outcomes than were predicted."
        yield html.box("calm", html.tag("strong", "No alarm"), html.tag("p", calm))
    cards = (
        html.box("card", html.tag("p", name), html.tag("strong", value), html.tag("small", detail))
        for name, value, detail in status.figures
    )
    yield html.box("cards", *cards)

    if len(status.bad_rates):
        yield html.tag("h2", f"Predicted and observed shares of {bad}")
        yield html.picture(_course(status.bad_rates, "of the accepted"), "Both shares, by date")
        yield html.tag("p", "The latest days join this plot once their outcomes have had time.")
    if len(status.acceptance):
        yield html.tag("h2", "The share accepted")
        yield html.picture(_course(status.acceptance, "of all cases"), "That share, by date")
    if status.group_rates:
        yield html.tag("h2", "Groups")
        yield html.table(status.group_rates)

    yield html.tag("h2", "Details")
    yield html.folded("Counts and bounds", *(html.tag("p", fact) for fact in status.facts))
    if status.books:
        yield html.folded(
            "What the model believes",
            html.tag("p", f"{status.books.note} {EXPLORING}"),
            html.table(status.books.table),
            *effects_html(status.books, f"“{status.words.good}”"),
        )
    yield html.folded("What was read", html.tag("pre", status.about))


def _course(spans: Any, label: str) -> bytes:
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
