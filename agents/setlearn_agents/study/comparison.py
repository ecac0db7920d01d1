"""`compare`: the study of one environment, or of a sweep of it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from setlearn_agents.core.env_wrappers import read_wrappers
from setlearn_agents.study.agent_spec import AgentSpec
from setlearn_agents.study.command import call_as_python
from setlearn_agents.study.entries import combinations, read_agents, read_grid
from setlearn_agents.study.environment_spec import (
    EnvironmentSpec,
    Search,
    find_environment,
    parameters,
    take_options,
)
from setlearn_agents.study.metrics import read_metrics
from setlearn_agents.study.plan import MAX_RUNS, Job, Plan, comparison_jobs, read_seeds, with_guards
from setlearn_agents.study.runner import Folder, run_study
from setlearn_agents.study.study import Study
from setlearn_agents.study.tuning import read_tune_seeds
from setlearn_gym import InputError
from setlearn_gym.checks import comma_list, flag
from setlearn_gym.limits import check_limit

OPTIONS = ("worst", "worst_episodes", "guard", "sweep", "metrics", "tune_seeds")


def compare(
    env_id: str,
    agents: Iterable[Any] | Mapping[str, Any] | None = None,
    seeds: int | Iterable[int] = 10,
    *,
    out: Folder | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    wrappers: Iterable[Any] = (),
    fresh: bool = False,
    reuse: bool | None = None,
    **env_arguments: Any,
) -> Study:
    """Run agents, and the problem's constant policies, on the same targets and streams.

    Args:
        env_id: A registered id, or `module:Id-v0`.
        agents: The agents to compare. Each is a name, `module:Class`, the path of a saved
            Stable-Baselines3 model or of pretrained weights, an `Agent`, or a dictionary. A
            dictionary has `name` and the agent's parameters, and optionally `label`, `sweep` and
            `tune`; or it has `runs`, several agents that are scored as one row. Pass a mapping to
            give each agent a label. By default the problem's default agents run, with the
            Bayes-optimal baseline `bayes` where its prior holds.
        seeds: A number N, for the seeds 0..N-1, or a list of distinct seeds.
        out: The folder for the runs and the reports. The same call resumes from it. Without one,
            nothing is written.
        jobs: The number of processes; -1 for one on each core.
        scheduler: The address of a Dask scheduler, to run on its cluster instead.
        wrappers: Wrappers for the environment, the innermost first. The built-in agents skip
            those that change its spaces.
        fresh: Whether to repeat every run, even if `out` holds its result.
        reuse: Whether to serve the stored runs of your own code, saved models and metrics. By
            default those are run again, except to finish an interrupted study.
        **env_arguments: The environment's arguments, and the options below. An environment with
            an argument of one of these names gets the value instead.

            - `sweep`: a list of values for each of some arguments. Every combination is run.
            - `metrics`: a mapping from names to functions, each from an `Episode` to a number.
            - `tune_seeds`: the seeds on which a tuned agent's setting is chosen, as a list or a
              number. By default there are 5, from 1,000,000 on.
            - `worst`: "realizable" or "any", to also search such instances for each agent's worst
              one. Every agent then runs on every instance found, which gives a lower bound on its
              worst-case regret.
            - `worst_episodes`: the number of episodes in each search, as in `find_worst`.
            - `guard`: whether to add a `Guarded` version of each agent. Its guard assumes
              realizability if `worst` is "realizable".

    Returns:
        The results. An exception in an agent fails only that run, and `Study.failures` counts it.

    Raises:
        InputError: If an argument is wrong, a named agent does not support the environment, a
            metric gives no finite number, or `out` cannot be written or holds someone else's file
            under the name of a report.
        LimitError: If the study would have more than 1,000,000 runs.
        MissingExtraError: If an agent needs the `rl` extra, or `scheduler` the `dask` extra, and
            it is not installed.
        RuntimeError: If the connection to the Dask scheduler is lost.

    Example:
        >>> study = compare("AppleTasting-v0", ["version-space"], seeds=3, n_items=4, target=[3])
        >>> study.runs.groupby("agent")["false_negatives"].sum()["version-space"].item()
        0
    """
    chosen = read_wrappers(wrappers or ())
    if chosen:
        env_arguments["wrappers"] = chosen
    if reuse is not None and "reuse" in parameters(find_environment(env_id)):
        env_arguments["reuse"] = reuse
        reuse = None
    plan = comparison(env_id, agents, seeds, env_arguments)
    return run_study(
        plan, out, jobs=jobs, scheduler=scheduler, fresh=fresh, reuse=flag("reuse", reuse)
    )


def comparison(
    env_id: str,
    agents: Any,
    seeds: object,
    arguments: dict[str, Any],
    command: str = "",
    resolve: Callable[[dict[str, Any]], dict[str, Any]] = dict,
    baselines: Callable[[dict[str, Any]], list[AgentSpec]] = lambda arguments: [],
) -> Plan:
    """The plan that `compare` runs.

    `resolve` turns arguments as they were typed into those of the environment. Given the resolved
    arguments, `baselines` returns more agents to run there.
    """
    registered = find_environment(env_id)
    own = dict(arguments)
    worst, episodes, guard, sweep, metrics, tune_seeds = take_options(registered, own, *OPTIONS)
    search = Search.of(worst, episodes)
    metrics = read_metrics(metrics)
    if isinstance(agents, Iterable) and not isinstance(agents, str | Mapping):
        agents = list(agents)
    specs = None if agents is None else _specs(agents)
    chosen = read_seeds(seeds)
    jobs = []
    for typed, swept in combinations(
        own, read_grid("sweep", {} if sweep is None else sweep), "swept"
    ):
        environment = EnvironmentSpec.of(registered, resolve(typed), "", swept, search, metrics)
        jobs += comparison_jobs(environment, specs, bayes_optimal=agents is None)
        jobs += [Job(environment, agent) for agent in baselines(environment.arguments)]
        check_limit(len(jobs) * len(chosen), MAX_RUNS, "the number of runs, so far,")
    remarks: list[str] = []
    if flag("guard", guard):
        jobs, remarks = with_guards(jobs)
    if not command:
        said = len(chosen) if chosen == list(range(len(chosen))) else chosen
        command = call_as_python(compare, env_id, agents, seeds=said, **arguments)
    tuning = read_tune_seeds(tune_seeds, chosen)
    return Plan(registered.id, command, chosen, jobs, remarks=remarks, tune_seeds=tuning)


def _specs(agents: Any) -> list[AgentSpec]:
    if isinstance(agents, str):
        agents = comma_list(agents)
    if isinstance(agents, Mapping):
        labelled = list(agents.items())
    else:
        labelled = [("", agent) for agent in agents]
    specs = read_agents(labelled)
    if not specs:
        raise InputError("agents is empty; name at least one")
    return specs
