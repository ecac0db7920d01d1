"""Regret over the rounds and over a sweep, for one column of a paper and for print in grey."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.text import Text

from setlearn_agents.output.drawing import MAX_LINES, Styles, legend_below, styled
from setlearn_agents.output.text import plain
from setlearn_agents.study.report.maths import for_matplotlib
from setlearn_agents.study.report.plots import MAX_PANELS, draw_curves, draw_sweep, styles_for
from setlearn_agents.study.report.summary import Section
from setlearn_agents.study.report.sweeps import Sweep, find_sweeps
from setlearn_gym import InputError
from setlearn_gym.checks import counted

COLUMN = 3.25  # inches, as at ICML and AISTATS
CREATOR = "setlearn-gym"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (4, 1.5, 1, 1.5)))
_SMALL = {"font.size": 8, "axes.titlesize": 8, "legend.fontsize": 7, "lines.linewidth": 1.1}
_LETTERS = 46  # in a line of the legend or the title


def regret_pdf(sections: list[Section]) -> bytes:
    """A page for each environment, and then one for each sweep's mean and its worst case."""
    file = io.BytesIO()
    styles = _in_grey(sections)
    about = {"Creator": CREATOR, "CreationDate": None}
    with styled(_SMALL), PdfPages(file, metadata=about) as pages:
        for section in sections:
            sheet = Figure((COLUMN, _height([section])), layout="constrained")
            _panel(sheet.add_subplot(), section, styles, titled=len(sections) > 1)
            pages.savefig(sheet)
        sweeps = find_sweeps(sections)
        for sweep in (each for means in sweeps for each in means.with_worst()):
            pages.savefig(_sweep_sheet(sweep, styles, titled=len(sweeps) > 1))
    return file.getvalue()


def _sweep_sheet(sweep: Sweep, styles: Styles, titled: bool) -> Figure:
    sheet = Figure((COLUMN, 2.2 + 0.15 * min(len(sweep.points), MAX_LINES)), layout="constrained")
    axes = sheet.add_subplot()
    _legend(axes, draw_sweep(axes, sweep, styles), ncols=1)
    if titled:
        _set(axes.set_title(""), sweep.title)
    return sheet


def plot(sections: list[Section], chosen: list[Section], given: Any) -> Any:
    """The axes of the one chosen environment, or an array of them."""
    if given is not None and np.size(given) < len(chosen):
        raise InputError(
            f"the study has {counted(len(chosen), 'environment')}; choose one with environment=, "
            "or give axes for each"
        )
    if given is None and len(chosen) > 2 * MAX_PANELS:
        raise InputError(f"{len(chosen):,} environments are too many; choose one with environment=")
    with styled(_SMALL if given is None else {}):
        panels = _new_axes(chosen) if given is None else np.ravel(given)
        styles = _in_grey(sections)
        for axes, section in zip(panels, chosen, strict=False):
            _panel(axes, section, styles, titled=len(chosen) > 1, below=given is None)
    return panels[0] if len(chosen) == 1 else np.array(panels[: len(chosen)])


def _new_axes(sections: list[Section]) -> Sequence[Axes]:
    from matplotlib import pyplot  # so that a notebook, or `pyplot.show`, shows the figure

    columns = min(3, len(sections))
    rows = -(-len(sections) // columns)
    sheet = pyplot.figure(
        figsize=(COLUMN * columns, _height(sections) * rows), layout="constrained"
    )
    return [sheet.add_subplot(rows, columns, index + 1) for index in range(len(sections))]


def _in_grey(sections: list[Section]) -> Styles:
    """Each learner has its own marker and dashes. A baseline has no marker."""
    return {
        name: look | {"linestyle": _DASHES[index % 4], "markersize": 4}
        if "marker" in look
        else look
        for index, (name, look) in enumerate(styles_for(sections).items())
    }


def _labels(section: Section) -> list[str]:
    rows = section.rows[:MAX_LINES]
    return [row.agent.name + (" (trained)" if row.is_pretrained else "") for row in rows]


def _wrapped(text: str) -> str:
    return textwrap.fill(plain(text), _LETTERS, max_lines=3, placeholder="…")


def _columns(labels: list[str]) -> int:
    return 2 if all(len(label) <= 20 for label in labels) else 1


def _height(sections: list[Section]) -> float:
    legends = ([*map(_wrapped, _labels(section))] for section in sections)
    return 2.2 + 0.15 * max("\n".join(each).count("\n") // _columns(each) + 1 for each in legends)


def _panel(axes: Axes, section: Section, styles: Styles, titled: bool, below: bool = True) -> None:
    entries = list(zip(draw_curves(axes, section, styles), _labels(section), strict=True))
    axes.set(xlabel="round", ylabel="regret")
    if titled:
        _set(axes.set_title(""), section.environment.name)
    if below:
        inside = {}
    else:
        inside = {"loc": "best", "bbox_to_anchor": None, "bbox_transform": None}
    if section.rows[MAX_LINES:]:
        title = f"the best {MAX_LINES} of {len(section.rows)}"
    else:
        title = None
    columns = _columns(_labels(section)) if below else 1
    _legend(axes, entries, ncols=columns, title=title, **inside)


def _legend(axes: Axes, entries: list[tuple[Any, str]], **options: Any) -> None:
    legend_below(axes, entries, handlelength=3, columnspacing=1, **options)
    legend = axes.get_legend()
    if legend:
        for text, (_, label) in zip(legend.get_texts(), entries, strict=False):
            _set(text, label)


def _set(text: Text, label: str) -> None:
    formula = for_matplotlib(plain(label))
    text.set(text=formula or _wrapped(label), parse_math=bool(formula), usetex=False)
