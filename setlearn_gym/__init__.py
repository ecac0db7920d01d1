"""Gymnasium environments for online learning from partial feedback.

Importing the package registers `PrecisionRecallSet-v0` and `AppleTasting-v0`.
"""

import gymnasium as gym

from setlearn_gym.data import Table, read_matrix, read_table
from setlearn_gym.envs.apples.task import AppleTask
from setlearn_gym.envs.sets.task import SetTask
from setlearn_gym.errors import InputError, LimitError, TableWarning
from setlearn_gym.hypotheses import HypothesisClass, make_class

__version__ = "0.1.0"
__all__ = [
    "APPLES",
    "SETS",
    "AppleTask",
    "HypothesisClass",
    "InputError",
    "LimitError",
    "SetTask",
    "Table",
    "TableWarning",
    "make_class",
    "read_matrix",
    "read_table",
]

SETS = SetTask.problem
APPLES = AppleTask.problem

# No max_episode_steps: an episode ends by itself, and SB3 would bootstrap past a truncation.
gym.register(
    SETS,
    entry_point="setlearn_gym.envs:PrecisionRecallSetEnv",
    vector_entry_point="setlearn_gym.envs:PrecisionRecallSetBatch",
)
gym.register(
    APPLES,
    entry_point="setlearn_gym.envs:AppleTastingEnv",
    vector_entry_point="setlearn_gym.envs:AppleTastingBatch",
)
