"""Runs, from a job and their seeds to their results."""

import math
import time
import warnings
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import metadata
from numbers import Integral
from platform import python_version
from typing import Any, NamedTuple

import numpy as np

from setlearn_agents.algorithms import registry
from setlearn_agents.core.lockstep import Lockstep
from setlearn_agents.core.traits import Traits
from setlearn_agents.study.plan import Job
from setlearn_agents.study.printable import describe
from setlearn_agents.study.store import records
from setlearn_agents.study.store.records import Run
from setlearn_gym import InputError
from setlearn_gym.checks import Array
from setlearn_gym.core import Game, ItemTask
from setlearn_gym.wrappers import Episode

CURVE_POINTS = 200
_PACKAGES = ("setlearn-gym", "gymnasium", "numpy", "pandas", "stable-baselines3", "torch")


@cache
def versions() -> dict[str, str]:
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in _PACKAGES}
    return {"python": python_version()} | {name: d.version for name, d in found.items() if d}


def failed(job: Job, seeds: Sequence[int], error: str, seconds: float = 0.0) -> list[Run]:
    return [Run(job.pairing.key, seed, seconds, versions(), error) for seed in seeds]


class MetricFault(NamedTuple):
    """A run that finished, though one of its metrics gave no number."""

    run: Run
    message: str


def play(job: Job, seeds: Sequence[int], note: str = "") -> Sequence[Run | MetricFault]:
    """Several seeds are played together. Whatever the agent raises becomes a failed result."""
    start = time.perf_counter()
    try:
        runs, episodes = _runs(job, seeds, note)
    except (Exception, SystemExit) as error:
        if len(seeds) == 1:
            return failed(job, seeds, describe(error), time.perf_counter() - start)
        note = f"some seeds ran one by one, since together they raised {describe(error)}"
    else:
        return [_with_metrics(job, *each) for each in zip(runs, episodes, strict=True)]
    return [run for seed in seeds for run in play(job, [seed], note)]  # so that each fails alone


def _runs(job: Job, seeds: Sequence[int], note: str) -> tuple[list[Run], list[Episode]]:
    env: Any
    with warnings.catch_warnings(record=True) as caught:
        env, notes = job.made()
        envs = job.copies(len(seeds)) if len(seeds) > 1 else []
        caught.clear()  # making it is not the agent's doing
        warnings.simplefilter("always", UserWarning)
        built = job.agent.build()
        start = time.perf_counter()
        if envs:
            episodes = Lockstep(envs, built, seeds).finish()
        else:
            episodes = [job.agent.play(built, env, seeds[0])]
    seconds = (time.perf_counter() - start) / len(seeds)
    steps = int(built.training_steps) if Traits(built).trained_beforehand else None
    kind, notes = _kind(job, env.unwrapped.task, steps, notes)
    notes += sorted({str(w.message) for w in caught if w.category is UserWarning})
    notes += [note] if note else []
    runs = []
    for seed, episode in zip(seeds, episodes, strict=True):
        figures = _figures(built, env.unwrapped.game, episode)
        if job.environment.wrappers:  # no theorem covers a wrapped environment
            figures["bound"] = None
        figures["notes"] += notes
        figures |= {"kind": kind, "training_steps": steps}
        runs.append(Run(job.pairing.key, seed, seconds, versions(), **figures))
    return runs, episodes


def _kind(job: Job, task: Any, steps: int | None, notes: list[str]) -> tuple[str, list[str]]:
    """The kind of agent, and the notes with any on its prior."""
    agent = job.agent
    line_up = registry.line_up_of(task)
    if agent.name in line_up.yardsticks({}):
        if agent.name not in line_up.yardsticks(job.environment.all_arguments):
            notes = [records.NO_PRIOR, *notes]
        return records.BAYES_OPTIMAL, notes
    inner = agent.description.arguments.get("agent")
    if agent.name == registry.GUARDED and inner in line_up.yardsticks({}):
        notes = [*notes, f"it knows the prior, as {inner} does"]
    if agent.name in line_up.constants:
        return records.CONSTANT, notes
    return records.ONLINE if steps is None else records.PRETRAINED, notes


def _with_metrics(job: Job, run: Run, episode: Episode) -> Run | MetricFault:
    try:
        for metric in job.environment.metrics:
            run.metrics[metric.identity.text] = metric.of(episode)
    except InputError as error:
        return MetricFault(run, f"{error}, for {job.agent.description.name} on seed {run.seed}")
    return run


def _figures(agent: Any, game: Game, episode: Episode) -> dict[str, Any]:
    """All that a report needs of the episode and its game, as plain JSON."""
    bound, notes = proven_bound(agent, game, episode)
    if getattr(game.task, "history", None) and Traits(agent).ignores_history:
        notes.append("does not learn from the history")
    rounds = _kept_rounds(len(episode.regret_curve))
    return {
        "regret": episode.regret,
        "counts": {name: _number(count) for name, count in episode.counts.items()},
        "headings": dict(game.headings),
        "best_score": episode.best_score,
        "score_format": game.score_format,
        "comparator": episode.describe_comparator(game),
        "comparator_phrase": game.comparator_phrase,
        "hypotheses": repr(game.task.hypotheses) if isinstance(game.task, ItemTask) else None,
        "bound": bound,
        "loss_unit": float(game.loss_unit or 1),
        "rounds": rounds.tolist(),
        "curve": _rounded(episode.regret_curve[rounds - 1]),
        "notes": notes,
        "account": registry.line_up_of(game.task).account(game, agent, episode),
    }


@lru_cache(maxsize=8)
def _kept_rounds(length: int) -> Array:
    return np.unique(np.linspace(1, length, CURVE_POINTS).round().astype(int))


def _number(count: Any) -> float:
    if isinstance(count, Integral | np.bool_):
        return int(count)
    return float(count)


def _rounded(curve: Array) -> list[float]:
    """To 6 decimals, or more in a small unit."""
    largest = abs(curve).max()
    if 1e-100 < largest < 0.1:
        zeros = -math.floor(math.log10(largest)) - 1
    else:
        zeros = 0
    return list(curve.round(6 + zeros).tolist())


def proven_bound(agent: Any, game: Game, episode: Episode) -> tuple[float | None, list[str]]:
    """The agent's bound if its theorem covers this episode, or else perhaps a note on why not."""
    traits = Traits(agent)
    if game.loss_unit is None:
        return None, ["counts mistakes and ignores the costs"] if traits.ignores_costs else []
    if traits.needs_realizable and not game.realizable(episode.best_score):
        return None, []
    bound = traits.bound()
    if bound is None:
        return None, []
    # Here the best hypothesis depends on the agent's randomness, and a bound for an oblivious
    # adversary is against one fixed in advance. For a deterministic agent the two are the same.
    adaptive = game.truth_follows_play or episode.truth_follows_play
    if adaptive and not traits.deterministic:
        return None, ["its bound is not shown, since it may not hold against an adaptive adversary"]
    return float(game.loss_unit * bound), []
