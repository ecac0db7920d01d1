"""Brute-force twins, written from the definitions and sharing no code with the library."""

from fractions import Fraction
from itertools import combinations, product

import numpy as np


def family(name, n):
    """A named family as a matrix, in its documented order."""
    stem, _, parameter = name.partition(":")
    if stem in ("cosingletons", "cosparse"):
        return ~family(name[2:], n)
    k = int(parameter or 1)
    sets = {
        "thresholds": lambda: [range(a, n) for a in range(n + 1)],
        "intervals": lambda: [()] + [range(a, b + 1) for a in range(n) for b in range(a, n)],
        "singletons": lambda: [[i] for i in range(n)],
        "sparse": lambda: [c for size in range(k + 1) for c in combinations(range(n), size)],
        "blocks": lambda: [range(i * n // k, (i + 1) * n // k) for i in range(k)],
        "star": lambda: [{0, i} for i in range(n)],
        "powerset": lambda: [[j for j in range(n) if i >> j & 1] for i in range(2**n)],
    }[stem]()
    return np.array([[item in members for item in range(n)] for members in sets])


def stumps(features):
    rows = [np.zeros(len(features), bool), np.ones(len(features), bool)]
    for column in features.T:
        for cut in np.quantile(column, np.arange(1, 17) / 17):
            rows += [column > cut, column <= cut]
    return without_repeats(rows)


def boxes(features):
    sides = stumps(features)
    return without_repeats([one & other for i, one in enumerate(sides) for other in sides[i:]])


def without_repeats(rows):
    return np.array(list(dict.fromkeys(map(tuple, rows))))


def precision_recall(played, target):
    played, target = set(np.flatnonzero(played)), set(np.flatnonzero(target))
    hits = len(played & target)
    return tuple(Fraction(hits, len(part)) if part else Fraction(1) for part in (played, target))


def reward(played, target):
    return sum(precision_recall(played, target)) / 2


def vc(matrix):
    items = range(matrix.shape[1])
    return max(
        size
        for size in range(len(items) + 1)
        for chosen in combinations(items, size)
        if {tuple(row) for row in matrix[:, chosen].tolist()} == set(product((0, 1), repeat=size))
    )


def depth(rows, width=float("inf")):
    """AL_width of a list of tuples; L without a width."""
    if not rows:
        return -1
    if width == 0:
        return float("inf")
    best = 0
    for item in range(len(rows[0])):
        zeros, ones = ([row for row in rows if row[item] == label] for label in (0, 1))
        if zeros and ones:
            best = max(best, 1 + min(depth(zeros, width), depth(ones, width - 1)))
    return best


def score(play, target, weights=None, recall_weight=0.5, score="mean"):
    """g in exact fractions, from the total weights of the play, the target and both."""
    each = [Fraction(w) for w in (np.ones(len(play)) if weights is None else weights)]
    s, m, h = (
        sum(w for w, held in zip(each, part, strict=True) if held)
        for part in (play, target, play & target)
    )
    share = Fraction(recall_weight)
    if score == "f":
        return h / (share * m + (1 - share) * s) if s or m else 1
    return share * (h / m if m else 1) + (1 - share) * (h / s if s else 1)
