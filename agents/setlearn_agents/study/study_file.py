"""A study as a TOML file."""

import shlex
import sys
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import UnionType
from typing import Any

from setlearn_agents.study.agent_spec import AgentSpec
from setlearn_agents.study.arguments import Reader
from setlearn_agents.study.entries import combinations, grid_size, read_agents, read_grid
from setlearn_agents.study.environment_spec import (
    EnvironmentSpec,
    Search,
    check_names,
    find_environment,
    parameters,
    take_options,
)
from setlearn_agents.study.metrics import Metric, read_metrics
from setlearn_agents.study.plan import MAX_RUNS, Job, Plan, read_seeds, with_guards
from setlearn_agents.study.tuning import read_tune_seeds
from setlearn_gym import InputError
from setlearn_gym.checks import choice, flag, wrong
from setlearn_gym.limits import check_limit

STANDARD = Path(__file__).with_name("standard.toml")
_OPTIONS = ("worst", "worst_episodes", "guard")
_KEYS = ("title", "seeds", "agents", "environments", "tune_seeds", "metrics", *_OPTIONS)
_ENVIRONMENT_KEYS = ("id", "name", "sweep", "agents", "guests", "wrappers")


def read_study_file(
    study: str | Path, *, seeds: object = None, guests: Sequence[str] = (), command: str = ""
) -> Plan:
    """Read a TOML study file into a plan for `run_study`.

    The file has one or more `[[environments]]` tables. Each has an `id` and the environment's
    arguments, and optionally `name`, `sweep`, `wrappers`, `worst`, `worst_episodes`, `agents` and
    `guests` (optional agents). The top level may have `title`, `seeds`, `agents`, `tune_seeds`,
    `metrics`, `worst`, `worst_episodes` and `guard`, which are as in `compare`. Files and modules
    are looked for beside the study file, whose folder is appended to `sys.path`.

    Args:
        study: The file's path, or "standard" for the built-in suite.
        seeds: A number N, for the seeds 0..N-1, or a list. It overrides the file's seeds.
        guests: Optional agents to add, each by name or as `module:Class`. Each runs in the
            environments that it supports, and is skipped in the others.
        command: The command that the report shows for repeating the study. By default it is the
            equivalent `setlearn run`.

    Returns:
        The plan: which agents run in which environments, and on which seeds.

    Raises:
        InputError: If the file cannot be read or is not valid TOML, a key or a value is wrong, an
            environment has no agent, or an agent is for none of the study's problems.
    """
    path = STANDARD if study == "standard" else Path(study)
    try:
        source = path.read_text(encoding="utf-8-sig")
        document = tomllib.loads(source)
    except OSError as error:
        raise InputError(
            f"cannot read {study}: {error.strerror}; give a file, or 'standard'"
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{study} is not valid TOML in UTF-8: {error}") from None

    folder = path.parent
    if path != STANDARD and str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))  # for module:Class beside the file
    try:
        for key in document:
            choice("a key", key, _KEYS)
        chosen = read_seeds(document.get("seeds", 10) if seeds is None else seeds)
        jobs = _jobs(document, folder, len(chosen))
        tune_seeds = read_tune_seeds(document.get("tune_seeds"), chosen)
        guard = flag("guard", document.get("guard", False))
    except InputError as error:
        raise InputError(f"{study}: {error}") from error

    optional = _agents(list(guests), Path())
    title = str(document.get("title", path.stem))
    names = [agent.description.name for agent in optional]
    command = command or _command(study, None if seeds is None else chosen, guests)
    jobs = _with_optional(jobs, optional)
    remarks: list[str] = []
    if guard:
        jobs, remarks = with_guards(jobs)
    return Plan(title, command, chosen, jobs, source, remarks, names, tune_seeds)


def _command(study: str | Path, seeds: list[int] | None, guests: Sequence[str]) -> str:
    words = ["setlearn", "run", str(study)] + (["--agents", ",".join(guests)] if guests else [])
    if seeds is None or seeds == list(range(len(seeds))):
        return shlex.join(words + (["--seeds", str(len(seeds))] if seeds else []))
    return f"# It needs seeds = {seeds} in the file.\n{shlex.join(words)}"


