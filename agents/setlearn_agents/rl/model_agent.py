"""A trained SB3 model where we expect an `Agent`."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from setlearn_agents.algorithms.registry import MODEL_REVISION
from setlearn_agents.core.agent import Agent
from setlearn_agents.core.batches import flatten, stack
from setlearn_agents.core.env_wrappers import UNWRAPPED, Env, Wrapper, read_wrappers, wrap
from setlearn_agents.core.line_up import check_width
from setlearn_agents.core.lockstep import Batched
from setlearn_agents.rl import score_actions
from setlearn_agents.rl.model_views import ADVICE, find_view, fits
from setlearn_agents.rl.normalization import Normalizer, find_normalizer
from setlearn_agents.rl.policies import ItemwisePolicy, SurvivorPolicy
from setlearn_agents.rl.saved_models import load_model, read_algorithm
from setlearn_agents.rl.survivors import Survivors, check_listable
from setlearn_gym import AppleTask, InputError, SetTask
from setlearn_gym.checks import flag
from setlearn_gym.core.evidence import Evidence
from setlearn_gym.task import ItemTask
from setlearn_gym.wrappers.hypothesis_actions import numbered_set, plays_sets
from setlearn_gym.wrappers.inner import keeps_spaces

__all__ = ["ModelAgent", "load_model"]


@dataclass(frozen=True, eq=False, repr=False)
class _Trained:
    """All that a `ModelAgent` keeps of its model, under SB3's names: no buffer or environment."""

    policy: Any
    num_timesteps: int
    _last_obs: Any
    _last_original_obs = None

    def __repr__(self) -> str:
        return f"<{type(self.policy).__name__} after {self.num_timesteps:,} steps>"


