"""A search for the instance with the largest regret, which knows nothing of agent or problem."""

import copy
import json
import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from setlearn_agents.core.search_space import Instance, SearchSpace, pick

# The shares of the episodes that these two stages get.
BATTERY = 0.45
RACE = 0.12
LEADERS = 36
FINALISTS = 4
SURE = 10  # repeats without a difference, after which only a new record is tried again
# Where nothing is random, the mutations without a gain after which it starts anew, and stops.
RESTART = 300
STALL = 3_000
GENERATIONS = 25  # at least, however many instances can be scored at once

Score = Callable[[Sequence[tuple[Instance, int]]], Sequence[float]]  # NaN where the agent raised


@dataclass(eq=False)
class _Candidate:
    instance: Instance
    regrets: list[float] = field(default_factory=list)

    @property
    def mean(self) -> float:
        return sum(self.regrets) / len(self.regrets)


class _Search:
    """It keeps the leaders. A random agent's luck would pick them, so they are tried again."""

    def __init__(
        self, space: SearchSpace, score: Score, left: int, rng: np.random.Generator
    ) -> None:
        self.space = space
        self.score = score
        self.left = left
        self.rng = rng
        self.leaders: list[_Candidate] = []
        self.known: dict[Hashable, list[float]] = {}
        self.squares = 0.0  # for the pooled variance of a regret
        self.repeats = 0
        self.checked_up_to = -math.inf
        # The answer, if nothing is random: the shortest instance with the largest regret.
        self.record = (-math.inf, 0)
        self.plainest = Instance()
        self.since_record = self.since_gain = 0

    def enter(self, instances: Sequence[Instance]) -> None:
        candidates = []
        new = []
        for instance in instances:
            self.since_record += 1
            self.since_gain += 1
            key = self.space.key(instance)
            is_new = key not in self.known
            candidate = _Candidate(instance, self.known.setdefault(key, []))
            if is_new:
                new.append(candidate)
            if is_new or not self.spread:  # one instance must not fill several places in the race
                candidates.append(candidate)
        self.test(new)
        for candidate in candidates:
            if not math.isnan(candidate.mean):
                self._rank(candidate)

    def _rank(self, candidate: _Candidate) -> None:
        if not self.leaders or candidate.mean > self.leaders[0].mean:
            self.since_gain = 0
        if candidate.mean > self.record[0]:
            self.since_record = 0
        rank = (candidate.mean, -len(json.dumps(candidate.instance)))
        if rank > self.record:
            self.record = rank
            self.plainest = candidate.instance
        self.leaders.insert(0, candidate)  # it wins ties, so that the search drifts over a plateau
        self.leaders = self.ranked(0)[:LEADERS]

    def test(self, candidates: Sequence[_Candidate]) -> None:
        """One more episode on each."""
        self.left -= len(candidates)
        trials = [(each.instance, int(self.rng.integers(2**31))) for each in candidates]
        for candidate, regret in zip(candidates, self.score(trials), strict=True):
            count = len(candidate.regrets)
            if count and not math.isnan(regret + candidate.mean):
                self.squares += (regret - candidate.mean) ** 2 * count / (count + 1)
                self.repeats += 1
            candidate.regrets.append(regret)

    def retest(self, count: int) -> None:
        """The leaders that could be the worst, in at most so many episodes."""
        best = self.ranked(1)[0]
        if not (self.spread or self.repeats < SURE or best.mean > self.checked_up_to):
            return
        self.checked_up_to = max(self.checked_up_to, best.mean)
        planned: Counter[_Candidate] = Counter()
        for _ in range(min(count if self.spread else 1, self.left)):
            planned[self.ranked(1, planned)[0]] += 1
        self.test(list(planned.elements()))
        self.leaders = [each for each in self.leaders if not math.isnan(each.mean)]

    @property
    def spread(self) -> float:
        if self.squares > 1e-12:
            return math.sqrt(self.squares / self.repeats)
        return 0.0

    def ranked(self, errors: float, planned: Mapping[_Candidate, int] = {}) -> list[_Candidate]:
        """By their mean regret plus so many standard errors, with any `planned` episodes."""
        bonus = errors * self.spread

        def place(one: _Candidate) -> float:
            return -one.mean - bonus / math.sqrt(len(one.regrets) + planned.get(one, 0))

        return sorted(self.leaders, key=place)


def search(
    space: SearchSpace, score: Score, episodes: int, rng: np.random.Generator, at_once: int = 1
) -> Instance | None:
    """The worst instance within so many episodes; None if the agent raised on every one.

    Up to `at_once` instances are made before any of them is scored.
    """
    state = _Search(space, score, episodes, rng)
    battery = space.battery(rng)
    waiting = [battery[place] for place in rng.permutation(len(battery))]
    while waiting and state.left:
        share = math.ceil(state.left - (1 - BATTERY) * episodes)
        if share <= 0 and state.leaders:
            break
        count = min(at_once, max(1, share))
        state.enter(waiting[:count])
        del waiting[:count]

    width = max(1, min(at_once, episodes // GENERATIONS))
    while state.leaders and state.left > RACE * episodes * bool(state.spread):
        ranked = state.ranked(-1)
        places = np.minimum(rng.geometric(0.3, min(width, state.left)), len(ranked)) - 1
        parents = [ranked[place].instance for place in places]
        if not state.spread and state.repeats >= SURE:
            if state.record[0] >= space.ceiling or state.since_record > max(STALL, episodes / 2):
                break
            if state.since_gain > RESTART:
                state.leaders = []
                parents = [pick(battery, rng)] * len(parents)
        state.enter([space.mutate(copy.deepcopy(parent), rng) for parent in parents])
        state.leaders = state.leaders or ranked
        state.retest(width)

    if not (state.spread and state.leaders):
        return state.plainest if state.record[0] > -math.inf else None
    finalists = [candidate.instance for candidate in state.ranked(-1)[:FINALISTS]]
    seeds = rng.integers(2**31, size=state.left // len(finalists)).tolist()
    return finalists[race(finalists, score, seeds)[0] if seeds and finalists[1:] else 0]


def race(
    instances: Sequence[Instance], score: Score, seeds: Sequence[int]
) -> tuple[int, list[float]]:
    """The place of the worst, and each one's mean regret on the same seeds."""
    means = [float(np.mean(score([(each, seed) for seed in seeds]))) for each in instances]
    return int(np.nan_to_num(means, nan=-np.inf).argmax()), means