def _with_optional(jobs: list[Job], agents: list[AgentSpec]) -> list[Job]:
    """Add optional agents. Each environment's jobs stay together, so that it is made once."""
    groups: dict[EnvironmentSpec, list[Job]] = {}
    for job in jobs:
        groups.setdefault(job.environment, []).append(job)
    for agent in agents:
        name = agent.description.name
        fitting = [environment for environment in groups if environment.problem in agent.problems]
        if not fitting:
            raise InputError(
                f"{name} supports none of the environments; it is for {agent.problems[0]}"
            )
        for environment in fitting:
            if all(job.agent.description.name != name for job in groups[environment]):
                groups[environment].append(Job(environment, agent, optional=True))
    return [job for group in groups.values() for job in group]


def _jobs(document: Mapping[str, Any], folder: Path, seeds: int) -> list[Job]:
    tables = document.get("environments")
    if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
        raise InputError("give at least one [[environments]] table")
    shared = _agents(document.get("agents", []), folder)
    metrics = read_metrics(document.get("metrics"))
    jobs: list[Job] = []
    for table in tables:
        table = dict(table)
        own = _agents(table.pop("agents", []), folder)
        optional = _agents(table.pop("guests", []), folder)
        size = grid_size(read_grid("sweep", table.get("sweep", {})))
        before = len(jobs)
        for environment in _environments(table, folder, document, metrics):
            required = [spec for spec in shared if environment.problem in spec.problems] + own
            planned = before + size * (len(required) + len(optional))
            check_limit(planned * seeds, MAX_RUNS, "the number of runs")
            if not required:
                raise InputError(f"the study has no agent for {environment.description.name}")
            jobs += [Job(environment, spec) for spec in required]
            jobs += [Job(environment, spec, optional=True) for spec in optional]
    entered = {job.agent for job in jobs}
    for spec in shared:
        if spec not in entered:
            problem = spec.problems[0]
            raise InputError(f"{spec.description.name} is for {problem}, which is not in the study")
    return jobs


def _environments(
    table: dict[str, Any], folder: Path, document: Mapping[str, Any], metrics: Sequence[Metric]
) -> Iterator[EnvironmentSpec]:
    registered = find_environment(table.pop("id", None))
    name = str(table.pop("name", ""))
    own = zip(_OPTIONS, take_options(registered, table, *_OPTIONS[:2]), strict=False)
    search = Search.of(*(document.get(key) if value is None else value for key, value in own))
    reader = Reader(registered, folder)
    single = {key for key, kind in reader.kinds.items() if kind == "table"}
    single |= {key for key, taken in parameters(registered).items() if _is_scalar(taken.annotation)}
    for typed, swept in combinations(table, read_grid("sweep", table.pop("sweep", {})), "swept"):
        check_names(registered, typed, also=(*reader.options, *_ENVIRONMENT_KEYS))
        for key in single & typed.keys():
            if isinstance(typed[key], list | dict):
                raise wrong(key, typed[key], f"one value (for several: sweep.{key} = [...])")
        yield EnvironmentSpec.of(registered, reader.resolve(typed), name, swept, search, metrics)


def _agents(entries: object, folder: Path) -> list[AgentSpec]:
    if not isinstance(entries, list):
        raise wrong("agents", entries, "a list of names or tables")
    for entry in entries:
        if isinstance(entry, dict):
            name = entry.get("name", "" if "runs" in entry else None)
        else:
            name = entry
        if not isinstance(name, str):
            raise wrong("an agent's name", name, "text")
    return read_agents((("", entry) for entry in entries), folder)


def _is_scalar(annotation: object) -> bool:
    if isinstance(annotation, UnionType):
        kinds = annotation.__args__
    else:
        kinds = (annotation,)
    return all(kind in (int, float, str, bool, type(None)) for kind in kinds)