class ModelAgent(Agent, Batched):
    """Play the most likely action of a model, or of a saved one, that was trained beforehand.

    A model from `train(worst=True)` plays on the plain environment, and needs no other argument.
    A study and `find_worst` play many of its episodes together, with one call for each round.
    Saved models and statistics are unpickled, so load only files that you trust.

    Args:
        model: A model of Stable-Baselines3 or sb3-contrib, or the file that it saved, as a path or
            as bytes.
        wrappers: The wrappers that it was trained under, the innermost first: classes, functions
            of an environment, or names. Without them its spaces must be exactly those of the
            environment, or of a usual observation or action wrapper: `FilterObservation`,
            `FlattenObservation`, `FeedbackHistory`, `HypothesisActions` or `ScoreActions`.
        algorithm: The algorithm of a saved model, as a class or a name such as "qr-dqn". By
            default the file shows it.
        normalize: The `VecNormalize` that it was trained under, the file that this saved, or False
            for none. By default a live model's own statistics are used.
        same_columns: Whether it may play a table of another length than it was trained on. Its
            file does not name the features, so you must know that they are the same.

    Raises:
        InputError: If `model` is not such a model or a readable file of one, or is of another
            algorithm; or if `normalize` does not fit it, or is needed and not given.
    """

    revision = MODEL_REVISION
    trained_beforehand = True
    wrappers: list[Wrapper] | None = None
    normalizer: Normalizer | None = None
    same_columns = False
    _direct = False  # the environment has the model's spaces, so nothing is left to convert
    _in_round = False
    _last_seen: Any = None
    _masks: Callable[[], Any] | None = None

    def __init__(
        self,
        model: Any,
        *,
        wrappers: Iterable[Wrapper | str] | None = None,
        algorithm: Any = None,
        normalize: object = None,
        same_columns: bool = False,
    ) -> None:
        if isinstance(model, str | os.PathLike | bytes):
            model = load_model(model, algorithm)
        if not (hasattr(model, "policy") and hasattr(model, "num_timesteps")):
            raise InputError(f"{model!r} is no Stable-Baselines3 model; try FunctionAgent")
        if algorithm is not None and not isinstance(model, read_algorithm(algorithm)):
            raise InputError(f"the model is a {type(model).__name__}, not {algorithm}")
        self.policy = model.policy
        self.training_steps = int(model.num_timesteps)
        self.wrappers = None if wrappers is None else read_wrappers(wrappers)
        self.normalizer = find_normalizer(model, normalize)
        self.same_columns = flag("same_columns", same_columns)
        if model._last_original_obs is None:
            seen = model._last_obs
        else:
            seen = model._last_original_obs
        self._last_seen = None if seen is None or isinstance(seen, dict) else seen[0].copy()

    @property
    def uses_class(self) -> bool:
        """Whether it observes the version space, as a model from `train(worst=True)` does."""
        return isinstance(self.policy, SurvivorPolicy)

    def get_params(self) -> dict[str, Any]:
        seen = None if self._last_seen is None else [self._last_seen]
        return {
            "model": _Trained(self.policy, self.training_steps, seen),
            "wrappers": self.wrappers,
            "algorithm": None,
            "normalize": self.normalizer or False,
            "same_columns": self.same_columns,
        }

    def wrap_env(self, env: Env) -> Env:
        """Put the model's wrappers around an environment. `run_episode` calls this before `reset`.

        Args:
            env: The environment that is to be played.

        Returns:
            The environment inside `wrappers`, or inside `ScoreActions` if the model has its spaces.
            Otherwise it is `env` itself, and the agent converts each observation.

        Raises:
            InputError: If a wrapper cannot be applied, the wrapped spaces are not the model's, or a
                model from `train(worst=True)` is given wrappers.
            LimitError: If the task has too many items for an `ItemwisePolicy`.
        """
        task = env.get_wrapper_attr("task")
        self._resize(task)
        wrappers = self.wrappers
        if wrappers is None and keeps_spaces(env):
            scored = (self.policy.action_space, self.policy.observation_space)
            if isinstance(task, SetTask) and scored == score_actions.spaces():
                wrappers = [score_actions.ScoreActions]
        env = wrap(env, wrappers or ())
        self._direct = wrappers is not None or not keeps_spaces(env)
        if self._direct and self.uses_class:
            raise InputError(
                "a model from train(worst=True) makes its own observation: "
                "give it the plain environment, and no wrappers"
            )
        self._masks = None
        if self._maskable and env.has_wrapper_attr("action_masks"):
            self._masks = env.get_wrapper_attr("action_masks")
        if self._direct:
            wanted = self.policy.observation_space
            if not fits(wanted, env.observation_space, self.same_columns):
                raise InputError(
                    f"the model observes {wanted}, not {env.observation_space}: {ADVICE}"
                )
            self._check_actions(env.action_space)
        return super().wrap_env(env)

    def start(self) -> None:
        """Clear any recurrent state, and find out how the model observes `self.task`.

        Raises:
            InputError: If the model's spaces do not fit the task, it has `wrappers` but `wrap_env`
                was not called, or it is a MaskablePPO without masks or `wrappers`.
            LimitError: If the task has too many items or hypotheses for this model.
        """
        self.state: Any = None
        if self._maskable and self._masks is None and self.wrappers is None:
            raise InputError("MaskablePPO needs wrappers=, with the one that gave its masks if any")
        if self._direct:
            return
        if self.wrappers is not None:
            raise InputError(UNWRAPPED)
        task = self.task
        self._resize(task)
        self.plain = task.observation_space()
        if self.uses_class:
            self.evidence: Evidence | Survivors = _survivors(task)
            self.view: str | list[str] = "history"
        else:
            wanted = self.policy.observation_space
            self.view = find_view(task, wanted, self._last_seen, self.same_columns)
            if self.view == "history":
                self.evidence = Evidence(task)
        self.numbered = plays_sets(task) and isinstance(self.policy.action_space, spaces.Discrete)
        if self.numbered:
            task.hypotheses.check_countable("HypothesisActions")
        self._check_actions(
            spaces.Discrete(task.hypotheses.size + 2) if self.numbered else task.action_space()
        )

    def act(self, observation: Any) -> Any:
        """Choose the model's most likely action.

        Args:
            observation: The latest, from the environment that `wrap_env` returned.

        Returns:
            An action in that environment's action space.

        Raises:
            InputError: If the observation is a dict where the model takes an array, or the other
                way round, as when it comes from outside the agent's wrappers.
        """
        self._in_round = True
        return self._predict(stack([observation]), [self._masks] if self._masks else [])[0]

    def _begin_batch(self, envs: Sequence[Env], seeds: Sequence[int], observation: Any) -> None:
        self._each_masks = [env.get_wrapper_attr("action_masks") for env in envs if self._masks]
        if not self._direct and self.view == "history":
            self.evidence = type(self.evidence)(self.task, len(envs))

    def _act_batch(self, observations: Any) -> Sequence[Any]:
        return self._predict(observations, self._each_masks)

    def _predict(self, observations: Any, masks: Sequence[Callable[[], Any]]) -> list[Any]:
        seen = observations if self._direct else self._converted(observations)
        if isinstance(seen, dict) != isinstance(self.policy.observation_space, spaces.Dict):
            raise InputError(UNWRAPPED)
        if self.normalizer:
            seen = self.normalizer(seen)
        masked = {"action_masks": np.array([each() for each in masks])} if masks else {}
        actions, self.state = self.policy.predict(seen, self.state, deterministic=True, **masked)
        if not self._direct and self.numbered:
            return [numbered_set(self.task.hypotheses, action) for action in actions]
        space = self.policy.action_space
        if isinstance(space, spaces.Discrete):
            return list(actions.tolist())
        return list(actions.astype(space.dtype))

    @property
    def _maskable(self) -> bool:
        return isinstance(self.policy, MaskableActorCriticPolicy)

    def _converted(self, observations: Any) -> Any:
        if self.view == "history":
            self.evidence.observe(observations)
            return self.evidence.vectors()
        if self.view == "dict":
            return {key: observations[key] for key in self.policy.observation_space}
        if self.view == "plain":
            return observations
        return flatten(spaces.Dict([(key, self.plain[key]) for key in self.view]), observations)

    def _resize(self, task: Any) -> None:
        # Statistics belong to the items on which they were taken.
        resizable = isinstance(self.policy, ItemwisePolicy) and not self.normalizer
        if resizable and isinstance(task, ItemTask):
            check_width(task.n_items, "itemwise works on each item in every round, but n_items")
            self.policy = self.policy.resized(task.n_items)

    def _check_actions(self, offered: spaces.Space[Any]) -> None:
        if self.policy.action_space != offered:
            raise InputError(f"the model plays {self.policy.action_space}, not {offered}: {ADVICE}")


def _survivors(task: Any) -> Survivors:
    name = "a model from train(worst=True)"
    if not isinstance(task, AppleTask):
        raise InputError(f"{name} plays {AppleTask.problem}, not {task.problem}")
    if task.n_features or task.dearest:
        raise InputError(f"{name} cannot read a table's features, or an item's own costs")
    check_listable(task.hypotheses, name)
    return Survivors(task)
