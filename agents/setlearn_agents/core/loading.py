"""A user's own object, by `module:name`."""

import pkgutil
from typing import Any

from setlearn_gym import InputError


def load(kind: str, name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:  # whatever the module raises as it is imported
        raise InputError(
            f"cannot load the {kind} {name}: {type(error).__name__}: {error}"
        ) from error
