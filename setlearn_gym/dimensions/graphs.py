"""Feedback graphs (Alon, Cesa-Bianchi, Dekel and Koren, 2015). Row a marks what playing a shows."""

from typing import Any

import numpy as np

from setlearn_gym.checks import Mask, as_array, binary, choice, frozen, whole_number, wrong
from setlearn_gym.limits import MAX_LABELS, check_limit

GRAPHS = ("full", "bandit", "apple", "revealing", "blind")


def make_graph(graph: object, n_labels: int | None = None) -> Mask:
    """From a name or a matrix. A named graph has 3 labels by default, and "apple" has 2."""
    if n_labels is not None:
        whole_number("n_labels", n_labels, least=2, limit=MAX_LABELS)
    if isinstance(graph, str):
        count = 2 if choice("graph", graph, GRAPHS) == "apple" else n_labels or 3
        play, label = np.indices((count, count))
        rules = (play >= 0, play == label, play == 1, play == 0, play < 0)
        matrix: Mask = rules[GRAPHS.index(graph)]
    else:
        expected = f"one of {', '.join(GRAPHS)}, or a square 0/1 matrix of two or more labels"
        array = as_array("graph", graph, expected)
        if array.ndim != 2 or not array.shape[0] == array.shape[1] > 1:
            raise wrong("graph", graph, expected)
        check_limit(len(array), MAX_LABELS, "the number of labels in graph")
        matrix = binary("graph", array)
    if n_labels not in (None, len(matrix)):
        raise wrong("n_labels", n_labels, f"{len(matrix)}, as in this graph")
    return frozen(matrix)


def observability(graph: object) -> str:
    """Whether regret grows as T^(1/2), T^(2/3) or T: "strong", "weak" or "none".

    >>> [observability(name) for name in ("bandit", "apple", "revealing", "blind")]
    ['strong', 'strong', 'weak', 'none']
    """
    matrix = make_graph(graph)
    if not matrix.any(axis=0).all():
        return "none"
    return "strong" if _strongly_observable(matrix).all() else "weak"


def _strongly_observable(graph: Mask) -> Any:
    """A label is if it shows itself, or if every other play shows it."""
    return graph.diagonal() | (graph.sum(axis=0) == len(graph) - 1)


def independence_number(graph: object) -> int:
    """α: the most labels of which none shows another."""
    matrix = make_graph(graph)
    pairs = np.argwhere(np.triu(matrix | matrix.T, 1))
    clashes = np.eye(len(matrix))[pairs].sum(axis=1)
    return int(_cheapest(-1, clashes, ub=1).sum())


def weakly_dominating_set(graph: object) -> Mask:
    """A smallest set of plays that show every label that is observable, but not strongly."""
    matrix = make_graph(graph)
    weak = matrix.any(axis=0) & ~_strongly_observable(matrix)
    return _cheapest(1, matrix.T[weak].astype(float), lb=1)


def _cheapest(price: int, rows: Any, **limits: int) -> Mask:
    """The cheapest set of labels whose total in each of the rows is within these limits."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    ones = np.ones(rows.shape[1])
    rules = [LinearConstraint(rows, **limits)] if len(rows) else []
    found: Mask = (
        milp(price * ones, constraints=rules, integrality=ones, bounds=Bounds(0, 1)).x > 0.5
    )
    return found
