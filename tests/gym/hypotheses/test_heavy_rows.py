"""One row of a great weight does not swallow the others, however many columns count it."""

import numpy as np
import pandas as pd
import pytest

from setlearn_gym import Table, make_class


@pytest.mark.parametrize(("name", "columns"), [("stumps", 300), ("boxes", 30)])
def test_totals_equal_those_in_whole_numbers(name, columns):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(3, size=(40, columns))).rename(columns=str)
    hypotheses = make_class(name, data=Table.from_frame(frame.assign(y=np.arange(40) % 2), "y"))
    weights = np.r_[-9 * 10**14, rng.choice([-1, 1], 39)]
    exact = hypotheses.matrix() @ weights
    assert np.array_equal(hypotheses._totals(weights.astype(float)), exact)
    assert hypotheses.heaviest(weights.astype(float)) @ weights == exact.max()
