"""The combinatorial dimensions that decide what a hypothesis class costs to learn.

Each takes a `HypothesisClass` or a 0/1 matrix. A named family answers from a closed form where it
has one; anything else is searched exactly, within a budget of work.

Example:
    >>> from setlearn_gym import make_class
    >>> thresholds = make_class("thresholds", n_items=15)
    >>> vc(thresholds), littlestone(thresholds), apple_littlestone(thresholds, width=2)
    (1, 4, 5)
"""

from setlearn_gym.dimensions.budget import BUDGET, BudgetError
from setlearn_gym.dimensions.families import family_width
from setlearn_gym.dimensions.graphs import independence_number, observability, weakly_dominating_set
from setlearn_gym.dimensions.measures import (
    apple_littlestone,
    best_width,
    littlestone,
    shattered_tree,
    useful_width,
    vc,
)
from setlearn_gym.dimensions.trees import ShatteredTree

__all__ = [
    "BUDGET",
    "BudgetError",
    "ShatteredTree",
    "apple_littlestone",
    "best_width",
    "family_width",
    "independence_number",
    "littlestone",
    "observability",
    "shattered_tree",
    "useful_width",
    "vc",
    "weakly_dominating_set",
]
