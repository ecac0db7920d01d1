"""Work in other processes of this machine, with the same results as in one process."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from joblib import cpu_count

from setlearn_agents.study.packing import call_packed, pack
from setlearn_agents.study.plan import Job
from setlearn_agents.study.printable import describe
from setlearn_gym.checks import whole_number

T = TypeVar("T")
Work = Sequence[tuple[Job, Any]]  # each with its seeds, or another operation's argument
Answers = Generator[Any, None, None]
MAX_PROCESSES = 1024
_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as w; w.serve()"
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Operation(NamedTuple):
    """`run(job, argument)` gives a result, and `failed(job, argument, error)` one for a crash."""

    run: Callable[[Job, Any], Any]
    failed: Callable[[Job, Any, str], Any]


class WorkerError(RuntimeError):
    """A worker process or the Dask scheduler was lost, or a worker could not load its job."""


def process_count(jobs: int) -> int:
    """-1 stands for one process on each core."""
    if jobs == -1:
        return int(cpu_count())
    return whole_number("jobs", jobs, limit=MAX_PROCESSES)


class _Request(NamedTuple):
    """`function(job, *arguments)`, or without a job `function(*arguments)`."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    has_job: bool = False
    environment: bytes | None = None  # packed, unless it is that of the worker's last job
    agent: bytes | None = None


class Worker:
    """One process, which takes one call at a time, so that its death has one cause.

    It is outside the terminal's group, so Ctrl-C reaches the study alone. A pool cannot say which
    call killed it. One of joblib's loky for each process could, but a study that is killed would
    then leave its semaphores on the machine.
    """

    def __init__(self, threads: int = 1) -> None:
        self._variables = dict.fromkeys(_THREADS, str(threads)) | dict(os.environ)
        self._process: Any = None
        self._last_job: Job | None = None

    def send(self, function: Callable[..., Any], job: Job | None, *arguments: Any) -> None:
        """Prepare a call for `receive`. A `job` that is not None is its first argument."""
        if self._process is None:
            self._start()
        if job is None:
            self._request = _Request(function, arguments)
            return
        last = self._last_job
        if last and last.environment is job.environment:
            environment = None
        else:
            environment = pack(job.environment)
        agent = None if last and last.agent is job.agent else pack(job.agent)
        self._request = _Request(function, arguments, True, environment, agent)
        self._last_job = job

    def receive(self) -> Any:
        process = self._process
        try:
            pickle.dump(self._request, process.stdin)
            process.stdin.flush()
            result = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = process.wait()
            self.close()
            hint = ", perhaps for lack of memory" if status == -9 else ""
            raise WorkerError(f"its process ended with status {status}{hint}") from None
        if isinstance(result, WorkerError):
            raise result
        return result

    def close(self) -> None:
        process = self._process
        self._process = None
        if process:
            process.kill()
            with suppress(OSError), process:  # closes its pipes, and waits for it
                pass

    def _start(self) -> None:
        self._last_job = None
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._variables,
            start_new_session=True,
        )


def answers(
    calls: Sequence[tuple[Any, ...]], processes: int
) -> Generator[tuple[int, Future[Any]], None, None]:
    """The index of each call to `Worker.send`, and its answer, as soon as that is ready."""
    workers = [Worker(max(1, cpu_count() // processes)) for _ in range(min(processes, len(calls)))]
    left = enumerate(calls)
    busy: dict[Future[Any], tuple[Worker, int]] = {}

    def occupy(worker: Worker) -> None:
        for index, call in islice(left, 1):
            worker.send(*call)
            busy[threads.submit(worker.receive)] = worker, index

    with ThreadPoolExecutor(processes) as threads:
        try:
            for worker in workers:
                occupy(worker)
            while busy:
                for future in wait(busy, return_when=FIRST_COMPLETED).done:
                    worker, index = busy.pop(future)
                    occupy(worker)
                    yield index, future
        finally:
            for worker in workers:
                worker.close()


def in_processes(runs: Work, processes: int, operation: Operation) -> Answers:
    """A run that ends its process fails alone."""
    with closing(answers([(operation.run, *run) for run in runs], processes)) as answered:
        for index, answer in answered:
            error = answer.exception()
            yield operation.failed(*runs[index], str(error)) if error else answer.result()


def asked_apart(worker: Worker, question: Callable[[Job], T], job: Job, default: T) -> T:
    """A question about a job, in another process. If that ends, the job's runs will say so."""
    job.made()  # a bad environment is no fault of the agent's
    worker.send(question, job)
    try:
        answer: T = worker.receive()
    except WorkerError:
        return default
    return answer


def serve() -> None:
    """The worker's side. What an agent prints goes to standard error."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    environment = agent = b""
    with suppress(OSError, EOFError, pickle.UnpicklingError):  # the study has gone
        while True:
            request: _Request = pickle.load(requests)
            environment = request.environment or environment
            agent = request.agent or agent
            try:
                if request.has_job:
                    result = call_packed(request.function, environment, agent, *request.arguments)
                else:
                    result = request.function(*request.arguments)
            except Exception as error:
                result = WorkerError(describe(error))
            sys.stdout.flush()
            pickle.dump(result, replies)
            replies.flush()
    os._exit(0)


def _end_with(parent: int) -> None:
    """A worker whose study was killed would otherwise finish its run first."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
