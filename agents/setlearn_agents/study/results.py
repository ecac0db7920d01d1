"""The runs that a study has: those that it reads from its store, and those that it runs now."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace

import numpy as np

from setlearn_agents.study.executor import Executor
from setlearn_agents.study.metrics import Metric
from setlearn_agents.study.plan import Job
from setlearn_agents.study.play import MetricFault
from setlearn_agents.study.store.attempt import Attempt
from setlearn_agents.study.store.records import Pairing, Run
from setlearn_agents.study.store.store import Store
from setlearn_gym import InputError

Progress = Callable[[int, int], object]  # the work done, and the work in all
Wanted = list[tuple[Job, int]]  # each job with a seed


class Results:
    """The finished runs, in `runs` by their job's key and their seed.

    A stored run that may not be served stays on disk until a finished run replaces it. Meanwhile
    `outdated` has its attempt, by its job's key.
    """

    def __init__(self, store: Store | None, wanted: Wanted, attempt: Attempt) -> None:
        self.store = store
        self.attempt = attempt
        self.remarks: list[str] = []
        self.outdated: dict[str, list[str]] = {}
        self.runs = load(store, ((job.pairing, seed) for job, seed in wanted))
        self._on_disk = {key for key, run in self.runs.items() if not run.error}
        own = {job.pairing.key for job, _ in wanted if job.runs_users_code}
        self._set_aside(lambda run: not attempt.may_serve(run.attempt, run.key in own))

    def missing(self, wanted: Wanted) -> Wanted:
        # One agent under two labels has one key, and runs once.
        distinct = {(job.pairing.key, seed): (job, seed) for job, seed in wanted}
        return [(job, seed) for job, seed in distinct.values() if not self._served(job, seed)]

    def replay(self, wanted: Wanted, executor: Executor) -> None:
        """Check the stored runs of a user's code, by repeating one of each job and attempt."""
        samples: dict[tuple[str, str], tuple[Job, int]] = {}
        for job, seed in wanted:
            run = self._served(job, seed)
            if run and job.runs_users_code:
                samples.setdefault((run.key, run.attempt), (job, seed))
        changed = set()
        with closing(executor.play(list(samples.values()))) as answers:
            for answer in answers:
                again = answer.run if isinstance(answer, MetricFault) else answer
                stored = self.runs[again.key, again.seed]
                job, _ = samples[stored.key, stored.attempt]
                why = _difference(stored, again, job.environment.metrics)
                if why:
                    changed.add((stored.key, stored.attempt))
                    self.remarks.append(
                        f"the stored runs of {job.agent.description.name} in "
                        f"{job.environment.description.name} were repeated, since {why}: "
                        "something that your code reads has changed, or it is not reproducible "
                        "from its seed"
                    )
        self._set_aside(lambda run: (run.key, run.attempt) in changed)

    def finish(self, wanted: Wanted, executor: Executor, progress: Progress) -> None:
        runs = self.missing(wanted)
        if not runs:
            return
        total = len({(job.pairing.key, seed) for job, seed in wanted})
        with closing(executor.play(runs)) as answers:
            progress(total - len(runs), total)
            for done, answer in enumerate(answers, total - len(runs) + 1):
                if isinstance(answer, MetricFault):
                    self._keep(answer.run)
                    raise InputError(answer.message)
                self._keep(answer)
                progress(done, total)

    def _keep(self, run: Run) -> None:
        key = run.key, run.seed
        self.runs[key] = replace(run, attempt=self.attempt.id)
        if self.store and not (run.error and key in self._on_disk):
            self.store.save(self.runs[key])

    def _served(self, job: Job, seed: int) -> Run | None:
        run = self.runs.get((job.pairing.key, seed))
        if run is None or run.error:
            return None
        for metric in job.environment.metrics:
            if metric.identity.text not in run.metrics or metric.name in run.counts:
                return None
        return run

    def _set_aside(self, is_outdated: Callable[[Run], bool]) -> None:
        for run in list(filter(is_outdated, self.runs.values())):
            del self.runs[run.key, run.seed]
            attempts = self.outdated.setdefault(run.key, [])
            if run.attempt not in attempts:
                attempts.append(run.attempt)


def load(store: Store | None, wanted: Iterable[tuple[Pairing, int]]) -> dict[tuple[str, int], Run]:
    distinct = {(pairing.key, seed): (pairing, seed) for pairing, seed in wanted}
    found = (store.load(*run) for run in distinct.values()) if store else ()
    return {(run.key, run.seed): run for run in found if run}


def _difference(old: Run, new: Run, metrics: Iterable[Metric]) -> str:
    """How the two runs differ, in words; empty if they are the same episode."""
    if new.error:
        return f"seed {new.seed} now fails"
    figures = {"the regret": (old.regret or 0, new.regret or 0)}
    for metric in metrics:
        key = metric.identity.text
        figures[f"the metric {metric.name!r}"] = old.metrics[key], new.metrics.get(key, np.nan)
    for name, (before, now) in figures.items():
        if not np.isclose(now, before, rtol=1e-9, atol=0):
            return f"{name} on seed {new.seed} was {before:,.6g} and is now {now:,.6g}"
    one = [*old.curve, old.best_score or 0, *old.counts.values()]
    other = [*new.curve, new.best_score or 0, *new.counts.values()]
    same = len(one) == len(other) and np.allclose(one, other, atol=0, equal_nan=True)
    return "" if same else f"seed {new.seed} now gives a different episode"
