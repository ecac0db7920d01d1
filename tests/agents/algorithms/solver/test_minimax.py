from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from cases import matrices
from setlearn_agents.instances import minimax
from setlearn_gym import InputError, LimitError, make_class


def by_recursion(rows, horizon):
    """A state is the mistakes so far if each survivor is the target."""

    @cache
    def value(state, left):
        if not (state and left):
            return max((mistakes for _, mistakes in state), default=0)

        def after(item, taste, labels):
            kept = ((h, m + (rows[h, item] != taste)) for h, m in state if rows[h, item] in labels)
            return value(tuple(kept), left - 1)

        return max(
            min(after(item, 0, (0, 1)), max(after(item, 1, (0,)), after(item, 1, (1,))))
            for item in range(rows.shape[1])
        )

    return value(tuple((h, 0) for h in range(len(rows))), horizon)


@given(matrices(rows=6, items=4), st.integers(1, 6))
def test_the_deterministic_value_is_that_of_plain_recursion(rows, horizon):
    assert minimax(rows, horizon) == by_recursion(rows, horizon)


@pytest.mark.parametrize("rows", [np.eye(2), [[0, 0], [0, 1], [1, 1]], [[0, 0], [0, 1], [1, 0]]])
def test_the_randomized_value_is_that_of_the_matrix_game(rows):
    """In two rounds a learner is a choice for the first item, and for each way on from there."""
    rows = np.array(rows, dtype=int)
    streams = list(product(rows, range(2), range(2)))
    mistakes = [
        [
            int(first[x] != row[x]) + (second[x, row[x] * first[x], y] != row[y])
            for row, x, y in streams
        ]
        for first in product((0, 1), repeat=2)
        for second in np.reshape(list(product((0, 1), repeat=8)), (-1, 2, 2, 2))
    ]
    # The value is the inverse of the most weight that keeps each stream's total within 1.
    weight = -linprog(-np.ones(len(mistakes)), np.transpose(mistakes), np.ones(len(streams))).fun
    assert minimax(rows, 2, randomized=True) == pytest.approx(1 / weight)


@pytest.mark.parametrize(
    ("name", "n", "values"),
    [
        ("singletons", 6, [1, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5]),
        ("intervals", 6, [1, 2, 3, 4, 4, 4, 5, 5, 5, 6, 6, 6]),
        ("thresholds", 4, [1, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4]),
        ("thresholds", 8, [1, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5]),
        ("powerset", 4, [1, 2, 3, *[4] * 9]),
    ],
)
def test_known_values_for_each_horizon(name, n, values):
    assert [minimax(make_class(name, n), horizon) for horizon in range(1, 13)] == values


def test_sixteen_thresholds():
    assert [minimax(make_class("thresholds", 16), horizon) for horizon in (20, 50)] == [8, 11]


@pytest.mark.parametrize(
    ("name", "n", "horizon", "value"),
    [
        ("powerset", 1, 40, 40 / 41),
        ("singletons", 3, 4, 31 / 24),
        ("singletons", 4, 5, 1.611111),
        ("thresholds", 3, 6, 1.7145),
        ("powerset", 2, 6, 1.577067),
        ("sparse:0", 3, 10**6, 0),
    ],
)
def test_known_randomized_values(name, n, horizon, value):
    assert minimax(make_class(name, n), horizon, True) == pytest.approx(value, abs=1e-6)


def test_a_game_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr("setlearn_agents.algorithms.solver.budgets.MAX_WORK", 10**5)
    for game, cause in (
        ((make_class("intervals", 10**5), 5), "size of intervals on 100,000 items"),
        ((make_class("thresholds", 31), 77), "too large to solve exactly"),
        (("thresholds", 10**6, True), "number of variables"),
    ):
        with pytest.raises(LimitError, match=cause):
            minimax(*game)
    with pytest.raises(InputError, match="horizon must be"):
        minimax("thresholds", 0)


def test_dimensions_shows_the_values_that_fit(setlearn):
    small, large = (
        setlearn("dimensions", "singletons", "--n-items", n, "--horizon", 4).stdout
        for n in (3, 300)
    )
    values = [line.split()[-1] for line in small.splitlines() if "minimax" in line]
    assert (values, "minimax" in large) == (["2.00", "1.29", "1.45"], False)
