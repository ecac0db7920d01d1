"""The look that all figures share. Nothing here touches pyplot, or changes a user's settings."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter
from matplotlib.transforms import ScaledTranslation

from setlearn_agents.output.text import plain

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers tell them apart too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^DvPX*<>h"
GREY = "#777777"
IN_FULL = "{x:,.10g}"  # a number on an axis, with no power of ten in the corner
PAGE_WIDTH = 5.6  # inches; any wider, and a phone shows its words too small
MAX_LINES = 14
Styles = dict[str, dict[str, Any]]  # the look of each line, by its name
_STYLE: Any = {
    "text.parse_math": False,  # a user's $ is a dollar
    "text.usetex": False,
    "pdf.fonttype": 42,  # many journals refuse Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "setlearn",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 9,
}


@contextmanager
def styled(more: Any = ()) -> Iterator[None]:
    with mpl.rc_context(_STYLE | dict(more)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@contextmanager
def canvas(width: float = 7, height: float = 4.4) -> Iterator[Figure]:
    """Draw and `encode` a figure inside this."""
    with styled():
        yield Figure((width, height), layout="constrained")


def encode(figure: Figure, kind: str = "png") -> bytes:
    for text in figure.findobj(Text):
        text.set_text(plain(text.get_text()))
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=130, metadata={"Date": None} if kind == "svg" else None)
    return buffer.getvalue()


def style(index: int) -> dict[str, Any]:
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "markersize": 5,
    }


def legend_below(axes: Axes, entries: list[tuple[Any, str]], **options: Any) -> None:
    """Matplotlib would drop a label that begins with an underscore, so set the texts afterwards."""
    if not entries:
        return
    handles, labels = zip(*entries, strict=True)
    drop = ScaledTranslation(
        0, -3.3 * axes.xaxis.label.get_fontproperties().get_size() / 72, axes.figure.dpi_scale_trans
    )
    below: dict[str, Any] = {
        "loc": "upper center",
        "bbox_to_anchor": (0.5, 0),
        "bbox_transform": axes.transAxes + drop,
        "ncols": 2 if max(map(len, labels)) < 34 else 1,
    }
    legend = axes.legend(handles, ["."] * len(labels), **below | options)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label if len(label) < 80 or "\n" in label else f"{label[:77]}...")


def fit_legends(figure: Figure, height: float, rows: int = 1) -> None:
    """Give each row of panels `height` inches, and room below for the tallest legend."""
    legends = filter(None, (axes.get_legend() for axes in figure.axes))
    tallest = max((legend.get_window_extent().height for legend in legends), default=0)
    figure.set_figheight((height + tallest / figure.dpi) * rows)


def shortened(name: str, most: int = 40) -> str:
    """For a legend. The middle goes, since agents' names often differ only at their ends.

    >>> shortened("exp4at with eta=0.25", 13)
    'exp4at…a=0.25'
    """
    if len(name) <= most:
        return name
    return f"{name[: most // 2]}…{name[-((most - 1) // 2) :]}"


def log_scale(axes: Axes, which: str) -> None:
    """Logarithmic axes ("x", "y" or both) with plain numbers, which need no maths typesetting."""
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axis.set_major_formatter(StrMethodFormatter(IN_FULL))
        axis.set_minor_formatter(NullFormatter())
