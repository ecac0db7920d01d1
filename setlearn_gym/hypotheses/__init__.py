"""Hypothesis classes. A hypothesis is a subset of the items 0..n-1, given as a boolean mask."""

from setlearn_gym.hypotheses.base import HypothesisClass, MissingMethodError
from setlearn_gym.hypotheses.cuts import Boxes, Stumps
from setlearn_gym.hypotheses.lines import Blocks, Intervals, Singletons, Star, Thresholds
from setlearn_gym.hypotheses.matrix import Matrix
from setlearn_gym.hypotheses.names import FAMILIES, make_class
from setlearn_gym.hypotheses.subsets import Complements, Powerset, Sparse

__all__ = [
    "FAMILIES",
    "Blocks",
    "Boxes",
    "Complements",
    "HypothesisClass",
    "Intervals",
    "Matrix",
    "MissingMethodError",
    "Powerset",
    "Singletons",
    "Sparse",
    "Star",
    "Stumps",
    "Thresholds",
    "make_class",
]
