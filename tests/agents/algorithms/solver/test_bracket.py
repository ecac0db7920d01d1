from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cases import matrices
from setlearn_agents import minimax, minimax_bounds
from setlearn_agents.algorithms.solver import version_spaces
from setlearn_agents.algorithms.solver.version_spaces import SpaceGraph
from setlearn_gym import InputError, LimitError, make_class


def by_recursion(rows, horizon):
    """Both ends as their proofs give them, on sets of rows, with a bisection for the lower."""

    def splits(space):
        for item in range(rows.shape[1]):
            ones = frozenset(row for row in space if row[item])
            if ones and ones != space:
                yield ones, space - ones

    def least(ones, zeros, left):
        low, high = 0.0, float(left)
        for _ in range(45):
            v = (low + high) / 2
            waits = np.cumsum([max(0, 1 - v + lower(zeros, t)) for t in reversed(range(left))])
            if all(waits[k] + lower(ones, left - 1 - k) <= v for k in range(left)):
                high = v
            else:
                low = v
        return low

    @cache
    def lower(space, left):
        return max((least(*parts, left) for parts in splits(space) if left), default=0)

    @cache
    def upper(space, left):
        if not left:
            return 0
        u = worst = upper(space, left - 1)
        for ones, zeros in splits(space):
            u1, u0 = upper(ones, left - 1), upper(zeros, left - 1)
            p = 1 if 1 + u0 < u else min(1, 1 / (2 + u0 - u1))
            worst = max(worst, p * u1 + (1 - p) * (1 + u), p * (1 + u0) + (1 - p) * u)
        return worst

    everyone = frozenset(map(tuple, rows))
    return lower(everyone, horizon), upper(everyone, horizon)


@given(matrices(rows=6, items=4), st.integers(1, 7))
def test_both_ends_are_those_of_plain_recursion(rows, horizon):
    assert minimax_bounds(rows, horizon) == pytest.approx(by_recursion(rows, horizon), abs=1e-9)


@pytest.mark.parametrize("horizon", [1, 2, 7, 40, 3000])
def test_one_doubtful_item_has_closed_forms(horizon):
    ends = horizon / (horizon + 1), 1 - 2.0**-horizon
    assert minimax_bounds([[0], [1]], horizon) == pytest.approx(ends)


def test_the_bracket_holds_the_exact_value():
    rng = np.random.default_rng(0)
    for _ in range(25):
        rows, horizon = rng.random((rng.integers(1, 7), 3)) < 0.5, int(rng.integers(1, 5))
        low, high = minimax_bounds(rows, horizon)
        assert low - 1e-7 <= minimax(rows, horizon, randomized=True) <= high + 1e-7


@pytest.mark.parametrize(
    ("name", "n_items", "horizon", "ends", "within"),
    [
        ("singletons", 3, 4, (1.229167, 1.440711), 1e-6),
        ("thresholds", 3, 6, (1.692278, 2.074305), 1e-6),
        ("thresholds", 4, 5, (1.696181, 2.030299), 1e-6),
        ("thresholds", 16, 50, (6.578, 8.929), 1e-3),
        ("thresholds", 16, 200, (11.735, 15.743), 1e-3),
        ("singletons", 16, 200, (11.362, 14.887), 1e-3),
        ("intervals", 16, 50, (9.642, 13.206), 1e-3),
    ],
)
def test_known_brackets(name, n_items, horizon, ends, within):
    assert minimax_bounds(make_class(name, n_items), horizon) == pytest.approx(ends, abs=within)


def test_the_numbers_of_items_and_hypotheses_cost_no_version_spaces():
    rng, rows = np.random.default_rng(0), make_class("intervals", 10).matrix()
    shuffled = rng.permutation(rng.permutation(rows), axis=1)
    assert len(SpaceGraph(shuffled).matrices) == len(SpaceGraph(rows).matrices)
    # A version space of thresholds is a range of them, and only its length matters.
    rows = rng.permutation(rng.permutation(make_class("thresholds", 16).matrix()), axis=1)
    assert len(SpaceGraph(rows).matrices) == 17


def test_a_game_past_a_limit_is_refused_with_that_limit(monkeypatch):
    with pytest.raises(LimitError, match="is 529, past the limit of 256"):
        minimax_bounds("intervals", 5)
    with pytest.raises(LimitError, match="past the limit of 6,000,000; use fewer rounds"):
        minimax_bounds("thresholds", 10**6)
    with pytest.raises(InputError, match="horizon must be"):
        minimax_bounds("thresholds", 0)
    monkeypatch.setattr(version_spaces, "MAX_WORK", 10**7)
    with pytest.raises(
        LimitError, match=r"version space.*limit of 10,000,000; use a smaller class"
    ):
        minimax_bounds(np.random.default_rng(0).random((60, 32)) < 0.5, 5)


def test_the_exact_solver_points_to_the_bracket():
    with pytest.raises(LimitError, match="minimax_bounds brackets the value"):
        minimax(make_class("thresholds", 16), 50, randomized=True)
