"""A study's results, as tables and as files."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from setlearn_agents.output.files import check_outputs, write_atomically
from setlearn_agents.output.sheets import csv_bytes
from setlearn_agents.output.text import plain, text_table
from setlearn_agents.study.report.costs import cost_report
from setlearn_agents.study.report.latex import MARK, latex_grid, latex_table
from setlearn_agents.study.report.rows import Runs
from setlearn_agents.study.report.summary import Section
from setlearn_agents.study.report.sweeps import find_sweeps
from setlearn_agents.study.report.verdict import Verdict
from setlearn_agents.study.store.finds import Worst
from setlearn_agents.study.store.records import Manifest, Pairing, Run
from setlearn_agents.study.store.store import Store
from setlearn_gym.checks import choice

_MORE = ("best_score", "bound", "kind", "training_steps", "error")


class Study:
    """A study's results, as pandas frames, plots, LaTeX and files.

    `compare`, `run_study` and `open_study` return one. Print it for its tables and its verdict, or
    start from `summary`, which has a row for each agent in each environment.

    Args:
        manifest: What was planned: the title, the command, the seeds and each pair of an
            environment and an agent.
        results: The record of each run, by its pair's key and its seed.
        remarks: Sentences about the study as a whole, such as that an optional agent was skipped
            or that runs are missing.
        worst: The results of the worst-case search, by the environment's name.
    """

    worst: Mapping[str, Worst] = MappingProxyType({})  # by environment

    def __init__(
        self,
        manifest: Manifest,
        results: Mapping[tuple[str, int], Run],
        remarks: list[str],
        worst: Mapping[str, Worst] | None = None,
    ) -> None:
        self.manifest = manifest
        self.results = results
        self.remarks = remarks
        self.worst = worst or {}

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A frame with a row for each run, as in `runs.csv`. Its columns are:

        - `environment`, `agent` and `seed`.
        - `regret`, at the end of the episode, and `seconds`, the time that the run took.
        - The problem's own counts, such as `mistakes`, `false_positives` and `false_negatives`.
        - `best_score`: the comparator's score, such as the best hypothesis's mistakes.
        - `bound`: the agent's regret bound, or NaN unless its theorem covers the run.
        - `kind`: "online", "constant", "trained beforehand", or "yardstick" for the Bayes-optimal
          baseline.
        - `training_steps`, for an agent that was trained beforehand.
        - `error`: the exception, if the run failed. Such a run has no regret, counts or metrics.
        - Each metric and each swept argument, and each of an agent's parameters as `agent.NAME`.
        - `training`, if any agent is given as several `runs`: which of them, counted from 1.
        """
        pairs = [(entry, result) for entry, results in self._entries() for result in results]
        counts = dict.fromkeys(name for _, result in pairs for name in result.counts)
        fields = ["seed", "regret", "seconds", *counts, *_MORE]
        rows = [
            {"environment": entry.environment.name, "agent": entry.agent.name}
            | {
                field: (result.counts if field in counts else vars(result)).get(field)
                for field in fields
            }
            | {name: result.metrics.get(key, np.nan) for name, key in self.manifest.metrics.items()}
            | self._training(entry)
            | entry.environment.swept
            | {f"agent.{key}": value for key, value in entry.agent.arguments.items()}
            for entry, result in pairs
        ]
        frame = pd.DataFrame(rows, columns=None if rows else ["environment", "agent", *fields])
        fractions = {name for _, run in pairs for name, n in run.counts.items() if type(n) is float}
        fractions |= {"regret", "best_score", "bound", *self.manifest.metrics}
        whole = {*counts, "training_steps"} - fractions
        kinds = {field: "Int64" if frame[field].isna().any() else "int64" for field in whole}
        return frame.astype(kinds | dict.fromkeys(fractions & {*frame}, "float64"))

    @cached_property
    def sections(self) -> list[Section]:
        """The report's section on each environment, with its agents in order of mean regret."""
        groups: dict[str, dict[str, list[tuple[Pairing, list[Run]]]]] = {}
        for entry, results in self._entries():
            agents = groups.setdefault(entry.environment.name, {})
            agents.setdefault(entry.agent.name, []).append((entry, results))
        exact = set(self.manifest.exact)
        sections = []
        for name, agents in groups.items():
            rows = []
            failures = []
            for trainings in agents.values():
                entry = trainings[0][0]
                each = [runs for _, runs in trainings]
                row = Runs.of(entry.agent, each, all(pair.key in exact for pair, _ in trainings))
                if row:
                    rows.append(row)
                failed = [run for runs in each for run in runs if run.error]
                if failed:
                    failures.append((entry.agent, failed))
            rows.sort(key=lambda row: (row.failed > 0, row.mean()))
            worst = self.worst.get(name)
            metrics = self.manifest.metrics
            sections.append(Section(entry.environment, rows, failures, worst, metrics))
        return sections

    @property
    def summary(self) -> pd.DataFrame:
        """A frame with a row for each agent in each environment, the best first. Its columns are:

        - `environment` and `agent`.
        - `regret`: the mean over the seeds.
        - `low` and `high`: its 95% confidence interval. They are NaN if the seeds all give the
          same regret, unless the seed cannot matter; then both are the exact regret.
        - `worst`: the largest regret of any seed.
        - `bound`: the agent's regret bound, or NaN unless its theorem covers every run.
        - `gap`, if the baseline `bayes` finished every run: the mean regret minus the baseline's.
        - `worst_case`, after a search: the mean regret on the worst instance found, which is a
          lower bound on the true worst case. `worst_case_low` and `worst_case_high` are its 95%
          confidence interval.
        - The mean of each metric.

        Failed runs are left out, and an agent that has any comes last.
        """
        rows = [
            (
                *(section.environment.name, row.agent.name),
                *(row.regret.mean, row.regret.low, row.regret.high, max(row.values("regret"))),
                *(row.bound, section.gap(row).mean),
                *(getattr(section.worst_of(row), name) for name in ("regret", "low", "high")),
                *map(row.mean_metric, section.metrics.values()),
            )
            for section in self.sections
            for row in section.rows
        ]
        names = ["environment", "agent", "regret", "low", "high", "worst", "bound", "gap"]
        found = ["worst_case", "worst_case_low", "worst_case_high"]
        frame = pd.DataFrame(rows, columns=[*names, *found, *self.manifest.metrics])
        if any(section.bayes_optimal for section in self.sections):
            unused = []
        else:
            unused = ["gap"]
        frame = frame.astype(dict.fromkeys(["bound", *found], "float64"))
        return frame.drop(columns=unused + ([] if self.worst else found))

    @property
    def differences(self) -> pd.DataFrame:
        """A frame that compares each agent with the best in its environment. Its columns are:

        - `environment`, `agent`, and `against`, the best agent.
        - `difference`: the mean of the agent's regret minus the best's, paired by seed.
        - `low` and `high`: its 95% confidence interval, with a Bonferroni correction for the
          number of comparisons. They are NaN if every seed gives the same difference.
        - `significant`: whether that interval excludes 0.

        Neither `bayes` nor an agent with a failed run counts as the best, unless `bayes` is the
        only agent without one.
        """
        rows = [
            (
                *(section.environment.name, agent, section.contenders[0].agent.name),
                *(found.mean, found.low, found.high, found.low > 0 or found.high < 0),
            )
            for section in self.sections
            for agent, found in section.behind.items()
        ]
        names = ["environment", "agent", "against", "difference", "low", "high", "significant"]
        return pd.DataFrame(rows, columns=names)

    @property
    def slopes(self) -> pd.DataFrame:
        """A frame of how fast regret grows with each swept number. Its columns are:

        - `environment`, `agent`, and `argument`, the one that was swept.
        - `slope`: the least-squares slope of log mean regret against the log of the argument, so
          0.5 means growth as the square root. It is NaN unless the argument's values and the mean
          regrets are all positive.
        - `low` and `high`: its 95% confidence interval.
        - `worst_case_slope`, after a search: the same for the worst found at each value.
          `worst_case_slope_low` and `worst_case_slope_high` are its 95% confidence interval, which
          does not allow for what a search has missed.
        """
        rows = []
        for sweep in find_sweeps(self.sections):
            for agent in sweep.lines:
                slopes = (sweep.slope(agent), sweep.worst.slope(agent))
                figures = [each for slope in slopes for each in (slope.mean, slope.low, slope.high)]
                rows.append([sweep.title, agent, sweep.argument, *figures])
        names = ["environment", "agent", "argument", "slope", "low", "high"]
        found = ["worst_case_slope", "worst_case_slope_low", "worst_case_slope_high"]
        return pd.DataFrame(rows, columns=names + found).drop(columns=[] if self.worst else found)

    @property
    def tuning(self) -> pd.DataFrame:
        """A frame with a row for each setting that was tried for a tuned agent. Its columns are:

        - `environment` and `agent`.
        - Each tuned parameter.
        - `regret`: the mean on the tuning seeds, or NaN if the setting failed on one of them.
        - `chosen`: whether it was the best setting. Only that one is in the other frames.
        """
        first = ["environment", "agent"]
        last = ["regret", "chosen"]
        rows = [
            {name: row[name] for name in first + last}
            | {f"agent.{k}" if k in first + last else k: v for k, v in row["setting"].items()}
            for row in self.manifest.tuning
        ]
        tuned = dict.fromkeys(name for row in rows for name in row if name not in first + last)
        return pd.DataFrame(rows, columns=[*first, *tuned, *last]).astype({"regret": "float64"})

    @property
    def curves(self) -> pd.DataFrame:
        """A frame of each run's regret over time, in long form. Its columns are:

        - `environment`, `agent` and `seed`, and `training` if `runs` has it.
        - `round`: up to 200 evenly spaced rounds of each run, the last among them.
        - `regret`: the cumulative regret after that round.

        A run that failed has no rows.
        """
        pairs = [(entry, result) for entry, results in self._entries() for result in results]
        runs = self.runs[
            ["environment", "agent", "seed", *(["training"] if self._has_parts else [])]
        ]
        rows = runs.index.repeat([len(result.curve) for _, result in pairs])
        return (
            runs.loc[rows]
            .reset_index(drop=True)
            .assign(
                round=np.fromiter(chain.from_iterable(run.rounds for _, run in pairs), np.int64),
                regret=np.fromiter(chain.from_iterable(run.curve for _, run in pairs), float),
            )
        )

    def plot(self, ax: Any = None, *, environment: str | None = None) -> Any:
        """Plot the mean regret of the best 14 agents by round, with 95% confidence bands.

        Args:
            ax: The Matplotlib axes to draw on, or an array with axes for each environment. By
                default it makes a figure whose panels are each as wide as a column of a paper.
            environment: The name of the one environment to plot. By default it plots them all.

        Returns:
            The axes, or an array of them if it plotted several environments.

        Raises:
            InputError: If the study has no such environment, `ax` has too few axes, or a new
                figure would need more than 24 panels.
        """
        from setlearn_agents.study.report.paper import plot

        by_name = {section.environment.name: section for section in self.sections}
        if environment is None:
            names = list(by_name)
        else:
            names = [choice("environment", environment, by_name)]
        return plot(self.sections, [by_name[name] for name in names], ax)

    def to_latex(self, layout: str = "list") -> str:
        """The results as a LaTeX table.

        Args:
            layout: "list" gives each environment a block of rows, with the agents' mean regrets,
                paired differences, worst cases, metrics and bounds. "grid" lays out agents against
                environments, with the mean regrets and any worst cases.

        Returns:
            A `tabular`, with a statistically significant winner in bold. It needs no package, and
            uses the rules of `booktabs` if that is loaded.

        Raises:
            InputError: If `layout` is neither of those.
        """
        if choice("layout", layout, ("list", "grid")) == "grid":
            return latex_grid(self.sections)
        return latex_table(self.sections)

    @property
    def failures(self) -> int:
        """The number of runs that failed. The column `error` of `runs` says why each did."""
        return sum(bool(result.error) for result in self.results.values())

    def save(
        self, folder: str | os.PathLike[str], *, pdf: bool = False, latex: bool = False
    ) -> None:
        """Write the reports: `runs.csv`, `regret.png` and `report.html`.

        It does not store the runs for `open_study`; the `out` of `compare` or `run_study` does.

        Args:
            folder: The folder to write to, which is made if it is missing.
            pdf: Whether to also write `regret.pdf`, with a page for each environment and sweep.
            latex: Whether to also write `table.tex`, the table of `to_latex`.

        Raises:
            InputError: If a file cannot be written, or would replace one that no study wrote.
        """
        from setlearn_agents.study.report.page import render_report
        from setlearn_agents.study.report.plots import regret_picture, styles_for

        Store(folder).check_folder()
        if latex:
            check_outputs(Path(folder), {"table.tex": MARK.encode()})
        if pdf:
            from setlearn_agents.study.report.paper import CREATOR, regret_pdf

            check_outputs(Path(folder), {"regret.pdf": f"({CREATOR})".encode()}, within=None)
            write_atomically(Path(folder, "regret.pdf"), regret_pdf(self.sections))
        if latex:
            write_atomically(Path(folder, "table.tex"), self.to_latex().encode())
        styles = styles_for(self.sections)
        write_atomically(Path(folder, "runs.csv"), csv_bytes(self.runs))
        write_atomically(Path(folder, "regret.png"), regret_picture(self.sections, styles))
        page = render_report(
            self.manifest, self.sections, styles, self.results.values(), self.remarks
        )
        write_atomically(Path(folder, "report.html"), page.encode())

    def _repr_html_(self) -> str:
        from setlearn_agents.study.report.page import notebook_html

        return notebook_html(self.sections, self.remarks)

    def __str__(self) -> str:
        blocks = []
        for section in self.sections:
            lines = [section.environment.name]
            costs = cost_report(section)
            if costs and costs.has_money:
                lines += [text_table(costs.table), ""]
            lines += [section.comparator(), text_table(section.table)]
            found = Verdict.of(section)
            verdict = [str(found)] if found else []
            blocks.append("\n".join([*lines, *verdict, *section.notes()]))
        return plain("\n\n".join(blocks + self.remarks))

    @cached_property
    def _has_parts(self) -> bool:
        return any(entry.agent.part for entry in self.manifest.entries)

    def _training(self, entry: Pairing) -> dict[str, int]:
        return {"training": int(entry.agent.part or 1)} if self._has_parts else {}

    def _entries(self) -> Iterator[tuple[Pairing, list[Run]]]:
        for entry in self.manifest.entries:
            found = (self.results.get((entry.key, seed)) for seed in self.manifest.seeds)
            yield entry, [result for result in found if result]
