"""The search for dimensions, beside the recursion that defines them."""

import numpy as np

from harness import report, seconds
from setlearn_gym import make_class
from setlearn_gym.dimensions import BudgetError, apple_littlestone, littlestone, vc


def naive(rows, width):
    if not rows or not width:
        return float("inf") if rows else -1
    splits = (
        ([r for r in rows if not r[x]], [r for r in rows if r[x]]) for x in range(len(rows[0]))
    )
    return max(
        (1 + min(naive(a, width), naive(b, width - 1)) for a, b in splits if a and b), default=0
    )


def trees(matrix):
    depth = littlestone(matrix)
    return [depth, *(apple_littlestone(matrix, width) for width in range(1, depth + 2))]


def naive_trees(matrix):
    rows = matrix.tolist()
    depth = naive(rows, float("inf"))
    return [depth, *(naive(rows, width) for width in range(1, depth + 2))]


def give_up(matrix):
    try:
        apple_littlestone(matrix, 1)
    except BudgetError as error:
        print(error)


def main():
    rng = np.random.default_rng(0)
    small = rng.integers(2, size=(32, 9))
    assert trees(small) == naive_trees(small)
    speed_up = seconds(naive_trees, small) / seconds(trees, small)
    report("speed-up over the naive recursion, random 32 x 9", speed_up, at_least=100)
    for name, matrix in (
        ("random 256 x 32", rng.integers(2, size=(256, 32))),
        ("1,024 thresholds as a matrix", make_class("thresholds", 1023).matrix()),
    ):
        report(
            f"VC, L and every AL_w of {name}, seconds", seconds(vc, matrix) + seconds(trees, matrix)
        )
    report(
        "giving up on random 2,000 x 200, seconds",
        seconds(give_up, rng.integers(2, size=(2000, 200))),
    )


if __name__ == "__main__":
    main()
