"""One folder for each problem: its task, its game, and a single and a batched environment."""

from setlearn_gym.envs.apples.batch import AppleTastingBatch
from setlearn_gym.envs.apples.env import AppleTastingEnv
from setlearn_gym.envs.apples.game import AppleGame
from setlearn_gym.envs.sets.batch import PrecisionRecallSetBatch
from setlearn_gym.envs.sets.env import PrecisionRecallSetEnv
from setlearn_gym.envs.sets.game import SetGame

__all__ = [
    "AppleGame",
    "AppleTastingBatch",
    "AppleTastingEnv",
    "PrecisionRecallSetBatch",
    "PrecisionRecallSetEnv",
    "SetGame",
]
