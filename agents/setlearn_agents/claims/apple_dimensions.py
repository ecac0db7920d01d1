"""What Raman, Subedi, Raman and Tewari (2024) say of the dimensions.

Every class is given as a matrix here, so that the values come from the search, not a closed form.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from setlearn_agents.claims.claim import Check
from setlearn_agents.claims.lab import Lab
from setlearn_gym import make_class
from setlearn_gym.dimensions import apple_littlestone, family_width, littlestone

_FAMILIES = (
    "singletons",
    "cosingletons",
    "sparse:2",
    "cosparse:2",
    "star",
    "blocks:2",
    "thresholds",
    "intervals",
)


def apple_lemma_8(lab: Lab) -> Iterator[Check]:
    """AL_w falls as w grows, is at least min(w, L), and is L from w = L + 1 on; so W <= L + 1, and
    W is finite just when L is.
    """
    rng = np.random.default_rng(0)
    rising = below = unequal = 0
    for _ in range(lab.size(60, 3000)):
        matrix = rng.random((rng.integers(1, 40), rng.integers(1, 11))) < rng.uniform(0.1, 0.9)
        dimension = littlestone(matrix)
        apple = {
            width: lab.part(apple_littlestone)(matrix, width) for width in range(1, dimension + 4)
        }
        rising += any(wider > narrower for narrower, wider in pairwise(apple.values()))
        below += any(depth < min(width, dimension) for width, depth in apple.items())
        unequal += any(depth != dimension for width, depth in apple.items() if width > dimension)
    yield Check("(i) random classes where AL_w rises", rising, "=", 0)
    yield Check("(ii) random classes with AL_w < min(w, L)", below, "=", 0)
    yield Check("(iii) random classes with AL_w != L for a w > L", unequal, "=", 0)

    mismatches = 0
    for name in _FAMILIES:
        small = littlestone(make_class(name, 6).matrix())
        large = littlestone(make_class(name, 16).matrix())
        mismatches += (small == large) != (family_width(name) < math.inf)
        if small == large:
            yield Check(f"(iv) W of {name}, against L + 1", family_width(name), "<=", large + 1)
    yield Check("(v) families where just one of L and W is finite", mismatches, "=", 0)


def apple_proposition_20(lab: Lab) -> Iterator[Check]:
    """The sets of at most K items have effective width K + 1, and AL at that width is 0.

    Erratum: it is K, as Lemma 8 (iii) requires.
    """
    n_items = lab.size(9, 14)
    for most in (1, 2, 3):
        matrix = make_class(f"sparse:{most}", n_items).matrix()
        yield Check(
            f"K = {most}: AL_K grows with n = {n_items}",
            lab.part(apple_littlestone)(matrix, most),
            "=",
            n_items,
        )
        depth = lab.part(apple_littlestone)(matrix, most + 1)
        yield Check(f"K = {most}: AL_(K+1), as printed", depth, "=", 0, printed=True)
        yield Check(f"K = {most}: AL_(K+1), repaired", depth, "=", most)
