"""The runs of a study, checked before the first one starts."""

import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from numbers import Integral
from typing import Any

from setlearn_agents.algorithms.determinism import ignores_seed
from setlearn_agents.algorithms.registry import GUARDED
from setlearn_agents.core.env_wrappers import Env, Wrapper, name_of, split_views, wrap
from setlearn_agents.core.lockstep import batch_size, copies_of
from setlearn_agents.core.witness import WITNESS_REVISION
from setlearn_agents.study.agent_spec import AgentSpec
from setlearn_agents.study.environment_spec import EnvironmentSpec
from setlearn_agents.study.store.keys import digest
from setlearn_agents.study.store.records import Manifest, Pairing, told_apart
from setlearn_gym import InputError
from setlearn_gym.checks import whole_number, wrong
from setlearn_gym.limits import check_limit

MAX_RUNS = 1_000_000


@dataclass(frozen=True, eq=False)
class Job:
    environment: EnvironmentSpec
    agent: AgentSpec
    optional: bool = False  # the job is skipped if the agent refuses the environment

    @cached_property
    def pairing(self) -> Pairing:
        parts: list[object] = [self.environment.key, self.agent.key]
        with _naming(self.environment):
            parts += self.agent.revisions_in(self.environment)
        if self.environment.wrappers:
            parts.append(WITNESS_REVISION)
        return Pairing(digest(parts), self.environment.description, self.agent.description)

    @property
    def modules(self) -> set[str]:
        """Those of the user's code that it runs."""
        return self.environment.modules | self.agent.modules

    @property
    def has_users_code(self) -> bool:
        return bool(self.environment.modules) or self.agent.has_users_code

    @property
    def runs_users_code(self) -> bool:
        """In its episodes, or in a metric."""
        return self.has_users_code or bool(self.environment.metrics)

    def made(self) -> tuple[Env, list[str]]:
        """The environment in fresh wrappers, and a note if the agent must do without some."""
        return self.wrapped(self.environment.made())

    def wrapped(self, env: Env) -> tuple[Env, list[str]]:
        wrappers, skipped = self._wrappers_for(env)
        note = f"ran on the plain spaces, without {', '.join(map(name_of, skipped))}"
        return wrap(env, wrappers), [note] if skipped else []

    def copies(self, count: int) -> list[Env]:
        """So many environments to play side by side, each in its own wrappers."""
        env = self.environment.made()
        wrappers, _ = self._wrappers_for(env)
        return [wrap(each, wrappers) for each in copies_of(env, count)]

    def _wrappers_for(self, env: Env) -> tuple[Sequence[Wrapper], Sequence[Wrapper]]:
        """Those that the agent plays in, and those that it skips."""
        if self.agent.needs_plain_spaces:
            return split_views(env, self.environment.wrappers)
        return self.environment.wrappers, []

    def batch_size(self) -> int:
        """How many seeds to run together. After a crash it is 1, and the runs will show why."""
        with warnings.catch_warnings(), suppress(Exception, SystemExit):
            warnings.simplefilter("ignore")
            return batch_size(self.environment.made(), self.agent.build())
        return 1

    def is_exact(self) -> bool:
        """Whether its regret is the same for every seed. A user's code is not taken at its word."""
        return not self.has_users_code and ignores_seed(self.made()[0], self.agent.build())

    def refusal(self) -> InputError | None:
        """Why the agent refuses the environment, if it does. A crash is a failed run instead."""
        env, _ = self.made()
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
    guests: Collection[str] = ()  # optional agents that the user named; each must run somewhere
    tune_seeds: list[int] = field(default_factory=list)
    tuning: list[dict[str, Any]] = field(default_factory=list)  # once the settings are chosen

    def __post_init__(self) -> None:
        if not self.jobs:
            raise InputError("there is nothing to run: name at least one agent")
        tuning = len(self.candidates) * len(self.tune_seeds)
        check_limit(len(self.jobs) * len(self.seeds) + tuning, MAX_RUNS, "the number of runs")
        rows = (job for job in self.jobs if job.agent.description.part in ("", "1"))
        pairs = Counter(
            (job.environment.description.name, job.agent.description.name) for job in rows
        )
        (environment, agent), count = pairs.most_common(1)[0]
        if count > 1:
            raise InputError(
                f"{agent!r} is in {environment!r} twice; give each its own name or label"
            )

    @property
    def runs(self) -> list[tuple[Job, int]]:
        return [(job, seed) for job in self.jobs for seed in self.seeds]

    @property
    def candidates(self) -> list[Job]:
        """The settings of the tuned agents, until one of each is chosen."""
        return [job for job in self.jobs if job.agent.setting is not None]

    @property
    def tuning_runs(self) -> list[tuple[Job, int]]:
        return [(job, seed) for job in self.candidates for seed in self.tune_seeds]

    @property
    def key(self) -> str:
        """The same for the same study, however it was spelt."""
        pairs = sorted({job.pairing.key for job in self.jobs})
        return digest([pairs, self.seeds, self.tune_seeds])

    def manifest(self) -> Manifest:
        marks = [job.environment.key for job in self.jobs]
        entries = told_apart([job.pairing for job in self.jobs], marks)
        metrics = {each.name: each.identity.text for each in self.jobs[0].environment.metrics}
        return Manifest(
            self.title, self.command, self.seeds, entries, self.source, metrics, self.tuning
        )


