"""An episode's state as bytes, so that a search can come back to it."""

import io
import pickle
import types
from typing import Any

import gymnasium as gym
import numpy as np

from setlearn_agents.algorithms.full_information.dimension import Dimension
from setlearn_agents.core.function_agent import FunctionAgent
from setlearn_agents.core.policy_agent import PolicyAgent
from setlearn_gym import AppleTask, HypothesisClass, InputError
from setlearn_gym.core.single import SingleEnv
from setlearn_gym.dimensions.bitsets import VersionSpaces

_PLAIN = {type(None), bool, int, float, str, bytes, tuple, list, dict, set}
_CONSTANT = (
    *(AppleTask, HypothesisClass, Dimension, VersionSpaces, np.random.Generator),
    *(SingleEnv, gym.Space, types.FunctionType),
)


class Freezer:
    """It leaves out the parts that play should not change, which all states then share."""

    def __init__(self) -> None:
        self._constants: dict[int, Any] = {}
        self._generators: list[tuple[np.random.Generator, Any]] = []  # each with its first state
        self._states: dict[bytes, bytes] = {}  # many moves end in one state, which is kept once

    def freeze(self, state: object) -> bytes:
        buffer = io.BytesIO()
        pickler = _Pickler(buffer)
        pickler.freezer = self
        pickler.fast = True
        try:
            pickler.dump(state)
        except (pickle.PickleError, AttributeError, TypeError, ValueError, RecursionError) as error:
            raise InputError(f"worst_case needs an agent that can be pickled: {error}") from error
        frozen = buffer.getvalue()
        return self._states.setdefault(frozen, frozen)

    def thaw(self, state: bytes) -> Any:
        unpickler = _Unpickler(io.BytesIO(state))
        unpickler.constants = self._constants
        return unpickler.load()

    def share(self, value: Any) -> int:
        if id(value) not in self._constants:
            self._constants[id(value)] = value
            if isinstance(value, np.random.Generator):
                self._generators.append((value, repr(value.bit_generator.state)))
        return id(value)

    def shares(self, value: Any) -> bool:
        return id(value) in self._constants

    def has_drawn(self) -> bool:
        """Whether a shared generator has been used since it was first frozen."""
        return any(repr(rng.bit_generator.state) != state for rng, state in self._generators)


class _Pickler(pickle.Pickler):
    freezer: Freezer

    def persistent_id(self, value: Any) -> int | None:
        kind = type(value)
        if kind in _PLAIN:
            return None
        if isinstance(value, PolicyAgent):  # its memory is its state, and not in the network
            self.freezer.share(value.policy)
        if isinstance(value, _CONSTANT) or kind is FunctionAgent or self.freezer.shares(value):
            return self.freezer.share(value)
        return None


class _Unpickler(pickle.Unpickler):
    constants: dict[int, Any]

    def persistent_load(self, key: int) -> Any:
        return self.constants[key]
