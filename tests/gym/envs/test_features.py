import gc
import tracemalloc
import types

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

from setlearn_gym import SETS, Table
from setlearn_gym.data.columns import Categories, Numbers

FRAME = pd.DataFrame({"x": [1, 1, 3, 3], "kind": list("abab"), "y": [0, 1, 1, 0]})
STANDARD = np.array([[-1, 1, -1], [-1, -1, 1], [1, 1, -1], [1, -1, 1]])


def features_of(table):
    return gym.make(SETS, data=table, hypotheses="singletons").unwrapped.task.features


@pytest.mark.parametrize(
    "key",
    [
        np.s_[:],
        2,
        -1,
        np.s_[1:3],
        [3, 0, 3],
        np.array([True, False, True, False]),
        np.s_[:, 1],
        np.s_[1, 2],
        np.s_[2, 1:],
        np.s_[[0, 3], [1, 2]],
        np.s_[[0, 3], :2],
        np.s_[..., 0],
        np.s_[:0],
    ],
)
def test_features_are_indexed_as_the_standardised_matrix(key):
    features = features_of(Table.from_frame(FRAME, "y"))
    assert np.array_equal(features[key], STANDARD[key])
    assert np.array_equal(np.asarray(features), STANDARD)
    assert (len(features), features.shape) == (4, (4, 3))


def test_without_a_table_the_position_is_the_feature():
    features = gym.make(SETS, n_items=3).unwrapped.task.features
    assert np.asarray(features).ravel() == pytest.approx([-(1.5**0.5), 0, 1.5**0.5])


def arrays_within(root):
    seen, stack = set(), [root]
    while stack:
        value = stack.pop()
        if id(value) in seen or isinstance(value, type | types.ModuleType | types.FunctionType):
            continue
        seen.add(id(value))
        if isinstance(value, np.ndarray):
            yield value
            stack.append(value.base)
        stack += gc.get_referents(value)


def test_no_label_is_within_reach_even_if_the_columns_are_views_of_one_array():
    cells = np.random.default_rng(0).random((50, 3))
    cells[:, 2] = cells[:, 2] > 0.5
    table = Table((Numbers("a", cells[:, 0]), Numbers("b", cells[:, 1])), cells[:, 2] > 0)
    task = gym.make(SETS, data=table).unwrapped.task
    task.features[:]
    vectors = [row for array in arrays_within(task) for row in np.atleast_2d(array.T)]
    assert any(np.array_equal(vector, cells[:, 0]) for vector in vectors)
    assert not any(np.array_equal(vector, cells[:, 2]) for vector in vectors)


def test_a_few_rows_of_a_large_table_cost_no_copy_of_it():
    codes = (np.arange(100_000) % 200).astype(np.uint8)
    table = Table((Categories("kind", codes, tuple(map(str, range(200)))),), codes < 50)
    tracemalloc.start()
    assert features_of(table)[:10].shape == (10, 200)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000 * 200 / 4  # a sixteenth of the matrix
