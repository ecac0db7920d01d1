"""An agent's entry in a study, and the specs that it stands for. Also sweeps, of either side."""

import inspect
import math
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from setlearn_agents.algorithms.registry import find_agent
from setlearn_agents.study.agent_spec import AgentSpec
from setlearn_agents.study.printable import printable
from setlearn_gym import InputError
from setlearn_gym.checks import wrong
from setlearn_gym.limits import check_limit

MAX_SWEEP = 10_000
Values = dict[str, Any]


def read_agents(entries: Iterable[tuple[str, Any]], folder: Path = Path()) -> list[AgentSpec]:
    """Each entry comes with a label, which may be empty."""
    specs: list[AgentSpec] = []
    for label, entry in entries:
        table = dict(entry) if isinstance(entry, Mapping) else {"name": entry}
        name = table.pop("name", None)
        own_label = str(table.pop("label", ""))
        taken = _parameters(name)
        tune = None if "tune" in taken else table.pop("tune", None)
        runs = None if "runs" in taken else table.pop("runs", None)
        if (name is None) == (runs is None):
            raise wrong("an agent's name", name, "given, or else its runs, but not both")
        if runs is not None and tune is not None:
            raise InputError("runs are one row as they are; to tune an agent, give its name")
        grid = read_grid("sweep", table.pop("sweep", {}))
        if tune is None:
            settings = None
        else:
            settings = read_grid("tune", tune, may_be_empty=False)
        count = grid_size(grid) * grid_size(settings or {})
        check_limit(len(specs) + count, 10 * MAX_SWEEP, "the number of agents")
        for params, swept in combinations(table, grid, "swept"):
            spec = (params, folder, str(label or own_label), swept)
            if runs is not None:
                specs += _trainings(runs, *spec)
            elif settings is not None:
                specs += _settings(name, settings, *spec)
            else:
                specs.append(AgentSpec.of(name, *spec))
    return specs


def _trainings(
    runs: Any, params: Values, folder: Path, label: str, swept: Values
) -> list[AgentSpec]:
    if not (isinstance(runs, list | tuple) and runs):
        raise wrong("runs", runs, 'a list of one or more agents, such as ["a.zip", "b.zip"]')
    found = []
    for entry in runs:
        own = dict(entry) if isinstance(entry, Mapping) else {"name": entry}
        found.append(AgentSpec.of(own.pop("name", None), params | own, folder, label, swept))
    family = label or ", ".join(dict.fromkeys(spec.description.family for spec in found))
    return [spec.renamed(family=family, part=str(at)) for at, spec in enumerate(found, 1)]


def _settings(
    name: Any, grid: Values, params: Values, folder: Path, label: str, swept: Values
) -> list[AgentSpec]:
    found = []
    for place, (every, setting) in enumerate(combinations(params, grid, "tuned"), 1):
        # The row's name has neither the swept values nor the tuned ones.
        spec = AgentSpec.of(name, every, folder, label, swept | setting)
        spec = replace(spec, setting=printable(setting))
        found.append(spec.renamed(swept=printable(swept), part=str(place)))
    return found


def _parameters(name: Any) -> Mapping[str, Any]:
    """Those that an agent declares, and so gets even if a study has an option of that name."""
    with suppress(InputError, TypeError, ValueError):
        factory = find_agent(name) if isinstance(name, str) else name
        return inspect.signature(factory).parameters if callable(factory) else {}
    return {}


def read_grid(name: str, grid: Any, may_be_empty: bool = True) -> dict[str, list[Any]]:
    """A list of values for each argument."""
    expected = f"a table of lists that are not empty, such as {name}.horizon = [100, 1000]"
    if name == "tune":
        expected = expected.replace("horizon = [100, 1000]", "eta = [0.01, 0.1]")
    if not (isinstance(grid, Mapping) and (grid or may_be_empty)):
        raise wrong(name, grid, expected)
    for values in grid.values():
        if isinstance(values, str | bytes | Mapping) or not (
            np.iterable(values) and isinstance(values, Sized) and len(values)
        ):
            raise wrong(name, grid, expected)
    check_limit(grid_size(grid), MAX_SWEEP, f"the size of a {'sweep' if may_be_empty else 'grid'}")
    return {
        str(key): values.tolist() if isinstance(values, np.ndarray) else list(values)
        for key, values in grid.items()
    }


def grid_size(grid: Mapping[str, Any]) -> int:
    return math.prod(map(len, grid.values()))


def combinations(fixed: Values, grid: Values, how: str) -> Iterator[tuple[Values, Values]]:
    """For each combination of the grid's values: all the arguments, and the grid's alone."""
    both = grid.keys() & {key for key, value in fixed.items() if value is not None}
    if both:
        raise InputError(f"{min(both)} is both set and {how}")
    for values in product(*grid.values()):
        chosen = dict(zip(grid, values, strict=True))
        yield fixed | chosen, chosen
