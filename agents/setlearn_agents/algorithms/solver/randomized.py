"""The value of a game for learners that toss coins, as a linear programme.

The adversary is oblivious: it fixes the target and every item first. For each prefix of items and
each version space, the learner splits the probability of being there between accepting and
discarding the next item. u(prefix, h) is at least h's expected loss on any next item plus the u
that follows, and the value is the least bound on every u(empty prefix, h).
"""

from collections import defaultdict
from itertools import count

import numpy as np

from setlearn_agents.algorithms.solver.budgets import Votes
from setlearn_gym.limits import check_limit

MAX_VARIABLES = 60_000

Sum = dict[int, float]  # a coefficient for each variable
Survivors = frozenset[int]


def randomized_value(columns: tuple[Votes, ...], horizon: int) -> float:
    from scipy.optimize import linprog

    everyone = frozenset(range(len(columns[0])))
    contested = sorted({column for column in columns if 0 < sum(column) < len(column)})
    items = [frozenset(h for h in everyone if column[h]) for column in contested]
    new = count(2)
    one, value = 0, 1  # the first two variables
    flows: list[Sum] = []  # each is 0
    slacks: list[Sum] = []  # each is at most 0

    def variable() -> int:
        what = "for a randomized learner, the number of variables in the linear programme, so far,"
        found = next(new)
        check_limit(found, MAX_VARIABLES, what, "minimax_bounds brackets the value")
        return found

    # For each prefix: the variables that add up to each version space's probability, and each u.
    prefixes = [({everyone: [one]}, dict.fromkeys(everyone, value))]
    for left in reversed(range(horizon if items else 0)):
        before = prefixes
        prefixes = []
        for spaces, worst in before:
            for good in items:
                after: dict[Survivors, list[int]] = defaultdict(list)
                later = {h: variable() for h in everyone} if left else {}
                losses = {h: {worst[h]: -1.0} | ({later[h]: 1} if left else {}) for h in everyone}
                for space, parts in spaces.items():
                    if space <= good or not space & good:  # it knows the label
                        after[space] += parts
                        continue
                    accept = variable()
                    discard = variable()
                    flows.append(dict.fromkeys(parts, -1.0) | {accept: 1, discard: 1})
                    after[space & good].append(accept)
                    after[space - good].append(accept)
                    after[space].append(discard)
                    for h in space:
                        losses[h][discard if h in good else accept] = 1
                slacks += losses.values()
                prefixes.append((after, later))
    if not slacks:
        return 0.0

    size = next(new)
    bounds = np.tile([0, np.inf], (size, 1))
    bounds[one] = 1
    found = linprog(
        np.arange(size) == value,
        *(_matrix(slacks, size), np.zeros(len(slacks))),
        *(_matrix(flows, size), np.zeros(len(flows))),
        bounds,
        method="highs-ipm",
    )
    if not found.success:
        raise RuntimeError(f"the linear programme was not solved: {found.message}")
    return float(found.fun)


def _matrix(rows: list[Sum], size: int) -> object:
    from scipy.sparse import coo_array

    cells = [(row, *term) for row, terms in enumerate(rows) for term in terms.items()]
    at, variables, coefficients = zip(*cells, strict=True)
    return coo_array((coefficients, (at, variables)), (len(rows), size), dtype=float)
