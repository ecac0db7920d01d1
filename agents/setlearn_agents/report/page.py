"""report.html: one file, with no script and no link to anything outside it."""

import base64
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from setlearn_agents.report.plots import Styles, regret_picture, sweep_picture
from setlearn_agents.report.summary import Section, scorecards
from setlearn_agents.report.sweeps import find_sweeps
from setlearn_agents.report.text import plain
from setlearn_agents.store.records import Manifest, Run

MAX_FIGURES = 24  # of each kind; past it an environment has its tables only
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render_report(
    manifest: Manifest,
    sections: list[Section],
    styles: Styles,
    results: Iterable[Run],
    remarks: list[str],
) -> str:
    body = [_tag("h1", manifest.title), *(_tag("p", remark, "note") for remark in remarks)]
    if len(sections) > 1:
        body += [_tag("h2", "Scorecard"), _tag("p", "Mean regret; lower is better.")]
        body += map(_table, scorecards(sections))
    body += _sweeps(sections, styles)
    for index, section in enumerate(sections):
        body += _section(section, styles if index < MAX_FIGURES else None)
    body += _settings(manifest, results)
    css = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    head = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        _tag("title", manifest.title),
        f"<style>\n{css}</style>",
    ]
    return "\n".join([*head, "<main>", *body, "</main>\n</html>\n"])


def _sweeps(sections: list[Section], styles: Styles) -> Iterator[str]:
    for index, sweep in enumerate(find_sweeps(sections)):
        yield _tag("h2", f"{sweep.title}: regret against {sweep.argument}")
        if index < MAX_FIGURES:
            yield _picture(sweep_picture(sweep, styles, "svg"), f"Regret against {sweep.argument}")
        slopes = ((agent, sweep.slope(agent)) for agent in sweep.lines)
        lines = [
            [a, "none: a value is not positive" if math.isnan(s) else f"{s:.2f}"] for a, s in slopes
        ]
        yield _table([["agent", "slope on log axes"], *lines])


def _section(section: Section, styles: Styles | None) -> Iterator[str]:
    environment = section.environment
    yield _tag("h2", environment.name)
    yield _tag("p", section.comparator())
    if styles:
        yield _picture(regret_picture([section], styles, "svg"), "Each agent's regret, by round")
    yield _table(section.table)
    yield from (_tag("p", note, "note") for note in section.notes())
    if len(section.rows) > 1:
        yield "<details open>" if len(section.rows) < 6 else "<details>"
        yield _tag("summary", "Paired differences in regret")
        yield _table(section.differences(), texts=2) + "</details>"
    if environment.about:
        yield _tag("pre", environment.about)


def _settings(manifest: Manifest, results: Iterable[Run]) -> Iterator[str]:
    yield _tag("h2", "Settings")
    alone = not manifest.command.startswith("#")
    yield _tag("p", "This command repeats the study:" if alone else "This call made the study:")
    yield _tag("pre", manifest.command)
    parts = [entry.environment for entry in manifest.entries] + [
        entry.agent for entry in manifest.entries
    ]
    lines = {
        part.name: [
            part.name,
            part.source,
            ", ".join(f"{k}={v}" for k, v in part.arguments.items())
            or part.about.partition("\n")[0]
            or "defaults",
        ]
        for part in parts
    }
    yield _table([["name", "what", "arguments"], *lines.values()], texts=3)
    if manifest.source:
        yield "<details>" + _tag("summary", "The study file")
        yield _tag("pre", manifest.source) + "</details>"

    seeds = manifest.seeds
    shown = (
        f"0 to {len(seeds) - 1}" if seeds == list(range(len(seeds))) else ", ".join(map(str, seeds))
    )
    versions: dict[str, set[str]] = defaultdict(set)
    for result in results:
        for package, version in result.versions.items():
            versions[package].add(version)
    packages = ", ".join(
        f"{name} {' and '.join(sorted(found))}" for name, found in versions.items()
    )
    yield _tag("p", f"Seeds: {shown}. Bands and intervals are over seeds. Run with {packages}.")


def _tag(name: str, text: str, kind: str = "") -> str:
    """The only way in which text enters the page."""
    opening = f'{name} class="{kind}"' if kind else name
    return f"<{opening}>{escape(plain(text))}</{name}>"


def _table(lines: list[list[str]], texts: int = 1) -> str:
    """The first line is the header, and the columns after the first `texts` hold numbers."""
    rows = (
        "".join(
            _tag("td" if place else "th", cell, "number" if column >= texts else "")
            for column, cell in enumerate(line)
        )
        for place, line in enumerate(lines)
    )
    return (
        '<div class="scroll"><table>'
        + "".join(f"<tr>{row}</tr>" for row in rows)
        + "</table></div>"
    )


def _picture(svg: bytes, alternative: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return f'<img alt="{escape(plain(alternative))}" src="{source}">'
