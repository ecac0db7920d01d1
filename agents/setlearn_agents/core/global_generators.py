"""Python's, NumPy's and torch's global generators, for other people's code that draws from them."""

import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

lock = threading.RLock()  # whoever seeds them holds it
_spares: list[np.random.MT19937] = []  # to swap NumPy's generator is 100 times quicker than to copy


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed them for one thread at a time, and then put the earlier ones back."""
    numpy: Any = np.random
    with lock:
        python_state = random.getstate()
        numpy_own = numpy.get_bit_generator()
        torch_states = [(generator, generator.get_state()) for generator in _of_torch()]
        spare = _spares.pop() if _spares else np.random.MT19937()
        numpy.set_bit_generator(spare)
        try:
            random.seed(seed)
            # With one seed, NumPy and torch would run the same Mersenne Twister.
            numpy.seed(random.getrandbits(32))
            for generator, _ in torch_states:
                generator.manual_seed(random.getrandbits(32))
            yield
        finally:
            random.setstate(python_state)
            numpy.set_bit_generator(numpy_own)
            _spares.append(spare)
            for generator, state in torch_states:
                generator.set_state(state)


def states() -> dict[str, object]:
    """By the name of each generator's module, something that changes when it is used."""
    _, key, *rest = np.random.get_state()  # noqa: NPY002
    return {
        "random": random.getstate(),
        "numpy.random": (np.asarray(key).tobytes(), rest),
        "torch": [generator.get_state().tolist() for generator in _of_torch()],
    }


def _of_torch() -> tuple[Any, ...]:
    torch = sys.modules.get("torch")  # whoever draws from it has imported it
    if torch:
        return (torch.default_generator, *torch.cuda.default_generators)
    return ()
