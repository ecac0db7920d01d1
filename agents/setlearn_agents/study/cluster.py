"""Runs on a Dask cluster, with the same results as in one process."""

import logging
import queue
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from setlearn_agents.study.packing import call_packed, pack
from setlearn_agents.study.printable import describe
from setlearn_agents.study.workers import Answers, Operation, Work, WorkerError
from setlearn_gym import InputError
from setlearn_gym.errors import MissingExtraError

PATIENCE = 5  # seconds without a result, after which it asks whether there are workers


def on_cluster(runs: Work, address: str, operation: Operation) -> Answers:
    """Tables, models and the user's own classes travel with the jobs, so no disk need be shared."""
    try:
        import distributed
    except ImportError as error:
        raise MissingExtraError.of("dask", "--scheduler") from error
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    return _gather(client, runs, address, operation)


def _gather(client: Any, runs: Work, address: str, operation: Operation) -> Answers:
    @cache
    def sent(spec: Any) -> Any:
        """A task, unlike scattered data, is computed again if the worker that held it dies."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return client.submit(bytes, pack(spec), pure=False)

    lost = WorkerError(f"the Dask scheduler at {address} was lost")
    with _quietly(), client:
        waiting = {}
        done = queue.SimpleQueue[Any]()
        for job, seed in runs:
            if client.status != "running":
                raise lost
            parts = sent(job.environment), sent(job.agent)
            future = client.submit(call_packed, operation.run, *parts, seed, pure=False)
            waiting[future] = job, seed
            future.add_done_callback(done.put)
        while waiting:
            future = _next(done, client, address)
            job, seed = waiting.pop(future)
            if future.cancelled():
                raise lost
            try:
                result = future.result()
            except Exception as error:  # such as a run that killed one worker after another
                if future.status != "error":
                    raise lost from error
                result = operation.failed(job, seed, describe(error))
            future.release()
            yield result


def _next(done: "queue.SimpleQueue[Any]", client: Any, address: str) -> Any:
    told = False
    while True:
        with suppress(queue.Empty):
            return done.get(timeout=PATIENCE)
        if not told and client.status == "running" and not client.scheduler_info().get("workers"):
            told = True
            advice = f"waiting for one, such as: dask worker {address}"
            warnings.warn(f"the Dask scheduler has no worker; {advice}", stacklevel=1)


@contextmanager
def _quietly() -> Iterator[None]:
    """Dask logs a traceback for each connection that it loses, and we say it in one line."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
