"""An order of a class's hypotheses and items that follows the class, and not their numbers."""

import numpy as np

from setlearn_gym import HypothesisClass
from setlearn_gym.checks import Array, Mask

MAX_CELLS = 5_000_000  # hypotheses x items, of a class that a search lists
_ODD = np.uint64(0x9E3779B97F4A7C15)


def listed(hypotheses: HypothesisClass) -> Mask | None:
    """The matrix of a class, if it has one that is small enough to sort."""
    if hypotheses.fits(MAX_CELLS, MAX_CELLS):
        return np.asarray(hypotheses.matrix(), dtype=bool)
    return None


def class_order(matrix: Mask) -> tuple[Array, Array]:
    """The hypotheses by their size, and the items by how many hypotheses hold them.

    Colours break the ties. What they cannot tell apart stays in the order of its numbers.

    >>> [order.tolist() for order in class_order(np.array([[1, 1], [0, 0], [1, 0]], dtype=bool))]
    [[1, 2, 0], [1, 0]]
    """
    sizes = matrix.sum(axis=1)
    shares = matrix.sum(axis=0)
    hypotheses, items = refined(matrix, shares.astype(np.uint64))
    return np.lexsort((hypotheses, sizes)), np.lexsort((items, shares))


def refined(matrix: Mask, items: Array) -> tuple[Array, Array]:
    """Colours of the hypotheses and of the items, after a step of colour refinement.

    A hypothesis takes its colour from those of its items, and then an item from its hypotheses'.
    """
    hypotheses = np.einsum("hx,x->h", matrix, _hashed(items))
    return hypotheses, items + np.einsum("hx,h->x", matrix, _hashed(hypotheses))


def _hashed(colours: Array) -> Array:
    """Numbers whose sums, modulo 2^64, are equal only by accident."""
    mixed = (colours + np.uint64(1)) * _ODD
    mixed = (mixed ^ mixed >> np.uint64(32)) * _ODD
    hashed: Array = mixed ^ mixed >> np.uint64(29)
    return hashed
