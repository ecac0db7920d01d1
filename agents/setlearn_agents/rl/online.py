"""PPO, A2C and DQN that learn within one episode, as the theory agents do."""

import inspect
import math
import warnings
from typing import Any

import gymnasium as gym
from stable_baselines3 import A2C, DQN, PPO

from setlearn_agents.algorithms.registry import line_up_of
from setlearn_agents.core.agent import derived_seed
from setlearn_agents.core.driver import with_regret
from setlearn_agents.core.params import Parameterized
from setlearn_agents.rl.isolation import isolated
from setlearn_agents.rl.settings import online_settings
from setlearn_gym import InputError
from setlearn_gym.checks import choice, counted, read_flags
from setlearn_gym.limits import check_limit
from setlearn_gym.wrappers import Episode
from setlearn_gym.wrappers.inner import single_env

ALGORITHMS: dict[str, Any] = {"ppo": PPO, "a2c": A2C, "dqn": DQN}
_OURS = {"policy", "env", "seed", "device"}
MAX_KEPT_CELLS = 200_000_000


def _width(space: gym.Space[Any]) -> int:
    return math.prod(space.shape or ())


class OnlineLearner(Parameterized):
    """PPO, A2C or DQN that learns from nothing within one episode, with tuned settings.

    It is no `Agent`, since SB3 owns its loop: give it to `compare`, or call `run`.

    Args:
        name: The algorithm: "ppo", "a2c" or "dqn".
        view: The observation and action wrappers that it learns under; None takes the problem's
            default. Only sets have a choice. There it sees just the reward, and with "bandit" it
            chooses the set itself. With "rules", the default with a table, it picks one of three
            rules, which play more or fewer of the best-ranked items.
        **params: Arguments of the SB3 algorithm, and `net_arch`, in place of the tuned settings.
            `policy`, `env`, `seed` and `device` cannot be set.

    Raises:
        InputError: If the algorithm or the name of a parameter is unknown.
    """

    view: str | None = None
    ignores_history = True

    def __init__(self, name: str, *, view: str | None = None, **params: Any) -> None:
        self.view = view
        self.name = choice("the RL algorithm", name, ALGORITHMS)
        taken = inspect.signature(ALGORITHMS[name]).parameters
        self.params = read_flags(taken, params)
        known = {*taken, "net_arch", "view"} - _OURS
        for key in params:
            choice(f"a parameter of {name}", key, sorted(k for k in known if k[0] != "_"))

    def build(self, env: gym.Env[Any, Any], seed: int | None) -> Any:
        """Make the untrained model. As in SB3, a seed also seeds the global generators.

        Args:
            env: One of this library's environments, without the wrappers of `view`.
            seed: The episode's seed, from which the model's own is derived. None seeds nothing.

        Returns:
            The SB3 model, on `env` inside the wrappers of `view`.

        Raises:
            InputError: If the problem has no such `view`, or the algorithm refuses the parameters.
            LimitError: If the spaces, the rollout or the replay buffer would be too large.
        """
        task = single_env(env, self.name).task
        view = line_up_of(task).view(task, self.view)
        env = view.wrap(env, self.name)
        if task.delay:
            late = counted(task.delay, "round")
            message = f"gets each reward {late} late, and is not told what earned it"
            warnings.warn(message, stacklevel=2)
        settings = online_settings(self.name, view, task.horizon) | self.params
        policy = {"net_arch": settings.pop("net_arch"), **settings.pop("policy_kwargs", {})}
        kept = "buffer_size" if self.name == "dqn" else "n_steps"
        if isinstance(settings[kept], int):
            cells = settings[kept] * sum(map(_width, (env.observation_space, env.action_space)))
            what = f"{self.name} keeps each step, but {kept} x the size of a step"
            check_limit(cells, MAX_KEPT_CELLS, what, f"give a smaller {kept}")
        try:
            return ALGORITHMS[self.name](
                "MlpPolicy",
                env,
                seed=derived_seed(seed),
                device="cpu",
                policy_kwargs=policy,
                **settings,
            )
        except (AssertionError, TypeError, ValueError) as error:
            raise InputError(f"{self.name} refuses {self.params}: {error}") from error

    def check(self, env: gym.Env[Any, Any]) -> None:
        """Check that the learner can play an environment, without playing it.

        Args:
            env: The environment that it is to play.

        Raises:
            InputError: If `build` refuses the environment, the `view` or the parameters.
        """
        with isolated():
            self.build(env, seed=0)

    def run(self, env: gym.Env[Any, Any], seed: int) -> Episode:
        """Learn for one episode, from a new model. It leaves the global generators as they were.

        Args:
            env: The environment to play.
            seed: The episode's seed. It gives the same target and stream as in `run_episode`.

        Returns:
            The `Episode`, with its regret and its counts, as from `run_episode`.

        Raises:
            InputError: If `build` refuses the environment, the `view` or the parameters.
        """
        env, recorder = with_regret(env)
        recorder.episodes.clear()
        with isolated():
            model = self.build(env, seed)
            model.get_env().seed(seed)  # SB3 has just given the environment the model's seed
            horizon = single_env(env, self.name).task.horizon
            model.learn(horizon, callback=lambda *_: not recorder.episodes)
        return recorder.episodes[0]
