"""The choice of a tuned agent's setting, on seeds that its score does not use."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count, islice
from typing import Any

import numpy as np

from setlearn_agents.study.plan import Job, Plan, read_seeds
from setlearn_agents.study.store.records import Run
from setlearn_gym import InputError
from setlearn_gym.checks import counted

FIRST_SEED = 1_000_000  # so far up that more scored seeds leave the choice alone
SEEDS = 5


def read_tune_seeds(given: Any, scored: list[int]) -> list[int]:
    """A list, or a number of seeds that are not scored."""
    taken = set(scored)
    seeds = read_seeds(SEEDS if given is None else given, "tune_seeds")
    if not np.iterable(given):
        return list(islice((seed for seed in count(FIRST_SEED) if seed not in taken), len(seeds)))
    both = taken.intersection(seeds)
    if both:
        raise InputError(
            f"tune_seeds and seeds share the seed {min(both)}, which would bias the score"
        )
    return seeds


def with_best_settings(plan: Plan, results: Mapping[tuple[str, int], Run]) -> Plan:
    """The plan with one setting of each tuned agent. One that failed on a seed comes last."""
    groups: dict[tuple[str, str], list[tuple[Job, float | None]]] = {}
    for job, entry in zip(plan.jobs, plan.manifest().entries, strict=True):
        if job.agent.setting is not None:
            runs = [results[job.pairing.key, seed] for seed in plan.tune_seeds]
            regrets: list[Any] = [run.regret for run in runs]
            mean = None if None in regrets else float(np.mean(regrets))
            groups.setdefault((entry.environment.name, entry.agent.name), []).append((job, mean))

    chosen = {}
    rows = []
    for (environment, agent), tried in groups.items():
        best, _ = min(tried, key=lambda pair: (pair[1] is None, pair[1]))
        setting = ", ".join(f"{key}={value}" for key, value in (best.agent.setting or {}).items())
        others = counted(len(plan.tune_seeds), "other seed")
        words = f"{setting}, the best of {counted(len(tried), 'setting')} on {others}"
        chosen[best] = replace(best, agent=best.agent.renamed(part="", tuned=words))
        rows += [
            {"environment": environment, "agent": agent, "setting": job.agent.setting}
            | {"regret": mean, "chosen": job is best}
            for job, mean in tried
        ]
    jobs = [chosen.get(job, job) for job in plan.jobs if job.agent.setting is None or job in chosen]
    return replace(plan, jobs=jobs, tuning=rows)
