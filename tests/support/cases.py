"""Strategies and small examples that several test files use."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from setlearn_gym import HypothesisClass, Table

NAMES = [
    *("thresholds", "intervals", "singletons", "cosingletons", "star", "powerset"),
    *("sparse:0", "sparse:1", "sparse:3", "cosparse:1", "cosparse:2"),
    *("blocks:1", "blocks:2", "blocks:3"),
]


def sizes(name, most):
    step = int(name.removeprefix("blocks:")) if name.startswith("blocks") else 1
    return range(step, most + 1, step)


@st.composite
def families(draw, most=7):
    name = draw(st.sampled_from(NAMES))
    return name, draw(st.sampled_from(sizes(name, most)))


def masks(n):
    return arrays(bool, n, fill=st.nothing())


@st.composite
def matrices(draw, rows=10, items=6):
    return draw(masks((draw(st.integers(1, rows)), draw(st.integers(1, items)))))


def small_table(rows=60, seed=0):
    """Numbers with ties and gaps, a constant, and categories, one of them nearly constant."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=rows),
            "count": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(4, size=rows)),
            "same": 3.0,
            "colour": rng.choice(["red", "green", "blue"], rows),
            "rare": np.where(np.arange(rows) < 1 + seed % 4, "odd", "usual"),
        }
    )
    return Table.from_frame(frame.assign(y=frame["x"] + rng.normal(size=rows) > 0), "y")


class OracleOnly(HypothesisClass):
    """The least that a user's class can be."""

    def __init__(self, rows):
        self._rows, self.n_items = rows, rows.shape[1]

    def heaviest(self, weights):
        return self._rows[np.argmax(self._rows @ weights)]
