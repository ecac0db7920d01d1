"""What a study keeps. Every field is plain JSON, and together they are the store's format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

# The kinds of agent, as they are stored and as runs.csv has them.
ONLINE = "online"
CONSTANT = "constant"
PRETRAINED = "trained beforehand"
BAYES_OPTIMAL = "yardstick"
NO_PRIOR = "its prior does not hold here, so it is not Bayes-optimal"  # a note on such a run


def swept_name(family: str, swept: dict[str, Any]) -> str:
    values = ", ".join(f"{key}={value}" for key, value in swept.items())
    return in_utf8(f"{family} ({values})" if swept else family)


def in_utf8(text: str) -> str:
    """A file's name can hold bytes that are no text, and that pandas would refuse."""
    return text.encode(errors="replace").decode()


@dataclass(frozen=True)
class Description:
    """An environment or an agent, as a reader sees it."""

    family: str  # its name, without the swept values
    source: str  # the environment's id, or the agent's name in the registry
    arguments: dict[str, Any]
    swept: dict[str, Any]
    about: str = ""  # what was read from a table
    part: str = ""  # which of a row's several trainings, or of a tuned agent's settings, it is
    tuned: str = ""  # how its setting was chosen

    @property
    def name(self) -> str:
        return swept_name(self.family, self.swept)

    @property
    def full_name(self) -> str:
        return f"{self.name} #{self.part}" if self.part else self.name


@dataclass(frozen=True)
class Pairing:
    """One agent in one environment. `key` hashes all that determines a run, but the seed."""

    key: str
    environment: Description
    agent: Description


def told_apart(entries: Sequence[Pairing], marks: Sequence[object]) -> list[Pairing]:
    """Number the environments that share a name but not a mark, so that no table mixes them."""
    by_name: dict[str, list[object]] = {}
    numbered = []
    for entry, mark in zip(entries, marks, strict=True):
        environment = entry.environment
        known = by_name.setdefault(environment.name, [])
        if mark not in known:
            known.append(mark)
        place = known.index(mark)
        if place:
            environment = replace(environment, family=f"{environment.family} #{place + 1}")
        numbered.append(replace(entry, environment=environment))
    return numbered


@dataclass(frozen=True)
class Manifest:
    title: str
    command: str
    seeds: list[int]
    entries: list[Pairing]
    source: str = ""  # the text of the study file
    metrics: dict[str, str] = field(default_factory=dict)  # the key of each, by its name
    tuning: list[dict[str, Any]] = field(default_factory=list)  # the rows of `Study.tuning`
    # By a pair's key, the attempts whose runs are still on disk but are no part of this study.
    outdated: Mapping[str, list[str]] = field(default_factory=dict)
    exact: Sequence[str] = ()  # the keys of the pairs whose regret no seed can change


@dataclass(frozen=True)
class Run:
    """One run. If `error` is set it failed, and has no figures."""

    key: str
    seed: int
    seconds: float
    versions: dict[str, str]
    error: str | None = None
    regret: float | None = None
    counts: dict[str, float] = field(default_factory=dict)  # the game's own
    headings: dict[str, str] = field(default_factory=dict)  # of the counts that a table shows
    best_score: float | None = None
    score_format: str = "{}"
    comparator: str | None = None
    comparator_phrase: str | None = None
    hypotheses: str | None = None  # the class, if the task has one
    bound: float | None = None
    kind: str = ONLINE
    training_steps: int | None = None
    rounds: list[int] = field(default_factory=list)
    curve: list[float] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    loss_unit: float = 1.0  # the cost of the mistakes in which `bound` counts
    account: dict[str, Any] | None = None  # on a table: money, accepts, exploring and effects
    metrics: dict[str, float] = field(default_factory=dict)  # by the key of each function
    attempt: str = field(default="", compare=False)
