"""The plots on an evaluation's page."""

import math

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from setlearn_agents.evaluation.intervals import Interval
from setlearn_agents.output.drawing import COLOURS, GREY, IN_FULL, canvas, encode


def gain_picture(
    intervals: dict[str, Interval], break_even: float, total_cost: float, way: str, gain: str
) -> bytes:
    """The intervals, and under them the `gain` against the share of unknown outcomes of a `way`."""
    if math.isnan(break_even):
        with canvas(6.8, 2) as sheet:
            _intervals(sheet.add_subplot(), intervals)
            return encode(sheet, "svg")
    with canvas(6.8, 5) as sheet:
        above, below = sheet.subplots(2, 1, height_ratios=(1, 2))
        _intervals(above, intervals)
        _break_even(below, break_even, total_cost)
        below.set(xlabel=f"share of the unknown outcomes that {way}, weighted by cost", ylabel=gain)
        return encode(sheet, "svg")


def _intervals(axes: Axes, intervals: dict[str, Interval]) -> None:
    axes.axvline(0, color=GREY, linewidth=1)
    for place, found in enumerate(intervals.values()):
        axes.plot([found.low, found.high], [place] * 2, "|-", color=COLOURS[0], markersize=12)
        axes.plot(found.estimate, place, "o", color=COLOURS[0])
    axes.set_yticks(range(len(intervals)), list(intervals))
    axes.set(ylim=(-0.6, len(intervals) - 0.4), xlabel="money")
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))  # room for billions
    axes.xaxis.set_major_formatter(StrMethodFormatter(IN_FULL))


def _break_even(axes: Axes, break_even: float, total_cost: float) -> None:
    ends = [(share - break_even) * total_cost for share in (0, 1)]
    axes.axhline(0, color=GREY, linewidth=1)
    axes.plot([0, 1], ends, color=COLOURS[0])
    if 0 <= break_even <= 1:
        axes.plot(break_even, 0, "o", color=COLOURS[1], label="break-even")
        axes.legend(loc="upper left")
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(StrMethodFormatter(IN_FULL))
