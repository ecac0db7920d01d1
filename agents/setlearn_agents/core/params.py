"""The arguments that an agent or a learner was made with."""

import inspect
import reprlib
from contextlib import suppress
from typing import Any

from setlearn_gym import InputError

_SCALARS = (str, int, float, tuple, type(None))
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 200


class Parameterized:
    """An object that keeps each argument of its constructor under its name, as in scikit-learn."""

    def get_params(self) -> dict[str, Any]:
        """The constructor's arguments by name, so that `type(a)(**a.get_params())` is a fresh twin.

        An agent, learner or model among them is the same object, not a copy.

        Raises:
            InputError: If an argument is not kept as an attribute of the same name. Such a class
                must define its own `get_params`.
        """
        return attributes_named_by_arguments(self)

    def __repr__(self) -> str:
        arguments = "..."
        with suppress(InputError):
            changed = without_defaults(type(self), self.get_params())
            arguments = ", ".join(f"{name}={_short(value)}" for name, value in changed.items())
        return f"{type(self).__name__}({arguments})"


def attributes_named_by_arguments(made: object) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, parameter in inspect.signature(type(made)).parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL or not hasattr(made, name):
            raise InputError(
                f"{type(made).__name__} does not keep its argument {name!r} as an attribute of "
                "that name; keep it so, or define get_params"
            )
        value = getattr(made, name)
        found |= value if parameter.kind is parameter.VAR_KEYWORD else {name: value}
    return found


def without_defaults(kind: type, params: dict[str, Any]) -> dict[str, Any]:
    defaults = {name: taken.default for name, taken in inspect.signature(kind).parameters.items()}

    def is_default(name: str, value: Any) -> bool:
        default = defaults.get(name, inspect.Parameter.empty)
        return value is default or (isinstance(value, _SCALARS) and bool(value == default))

    return {name: value for name, value in params.items() if not is_default(name, value)}


def _short(value: Any) -> str:
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, bytes):
        return f"<{len(value):,} bytes>"
    if isinstance(value, Parameterized):
        return repr(value)
    return _brief.repr(value)
