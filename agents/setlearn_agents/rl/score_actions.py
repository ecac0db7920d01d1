"""The set problem with four continuous actions and ten observations, on any table."""

import math
from typing import Any

import gymnasium as gym
import numpy as np

from setlearn_agents.algorithms.sets import scores
from setlearn_agents.algorithms.sets.base import decode
from setlearn_agents.core.agent import derived_seed, own_generator
from setlearn_gym import SETS, InputError, SetTask
from setlearn_gym.checks import Array, flag
from setlearn_gym.core.single import Step
from setlearn_gym.envs.sets.game import expected_reward
from setlearn_gym.wrappers.inner import keeps_spaces, single_env


class ScoreActions(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Spaces that depend on neither the items nor the columns, so that one policy plays any table.

    ## Actions
    `Box(-5, 5, (4,))`: a bias, and the weights of an item's three scores, which are its known label
    and two logistic fits over its features. The items with a positive sum are played, for a block
    of rounds in which t grows by a fifth.

    ## Observations
    ln t; the share of the items known to be positive; the target's share, by capture and
    recapture; recent precision and recall on new items; the share of the unknown items played; and
    the mean and the deviation of both fitted scores over the unknown items.

    ## Rewards
    The sum of the block's rewards. With `training=True` the reward is instead the block's true
    score, less that of two simple rules. That uses the labels, so never score a learner under it.

    Args:
        env: A `PrecisionRecallSet-v0` environment, with no wrapper that changes its spaces.
        training: Whether to give the training reward, which has less noise but uses the labels.

    Raises:
        InputError: If `env` is of another problem, or a wrapper has changed its spaces.

    Example:
        >>> env = ScoreActions(gym.make("PrecisionRecallSet-v0", data="phishing"))
        >>> env.reset(seed=0)[0].shape, env.action_space.shape
        ((10,), (4,))
    """

    def __init__(self, env: gym.Env[Any, Any], training: bool = False) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, training=training)
        self._inner = single_env(env, "ScoreActions")
        task = self._inner.task
        if not isinstance(task, SetTask):
            raise InputError(f"ScoreActions needs {SETS}, not {task.problem}")
        if not keeps_spaces(env):
            raise InputError(f"ScoreActions needs the environment's own spaces, not those of {env}")
        super().__init__(env)
        self.training = flag("training", training)
        self._task = task
        self._rng = own_generator(None)
        self._scores: scores.Scores | None = None
        self.action_space, self.observation_space = spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        _, info = self.env.reset(seed=seed, options=options)
        if seed is not None:  # the generator that `run_episode` would give `Pretrained`
            self._rng = own_generator(derived_seed(seed))
        self._scores = scores.Scores(self._task, self._rng)
        return self._scores.observe(), info

    def step(self, action: Any) -> Step:
        state = self._scores
        if state is None or state.round == self._task.horizon:
            raise gym.error.ResetNeeded("step() came before reset(), or after the episode's end")
        weights = scores.read_action(action)
        baseline = self._baseline(state) if self.training else 0.0
        play = state.choose(weights)
        first = state.round
        total = 0.0
        ended = False
        while state.round < state.last_round and not ended:
            observation, reward, terminated, truncated, info = self.env.step(play.copy())
            state.note(decode(self._task, play, observation, float(reward)))
            total += 1 - self._inner.game.loss(info) - baseline if self.training else float(reward)
            ended = terminated or truncated
        if self.training:  # long blocks count for more, but do not drown the early ones
            total *= 10 / math.sqrt(30 * (state.round - first))
        return state.observe(), total, terminated, truncated, info

    def _baseline(self, state: scores.Scores) -> float:
        """The better score of the known positives, and of all but the known negatives."""
        target = np.count_nonzero(self._inner.truth[0])
        found = state.memory.found
        possible = found + np.count_nonzero(state.memory.unknown)
        return float(
            max(expected_reward(found, found, target), expected_reward(target, possible, target))
        )


def spaces() -> tuple[gym.spaces.Box, gym.spaces.Box]:
    """The action space and the observation space."""
    return (
        gym.spaces.Box(-scores.MAX_ACTION, scores.MAX_ACTION, (scores.N_ACTIONS,)),
        gym.spaces.Box(-scores.MAX_OBSERVED, scores.MAX_OBSERVED, (scores.N_OBSERVED,)),
    )
