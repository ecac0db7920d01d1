"""The look that all figures share. Nothing here touches pyplot or a user's settings."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from setlearn_agents.report.text import plain

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers tell them apart too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^DvPX*<>h"
GREY = "#777777"
_STYLE: Any = {
    "text.parse_math": False,  # a user's $ is a dollar
    "text.usetex": False,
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
def canvas(width: float = 7, height: float = 4.4) -> Iterator[Figure]:
    """Draw and `encode` a figure inside this."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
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


def legend_below(axes: Axes, entries: list[tuple[Any, str]]) -> None:
    """Matplotlib would drop a label that begins with an underscore, so set the texts afterwards."""
    if not entries:
        return
    handles, labels = zip(*entries, strict=True)
    columns = 2 if max(map(len, labels)) < 42 else 1
    legend = axes.legend(
        handles, ["."] * len(labels), loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=columns
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label if len(label) < 80 else f"{label[:77]}...")


def log_scale(axes: Axes, which: str) -> None:
    """Logarithmic axes ("x", "y" or both) with plain numbers, which need no maths typesetting."""
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axis.set_minor_formatter(NullFormatter())
