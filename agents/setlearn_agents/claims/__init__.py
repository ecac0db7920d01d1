"""Each result of the two papers as an experiment that can fail, and the hard instances they use."""

from setlearn_agents.claims.adversary import adversary
from setlearn_agents.claims.catalogue import CLAIMS, reproduce
from setlearn_agents.claims.claim import Check, Claim, Finding
from setlearn_agents.claims.exhaustive import worst_case
from setlearn_agents.claims.instances import (
    bisected_thresholds,
    coin_stream,
    random_half,
    tagged_subsets,
    two_worlds,
)
from setlearn_agents.claims.lab import Lab

__all__ = [
    "CLAIMS",
    "Check",
    "Claim",
    "Finding",
    "Lab",
    "adversary",
    "bisected_thresholds",
    "coin_stream",
    "random_half",
    "reproduce",
    "tagged_subsets",
    "two_worlds",
    "worst_case",
]
