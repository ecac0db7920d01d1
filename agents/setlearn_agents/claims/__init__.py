"""Each result of the two papers as an experiment that can fail."""

from setlearn_agents.claims.catalogue import CLAIMS
from setlearn_agents.claims.claim import Check, Claim, Control, Finding
from setlearn_agents.claims.lab import Lab
from setlearn_agents.claims.running import reproduce
from setlearn_agents.instances import worst_case

__all__ = ["CLAIMS", "Check", "Claim", "Control", "Finding", "Lab", "reproduce", "worst_case"]
