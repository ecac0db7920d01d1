"""Where each run of a study happens: in this process, in others, or on a cluster."""

from functools import cache

from setlearn_agents.study.cluster import on_cluster
from setlearn_agents.study.packing import can_travel
from setlearn_agents.study.plan import Job
from setlearn_agents.study.workers import (
    RUN,
    Answers,
    Operation,
    Work,
    Worker,
    in_processes,
    refusal_apart,
)
from setlearn_gym import InputError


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

    def refusal(self, job: Job) -> InputError | None:
        if job.modules and self._travels(job):
            return refusal_apart(self._asker, job)
        self._here.add(job)
        return job.refusal()

    def run(self, runs: Work, operation: Operation = RUN) -> Answers:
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

    def _travels(self, job: Job) -> bool:
        return self.away and self._can_travel(job.environment) and self._can_travel(job.agent)


def _both(answers: Answers, kept: Work, operation: Operation) -> Answers:
    yield from answers
    yield from (operation.run(*run) for run in kept)
