"""The optimal agent, if the items are uniform and the target is a uniformly drawn hypothesis."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from setlearn_agents.algorithms.apples.base import AppleAgent
from setlearn_agents.algorithms.bayes_prior import listed_hypotheses, refuted
from setlearn_gym import InputError, LimitError
from setlearn_gym.checks import Array
from setlearn_gym.dimensions.bitsets import pack
from setlearn_gym.limits import check_limit

MAX_HYPOTHESES = 4_096
MAX_STATES = 1_200_000  # version spaces x items
MAX_WORK = 500_000_000  # open choices x rounds, until the values settle
MAX_VALUES = 30_000_000  # version spaces x rounds, likewise

Rules = tuple[float, float, bool]  # the two costs, and whether a discard shows the label


class Choice(NamedTuple):
    """An item on which a version space disagrees; or an array of such."""

    space: Any
    good: Any  # p, the share of the space that calls the item good
    if_good: Any  # the space that is left
    if_bad: Any

    def prospects(self, rules: Rules, future: Array) -> tuple[Any, Any]:
        """The expected loss from here on, after an accept and after a discard."""
        false_positive, false_negative, full = rules
        informed = self.good * future[self.if_good] + (1 - self.good) * future[self.if_bad]
        return (
            (1 - self.good) * false_positive + informed,
            self.good * false_negative + (informed if full else future[self.space]),
        )


def explore(size: int, advice: tuple[int, ...]) -> tuple[dict[int, int], Choice]:
    """The number of each version space that can arise, and all their choices.

    A space is a set of hypotheses, as the bits of a number. `advice` has one for each item: the
    hypotheses that call it good.
    """
    spaces = [(1 << size) - 1]
    numbers = {spaces[0]: 0}
    choices = []
    for number, space in enumerate(spaces):  # it grows meanwhile
        if len(spaces) * len(advice) > MAX_STATES:
            raise LimitError(
                f"bayes solves the game for each version space, but there are more than "
                f"{MAX_STATES // len(advice):,}; use fewer items"
            )
        for voters in advice:
            good = space & voters
            if good and good != space:
                for part in (good, space ^ good):
                    if numbers.setdefault(part, len(spaces)) == len(spaces):
                        spaces.append(part)
                share = good.bit_count() / space.bit_count()
                choices.append((number, share, numbers[good], numbers[space ^ good]))
    table = np.array(choices, dtype="i8,f8,i8,i8")
    return numbers, Choice(*(table[f"f{field}"].copy() for field in range(4)))


@lru_cache(maxsize=2)  # a study plays one game on many seeds
def solve(
    size: int, advice: tuple[int, ...], rules: Rules, horizon: int
) -> tuple[dict[int, int], list[Array]]:
    """The spaces' numbers, and W: their expected losses by the rounds left, until those settle."""
    numbers, choices = explore(size, advice)

    def check(rounds: int) -> None:
        check_limit(rounds * len(choices.space), MAX_WORK, "bayes' work, in choices x rounds,")
        check_limit(rounds * len(numbers), MAX_VALUES, "bayes' version spaces x rounds")

    check(min(horizon, 25 * len(advice)))  # the values settle no sooner than every item has come
    values = [np.zeros(len(numbers))]
    while len(values) <= horizon:
        check(len(values))
        future = values[-1]
        # An item on which the space agrees costs nothing, and changes nothing.
        changes = np.minimum(*choices.prospects(rules, future)) - future[choices.space]
        change = np.bincount(choices.space, changes, len(numbers)) / len(advice)
        values.append(future + change)
        if change.max() < 1e-12 * min(rules[:2]):
            break
    return numbers, values


class AppleBayes(AppleAgent):
    """Accept if that leaves the smaller expected loss, by backward induction over version spaces.

    `value` is its expected loss, which is its regret, and no agent's is smaller.
    """

    ignores_costs = False
    learns_from_discards = True
    needs_labels_at_once = True

    def start(self) -> None:
        task = self.task
        if task.dearest:
            raise InputError("bayes needs the same two costs for every item")
        what = f"bayes keeps sets of hypotheses, but the size of {task.hypotheses!r}"
        check_limit(task.hypotheses.size, MAX_HYPOTHESES, what)
        self.advice = tuple(map(pack, listed_hypotheses(task.hypotheses).T))
        self.rules = (*task.costs, task.feedback == "full")
        self.numbers, self.values = solve(
            task.hypotheses.size, self.advice, self.rules, task.horizon
        )
        self.space = (1 << task.hypotheses.size) - 1
        self.rounds_left = task.horizon
        self.value = float(self.values[-1][0])

    def decide(self, item: int) -> bool:
        self.rounds_left -= 1
        space = self.space
        good = self.space & self.advice[item]
        if good in (0, space):
            return good == space
        numbers = self.numbers
        share = good.bit_count() / space.bit_count()
        choice = Choice(numbers[space], share, numbers[good], numbers[space ^ good])
        future = self.values[min(self.rounds_left, len(self.values) - 1)]
        accept, discard = choice.prospects(self.rules, future)
        return bool(accept < discard)

    def update(self, item: int, label: bool) -> None:
        self.space &= self.advice[item] if label else ~self.advice[item]
        if not self.space:
            raise refuted()
