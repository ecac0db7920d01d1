"""A deterministic agent's worst case over every realizable stream."""

import io
import pickle
from typing import Any, NamedTuple

import numpy as np

from setlearn_agents.agent import Agent
from setlearn_agents.online.gauge import Gauge
from setlearn_gym import AppleTask, HypothesisClass
from setlearn_gym.dimensions import VersionSpaces
from setlearn_gym.envs import AppleGame
from setlearn_gym.limits import check_limit
from setlearn_gym.task import NO_LABEL

MAX_STATES = 200_000
_CONSTANT = (AppleTask, HypothesisClass, Gauge, VersionSpaces, np.random.Generator)


class WorstCase(NamedTuple):
    """Each count is at its own worst stream."""

    mistakes: int
    false_positives: int
    false_negatives: int


class _Freezer:
    """An agent's state as bytes, without the parts that play does not change."""

    def __init__(self) -> None:
        self.constants: dict[int, Any] = {}

    def freeze(self, agent: Agent) -> bytes:
        buffer = io.BytesIO()
        pickler: Any = _Pickler(buffer)
        pickler.constants, pickler.fast = self.constants, True
        pickler.dump(agent)
        return buffer.getvalue()

    def thaw(self, state: bytes) -> Any:
        unpickler: Any = _Unpickler(io.BytesIO(state))
        unpickler.constants = self.constants
        return unpickler.load()


class _Pickler(pickle.Pickler):
    constants: dict[int, Any]

    def persistent_id(self, value: Any) -> int | None:
        if type(value).__module__ == "builtins" or not isinstance(value, _CONSTANT):
            return None
        self.constants[id(value)] = value
        return id(value)


class _Unpickler(pickle.Unpickler):
    constants: dict[int, Any]

    def persistent_load(self, key: int) -> Any:
        return self.constants[key]


def worst_case(
    agent: Agent, hypotheses: object, horizon: int, feedback: str = "apple"
) -> WorstCase:
    """Try every member as the target and every sequence of items, on a small class.

    Sequences that leave the agent in the same state are followed once. As any `AppleAgent` does,
    the agent must take the item from `act`'s observation, and the label from `learn`'s.

    >>> from setlearn_agents import VersionSpace
    >>> worst_case(VersionSpace(), np.eye(3, dtype=int), horizon=4)
    WorstCase(mistakes=2, false_positives=2, false_negatives=0)
    """
    task = AppleGame(hypotheses=hypotheses, horizon=horizon, feedback=feedback).task
    freezer, items = _Freezer(), range(task.n_items)
    agent.reset(task, 0)
    start = freezer.freeze(agent)
    moves: dict[tuple[bytes, int, int], tuple[bytes, int]] = {}

    def move(state: bytes, item: int, label: int) -> tuple[bytes, int]:
        """The state after a round, and whether it tasted."""
        if (state, item, label) not in moves:
            player = freezer.thaw(state)
            tasted = int(player.act({"item": item, "label": NO_LABEL}))
            shown, reward, _ = task.outcome(tasted, label)
            player.learn({"item": item, "label": shown}, reward)
            moves[state, item, label] = freezer.freeze(player), tasted
        return moves[state, item, label]

    worst = (0, 0, 0)
    for target in np.asarray(task.hypotheses.matrix(), dtype=int).tolist():
        reached = {start: (0, 0, 0)}
        for _ in range(horizon):
            before, reached = reached, {}
            for state, (total, positives, negatives) in before.items():
                for item in items:
                    after, tasted = move(state, item, target[item])
                    positive, negative = tasted > target[item], tasted < target[item]
                    counts = (
                        total + (positive or negative),
                        positives + positive,
                        negatives + negative,
                    )
                    reached[after] = _larger(reached.get(after, counts), counts)
            check_limit(len(moves), MAX_STATES, "the number of moves tried", "use a smaller game")
        for counts in reached.values():
            worst = _larger(worst, counts)
    return WorstCase(*worst)


def _larger(one: tuple[int, int, int], other: tuple[int, int, int]) -> tuple[int, int, int]:
    return max(one[0], other[0]), max(one[1], other[1]), max(one[2], other[2])
