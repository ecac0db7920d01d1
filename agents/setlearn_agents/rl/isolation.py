"""SB3 seeds and draws from the global generators. This keeps that from touching anyone else."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from setlearn_agents.core.global_generators import lock


@contextmanager
def isolated() -> Iterator[None]:
    """One model at a time, on one thread, so that a seed gives one result on any worker."""
    with lock, torch.random.fork_rng(devices=[]):
        threads = torch.get_num_threads()
        python_state = random.getstate()
        numpy_state = np.random.get_state()  # noqa: NPY002
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)
            random.setstate(python_state)
            np.random.set_state(numpy_state)  # noqa: NPY002
