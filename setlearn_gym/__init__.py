"""Gymnasium environments for online learning from partial feedback.

Importing the package registers `PrecisionRecallSet-v0`, `AppleTasting-v0`, `ManyUserSet-v0` and
`FeedbackGraph-v0`; `SETS`, `APPLES`, `USERS` and `GRAPHS` hold those ids. Each one's class in
`setlearn_gym.envs`, such as `AppleTastingEnv`, describes the arguments that `gym.make` takes.

Example:
    >>> env = gym.make("AppleTasting-v0", hypotheses="intervals", n_items=40)
    >>> env.unwrapped.task.hypotheses
    intervals on 40 items
"""

import gymnasium as gym

from setlearn_gym import migrations
from setlearn_gym.data import Table, read_matrix, read_table
from setlearn_gym.envs.apples.task import AppleTask
from setlearn_gym.envs.graphs.task import GraphTask
from setlearn_gym.envs.sets.task import SetTask
from setlearn_gym.envs.users.pairs import user_targets
from setlearn_gym.envs.users.task import UserTask
from setlearn_gym.errors import InputError, LimitError, TableWarning
from setlearn_gym.hypotheses import HypothesisClass, make_class

__version__ = "0.4.0"
__all__ = [
    "APPLES",
    "GRAPHS",
    "SETS",
    "USERS",
    "AppleTask",
    "GraphTask",
    "HypothesisClass",
    "InputError",
    "LimitError",
    "SetTask",
    "Table",
    "TableWarning",
    "UserTask",
    "make_class",
    "read_matrix",
    "read_table",
    "user_targets",
]

SETS = SetTask.problem
APPLES = AppleTask.problem
USERS = UserTask.problem
GRAPHS = GraphTask.problem

# No max_episode_steps: an episode ends by itself, and SB3 would bootstrap past a truncation.
for _id in (SETS, APPLES, USERS, GRAPHS):
    _stem = f"setlearn_gym.envs:{_id.removesuffix('-v0')}"
    gym.register(_id, entry_point=f"{_stem}Env", vector_entry_point=f"{_stem}Batch")

migrations.install()
