"""An agent's episodes as arrays, for imitation and offline RL."""

from setlearn_agents.datasets.arrays import Rollouts
from setlearn_agents.datasets.recording import rollouts

__all__ = ["Rollouts", "rollouts"]
