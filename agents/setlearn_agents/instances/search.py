"""A search for the instance with the largest regret, which knows nothing of agent or problem."""

import copy
import json
import math
from collections.abc import Callable, Hashable, Sequence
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

Score = Callable[[Instance, int], float]  # a seed's regret; NaN if the agent raised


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

    def enter(self, instance: Instance) -> None:
        self.since_record += 1
        self.since_gain += 1
        key = self.space.key(instance)
        regrets = self.known.get(key)
        if regrets is None:
            candidate = _Candidate(instance, self.known.setdefault(key, []))
            self.test(candidate)
        elif self.spread:  # one instance must not fill several places in the race
            return
        else:
            candidate = _Candidate(instance, regrets)
        if not candidate.regrets or math.isnan(candidate.mean):
            return
        if not self.leaders or candidate.mean > self.leaders[0].mean:
            self.since_gain = 0
        if candidate.mean > self.record[0]:
            self.since_record = 0
        rank = (candidate.mean, -len(json.dumps(instance)))
        if rank > self.record:
            self.record = rank
            self.plainest = instance
        self.leaders.insert(0, candidate)  # it wins ties, so that the search drifts over a plateau
        self.leaders = self.ranked(0)[:LEADERS]

    def test(self, candidate: _Candidate) -> None:
        self.left -= 1
        regret = self.score(candidate.instance, int(self.rng.integers(2**31)))
        count = len(candidate.regrets)
        if count and not math.isnan(regret):
            self.squares += (regret - candidate.mean) ** 2 * count / (count + 1)
            self.repeats += 1
        candidate.regrets.append(regret)

    def retest(self) -> None:
        best = self.ranked(1)[0]
        if self.left and (self.spread or self.repeats < SURE or best.mean > self.checked_up_to):
            self.checked_up_to = max(self.checked_up_to, best.mean)
            self.test(best)
            self.leaders = [each for each in self.leaders if not math.isnan(each.mean)]

    @property
    def spread(self) -> float:
        if self.squares > 1e-12:
            return math.sqrt(self.squares / self.repeats)
        return 0.0

    def ranked(self, errors: float) -> list[_Candidate]:
        """By their mean regret plus so many standard errors."""
        bonus = errors * self.spread
        return sorted(self.leaders, key=lambda one: -one.mean - bonus / len(one.regrets) ** 0.5)


def search(
    space: SearchSpace, score: Score, episodes: int, rng: np.random.Generator
) -> Instance | None:
    """The worst instance within so many episodes; None if the agent raised on every one."""
    state = _Search(space, score, episodes, rng)
    battery = space.battery(rng)
    for place in rng.permutation(len(battery)):
        if state.left > (1 - BATTERY) * episodes or (state.left and not state.leaders):
            state.enter(battery[place])

    while state.leaders and state.left > RACE * episodes * bool(state.spread):
        parents = state.ranked(-1)
        parent = parents[min(rng.geometric(0.3), len(parents)) - 1].instance
        if not state.spread and state.repeats >= SURE:
            if state.record[0] >= space.ceiling or state.since_record > max(STALL, episodes / 2):
                break
            if state.since_gain > RESTART:
                state.leaders = []
                parent = pick(battery, rng)
        state.enter(space.mutate(copy.deepcopy(parent), rng))
        state.leaders = state.leaders or parents
        state.retest()

    if not (state.spread and state.leaders):
        return state.plainest if state.record[0] > -math.inf else None
    finalists = [candidate.instance for candidate in state.ranked(-1)[:FINALISTS]]
    seeds = rng.integers(2**31, size=state.left // len(finalists)).tolist()
    return finalists[race(finalists, score, seeds)[0] if seeds and finalists[1:] else 0]


def race(
    instances: Sequence[Instance], score: Score, seeds: Sequence[int]
) -> tuple[int, list[float]]:
    """The place of the worst, and each one's mean regret on the same seeds."""
    means = [float(np.mean([score(each, seed) for seed in seeds])) for each in instances]
    return int(np.nan_to_num(means, nan=-np.inf).argmax()), means
