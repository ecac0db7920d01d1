"""Run what a study lacks, and open one that is stored."""

import os
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from setlearn_agents.study.environment_spec import release
from setlearn_agents.study.executor import Executor
from setlearn_agents.study.plan import Plan, checked
from setlearn_agents.study.report.statistics import agree
from setlearn_agents.study.results import Progress, Results, load
from setlearn_agents.study.store.attempt import Attempt
from setlearn_agents.study.store.finds import Finds
from setlearn_agents.study.store.soundness import DAMAGE
from setlearn_agents.study.store.store import Store
from setlearn_agents.study.study import Study
from setlearn_agents.study.tuning import with_best_settings
from setlearn_agents.study.workers import process_count
from setlearn_agents.study.worst import worst_cases
from setlearn_gym import InputError
from setlearn_gym.checks import flag

Folder = str | os.PathLike[str]


def run_study(
    plan: Plan,
    out: Folder | None = None,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    fresh: bool = False,
    reuse: bool = False,
    progress: Progress = lambda done, total: None,
) -> Study:
    """Run a planned study, or resume it, and write its reports.

    A built-in agent's run that `out` already holds is repeated only if it failed, its file is
    damaged, or its arguments or data have changed. A run of your own code, of a saved model or
    with a metric is repeated, unless it is part of this same study and that was interrupted.

    Args:
        plan: The study, from `read_study_file`.
        out: The folder for the runs and the reports. Without one, nothing is written.
        jobs: The number of processes; -1 for one on each core.
        scheduler: The address of a Dask scheduler, to run on its cluster instead.
        fresh: Whether to repeat every run, even if `out` holds its result.
        reuse: Whether to serve the stored runs of your own code too. One of each agent is repeated
            first, as a check.
        progress: Called with the units of work done and their total. The count starts again for
            each stage: tuning, the scored runs, and the worst-case search.

    Returns:
        The results. An exception in an agent fails only that run, and `Study.failures` counts it.

    Raises:
        InputError: If both `jobs` and `scheduler` are given, or both `fresh` and `reuse`; or if the
            scheduler does not answer, an environment rejects its arguments, a required agent does
            not support its environment, a metric gives no finite number, or `out` cannot be
            written or holds someone else's file under the name of a report.
        MissingExtraError: If `scheduler` is given without the `dask` extra.
        RuntimeError: If the connection to the Dask scheduler is lost.
    """
    processes = process_count(jobs)
    if scheduler and jobs != 1:
        raise InputError("give jobs or scheduler, not both: a cluster's workers set its size")
    if flag("fresh", fresh) & flag("reuse", reuse):
        raise InputError("give fresh or reuse, not both: fresh repeats every stored run")
    store = None if out is None else Store(out)
    finds = None if out is None else Finds(out)
    attempt = Attempt(store.folder / f".unfinished-{plan.key}" if store else None, fresh, reuse)
    searches = any(job.environment.search.kind for job in plan.jobs)
    with ExitStack() as stack:
        stack.callback(release)
        if store:
            store.check_folder()
        if finds and searches:
            finds.check_folder()
        results = Results(store, plan.tuning_runs + plan.runs, attempt)
        # If the user's code ended this process last time, it now runs in another one.
        own = any(job.has_users_code for job in plan.jobs)
        isolate = bool(store and own and stack.enter_context(store.watch()))
        executor = stack.enter_context(closing(Executor(processes, scheduler, isolate)))
        pending = dict.fromkeys(job for job, _ in results.missing(plan.tuning_runs + plan.runs))
        plan = checked(plan, pending, executor.refusal)
        results.replay(plan.tuning_runs + plan.runs, executor)
        if attempt.fresh or any(job.runs_users_code for job in plan.jobs):
            attempt.begin()

        if plan.candidates:
            results.finish(plan.tuning_runs, executor, progress)
            plan = with_best_settings(plan, results.runs)
        manifest = replace(plan.manifest(), outdated=results.outdated)
        if store and finds:
            finds.forget()
            store.save_manifest(manifest)
        results.finish(plan.runs, executor, progress)
        manifest = replace(manifest, exact=_exact(plan, results))
        if searches:
            worst = worst_cases(plan, results, executor, finds, progress)
        else:
            worst = {}

    remarks = [*plan.remarks, *results.remarks]
    if store:
        remarks += [f"{path} was damaged, so that run was repeated" for path in store.damaged]
        remarks += _doubts(plan)
    scored = {
        key: results.runs[key] for key in ((job.pairing.key, seed) for job, seed in plan.runs)
    }
    study = Study(manifest, scored, list(dict.fromkeys(remarks + executor.remarks)), worst)
    if store and finds:
        store.save_manifest(manifest)  # another study may have used the folder meanwhile
        if worst:
            finds.save(worst, manifest)
        study.save(store.folder)
    attempt.end()
    return study


def _exact(plan: Plan, results: Results) -> list[str]:
    """The keys of the jobs whose regret no seed can change. Only those that agree are asked."""
    keys = []
    for job in plan.jobs:
        regrets = [results.runs[job.pairing.key, seed].regret for seed in plan.seeds]
        if None not in regrets and agree(regrets) and job.is_exact():
            keys.append(job.pairing.key)
    return keys


def _doubts(plan: Plan) -> list[str]:
    specs = dict.fromkeys(spec for job in plan.jobs for spec in (job.environment, job.agent))
    return [
        f"{spec.description.name} cannot resume, since nothing shows whether it has changed: "
        f"{spec.identity.doubt}"
        for spec in specs
        if spec.identity.doubt
    ]


def open_study(folder: Folder) -> Study:
    """Load a stored study, without running anything.

    Args:
        folder: The folder that was the study's `out`.

    Returns:
        The study that ran there last, with the runs that have finished so far. Its `remarks` say
        if any are missing or damaged.

    Raises:
        InputError: If the folder holds no study, its `study.json` is damaged, or a later release
            wrote it in a format that this one cannot read.
    """
    store = Store(folder)
    manifest = store.manifest()
    stored = load(store, ((entry, seed) for entry in manifest.entries for seed in manifest.seeds))
    results = {
        key: run
        for key, run in stored.items()
        if run.attempt not in manifest.outdated.get(run.key, ())
    }
    remarks = [f"{path} is damaged" for path in store.damaged]
    total = len({entry.key for entry in manifest.entries}) * len(manifest.seeds)
    lacking = total - len(results)
    if lacking:
        runs = "1 run is" if lacking == 1 else f"{lacking:,} runs are"
        remarks.append(f"{runs} missing; to finish the study, run: {manifest.command}")
    try:
        worst = Finds(folder).load(manifest)
    except DAMAGE:
        worst = {}
        remarks.append(f"{Path(folder, 'worst.json')} is damaged; run: {manifest.command}")
    return Study(manifest, results, remarks, worst)
