"""Where each run of a study happens: in this process, in others, or on a cluster."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache
from typing import NamedTuple, TypeVar

from setlearn_agents.study.cluster import on_cluster
from setlearn_agents.study.packing import can_travel
from setlearn_agents.study.plan import Job
from setlearn_agents.study.play import failed, play
from setlearn_agents.study.workers import (
    Answers,
    Operation,
    Work,
    Worker,
    asked_apart,
    in_processes,
)
from setlearn_gym import InputError

T = TypeVar("T")


class _Crash(NamedTuple):
    """These seeds' process ended, or its result was lost."""

    job: Job
    seeds: Sequence[int]
    error: str


class Executor:
    """With one process the runs stay in this one, unless it must `isolate` the user's code."""

    def __init__(self, processes: int, scheduler: str | None, isolate: bool) -> None:
        self.processes = processes
        self.scheduler = scheduler
        self.away = processes > 1 or bool(scheduler) or isolate
        self.remarks: list[str] = []
        self._can_travel = cache(can_travel)
        self._asker = Worker()
        self._here: set[Job] = set()
        self._batch_sizes: dict[Job, int] = {}

    def refusal(self, job: Job) -> InputError | None:
        refusal = self._ask(Job.refusal, job, None)
        if refusal is None:
            self._batch_size(job)  # while its environment is at hand
        return refusal

    def play(self, runs: Sequence[tuple[Job, int]]) -> Answers:
        """Each run's result. An agent that can gets its seeds in batches."""
        seeds: dict[Job, list[int]] = {}
        for job, seed in runs:
            seeds.setdefault(job, []).append(seed)
        work: list[tuple[Job, Sequence[int]]] = []
        for job, own in seeds.items():
            size = self._batch_size(job) if len(own) > 1 else 1
            work += [(job, own[at : at + size]) for at in range(0, len(own), size)]
        return self._one_by_one(self.run(work, Operation(play, _Crash)))

    def _one_by_one(self, batches: Answers) -> Answers:
        again: list[tuple[Job, Sequence[int]]] = []
        with closing(batches):
            for answer in batches:
                if not isinstance(answer, _Crash):
                    yield from answer
                elif len(answer.seeds) == 1:
                    yield from failed(*answer)
                else:  # so that the seed which ends a process fails alone
                    again += [(answer.job, [seed]) for seed in answer.seeds]
        if again:
            yield from self._one_by_one(self.run(again, Operation(play, _Crash)))

    def run(self, runs: Work, operation: Operation) -> Answers:
        self._asker.close()
        sent = [run for run in runs if self._travels(run[0])]
        kept = [run for run in runs if not self._travels(run[0])]
        self._here.update(job for job, _ in kept)
        if self.away:
            names = dict.fromkeys(job.agent.description.name for job, _ in kept)
            self.remarks += [
                f"{name} cannot be pickled, so it ran in one process" for name in names
            ]
        answers = in_processes(sent, self.processes, operation)
        if self.scheduler and sent:
            answers = on_cluster(sent, self.scheduler, operation)
        return _both(answers, kept, operation)

    def close(self) -> None:
        self._asker.close()
        for spec in {spec for job in self._here for spec in (job.environment, job.agent)}:
            for key, value in spec.keys:
                key.settle(value)

    def _batch_size(self, job: Job) -> int:
        if job not in self._batch_sizes:
            self._batch_sizes[job] = self._ask(Job.batch_size, job, 1)
        return self._batch_sizes[job]

    def _ask(self, question: Callable[[Job], T], job: Job, default: T) -> T:
        if job.modules and self._travels(job):
            return asked_apart(self._asker, question, job, default)
        self._here.add(job)
        return question(job)

    def _travels(self, job: Job) -> bool:
        return self.away and self._can_travel(job.environment) and self._can_travel(job.agent)


def _both(answers: Answers, kept: Work, operation: Operation) -> Answers:
    yield from answers
    yield from (operation.run(*run) for run in kept)
