"""Stable-Baselines3 on our environments. Only this package imports torch."""

from setlearn_gym.errors import MissingExtraError

try:
    import sb3_contrib  # noqa: F401
    import stable_baselines3  # noqa: F401
except ImportError as error:
    raise MissingExtraError.of("rl", "Stable-Baselines3 (ppo, a2c, dqn, saved models)") from error

from setlearn_agents.core.function_agent import FunctionAgent
from setlearn_agents.rl.agent_as_model import AgentAsModel
from setlearn_agents.rl.model_agent import ModelAgent, load_model
from setlearn_agents.rl.online import OnlineLearner
from setlearn_agents.rl.policies import ItemwisePolicy, RecurrentPolicy
from setlearn_agents.rl.pretraining import pretrain
from setlearn_agents.rl.regret_callback import RegretCallback
from setlearn_agents.rl.score_actions import ScoreActions
from setlearn_agents.rl.training import Training, train
from setlearn_agents.rl.vec_env import BatchVecEnv, make_batch_env

__all__ = [
    "AgentAsModel",
    "BatchVecEnv",
    "FunctionAgent",
    "ItemwisePolicy",
    "ModelAgent",
    "OnlineLearner",
    "RecurrentPolicy",
    "RegretCallback",
    "ScoreActions",
    "Training",
    "load_model",
    "make_batch_env",
    "pretrain",
    "train",
]
