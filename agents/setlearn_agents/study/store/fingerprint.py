"""A hash of an object's data and of the code that it would run, the same in every process."""

import hashlib
import io
import re
import sys
import threading
import types
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from setlearn_agents.migrations import released_name
from setlearn_agents.study.store.origins import OURS, is_own, package_of

_ATOMS = {type(None), bool, int, float, complex, str, type(...), range}
# They hold nothing that decides a result.
_INERT = (
    io.TextIOWrapper,
    type(threading.Lock()),
    type(threading.RLock()),
    types.GetSetDescriptorType,
    types.MemberDescriptorType,
)
# Any other wrapper can hold more than its function, as a bound method holds its object.
_STATELESS_WRAPPERS = (staticmethod, classmethod, type(cache(len)), type(np.sum))
_BOOKKEEPING = {"__annotations__", "__firstlineno__", "__module__", "__slotnames__", "_abc_impl"}
# Plain `__annotations__` outside a definition is in the keys of stored runs, so it has to stay.
_DEFERRED = re.compile(r"__annotat(?!ions__)\w*__")
_CODE = ("co_code", "co_consts", "co_names", "co_varnames", "co_argcount", "co_exceptiontable")


class Fingerprint:
    """It follows whatever the object refers to: attributes, classes, closures and globals.

    The user's own code counts as it is in memory, which an edit changes only once it is reloaded.
    Ours counts by its name and `revision`, and a library's by its name, version and file. What
    cannot be looked into raises an exception.
    """

    def __init__(self, value: object) -> None:
        self.own: set[str] = set()  # the user's modules that it reached
        self.libraries: set[str] = set()  # but for Python's own
        self.revised = False
        self._seen: dict[int, tuple[int, object]] = {}
        self.text = self._of(value)

    def _of(self, value: Any) -> str:
        kind = type(value)
        if kind in _ATOMS:
            return repr(value)
        if kind in (bytes, bytearray):
            return hashlib.sha256(value).hexdigest()
        if kind not in (tuple, frozenset, types.CodeType):  # whose sharing means nothing
            if id(value) in self._seen:
                return f"again {self._seen[id(value)][0]}"
            self._seen[id(value)] = len(self._seen), value  # kept, so that its id is not reused
        parts = [self._of(part) for part in self._parts(value)]
        if isinstance(value, set | frozenset):
            parts.sort()
        return hashlib.sha256(repr([kind.__name__, parts]).encode()).hexdigest()

    def _parts(self, value: Any) -> Any:
        kind = type(value)
        if kind in (list, tuple, set, frozenset):
            return value
        if kind is dict:
            return _entries(value)
        if kind is np.ndarray:
            contents = value.tolist() if value.dtype.hasobject else value.tobytes()
            return str(value.dtype), value.shape, contents
        if hasattr(kind, "__torch_function__") and hasattr(kind, "numpy"):  # pickled by address
            return (value.numpy(force=True),)
        if isinstance(value, _INERT):
            return ()
        if kind is types.CodeType:
            return (getattr(value, name, None) for name in _CODE)
        if isinstance(value, types.ModuleType | type | types.FunctionType):
            return self._definition(value)
        if kind is cached_property:
            return (value.func,)
        if kind in _STATELESS_WRAPPERS:
            return (value.__wrapped__,)
        reducer = cloudpickle.Pickler.dispatch_table.get(kind)
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(reduced, str):  # a global's name
            wrapped = [value.__wrapped__] if hasattr(value, "__wrapped__") else []
            return getattr(value, "__module__", None), reduced, *wrapped
        return (list(part) if isinstance(part, Iterator) else part for part in reduced)

    def _definition(self, value: Any) -> Iterator[object]:
        is_module = isinstance(value, types.ModuleType)
        module = value.__name__ if is_module else value.__module__
        if isinstance(value, types.FunctionType):
            module = value.__globals__.get("__name__")  # which functools.wraps leaves alone
            yield value.__defaults__, value.__kwdefaults__
            for cell in value.__closure__ or ():
                with suppress(ValueError):  # it is empty
                    yield cell.cell_contents
        yield getattr(value, "__qualname__", None)
        if not is_own(module):
            yield self._installed(value, module)
            return
        self.own.add(str(module))
        if isinstance(value, types.FunctionType):
            yield value.__code__
            for name in _names(value.__code__):
                if name in value.__globals__:
                    yield name, value.__globals__[name]
                elif name in sys.modules and is_own(name):  # imported inside the function
                    yield sys.modules[name]
        elif not is_module:
            yield value.__bases__
        for name, member in _entries(vars(value)):
            if not (name in _BOOKKEEPING or (is_module and name.startswith("__"))):
                yield name, member

    def _installed(self, value: Any, module: object) -> tuple[object, ...]:
        package = package_of(module)
        if package in sys.stdlib_module_names:
            return (module,)
        if package in OURS:
            revision = revision_of(value)
            self.revised |= revision > 0
            return released_name(str(module)), revision
        self.libraries.add(package)
        file = getattr(sys.modules.get(str(module)), "__file__", None)
        version = str(getattr(sys.modules.get(package), "__version__", ""))
        return (
            module,
            version,
            _file_hash(Path(file)) if str(file).endswith(".py") and file else None,
        )


def _file_hash(path: Path) -> str | None:
    with suppress(OSError, ValueError):
        return hashlib.sha256(path.read_bytes()).hexdigest()[:32]
    return None


def revision_of(kind: Any) -> int:
    """A change to a base class is a change to each class on it."""
    return sum(vars(base).get("revision", 0) for base in getattr(kind, "__mro__", ()))


def _entries(namespace: Mapping[Any, object]) -> list[tuple[Any, object]]:
    """A namespace or any other dictionary, without the annotations that Python defers (PEP 649).

    They decide no result, they appear when something looks at them, and the function that makes
    them holds all the scope around it. Decorators copy that function into objects of any kind.
    """
    return [
        (name, member)
        for name, member in list(namespace.items())
        if not (isinstance(name, str) and _DEFERRED.fullmatch(name))
    ]


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)
