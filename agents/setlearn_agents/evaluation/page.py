"""An evaluation as a page."""

import math

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from setlearn_agents.evaluation.intervals import Interval
from setlearn_agents.evaluation.result import Evaluation
from setlearn_agents.report import html
from setlearn_agents.report.drawing import COLOURS, GREY, IN_FULL, canvas, encode

TITLE = "A rule on a log"
MARK = html.tag("title", TITLE).encode()
SCOPE = (
    "These figures are about the cases in the log, and not about future ones. They hold only if "
    "the rule was not fitted to the outcomes of these cases."
)


def render(found: Evaluation) -> str:
    has_share = not math.isnan(found.break_even)
    with canvas(6.8, 5 if has_share else 2) as sheet:
        grid = sheet.add_gridspec(2, 1, height_ratios=(1, 2)) if has_share else sheet.add_gridspec()
        _intervals(sheet.add_subplot(grid[0]), {"gain": found.gain, "profit": found.profit})
        if has_share:
            _break_even(sheet.add_subplot(grid[1]), found)
        plot = html.picture(encode(sheet, "svg"), "The rule's profit and gain, with their bounds")
    details = [html.tag("p", sentence) for sentence in found.details()]
    names = {"Rule": found.rule, "Other rule": found.against, "Log": found.log}
    subject = [html.tag("p", f"{what}: {name}", "note") for what, name in names.items() if name]
    answer = html.tag("p", found.verdict, "answer")
    return html.page(TITLE, [*subject, answer, plot, *details, html.tag("p", SCOPE, "note")])


def _intervals(axes: Axes, intervals: dict[str, Interval]) -> None:
    axes.axvline(0, color=GREY, linewidth=1)
    for place, found in enumerate(intervals.values()):
        axes.plot([found.low, found.high], [place] * 2, "|-", color=COLOURS[0], markersize=12)
        axes.plot(found.estimate, place, "o", color=COLOURS[0])
    axes.set_yticks(range(len(intervals)), list(intervals))
    axes.set(ylim=(-0.6, len(intervals) - 0.4), xlabel="money")
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))  # room for billions
    axes.xaxis.set_major_formatter(StrMethodFormatter(IN_FULL))


def _break_even(axes: Axes, found: Evaluation) -> None:
    ends = [(share - found.break_even) * found.at_stake for share in (0, 1)]
    axes.axhline(0, color=GREY, linewidth=1)
    axes.plot([0, 1], ends, color=COLOURS[0])
    if 0 <= found.break_even <= 1:
        axes.plot(found.break_even, 0, "o", color=COLOURS[1], label="break-even")
        axes.legend(loc="upper left")
    way = "favour the rule" if found.unknown[1] else "are good"
    axes.set(xlabel=f"share of the unknown outcomes that {way}, weighted by cost", xlim=(0, 1))
    axes.set_ylabel("estimated gain" if found.drawn else "gain")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(StrMethodFormatter(IN_FULL))
