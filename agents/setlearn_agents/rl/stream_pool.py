"""The hardest streams that a search has found against a policy, while that policy trains."""

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from setlearn_agents.algorithms.apples.streams import Streams
from setlearn_agents.core.search_space import Instance
from setlearn_agents.rl.survivors import ObserveSurvivors
from setlearn_gym.checks import Array

SHARE = 0.25  # of the training episodes
SIZE = 48
FOCUS = 3  # a stream is picked in proportion to this power of its regret
PERIOD = 192  # the training episodes between two searches
# What one search tries, beside the pool.
FROM_BATTERY = 48
GENERATIONS = 2
CHILDREN = 48

Stream = tuple[Array, Array]  # the items and their labels
Policy = Callable[[Array], Array]  # from rows of `Survivors.vectors` to actions


class Entry(NamedTuple):
    instance: Instance
    target: bytes  # its mask, since several recipes can give one
    stream: Stream
    regret: float


class StreamPool:
    """`draw` is the `stream` of a training environment, and `refresh` is one short search.

    The space's own game draws the random episodes, so both kinds keep to the same targets.
    """

    def __init__(self, env_id: str, space: Streams, rng: np.random.Generator) -> None:
        self.env_id = env_id
        self.space = space
        self.rng = rng
        self.entries: list[Entry] = []  # the worst first
        self._battery: list[Instance] = []

    def draw(self, rng: np.random.Generator, horizon: int) -> Stream:
        if self.entries and rng.random() < SHARE:
            return self._picked(rng).stream
        truth = self.space.game.draw(rng, 1)
        return truth.items[:, 0], truth.labels[:, 0]

    def arguments(self, stream: Callable[[np.random.Generator, int], Stream]) -> dict[str, Any]:
        """Those of the environment, with this function in place of its targets."""
        given = self.space.given
        replaced = dict.fromkeys(given.keys() & {"target", "targets"})
        return given | replaced | {"stream": stream}

    def refresh(self, policy: Policy) -> None:
        """Score the pool again, since the policy has changed, and then mutate the leaders."""
        # Mutations stay near what was hard before, so each search also goes on with the battery.
        if not self._battery:
            battery = self.space.battery(self.rng)
            self._battery = [battery[place] for place in self.rng.permutation(len(battery))]
        fresh = self._battery[:FROM_BATTERY]
        self._battery = self._battery[FROM_BATTERY:]
        kept = [entry.instance for entry in self.entries]
        self.entries = _leaders(self._scored(fresh + kept, policy))
        for _ in range(GENERATIONS):
            parents = [self._picked(self.rng).instance for _ in range(CHILDREN)]
            children = [self.space.mutate(copy.deepcopy(each), self.rng) for each in parents]
            self.entries = _leaders(self._scored(children, policy) + self.entries)

    def regrets(self, streams: Sequence[Stream], policy: Policy) -> Array:
        """One sub-environment plays each. A stream is realizable, so its loss is its regret."""
        waiting = iter(streams)
        arguments = self.arguments(lambda rng, horizon: next(waiting))
        env = ObserveSurvivors(gym.make_vec(self.env_id, len(streams), **arguments))
        observations = env.reset(seed=0)[0]
        losses = np.zeros(len(streams))
        for _ in range(self.space.horizon):
            observations, _, _, _, info = env.step(policy(observations))
            losses += self.space.game.loss(info)
        return losses

    def _picked(self, rng: np.random.Generator) -> Entry:
        """Mostly the worst. One mistake is added to each, so that a mended weakness is not lost."""
        mistake = max(self.space.game.task.costs)
        weights = np.cumsum([(entry.regret / mistake + 1) ** FOCUS for entry in self.entries])
        return self.entries[int(np.searchsorted(weights, rng.random() * weights[-1]))]

    def _scored(self, instances: Sequence[Instance], policy: Policy) -> list[Entry]:
        streams = [self.space.changes(instance)["stream"] for instance in instances]
        targets = [self.space.recipes.mask(each["target"]).tobytes() for each in instances]
        return list(map(Entry, instances, targets, streams, self.regrets(streams, policy)))


def _leaders(entries: Sequence[Entry]) -> list[Entry]:
    """Each target's worst stream, then each one's second worst, and so on; the worst comes first.

    On a pool of the worst alone, a policy swings between false positives and false negatives.
    The first of equals stays, so that a search drifts over a plateau.
    """
    ranked: dict[bytes, tuple[int, Entry]] = {}
    counts: Counter[bytes] = Counter()
    for entry in sorted(entries, key=lambda entry: -entry.regret):
        key = np.array(entry.stream).tobytes()
        if key not in ranked:
            ranked[key] = counts[entry.target], entry
            counts[entry.target] += 1
    kept = sorted(ranked.values(), key=lambda pair: pair[0])[:SIZE]
    return sorted((entry for _, entry in kept), key=lambda entry: -entry.regret)
