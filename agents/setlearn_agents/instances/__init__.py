"""The worst case: exact values, a search, and the papers' hard instances and adversaries."""

from setlearn_agents.algorithms.solver.minimax import minimax, minimax_bounds
from setlearn_agents.instances.adversary import adversary
from setlearn_agents.instances.exhaustive import worst_case
from setlearn_agents.instances.find import Find, find_worst
from setlearn_agents.instances.hard import (
    bisected_thresholds,
    coin_stream,
    each_once,
    hidden_bulk,
    random_half,
    short_blocks,
    tagged_subsets,
    two_coins,
    two_worlds,
)

__all__ = [
    "Find",
    "adversary",
    "bisected_thresholds",
    "coin_stream",
    "each_once",
    "find_worst",
    "hidden_bulk",
    "minimax",
    "minimax_bounds",
    "random_half",
    "short_blocks",
    "tagged_subsets",
    "two_coins",
    "two_worlds",
    "worst_case",
]
