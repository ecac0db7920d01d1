"""An agent's worst case over every realizable stream, with every side of its coins."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from setlearn_agents.core.agent import Agent
from setlearn_agents.core.coins import Branch, branches, scripted
from setlearn_agents.core.driver import Driver
from setlearn_agents.core.global_generators import states
from setlearn_agents.core.search_space import pick
from setlearn_agents.instances.freezer import Freezer
from setlearn_gym import InputError
from setlearn_gym.checks import bits
from setlearn_gym.core.single import SingleEnv, Step
from setlearn_gym.envs import AppleGame
from setlearn_gym.limits import check_limit
from setlearn_gym.task import NO_LABEL

MAX_STATES = 600_000
CHECKED_STREAMS = 64
MAX_WEIGHINGS = 10_000_000
Counts = tuple[float, float, float]
Mixture = frozenset[tuple[bytes, float]]  # the states that the coins can lead to, by probability


class WorstCase(NamedTuple):
    """The largest expected counts over all streams. Each may come from another stream.

    Attributes:
        mistakes: The most mistakes of both kinds together.
        false_positives: The most bad items accepted.
        false_negatives: The most good items discarded.
    """

    mistakes: float
    false_positives: float
    false_negatives: float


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
        self.starts = [[*branches(partial(self._start, item))] for item in range(game.n_items)]
        self.move = cache(self._move)
        self.move_all = cache(self._move_all)
        self._planned: set[tuple[bytes, int, int]] = set()
        self._moves = self._weighings = 0

    def begin(self, item: int, seed: int) -> Driver:
        self.dealer.item = item
        return Driver(self.dealer, self.agent, 0, agent_seed=seed, record=False)

    def step(self, driver: Driver, action: Any, label: int, item: int | None) -> tuple[Any, int]:
        """Play the action. It returns the action on the next item, if any, and the last accept."""
        self.dealer.label = label
        self.dealer.item = item or 0
        driver.step(action)
        return None if item is None else driver.act(), self.dealer.accepted

    def plan(self, reached: Iterable[tuple[Mixture, int]], n_items: int) -> None:
        """Count the work of a round with so many next items, to refuse it before it is done."""
        known = len(self._planned)
        for mixture, label in reached:
            self._planned.update((state, label, n_items) for state, _ in mixture)
            self._weighings += n_items * (len(mixture) - 1)
        self._moves += n_items * (len(self._planned) - known)
        advice = "use a smaller game, or find_worst"
        check_limit(self._moves, MAX_STATES, "the number of moves to try", advice)
        check_limit(self._weighings, MAX_WEIGHINGS, "the number of states to weigh", advice)

    def _start(self, item: int) -> bytes:
        driver = self.begin(item, 0)
        return self._frozen(driver, driver.act())

    def _move(self, state: bytes, label: int, item: int | None) -> list[Branch[tuple[bytes, int]]]:
        """The states with any next item on offer, each with whether the last was accepted."""

        def play() -> tuple[bytes, int]:
            driver, action = self.freezer.thaw(state)
            action, accepted = self.step(driver, action, label, item)
            return b"" if item is None else self._frozen(driver, action), accepted

        return list(branches(play))

    def _move_all(self, mixture: Mixture, label: int, item: int | None) -> tuple[Mixture, float]:
        """All states get one item, since no coin is seen. Also the probability of a mistake."""
        after: dict[bytes, float] = defaultdict(int)
        mistakes: float = 0
        for state, probability in sorted(mixture):  # so that the sums round alike in every run
            for branch in self.move(state, label, item):
                following, accepted = branch.result
                after[following] += probability * branch.probability
                mistakes += probability * branch.probability * (accepted != label)
        return frozenset(after.items()), mistakes

    def _frozen(self, driver: Driver, action: Any) -> bytes:
        driver.observation = None
        return self.freezer.freeze((driver, action))

    def are_its_own(self, target: list[int], items: list[int], rng: np.random.Generator) -> bool:
        """Whether the agent, playing this stream from start to end, makes the same moves."""
        driver = self.begin(items[0], int(rng.integers(2**32)))
        start = pick(self.starts[items[0]], rng)
        opening = scripted(driver.act, start.sides)
        same = math.isclose(opening.probability, start.probability)
        state = start.result
        action = opening.result
        for item, following in zip(items, [*items[1:], None], strict=True):
            seen = pick(self.move(state, target[item], following), rng)
            own = scripted(partial(self.step, driver, action, target[item], following), seen.sides)
            state, accepted = seen.result
            action, own_accepted = own.result
            same &= own_accepted == accepted and math.isclose(own.probability, seen.probability)
        return same


def worst_case(
    agent: Agent, hypotheses: object, horizon: int, feedback: str = "apple"
) -> WorstCase:
    """The most mistakes of an agent, over every target and sequence of items.

    If the agent states its probabilities, these are exact expectations, and the stream is fixed
    before any coin is tossed.

    The search is exhaustive, but sequences that leave the agent in one state are followed once.
    Afterwards the agent plays 64 random streams straight through, each with another seed, and must
    make the moves that the search saw.

    Args:
        agent: An apple agent that can be pickled. It is deterministic, or all its randomness
            comes from `accept_probability`, as that of the built-in agents and guards does.
        hypotheses: A small hypothesis class, or a 0/1 matrix with a row for each hypothesis.
        horizon: The number of rounds, T.
        feedback: `"apple"`, or `"full"` to show every label.

    Returns:
        A named tuple of the most `mistakes`, `false_positives` and `false_negatives` on a
        realizable stream. Each of the three may come from another stream.

    Raises:
        InputError: If an argument is wrong, or the agent cannot play this game, uses other
            randomness, or has a state that a pickle does not hold.
        LimitError: If it would have to try more than 600,000 moves, or weigh 10 million states.

    Example:
        >>> from setlearn_agents import Random, VersionSpace
        >>> worst_case(VersionSpace(), np.eye(3, dtype=int), horizon=4)
        WorstCase(mistakes=2, false_positives=2, false_negatives=0)
        >>> worst_case(Random(), np.eye(3, dtype=int), horizon=5).mistakes
        2.5
    """
    game = AppleGame(hypotheses=hypotheses, horizon=horizon, feedback=feedback)
    targets = np.asarray(game.hypotheses.matrix(), dtype=int).tolist()
    untouched = states()
    moves = _Moves(agent, game)
    worst = _search(moves, targets, horizon)
    name = type(agent).__name__
    if moves.freezer.has_drawn() or states() != untouched:
        raise InputError(
            f"{name} uses randomness whose probabilities it does not state: "
            "write accept_probability, or use find_worst"
        )
    rng = np.random.default_rng(0)
    for _ in range(CHECKED_STREAMS):
        target = targets[rng.integers(len(targets))]
        items = rng.integers(game.n_items, size=horizon).tolist()
        if not moves.are_its_own(target, items, rng):
            raise InputError(
                f"{name} does not play as its copies do: it uses randomness, or keeps a state in a "
                "closure, a global or two attributes that are one object; use find_worst"
            )
    return WorstCase(*worst)


def _search(moves: _Moves, targets: list[list[int]], horizon: int) -> Counts:
    items = range(len(moves.starts))
    starts = [_mixture(start) for start in moves.starts]
    worst: Counts = (0, 0, 0)
    for target in targets:
        reached: dict[tuple[Mixture, int], Counts] = dict.fromkeys(
            zip(starts, target, strict=True), (0, 0, 0)
        )
        for left in reversed(range(horizon)):
            before = reached
            reached = {}
            moves.plan(before, len(items) if left else 1)
            for (mixture, label), (total, positives, negatives) in before.items():
                for item in items if left else [None]:
                    after, mistakes = moves.move_all(mixture, label, item)
                    counts = (
                        total + mistakes,
                        positives + mistakes * (1 - label),
                        negatives + mistakes * label,
                    )
                    place = after, target[item or 0]
                    reached[place] = _larger(reached.get(place, counts), counts)
        for counts in reached.values():
            worst = _larger(worst, counts)
    return worst


def _mixture(start: list[Branch[bytes]]) -> Mixture:
    probabilities: dict[bytes, float] = defaultdict(int)
    for branch in start:
        probabilities[branch.result] += branch.probability
    return frozenset(probabilities.items())


def _larger(one: Counts, other: Counts) -> Counts:
    return max(one[0], other[0]), max(one[1], other[1]), max(one[2], other[2])
