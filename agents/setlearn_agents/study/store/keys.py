"""A value as a key that changes when its data or its code does."""

import hashlib
import json
import uuid
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from setlearn_agents.migrations import with_released_names
from setlearn_agents.study.store.fingerprint import Fingerprint
from setlearn_agents.study.store.origins import DEPENDENCIES, OURS, package_of
from setlearn_gym import Table
from setlearn_gym.data.origin import origin

_settled: dict[str, str] = {}


class Key:
    """`own` names the user's modules whose code the value holds, and `libraries` the packages
    that are neither theirs nor our dependencies.

    If the value cannot be looked into, `doubt` says why, and `text` is one that no run has.
    """

    def __init__(self, value: object) -> None:
        self.own: set[str] = set()
        self.libraries: set[str] = set()
        self.doubt = ""
        self._has_objects = False
        text = json.dumps(value, sort_keys=True, default=self._stand_in)
        self._hash = hashlib.sha256(text.encode()).hexdigest()[:32]
        self.text = _settled.get(self._hash, self._hash)

    def settle(self, value: object) -> None:
        """Call it after the value has run, so that a change such as a cache makes no run stale."""
        if self._has_objects and not self.doubt:
            _settled[Key(value)._hash] = self.text

    def _stand_in(self, value: Any) -> object:
        if isinstance(value, Table):
            return {"table": value.digest, "features": value.feature_names}
        if isinstance(value, pd.DataFrame):
            cells = pd.util.hash_pandas_object(value.astype(str), index=False).to_numpy()
            return [[*map(str, value.columns)], self._stand_in(cells), origin(value).decimal]
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return [str(value.dtype), value.shape, self._stand_in(value.tobytes())]
        if isinstance(value, bytes):
            return hashlib.sha256(value).hexdigest()
        self._has_objects = True
        try:
            found = Fingerprint(value)
            self.own |= found.own
            self.libraries |= found.libraries - {*DEPENDENCIES}
            built_in = package_of(type(value).__module__) in (*OURS, "builtins")
            if built_in and not (found.own or found.revised or found.libraries - {"numpy"}):
                pickled = with_released_names(cloudpickle.dumps(value))
                return [self._stand_in(pickled), None]
            return found.text
        except Exception as error:  # whatever a user's object raises when it is taken apart
            self.doubt = str(error) or type(error).__name__
            return uuid.uuid4().hex


def digest(value: object) -> str:
    return Key(value).text
