"""The runs of a study, checked before the first one starts."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import gymnasium as gym

from setlearn_agents.store.keys import digest
from setlearn_agents.store.records import Description, Manifest, Pairing
from setlearn_agents.study.agent_spec import AgentSpec
from setlearn_agents.study.arguments import check_names, known_id
from setlearn_agents.study.printable import printable
from setlearn_gym import InputError
from setlearn_gym.checks import whole_number, wrong
from setlearn_gym.data import as_table
from setlearn_gym.limits import check_limit

MAX_RUNS = 1_000_000


@dataclass(frozen=True, eq=False)
class EnvironmentSpec:
    """An environment with all its arguments."""

    description: Description
    arguments: dict[str, Any]

    @classmethod
    def of(
        cls, env_id: str, arguments: dict[str, Any], name: str = "", swept: Mapping[str, Any] = {}
    ) -> "EnvironmentSpec":
        env_id = known_id(env_id)
        check_names(env_id, arguments)
        about = "" if arguments.get("data") is None else as_table(arguments["data"]).describe()
        return cls(
            Description(name or env_id, env_id, printable(arguments), printable(swept), about),
            arguments,
        )

    @cached_property
    def key(self) -> str:
        data = self.arguments.get("data")
        return digest(
            [self.description.source, self.arguments, None if data is None else as_table(data)]
        )

    def make(self) -> gym.Env[Any, Any]:
        return gym.make(
            f"setlearn_gym:{self.description.source}", disable_env_checker=True, **self.arguments
        )


@dataclass(frozen=True, eq=False)
class Job:
    environment: EnvironmentSpec
    agent: AgentSpec

    @cached_property
    def pairing(self) -> Pairing:
        key = digest([self.environment.key, self.agent.key])
        return Pairing(key, self.environment.description, self.agent.description)

    def refusal(self, env: gym.Env[Any, Any]) -> InputError | None:
        """Why the agent will not play, if it says so. A crash is no refusal, but a failed run."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # each run records them
                self.agent.check(env)
        except InputError as error:
            return error
        except (Exception, SystemExit):
            pass
        return None


@dataclass(frozen=True)
class Plan:
    title: str
    command: str
    seeds: list[int]
    jobs: list[Job]
    source: str = ""
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.jobs:
            raise InputError("there is nothing to run: name at least one agent")
        check_limit(len(self.jobs) * len(self.seeds), MAX_RUNS, "the number of runs")
        pairs = Counter(
            (job.environment.description.name, job.agent.description.name) for job in self.jobs
        )
        (environment, agent), count = pairs.most_common(1)[0]
        if count > 1:
            raise InputError(
                f"{agent!r} enters {environment!r} twice; give each its own name or label"
            )

    def manifest(self) -> Manifest:
        entries = [job.pairing for job in self.jobs]
        return Manifest(self.title, self.command, self.seeds, entries, self.source)


def check_jobs(jobs: Iterable[Job]) -> None:
    """Make each environment and offer it to each agent, so that bad input fails now."""
    environment = None
    for job in jobs:
        name = job.environment.description.name
        where = "" if name == job.environment.description.source else f"{name}: "
        try:
            if job.environment is not environment:
                environment, env = job.environment, job.environment.make()
            if refusal := job.refusal(env):
                raise refusal
        except InputError as error:
            if not where:
                raise
            raise InputError(f"{where}{error}") from error


def read_seeds(seeds: object) -> list[int]:
    """0..N-1 for a number N, or else the seeds listed."""
    if isinstance(seeds, Integral | str) or not isinstance(seeds, Iterable):
        return list(range(whole_number("seeds", seeds, limit=MAX_RUNS)))
    listed = [whole_number("each seed", seed, least=0) for seed in seeds]
    if not listed or len(set(listed)) < len(listed):
        raise wrong("seeds", listed, "a count, or a list of distinct seeds")
    return listed
