"""A study as a TOML file; docs/studies.md describes the format."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from setlearn_agents.study.agent_spec import AgentSpec
from setlearn_agents.study.arguments import READING, check_names, known_id, resolve
from setlearn_agents.study.plan import MAX_RUNS, EnvironmentSpec, Job, Plan, read_seeds
from setlearn_gym import InputError
from setlearn_gym.checks import choice, wrong
from setlearn_gym.limits import check_limit

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

STANDARD = Path(__file__).with_name("standard.toml")
_KEYS = ("title", "seeds", "agents", "environments")
_SINGLE_VALUED = ("n_items", "horizon", "noise", "feedback", "order", "data")


def read_study_file(
    study: str | Path, *, seeds: object = None, guests: Sequence[str] = (), command: str = ""
) -> Plan:
    """The plan of a study file, or of the built-in one called "standard".

    `seeds` overrides the file's. Each of `guests` joins the environments that it does not refuse.
    """
    path = STANDARD if study == "standard" else Path(study)
    try:
        source = path.read_text(encoding="utf-8-sig")
        document = tomllib.loads(source)
    except OSError as error:
        raise InputError(
            f"cannot read {study}: {error.strerror}; give a file, or 'standard'"
        ) from None
    except ValueError as error:
        raise InputError(f"{study} is not valid TOML in UTF-8: {error}") from None

    folder = path.parent
    if path != STANDARD and str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))  # for module:Class beside the file
    try:
        for key in document:
            choice("a key", key, _KEYS)
        jobs = _jobs(document, folder)
        chosen = read_seeds(document.get("seeds", 10) if seeds is None else seeds)
    except InputError as error:
        raise InputError(f"{study}: {error}") from error

    remarks = []
    for guest in _agents(list(guests), Path()):
        invited = [
            Job(environment, guest)
            for environment in dict.fromkeys(job.environment for job in jobs)
        ]
        refusals = {job: job.refusal(job.environment.make()) for job in invited}
        if all(refusals.values()):
            raise InputError(
                f"{guest.description.name} plays none of the environments: {refusals[invited[0]]}"
            )
        present = {(job.environment, job.agent.description.name) for job in jobs}
        for job, refusal in refusals.items():
            where = job.environment.description.name
            if refusal is None and (job.environment, guest.description.name) not in present:
                jobs.append(job)
            elif refusal and job.environment.description.source in guest.problems:
                remarks.append(f"{guest.description.name} sits out {where}: {refusal}")
    title = str(document.get("title", path.stem))
    return Plan(title, command or f"setlearn run {study}", chosen, jobs, source, remarks)


def _jobs(document: Mapping[str, Any], folder: Path) -> list[Job]:
    tables = document.get("environments")
    if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
        raise InputError("give at least one [[environments]] table")
    shared = _agents(document.get("agents", []), folder)
    jobs = []
    for table in tables:
        table = dict(table)
        own = _agents(table.pop("agents", []), folder)
        for environment in _environments(table, folder):
            playing = [c for c in shared if environment.description.source in c.problems] + own
            if not playing:
                raise InputError(f"no agent plays {environment.description.name}")
            jobs += [Job(environment, spec) for spec in playing]
    for spec in shared:
        if not any(job.agent is spec for job in jobs):
            problem = spec.problems[0]
            raise InputError(f"{spec.description.name} plays {problem}, which is not in the study")
    return jobs


def _environments(table: dict[str, Any], folder: Path) -> Iterator[EnvironmentSpec]:
    env_id, name = known_id(table.pop("id", None)), str(table.pop("name", ""))

    @cache  # a sweep reads each file once
    def files(typed: tuple[tuple[str, Any], ...]) -> dict[str, Any]:
        return resolve(dict(typed), folder)

    for typed, swept in _sweep(table):
        check_names(env_id, typed, also=(*READING, "id", "name", "sweep", "agents"))
        for key in _SINGLE_VALUED:
            if isinstance(typed.get(key), list | dict):
                raise wrong(key, typed[key], f"one value (for several: sweep.{key} = [...])")
        on_file = {key: typed.pop(key) for key in ("data", *READING) if key in typed}
        if "data" not in on_file:
            typed, on_file = typed | on_file, {}
        for key, value in on_file.items():
            if not isinstance(value, str | int | float) and not (key == "drop" and _texts(value)):
                raise wrong(key, value, "a list of columns" if key == "drop" else "one value")
        hashable = tuple((k, tuple(v) if isinstance(v, list) else v) for k, v in on_file.items())
        yield EnvironmentSpec.of(env_id, resolve(typed, folder) | files(hashable), name, swept)


def _agents(entries: object, folder: Path) -> list[AgentSpec]:
    if not isinstance(entries, list):
        raise wrong("agents", entries, "a list of names or tables")
    specs = []
    for entry in entries:
        table = dict(entry) if isinstance(entry, dict) else {"name": entry}
        name, label = table.pop("name", None), str(table.pop("label", ""))
        if not isinstance(name, str):
            raise wrong("an agent's name", name, "text")
        for params, swept in _sweep(table):
            specs.append(AgentSpec.of(name, params, folder, label, swept))
    return specs


def _sweep(table: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each combination of a table's swept values: all its arguments, and the swept ones alone."""
    sweep = table.pop("sweep", {})
    if not (isinstance(sweep, dict) and all(isinstance(v, list) and v for v in sweep.values())):
        raise wrong("sweep", sweep, "a table of lists, such as sweep.horizon = [100, 1000]")
    if both := sweep.keys() & table.keys():
        raise InputError(f"{min(both)} is both set and swept")
    check_limit(math.prod(map(len, sweep.values())), MAX_RUNS // 100, "the size of a sweep")
    for values in product(*sweep.values()):
        swept = dict(zip(sweep, values, strict=True))
        yield table | swept, swept


def _texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(part, str) for part in value)
