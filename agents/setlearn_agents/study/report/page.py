"""report.html."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

from setlearn_agents.output.cost_page import cost_report_html
from setlearn_agents.output.drawing import Styles
from setlearn_agents.output.figures import figure
from setlearn_agents.output.html import fits, folded, page, picture, table, tag
from setlearn_agents.study.report.costs import cost_report
from setlearn_agents.study.report.plots import regret_picture, sweep_picture
from setlearn_agents.study.report.summary import Section, scorecards
from setlearn_agents.study.report.sweeps import Sweep, find_sweeps
from setlearn_agents.study.report.verdict import Verdict, overview, tally
from setlearn_agents.study.report.worst_page import worst_html
from setlearn_agents.study.store.records import Description, Manifest, Run

METHOD = (
    "Bands and intervals are 95% confidence intervals from Student's t distribution, over the "
    "seeds and any trainings. Differences are paired by seed, and their intervals have a "
    "Bonferroni correction for the number of comparisons."
)
WORST_SLOPES = (
    "An interval allows for the seeds on which each instance was measured, and not for what a "
    "search has missed. If a search misses more on the larger games, the slope is too small."
)
MAX_FIGURES = 24  # of each kind; past it an environment has its tables only


def render_report(
    manifest: Manifest,
    sections: list[Section],
    styles: Styles,
    results: Iterable[Run],
    remarks: list[str],
) -> str:
    body = [*_answer(sections, remarks)]
    if len(sections) > 1:
        body += [tag("h2", "Scorecard"), tag("p", "Mean regret; lower is better.")]
        body += map(table, scorecards(sections))
    body += _sweeps(sections, styles)
    for index, section in enumerate(sections):
        if len(sections) > 1:
            body += [tag("h2", section.environment.name), tag("p", _verdict(section))]
        elif len(body) > 1 + len(remarks) or section.environment.name != manifest.title:
            name = section.environment.name
            body.append(tag("h2", "Results" if name == manifest.title else name))
        body += _section(section, styles if index < MAX_FIGURES else None)
    body += _settings(manifest, results)
    return page(manifest.title, body)


def notebook_html(sections: list[Section], remarks: list[str]) -> str:
    body = [*_answer(sections, remarks)]
    for section in sections[:MAX_FIGURES]:
        costs = cost_report(section)
        money = [table(costs.table)] if costs and costs.has_money else []
        body += [tag("h4", section.environment.name), *money, *_ranking(section)]
    # Without these classes, a notebook would typeset a name between dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(body)}</div>'


def _answer(sections: list[Section], remarks: list[str]) -> Iterator[str]:
    verdicts = [*filter(None, map(Verdict.of, sections))]
    several = len(sections) > 1 and verdicts
    yield tag("p", tally(verdicts) if several else _verdict(sections[0]), "answer")
    yield from (tag("p", remark, "note") for remark in remarks)
    if several:
        yield table(overview(verdicts), texts=4)


def _verdict(section: Section) -> str:
    return str(
        Verdict.of(section) or "There is no best agent, since none has finished without a failure."
    )


def _ranking(section: Section) -> Iterator[str]:
    tables = [section.table] if fits(section.table) else section.two_tables()
    yield from (table(lines) for lines in tables if len(lines[0]) > 1)
    yield tag("p", section.comparator())
    yield from (tag("p", note, "note") for note in section.notes())


def _sweeps(sections: list[Section], styles: Styles) -> Iterator[str]:
    for index, sweep in enumerate(find_sweeps(sections)):
        drawn = styles if index < MAX_FIGURES else None
        yield tag("h2", f"{sweep.title}: regret against {sweep.argument}")
        yield from _slopes(sweep, drawn)
        if sweep.worst.points:
            yield tag("h3", f"The worst found against {sweep.argument}")
            yield from _slopes(sweep.worst, drawn)
            yield tag("p", WORST_SLOPES, "note")


def _slopes(sweep: Sweep, styles: Styles | None) -> Iterator[str]:
    if styles is not None:
        words = f"{sweep.quantity.capitalize()} against {sweep.argument}"
        yield picture(sweep_picture(sweep, styles, "svg"), words)
    lines = [["agent", "slope on log axes", "95% interval"]]
    for agent, points in sweep.points.items():
        slope = sweep.slope(agent)
        if len(points) == 1:
            lines.append([agent, "none: it has one value", ""])
        elif math.isnan(slope.mean):
            lines.append([agent, "none: a value is not positive", ""])
        else:
            lines.append([agent, figure(slope.mean), figure.interval(slope)])
    yield table(lines)


def _section(section: Section, styles: Styles | None) -> Iterator[str]:
    environment = section.environment
    costs = cost_report(section)
    if costs and costs.has_money:
        yield from cost_report_html(costs, styles)
        yield tag("h3", "Regret")
    if styles:
        curves = regret_picture([section], styles, "svg", named=False)
        yield picture(curves, "Each agent's regret, by round")
    yield from _ranking(section)
    if len(section.rows) > 1:
        yield "<details open>" if len(section.rows) < 6 else "<details>"
        yield tag("summary", "Paired differences in regret")
        yield table(section.differences(), texts=2) + "</details>"
    if section.worst:
        yield from worst_html(section, section.worst, styles)
    if costs and not costs.has_money:
        yield from cost_report_html(costs, styles)
    if environment.about:
        yield tag("pre", environment.about)


def _settings(manifest: Manifest, results: Iterable[Run]) -> Iterator[str]:
    yield tag("h2", "Settings")
    alone = not manifest.command.startswith("#")
    yield tag("p", "This command repeats the study:" if alone else "This call made the study:")
    yield tag("pre", manifest.command)
    parts = [entry.environment for entry in manifest.entries] + [
        entry.agent for entry in manifest.entries
    ]
    lines = {
        part.name: [
            _name(part, manifest.title),
            ", ".join(f"{k}={v}" for k, v in part.arguments.items())
            or part.about.partition("\n")[0]
            or "defaults",
        ]
        for part in parts
    }
    yield table([["name", "arguments"], *lines.values()], texts=2)
    if manifest.source:
        yield folded("The study file", tag("pre", manifest.source))

    seeds = manifest.seeds
    if seeds == list(range(len(seeds))):
        shown = f"0 to {len(seeds) - 1}"
    else:
        shown = ", ".join(map(str, seeds))
    versions: dict[str, set[str]] = defaultdict(set)
    for result in results:
        for package, version in result.versions.items():
            versions[package].add(version)
    packages = ", ".join(
        f"{name} {' and '.join(sorted(found))}" for name, found in versions.items()
    )
    yield tag("p", f"Seeds: {shown}. Run with {packages}.")
    yield tag("p", METHOD)


def _name(part: Description, title: str) -> str:
    if part.name != part.source:
        return f"{part.name} ({part.source})"
    return "the environment" if part.name == title else part.name
