"""A deterministic agent's worst case over every realizable stream."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from setlearn_agents.core.agent import Agent
from setlearn_agents.core.driver import Driver
from setlearn_agents.core.global_generators import states
from setlearn_agents.instances.freezer import Freezer
from setlearn_gym import InputError
from setlearn_gym.checks import bits
from setlearn_gym.core.single import SingleEnv, Step
from setlearn_gym.envs import AppleGame
from setlearn_gym.limits import check_limit
from setlearn_gym.task import NO_LABEL

MAX_STATES = 600_000
CHECKED_STREAMS = 64
Counts = tuple[int, int, int]


class WorstCase(NamedTuple):
    """The largest counts over all streams. Each may come from another stream.

    Attributes:
        mistakes: The most mistakes of both kinds together.
        false_positives: The most bad items accepted.
        false_negatives: The most good items discarded.
    """

    mistakes: int
    false_positives: int
    false_negatives: int


class _Dealer(SingleEnv):
    """Apples without a clock. Before a step the search sets its `label`, and the next `item`."""

    game: AppleGame
    item = label = accepted = 0

    def begin(self) -> Any:
        return self.game.observation(self.item, NO_LABEL)

    def step(self, action: Any) -> Step:
        self.round = 1
        self.accepted = int(bits("action", action, ()))
        shown, reward, _ = self.game.task.outcome(self.accepted, self.label)
        return self.game.observation(self.item, shown), reward, False, False, {}


class _Moves:
    """A state is an episode in which the agent has just chosen its action."""

    def __init__(self, agent: Agent, game: AppleGame) -> None:
        self.agent = agent
        self.dealer = _Dealer(game)
        self.freezer = Freezer()
        self.starts = [self._offer(self.begin(item, 0)) for item in range(game.n_items)]
        self.move = cache(self._move)

    def begin(self, item: int, seed: int) -> Driver:
        self.dealer.item = item
        return Driver(self.dealer, self.agent, 0, agent_seed=seed, record=False)

    def step(self, driver: Driver, action: Any, label: int, item: int | None) -> int:
        """Play the action and offer the next item. It returns whether that was an accept."""
        self.dealer.label = label
        self.dealer.item = item or 0
        driver.step(action)
        return self.dealer.accepted

    def _move(self, state: bytes, label: int, item: int | None) -> tuple[bytes, int]:
        """The state with the next item on offer, if any, and whether it accepted the last."""
        driver, action = self.freezer.thaw(state)
        accepted = self.step(driver, action, label, item)
        return b"" if item is None else self._offer(driver), accepted

    def _offer(self, driver: Driver) -> bytes:
        action = driver.act()
        driver.observation = None
        return self.freezer.freeze((driver, action))

    def are_its_own(self, target: list[int], items: list[int], seed: int) -> bool:
        """Whether the agent, playing this stream from start to end, makes the same moves."""
        driver = self.begin(items[0], seed)
        state = self.starts[items[0]]
        for item, following in zip(items, [*items[1:], None], strict=True):
            state, accepted = self.move(state, target[item], following)
            if self.step(driver, driver.act(), target[item], following) != accepted:
                return False
        return True


def worst_case(
    agent: Agent, hypotheses: object, horizon: int, feedback: str = "apple"
) -> WorstCase:
    """The most mistakes of a deterministic agent, over every target and sequence of items.

    The search is exhaustive, but sequences that leave the agent in one state are followed once.
    Afterwards the agent plays 64 random streams straight through, each with another seed, and must
    make the moves that the search saw.

    Args:
        agent: A deterministic apple agent that can be pickled.
        hypotheses: A small hypothesis class, or a 0/1 matrix with a row for each hypothesis.
        horizon: The number of rounds, T.
        feedback: `"apple"`, or `"full"` to show every label.

    Returns:
        A named tuple of the most `mistakes`, `false_positives` and `false_negatives` on a
        realizable stream. Each of the three may come from another stream.

    Raises:
        InputError: If an argument is wrong, or the agent cannot play this game, uses randomness, or
            has a state that a pickle does not hold.
        LimitError: If it would have to try more than 600,000 moves.

    Example:
        >>> from setlearn_agents import VersionSpace
        >>> worst_case(VersionSpace(), np.eye(3, dtype=int), horizon=4)
        WorstCase(mistakes=2, false_positives=2, false_negatives=0)
    """
    game = AppleGame(hypotheses=hypotheses, horizon=horizon, feedback=feedback)
    targets = np.asarray(game.hypotheses.matrix(), dtype=int).tolist()
    untouched = states()
    moves = _Moves(agent, game)
    worst = _search(moves, targets, horizon)
    name = type(agent).__name__
    if moves.freezer.has_drawn() or states() != untouched:
        raise InputError(f"{name} uses randomness, so its worst case is a mean: use find_worst")
    rng = np.random.default_rng(0)
    for seed in range(CHECKED_STREAMS):
        target = targets[rng.integers(len(targets))]
        items = rng.integers(game.n_items, size=horizon).tolist()
        if not moves.are_its_own(target, items, seed):
            raise InputError(
                f"{name} does not play as its copies do: it uses randomness, or keeps a state in a "
                "closure, a global or two attributes that are one object; use find_worst"
            )
    return WorstCase(*worst)


def _search(moves: _Moves, targets: list[list[int]], horizon: int) -> Counts:
    move = moves.move
    items = range(len(moves.starts))
    worst = (0, 0, 0)
    for target in targets:
        reached: dict[tuple[bytes, int], Counts] = dict.fromkeys(
            zip(moves.starts, target, strict=True), (0, 0, 0)
        )
        for left in reversed(range(horizon)):
            before = reached
            reached = {}
            for (state, label), (total, positives, negatives) in before.items():
                for item in items if left else [None]:
                    after, accepted = move(state, label, item)
                    counts = (
                        total + (accepted != label),
                        positives + (accepted > label),
                        negatives + (accepted < label),
                    )
                    place = after, target[item or 0]
                    reached[place] = _larger(reached.get(place, counts), counts)
            tried = move.cache_info().currsize
            check_limit(tried, MAX_STATES, "the number of moves tried", "use a smaller game")
        for counts in reached.values():
            worst = _larger(worst, counts)
    return worst


def _larger(one: Counts, other: Counts) -> Counts:
    return max(one[0], other[0]), max(one[1], other[1]), max(one[2], other[2])
