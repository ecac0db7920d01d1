"""A study's worst cases: a search against each agent, then each agent on each instance found."""

import math
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from setlearn_agents.core.search_space import Instance, SearchSpace
from setlearn_agents.study.executor import Executor
from setlearn_agents.study.plan import Job, Plan
from setlearn_agents.study.report.statistics import half_width
from setlearn_agents.study.results import Progress, Results
from setlearn_agents.study.store.finds import Finds, Found, Worst, WorstRow
from setlearn_agents.study.store.keys import digest
from setlearn_agents.study.workers import Operation
from setlearn_agents.study.worst_file import FindsFile
from setlearn_agents.study.worst_steps import REVISION, Order, Piece, failed_piece, take_step


class _Searches:
    """The worst-case searches of one environment, and the instances that they found."""

    def __init__(self, jobs: list[Job], evidence: Callable[[Job], object]) -> None:
        self.jobs = jobs
        self.environment = jobs[0].environment
        self.evidence = evidence
        self.space: SearchSpace = self.environment.space()
        self.instances: list[Instance] = []
        self.finds: list[Found] = []
        self.remarks: dict[Job, str] = {}

    def order(self, job: Job, finds: list[Instance] | None) -> Order:
        parts = [job.pairing.key, self.evidence(job), REVISION, self.space.revision]
        return Order(digest([parts, self.environment.search, finds]), finds)

    def collect(self, pieces: dict[str, Piece]) -> None:
        known = set()
        for job in self.jobs:
            piece = pieces[self.order(job, None).key]
            error = piece.get("error") or piece["raised"]
            if error:
                self.remarks[job] = f"it raised an error in the search: {error}"
            if "instance" in piece and (key := self.space.key(piece["instance"])) not in known:
                known.add(key)
                self.instances.append(piece["instance"])
                words = self.space.describe(piece["instance"])
                self.finds.append(Found(job.agent.description.full_name, words, piece["panels"]))

    def result(self, pieces: dict[str, Piece]) -> Worst:
        rows: dict[str, list[WorstRow]] = {}
        for job in self.jobs:
            piece = pieces.get(self.order(job, self.instances).key, {})
            failed = {"remark": f"it raised an error: {piece.get('error')}"}
            row = WorstRow(**piece.get("row", failed))
            if job in self.remarks and (row.regret is not None or not row.means):
                row = WorstRow(row.means, remark=self.remarks[job])
            rows.setdefault(job.agent.description.name, []).append(row)
        merged = {name: _mean_of(trainings) for name, trainings in rows.items()}
        kind = self.environment.search.kind
        if self.environment.wrappers:  # they can make it another game
            return Worst(kind, None, self.finds, merged)
        return Worst(kind, self.space.minimax(), self.finds, merged, self.space.minimax_bounds())


def _mean_of(trainings: list[WorstRow]) -> WorstRow:
    """Each training is scored on its own worst instance, and their spread widens the interval."""
    failed = [row for row in trainings if not row.estimate]
    if failed:
        return failed[0]
    if len(trainings) == 1:
        return trainings[0]
    regrets, half_widths = np.transpose([row.estimate or () for row in trainings])
    mean = float(regrets.mean())
    between = half_width(regrets)
    if math.isnan(between):
        combined = float(half_widths.mean())
    else:  # it is an interval even if each training's seeds all agree
        combined = math.hypot(between, np.nan_to_num(half_widths).mean())
    bounds: list[Any] = [row.bound for row in trainings]
    means = np.array([row.means for row in trainings], dtype=float).mean(axis=0).tolist()
    bound = None if None in bounds else max(bounds)
    return WorstRow.of(means, None, (mean, mean - combined, mean + combined), bound)


def worst_cases(
    plan: Plan,
    results: Results,
    executor: Executor,
    store: Finds | None,
    progress: Progress,
) -> dict[str, Worst]:
    """The worst cases, by the environment's name. With a store it writes worst.toml too."""
    groups: dict[str, list[Job]] = {}
    for job, entry in zip(plan.jobs, plan.manifest().entries, strict=True):
        if job.environment.search.kind:
            groups.setdefault(entry.environment.name, []).append(job)

    def evidence(job: Job) -> object:
        """A user's code may change in ways that show only in its runs, which have been checked."""
        if job.has_users_code:
            return results.runs[job.pairing.key, plan.seeds[0]].curve
        return None

    searches = {name: _Searches(jobs, evidence) for name, jobs in groups.items()}
    pieces: dict[str, Piece] = {}
    total = 2 * sum(map(len, groups.values()))

    def finish(orders: list[tuple[Job, Order]]) -> None:
        missing = {}
        for job, order in orders:
            piece = store.kept(order.key) if store else None
            if piece and results.attempt.may_serve(piece.get("attempt", ""), job.has_users_code):
                pieces[order.key] = piece
            else:
                missing[order.key] = job, order
        with closing(
            executor.run(list(missing.values()), Operation(take_step, failed_piece))
        ) as done:
            for piece in done:
                if store and "error" not in piece:
                    store.keep(piece["key"], piece | {"attempt": results.attempt.id})
                pieces[piece["key"]] = piece
                progress(len(pieces), total)

    finish([(job, each.order(job, None)) for each in searches.values() for job in each.jobs])
    for search in searches.values():
        search.collect(pieces)
    searched = [each for each in searches.values() if each.instances]
    finish([(job, each.order(job, each.instances)) for each in searched for job in each.jobs])

    if store:
        file = FindsFile(store.folder, plan.title, plan.seeds)
        for name, search in searches.items():
            for found, instance in zip(search.finds, search.instances, strict=True):
                file.add(name, found, search.space.arguments(instance), search.jobs)
        file.write()
    return {name: search.result(pieces) for name, search in searches.items()}