def comparison_jobs(
    environment: EnvironmentSpec, agents: list[AgentSpec] | None, bayes_optimal: bool
) -> list[Job]:
    """These agents or the default ones, the constant policies, and perhaps the baseline `bayes`."""
    line_up = environment.line_up
    arguments = environment.all_arguments
    if agents is None:
        agents = [AgentSpec.of(name) for name in line_up.agents(arguments)]
    entered = {agent.name for agent in agents if not agent.description.part}
    extras = dict.fromkeys(line_up.yardsticks(arguments) if bayes_optimal else (), True)
    extras |= dict.fromkeys(line_up.constants, False)
    return [Job(environment, agent) for agent in agents] + [
        Job(environment, AgentSpec.of(name), optional)
        for name, optional in extras.items()
        if name not in entered
    ]


def with_guards(jobs: list[Job]) -> tuple[list[Job], list[str]]:
    """Each agent that learns or was trained is followed by its guarded version. Also remarks."""
    found = []
    remarks = []
    for job in jobs:
        found.append(job)
        environment = job.environment
        agent = job.agent
        if agent.name in environment.line_up.constants or agent.name == GUARDED:
            continue
        try:
            guarded = agent.guarded(environment.search.kind == "realizable")
        except InputError as error:
            remarks.append(str(error))
        else:
            found.append(replace(job, agent=guarded))
    return found, remarks


def checked(
    plan: Plan, pending: Collection[Job], ask: Callable[[Job], InputError | None] = Job.refusal
) -> Plan:
    """Check each pending job, so that bad input fails now. A refused optional job is dropped."""
    for environment in dict.fromkeys(job.environment for job in plan.jobs):
        if environment.search.kind:
            with _naming(environment):
                environment.space()
    out: dict[Job, InputError] = {}
    for job in pending:
        with _naming(job.environment):
            refusal = ask(job)
            if refusal:
                if not job.optional:
                    raise refusal
                out[job] = refusal

    jobs = [job for job in plan.jobs if job not in out]
    remarks = list(plan.remarks)
    running = {job.agent.description.name for job in jobs}
    for job in filter(out.__contains__, plan.jobs):
        name = job.agent.description.name
        if name in plan.guests and name not in running:
            raise InputError(f"{name} supports none of the environments: {out[job]}")
        remarks.append(f"{name} is skipped in {job.environment.description.name}: {out[job]}")
    return replace(plan, jobs=jobs, remarks=remarks)


@contextmanager
def _naming(environment: EnvironmentSpec) -> Iterator[None]:
    """Let an error say which of a study's environments it is about."""
    described = environment.description
    try:
        yield
    except InputError as error:
        if described.name == described.source:
            raise
        raise InputError(f"{described.name}: {error}") from error


def read_seeds(seeds: object, name: str = "seeds") -> list[int]:
    """0..N-1 for a number N, or else the seeds listed."""
    if isinstance(seeds, Integral | str) or not isinstance(seeds, Iterable):
        return list(range(whole_number(name, seeds, limit=MAX_RUNS)))
    listed = [whole_number("each seed", seed, least=0) for seed in islice(seeds, MAX_RUNS + 1)]
    check_limit(len(listed), MAX_RUNS, "the number of seeds, so far,")
    if not listed or len(set(listed)) < len(listed):
        raise wrong(name, listed, "a count, or a list of distinct seeds")
    return listed
