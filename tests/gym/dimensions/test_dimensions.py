import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute
from cases import NAMES, matrices, sizes
from setlearn_gym import InputError, make_class
from setlearn_gym.dimensions import (
    BudgetError,
    apple_littlestone,
    family_width,
    littlestone,
    shattered_tree,
    useful_width,
    vc,
)
from setlearn_gym.dimensions.counting import depth_limit


@given(matrices(rows=14, items=6))
def test_the_search_equals_the_definitions(matrix):
    rows = [tuple(row) for row in matrix.tolist()]
    assert vc(matrix) == brute.vc(matrix)
    assert littlestone(matrix) == brute.depth(rows)
    for width in range(1, 5):
        assert apple_littlestone(matrix, width) == brute.depth(rows, width)


@pytest.mark.parametrize("seed", range(25))
def test_the_search_equals_the_definitions_on_sparse_and_dense_classes(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.random((30, 7)) < rng.uniform(0.1, 0.9)
    rows = [tuple(row) for row in matrix.tolist()]
    assert (vc(matrix), littlestone(matrix)) == (brute.vc(matrix), brute.depth(rows))
    assert [apple_littlestone(matrix, w) for w in (1, 2, 3)] == [
        brute.depth(rows, w) for w in (1, 2, 3)
    ]


@pytest.mark.parametrize("name", NAMES)
def test_closed_forms_equal_the_search_on_the_listed_matrix(name):
    for n in sizes(name, 8):
        family, listed = make_class(name, n), brute.family(name, n)
        assert vc(family) == family.vc_bound == brute.vc(listed)
        assert littlestone(family) == littlestone(listed)
        for width in range(1, 6):
            assert apple_littlestone(family, width) == apple_littlestone(listed, width)


@given(matrices(rows=40, items=9))
def test_lemma_8(matrix):
    dimension = littlestone(matrix)
    apple = [apple_littlestone(matrix, width) for width in range(1, dimension + 3)]
    assert apple == sorted(apple, reverse=True)
    assert all(depth >= min(width, dimension) for width, depth in enumerate(apple, 1))
    assert apple[dimension:] == [dimension, dimension]
    assert vc(matrix) <= dimension


def test_intervals_have_the_known_values():
    classes = [make_class("intervals", n) for n in range(1, 14)]
    assert [littlestone(h) for h in classes] == [1, 2, 2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6]
    assert [apple_littlestone(h, 3) for h in classes] == [1, 2, 2, 3, 3, 4, 4, 5, 5, 5, 6, 6, 6]


@pytest.mark.parametrize(
    ("name", "expected"),  # VC, L, AL_1, AL_2 and AL_4 on 100,000 items
    [
        ("singletons", (1, 1, 99_999, 1, 1)),
        ("cosingletons", (1, 1, 1, 1, 1)),
        ("sparse:3", (3, 3, 100_000, 100_000, 3)),
        ("cosparse:3", (3, 3, 3, 3, 3)),
        ("thresholds", (1, 16, 100_000, 446, 39)),
        ("powerset", (100_000,) * 5),
        ("blocks:10", (1, 1, 9, 1, 1)),
        ("star", (1, 1, 99_999, 1, 1)),
    ],
)
def test_families_answer_at_any_size(name, expected):
    family = make_class(name, 100_000)
    apple = (apple_littlestone(family, width) for width in (1, 2, 4))
    assert (vc(family), littlestone(family), *apple) == expected


@pytest.mark.parametrize(
    "name",
    [
        "singletons",
        "cosingletons",
        "sparse:2",
        "cosparse:2",
        "blocks:3",
        "star",
        "thresholds",
        "intervals",
        "powerset",
    ],
)
def test_the_family_width_is_where_growth_with_n_stops(name):
    small, large = (brute.family(name, n) for n in ((3, 9) if name == "powerset" else (6, 18)))
    settled = [w for w in range(1, 6) if apple_littlestone(small, w) == apple_littlestone(large, w)]
    assert family_width(name) == min(settled, default=math.inf)


@given(st.integers(1, 5000), st.integers(1, 14))
def test_the_counting_bound_is_the_largest_depth_with_enough_hypotheses(members, width):
    depth = depth_limit(members, width)
    need = [sum(math.comb(d, ones) for ones in range(width + 1)) for d in (depth, depth + 1)]
    assert need[0] <= members < need[1]


@given(matrices(rows=30, items=9), st.integers(1, 30))
def test_the_useful_width_minimises_lemma_11(matrix, horizon):
    def bound(width):
        return apple_littlestone(matrix, width) + 2 * math.sqrt((width - 1) * horizon)

    assert useful_width(matrix, horizon) == min(range(1, 9), key=bound)


def test_the_useful_width_of_large_families():
    assert useful_width(make_class("singletons", 10_000), 100) == 2
    assert useful_width(make_class("powerset", 100_000), 1) == 1
    assert useful_width(make_class("thresholds", 1023), 400) == 3  # 18 + 56.6 < 44 + 40, 12 + 69.3


def assert_shattered(tree, matrix, width, depth):
    paths = list(tree.paths())
    assert len(set(paths)) == sum(math.comb(depth, ones) for ones in range(width + 1))
    for path in paths:
        items, labels = [item for item, _ in path], [label for _, label in path]
        assert len(path) == depth or (sum(labels) == width and labels[-1] == 1)
        assert (matrix[:, items] == labels).all(axis=1).any()


@given(matrices(rows=30, items=8), st.integers(1, 4))
def test_witness_trees_are_shattered(matrix, width):
    assert_shattered(shattered_tree(matrix, width), matrix, width, apple_littlestone(matrix, width))
    assert_shattered(shattered_tree(matrix), matrix, littlestone(matrix), littlestone(matrix))


def test_a_shallow_tree_of_a_large_class_is_shattered():
    hypotheses = make_class("thresholds", 5000)
    assert_shattered(shattered_tree(hypotheses, 2, 50), hypotheses.matrix(), 2, 50)


def test_a_tree_too_deep_is_refused():
    with pytest.raises(InputError, match="depth must be at most the Littlestone dimension"):
        shattered_tree(np.eye(4), depth=2)


def test_a_deep_narrow_search_does_not_overflow_the_stack():
    assert apple_littlestone(brute.family("thresholds", 1200), 1) == 1200


@pytest.mark.parametrize(
    "measure", [vc, littlestone, lambda h, **budget: apple_littlestone(h, 2, **budget)]
)
def test_past_the_budget_the_error_holds_the_truth_between_its_bounds(measure):
    matrix = np.random.default_rng(0).random((200, 14)) < 0.25
    with pytest.raises(BudgetError, match=r"is between \d+ and \d+: .* budget of 300") as caught:
        measure(matrix, budget=300)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.lower <= measure(matrix) <= error.upper


def test_an_unlisted_class_without_a_closed_form_gives_bounds():
    with pytest.raises(BudgetError, match=r"between 2 and 32: .* too large to list"):
        littlestone(make_class("intervals", 100_000))
