"""Each result of the two papers as an experiment that can fail."""

from setlearn_agents.claims.catalogue import CLAIMS
from setlearn_agents.claims.claim import Check, Claim, Control, Finding
from setlearn_agents.claims.lab import Lab
from setlearn_agents.claims.running import reproduce
from setlearn_agents.instances import (
    adversary,
    bisected_thresholds,
    coin_stream,
    random_half,
    tagged_subsets,
    two_worlds,
    worst_case,
)

__all__ = [
    "CLAIMS",
    "Check",
    "Claim",
    "Control",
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
