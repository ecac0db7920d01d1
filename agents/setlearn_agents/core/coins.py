"""The coins of agents that state their probabilities. A search can follow both their sides."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from setlearn_gym.checks import wrong

T = TypeVar("T")
ROUNDING = 1e-9  # a sum of weights may pass 1 by so much


class Coin(NamedTuple):
    """How an agent chose between accepting and discarding."""

    probability: float
    accept: bool


class Branch(NamedTuple, Generic[T]):
    """One way in which the coins of a call can fall."""

    sides: tuple[bool, ...]
    probability: float
    result: T


class _Script:
    """Coins fall on the given sides, and after those on True. A sure coin needs no side."""

    def __init__(self, given: tuple[bool, ...]) -> None:
        self.given = given
        self.sides: tuple[bool, ...] = ()
        self.probability: float = 1

    def toss(self, probability: float) -> bool:
        if probability in (0, 1):
            return bool(probability)
        place = len(self.sides)
        side = place >= len(self.given) or self.given[place]
        self.sides += (side,)
        self.probability *= probability if side else 1 - probability
        return side


_script: ContextVar[_Script | None] = ContextVar("script", default=None)


def toss(rng: np.random.Generator, probability: float) -> bool:
    """True with this probability."""
    script = _script.get()
    if script is None:
        return rng.random() < probability
    return script.toss(probability)


def toss_unless_sure(rng: np.random.Generator, probability: float) -> bool:
    """The same, but it draws no number if the probability is 0 or 1."""
    if probability in (0, 1):
        return bool(probability)
    return toss(rng, probability)


def checked_probability(value: Any, agent: str, round_number: int) -> float:
    try:
        if 0 <= value <= 1:
            return float(value)
        if -ROUNDING <= value <= 1 + ROUNDING:
            return float(value > 0)
    except (TypeError, ValueError):
        pass
    what = f"{agent}'s probability of accepting in round {round_number:,}"
    raise wrong(what, value, "a number from 0 to 1")


def coin_of(agent: Any) -> Coin | None:
    """The coin behind an agent's latest action, if it stated one."""
    return getattr(agent, "_latest_coin", None)


def scripted(call: Callable[[], T], sides: tuple[bool, ...]) -> Branch[T]:
    """Make a call in which the coins fall on these sides, and no generator is used for them."""
    script = _Script(sides)
    token = _script.set(script)
    try:
        result = call()
    finally:
        _script.reset(token)
    return Branch(script.sides, script.probability, result)


def branches(call: Callable[[], T]) -> Iterator[Branch[T]]:
    """Make a call once for each way in which its coins can fall. Each must start from one state.

    >>> rng = np.random.default_rng(0)
    >>> either = lambda: toss(rng, 0.25) or toss(rng, 0.5)
    >>> [(branch.probability, branch.result) for branch in branches(either)]
    [(0.25, True), (0.375, True), (0.375, False)]
    """
    waiting: list[tuple[bool, ...]] = [()]
    while waiting:
        given = waiting.pop()
        branch = scripted(call, given)
        yield branch
        waiting += [(*branch.sides[:at], False) for at in range(len(given), len(branch.sides))]
