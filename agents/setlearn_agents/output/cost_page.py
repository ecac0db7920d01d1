"""The cost report of a table, as part of a page."""

import math
from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from setlearn_agents.output import html
from setlearn_agents.output.cost_report import EXPLORING, CostReport, Effect
from setlearn_agents.output.drawing import (
    COLOURS,
    MAX_LINES,
    PAGE_WIDTH,
    Styles,
    canvas,
    encode,
    fit_legends,
    legend_below,
    shortened,
    style,
)


def cost_report_html(costs: CostReport, styles: Styles | None) -> Iterator[str]:
    """Without `styles` it has no pictures."""
    yield html.tag("h3", "Money lost")
    yield html.table(costs.table)
    yield html.tag("p", f"{costs.note} {EXPLORING}".strip())
    if styles is None:
        return
    yield html.tag("h3", "The share accepted over time")
    yield html.picture(_shares(costs, styles), "The share of the cases accepted, over time")
    yield from effects_html(costs, "a good outcome")


def effects_html(costs: CostReport, outcome: str) -> Iterator[str]:
    effects = costs.effects
    if not effects:
        return
    yield html.tag("h3", f"What {costs.explained} has learnt")
    yield html.tag(
        "p",
        f"The mean predicted probability of {outcome} when one column is set to each value and the "
        "others stay as they are (partial dependence). This shows what the model predicts, and not "
        "what causes the outcome.",
    )
    names = ", ".join(effect.column for effect in effects)
    yield html.picture(_effects(effects), f"The learned effect of {names}")


def _shares(costs: CostReport, styles: Styles) -> bytes:
    policies = list(costs.accounts)[:MAX_LINES]
    with canvas(PAGE_WIDTH) as sheet:
        axes = sheet.add_subplot(xlabel="cases so far", ylabel="share accepted", ylim=(-0.03, 1.03))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        lines = [axes.plot(*costs.shares(name), **styles.get(name, style(0))) for name in policies]
        axes.set_xlim(left=0)
        names = map(shortened, policies)
        legend_below(axes, [(line, name) for (line,), name in zip(lines, names, strict=True)])
        fit_legends(sheet, 2.6)
        return encode(sheet, "svg")


def _effects(effects: list[Effect]) -> bytes:
    low = min(min(effect.probabilities) for effect in effects)
    high = max(max(effect.probabilities) for effect in effects)
    limits = (low - 0.03, high + 0.03)
    rows = math.ceil(len(effects) / 3)
    with canvas(6.8, 2.1 * rows) as sheet:
        for index, effect in enumerate(effects):
            _effect(
                sheet.add_subplot(rows, 3, index + 1, title=_short(effect.column)), effect, limits
            )
        return encode(sheet, "svg")


def _effect(axes: Axes, effect: Effect, limits: tuple[float, float]) -> None:
    axes.tick_params(labelsize=8)
    if isinstance(effect.values[0], str):
        places = range(len(effect.values))
        axes.plot(places, effect.probabilities, "o", color=COLOURS[0], markersize=5)
        axes.set_xticks(
            places, [_short(name, 12) for name in effect.values], rotation=40, ha="right"
        )
        axes.set_xlim(-0.5, len(places) - 0.5)
    else:
        axes.plot(effect.values, effect.probabilities, color=COLOURS[0], marker=".")
        axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.set_ylim(limits)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _short(text: str, most: int = 20) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
