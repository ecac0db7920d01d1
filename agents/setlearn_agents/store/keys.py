"""A value as a key that changes when it does."""

import hashlib
import inspect
import json
import pickle
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from setlearn_gym import InputError, Table


def digest(value: object) -> str:
    text = json.dumps(value, sort_keys=True, default=_stand_in)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _stand_in(value: object) -> object:
    if isinstance(value, Table):
        return {"table": value.digest, "features": value.feature_names}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        return [str(value.dtype), value.shape, _stand_in(value.tobytes())]
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    try:
        state = cloudpickle.dumps(value)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"each run needs a copy of the {type(value).__name__}, but: {error}; give its class"
        ) from error
    return [_stand_in(state), _code_of(value if hasattr(value, "__qualname__") else type(value))]


def _code_of(factory: Any) -> str | None:
    """A hash of the file that defines a user's class, so that an edit makes its runs stale."""
    if str(factory.__module__).partition(".")[0] in ("setlearn_agents", "setlearn_gym"):
        return None
    try:
        return hashlib.sha256(Path(inspect.getfile(factory)).read_bytes()).hexdigest()
    except (TypeError, OSError):  # it was typed at a prompt, and so its pickle holds its code
        return None
