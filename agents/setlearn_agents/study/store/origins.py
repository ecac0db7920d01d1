"""Whose code a module is: ours, an installed library's, or the user's own."""

import sys
import sysconfig
from pathlib import Path

OURS = ("setlearn_gym", "setlearn_agents")
# Libraries even where they are installed from a clone.
DEPENDENCIES = (
    "gymnasium",
    "numpy",
    "pandas",
    "sb3_contrib",
    "scipy",
    "stable_baselines3",
    "torch",
)
_ROOTS = [Path(str(sys.modules[name].__file__)).parent for name in OURS]
_ROOTS += [Path(sysconfig.get_path("stdlib"))]


def package_of(module: object) -> str:
    return str(module).partition(".")[0]


def is_installed(path: Path) -> bool:
    in_site = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_site or any(path.is_relative_to(root) for root in _ROOTS)


def is_own(name: object) -> bool:
    """Whether the module of this name is Python that the user may edit while it is loaded."""
    if package_of(name) in (*OURS, *DEPENDENCIES):
        return False
    module = sys.modules.get(str(name))
    if name == "__main__" or module is None:  # a script, a prompt, or code run by exec
        return True
    # A folder without an __init__.py has no file.
    place = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), "")
    return bool(place) and Path(place).suffix in (".py", "") and not is_installed(Path(place))
