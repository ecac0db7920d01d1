import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute
from cases import OracleOnly, families, masks, matrices
from setlearn_gym import make_class
from setlearn_gym.envs.sets.game import expected_reward
from setlearn_gym.hypotheses.frontier import best_vertex


def assert_finds_the_best(hypotheses, listed, target, available):
    total = int(target.sum())
    best = best_vertex(hypotheses, target, available, lambda h, s: expected_reward(h, s, total))
    assert (listed == best.mask).all(axis=1).any()
    assert brute.reward(best.mask & available, target) == max(
        brute.reward(row & available, target) for row in listed
    )


@given(families(most=8), st.data())
def test_on_families(family, data):
    available = data.draw(masks(family[1]))
    target = data.draw(masks(family[1])) & available
    assert_finds_the_best(make_class(*family), brute.family(*family), target, available)


@given(matrices(rows=30, items=12), st.data())
def test_with_nothing_but_the_oracle(matrix, data):
    available = data.draw(masks(matrix.shape[1]))
    target = data.draw(masks(matrix.shape[1])) & available
    assert_finds_the_best(OracleOnly(matrix), matrix, target, available)


@pytest.mark.parametrize("seed", range(40))
def test_on_long_hulls_with_counts_as_hits(seed):
    rng = np.random.default_rng(seed)
    available = rng.random(80) < 0.8
    hits = rng.poisson(4 * rng.random(80) ** 4) * available
    listed = brute.family("intervals", 80) & available
    estimate = rng.uniform(1, 60)

    def score(total, size):
        return total * (1 + estimate / size) if size else 0

    best = best_vertex(make_class("intervals", 80), hits, available, score)
    assert score(best.hits, best.size) == pytest.approx(
        max(map(score, listed @ hits, listed.sum(1)))
    )


def test_a_filter_keeps_the_best_allowed_vertex():
    listed = np.arange(6) < np.array([[1], [3], [6]])  # at (1, 5), (3, 9) and (6, 10)
    hits, everything = np.array([5, 2, 2, 0, 0, 1]), np.ones(6, dtype=bool)

    def best(allowed):
        return best_vertex(make_class(listed), hits, everything, lambda h, s: h / s, allowed)

    assert best(lambda vertex: vertex.hits > 5).size == 3
    assert best(lambda vertex: False) is None
