"""Where runs are played, to the same results: here, in other processes, or on a Dask cluster."""

import inspect
import os
import sys
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor
from functools import cache
from typing import Any

import cloudpickle

from setlearn_agents.store.records import Run
from setlearn_agents.study.plan import Job
from setlearn_agents.study.play import play, versions
from setlearn_agents.study.printable import describe
from setlearn_gym import InputError
from setlearn_gym.checks import whole_number
from setlearn_gym.errors import MissingExtraError

Work = Sequence[tuple[Job, int]]
Played = Generator[Run, None, None]


class WorkerError(RuntimeError):
    """The processes that play the runs were lost."""


def process_count(jobs: int) -> int:
    """-1 stands for one process on each core."""
    return -1 if jobs == -1 else whole_number("jobs", jobs)


def locally(runs: Work, processes: int) -> Played:
    """Each result as soon as it is ready."""
    if processes == 1:
        yield from (play(job, seed) for job, seed in runs)
        return

    from joblib import Parallel, delayed

    pool = Parallel(processes, return_as="generator_unordered")
    try:
        yield from pool(delayed(_play_for)(os.getpid(), job, seed) for job, seed in runs)
    except BrokenExecutor:
        raise WorkerError("a worker process died, perhaps for lack of memory") from None


def _play_for(parent: int, job: Job, seed: int) -> Run:
    if parent != os.getpid():
        _end_with_parent()
    return play(job, seed)


@cache
def _end_with_parent() -> None:
    """A worker whose study was killed would otherwise play on, and then idle for minutes."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def on_cluster(runs: Work, address: str) -> Played:
    """Tables, models and the user's own classes travel with the jobs, so no disk need be shared."""
    try:
        import distributed
    except ImportError as error:
        raise MissingExtraError.of("dask", "--scheduler") from error
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    return _gather(client, runs, address)


def _gather(client: Any, runs: Work, address: str) -> Played:
    from distributed import as_completed

    with client:
        jobs = dict.fromkeys(job for job, _ in runs)
        _pickle_own_modules_by_value(jobs)
        # A task, unlike scattered data, is computed again if the worker that held it dies.
        sent = {job: client.submit(bytes, cloudpickle.dumps(job), pure=False) for job in jobs}
        waiting = {
            client.submit(_unpack_and_play, sent[job], seed, pure=False): (job, seed)
            for job, seed in runs
        }
        for future in as_completed(list(waiting), loop=client.loop):
            job, seed = waiting.pop(future)
            if future.cancelled():
                raise WorkerError(f"the Dask scheduler at {address} was lost")
            try:
                result = future.result()
            except Exception as error:  # such as a run that killed one worker after another
                result = Run(job.pairing.key, seed, 0.0, versions(), describe(error))
            future.release()
            yield result


def _unpack_and_play(job: bytes, seed: int) -> Run:
    return play(cloudpickle.loads(job), seed)


def _pickle_own_modules_by_value(jobs: dict[Job, None]) -> None:
    for job in jobs:
        environment = job.environment
        values = [*environment.arguments.values(), *environment.registered.kwargs.values()]
        for kind in (job.agent.factory, environment.registered.entry_point, *map(type, values)):
            module = inspect.getmodule(kind)
            file = getattr(module, "__file__", None) or sys.prefix
            installed = file.startswith((sys.prefix, sys.base_prefix))
            if module and not installed and not module.__name__.startswith("setlearn_"):
                cloudpickle.register_pickle_by_value(module)
