"""The two environments and their batched twins. Each pair plays by the rules of one `Game`."""

from setlearn_gym.envs.apple_batch import AppleTastingBatch
from setlearn_gym.envs.apple_game import AppleGame
from setlearn_gym.envs.apple_tasting import AppleTastingEnv
from setlearn_gym.envs.precision_recall import PrecisionRecallSetEnv
from setlearn_gym.envs.set_batch import PrecisionRecallSetBatch
from setlearn_gym.envs.set_game import SetGame

__all__ = [
    "AppleGame",
    "AppleTastingBatch",
    "AppleTastingEnv",
    "PrecisionRecallSetBatch",
    "PrecisionRecallSetEnv",
    "SetGame",
]
