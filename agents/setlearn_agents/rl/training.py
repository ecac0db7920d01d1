"""Train a policy across episodes on a class's targets, and score it on those held out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np
import pandas as pd
from gymnasium.vector import VectorEnv, VectorWrapper
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecEnv, VecMonitor

from setlearn_agents.algorithms.registry import line_up_of
from setlearn_agents.core.agent import own_generator
from setlearn_agents.instances.find import space_of
from setlearn_agents.rl.isolation import isolated
from setlearn_agents.rl.policies import ItemwisePolicy, RecurrentPolicy, SurvivorPolicy
from setlearn_agents.rl.stream_pool import PERIOD, StreamPool
from setlearn_agents.rl.survivors import ObserveSurvivors
from setlearn_agents.rl.vec_env import BatchVecEnv
from setlearn_agents.rl.worst_option import NOT_GIVEN, check_served, declares_worst
from setlearn_gym import HypothesisClass, InputError
from setlearn_gym.checks import Mask, choice, flag, number, whole_number
from setlearn_gym.envs import AppleGame
from setlearn_gym.hypotheses.matrix import distinct_rows
from setlearn_gym.limits import check_limit
from setlearn_gym.task import ItemTask
from setlearn_gym.wrappers import vector
from setlearn_gym.wrappers.inner import single_env

POLICIES: dict[str, tuple[Any, Any, dict[str, Any]]] = {
    "itemwise": (PPO, ItemwisePolicy, {"early": 25.0}),
    "mlp": (PPO, "MlpPolicy", {}),
    "recurrent": (RecurrentPPO, RecurrentPolicy, {"lstm_hidden_size": 64}),
}
NUM_ENVS = 32
ROLLOUT = 50  # the steps of each sub-environment between two updates
UPDATES: dict[str, Any] = {"n_steps": ROLLOUT, "batch_size": 400, "n_epochs": 4}
LEARNING_RATE = 0.003
LAST_RATE = 0.0001
MAX_TARGETS = 10_000
MAX_TRAINING_ITEMS = 2_000
CURVE_POINTS = 10
CURVE_ROUNDS = 20_000


@dataclass(frozen=True)
class Training:
    """What `train` returns: the model, its learning curve, and the split of the targets.

    Attributes:
        model: The trained PPO or RecurrentPPO model, for `ModelAgent` or for its own `save`.
        curve: A DataFrame of the mean regret on the `training` targets and on the `held_out` ones,
            after so many `steps`. `held_out` is NaN if no target was held out.
        training_targets: A boolean matrix with a row for each target that was not held out, and a
            column for each item. A class of over 10,000 hypotheses is represented by a sample.
        held_out_targets: The same for the targets that it never trained on. An environment takes
            either matrix as `targets=`.
    """

    model: Any
    curve: pd.DataFrame
    training_targets: Mask
    held_out_targets: Mask


def split_targets(hypotheses: HypothesisClass, held_out: float, seed: int) -> tuple[Mask, Mask]:
    """Two disjoint parts of the class, or of a sample of it if it is large."""
    rng = np.random.default_rng(seed)
    if hypotheses.fits(MAX_TARGETS, MAX_TARGETS * hypotheses.n_items):
        targets = np.asarray(hypotheses.matrix(), dtype=bool)
    else:
        targets = hypotheses.samples(rng, MAX_TARGETS)
    targets = targets[rng.permutation(distinct_rows(targets))]
    if not held_out:
        return targets, targets[:0]
    if len(targets) < 2:
        raise InputError(f"{hypotheses!r} has one hypothesis, so no target can be held out")
    count = min(len(targets) - 1, max(1, round(held_out * len(targets))))
    return targets[count:], targets[:count]


def train(
    env_id: str,
    *,
    policy: str = "itemwise",
    steps: int | None = None,
    held_out: float = 0.25,
    seed: int = 0,
    progress: Callable[[int, int], object] = lambda done, total: None,
    worst: Any = NOT_GIVEN,
    split_seed: int | None = None,
    **arguments: Any,
) -> Training:
    """Train a policy across episodes, on the targets of a hypothesis class.

    Args:
        env_id: `AppleTasting-v0`, `PrecisionRecallSet-v0`, or a problem of your own about items.
        policy: "itemwise" or "mlp" for PPO, or "recurrent" for RecurrentPPO.
        steps: About how many steps to train for; by default 500,000 for apples, 800,000 for sets
            and 200,000 for a problem of your own.
        held_out: The share of the targets that it never trains on. It may be 0.
        seed: The seed of the split, the training and the search.
        progress: Called with the steps so far and their total.
        worst: Also train on the instances that a search finds against the policy. This is for
            realizable apples only, with "itemwise" and a class that can be listed. The policy then
            observes the version space, so it uses the class. An environment that declares an
            argument called `worst` gets this value instead.
        split_seed: The seed of the split alone, so that several trainings can hold the same
            targets out. By default it is `seed`.
        **arguments: The environment's arguments, except `data`, `stream`, `target`, `targets` and
            `adversary`, which would set the labels.

    Returns:
        A `Training`, with the model, its learning curve, and both parts of the targets.

    Raises:
        InputError: If an argument would set the labels, the class cannot be split into targets, or
            `worst` does not apply to the task or the policy.
        LimitError: If there are over 2,000 items, or `worst` has a class too large to list.
    """
    algorithm, network, sizes = POLICIES[choice("policy", policy, POLICIES)]
    seed = whole_number("seed", seed, least=0)
    if split_seed is None:
        split_seed = seed
    else:
        split_seed = whole_number("split_seed", split_seed, least=0)
    fixed = [key for key in ("data", "stream", "target", "targets") if key in arguments]
    if fixed:
        raise InputError(f"train splits the class into targets, so it cannot take {fixed[0]}")
    if worst is not NOT_GIVEN and declares_worst(env_id):
        arguments = arguments | {"worst": worst}
        worst = False
    worst = worst is not NOT_GIVEN and flag("worst", worst)
    plain = single_env(gym.make(env_id, **arguments), "train")
    task = plain.task
    # The game is asked, since another problem's `adversary` may be something else.
    if isinstance(plain.game, AppleGame) and plain.game.adversary is not None:
        raise InputError("train splits the class into targets, so it cannot take adversary")
    if worst:
        check_served(plain, policy, arguments)
    if not isinstance(task, ItemTask):
        raise InputError(f"train splits a class of subsets into targets, and {env_id} has none")
    line_up = line_up_of(task)
    total = whole_number("steps", line_up.training_steps if steps is None else steps)
    check_limit(task.n_items, MAX_TRAINING_ITEMS, "n_items for training")
    parts = split_targets(task.hypotheses, number("held_out", held_out, 0, 1, "[)"), split_seed)
    history = policy != "recurrent"  # an LSTM keeps its own
    updates = UPDATES | dict(line_up.training)
    if task.n_items > MAX_TRAINING_ITEMS // 2:  # memory follows a minibatch's items
        updates["batch_size"] = UPDATES["batch_size"]

    with isolated():
        # With nothing held out, the environment's own draw is the whole prior, however large.
        pools = [{"targets": part} for part in parts] if len(parts[1]) else [{}]
        trained_on: dict[str, Any] = arguments | pools[0]
        hard = None
        if worst:
            space: Any = space_of(gym.make(env_id, **trained_on), trained_on, realizable=True)
            hard = StreamPool(env_id, space, own_generator(seed))
            network = SurvivorPolicy
            trained_on = hard.arguments(hard.draw)
        env = _training_env(env_id, network, history, trained_on)
        rate = LinearSchedule(LEARNING_RATE, LAST_RATE, 1.0)
        model = algorithm(
            network,
            env,
            learning_rate=rate,
            seed=seed,
            device="cpu",
            policy_kwargs=dict(sizes),
            **updates,
        )
        points: list[tuple[float, ...]] = []

        def measure() -> None:
            scores = [
                mean_regret(model, env_id, history, task.horizon, **pool, **arguments)
                for pool in pools
            ]
            points.append((model.num_timesteps, *scores, np.nan)[:3])

        def on_step(*_: Any) -> bool:
            progress(min(model.num_timesteps, total), total)
            if hard and model.num_timesteps % (PERIOD * task.horizon) == NUM_ENVS:
                hard.refresh(lambda seen: model.predict(seen, deterministic=True)[0])
            if (
                CURVE_POINTS * model.num_timesteps >= len(points) * total
                and len(points) < CURVE_POINTS
            ):
                measure()
            return True

        model.learn(total, callback=on_step)
        measure()
    return Training(model, pd.DataFrame(points, columns=["steps", "training", "held_out"]), *parts)


class _ExactRewards(VectorWrapper):
    """Pay minus the round's true loss, which has less noise than the draw. It uses the truth."""

    def step(self, actions: Any) -> Any:
        observations, _, terminated, truncated, info = self.env.step(actions)
        inner: Any = self.unwrapped
        losses = inner.game.loss(info.get("final_info", info))
        return observations, -np.asarray(losses, dtype=float), terminated, truncated, info


def _training_env(env_id: str, network: Any, history: bool, arguments: dict[str, Any]) -> VecEnv:
    envs = _ExactRewards(gym.make_vec(env_id, NUM_ENVS, autoreset_mode="SameStep", **arguments))
    return VecMonitor(BatchVecEnv(_observed(envs, network) if history else envs))


def _observed(env: VectorEnv[Any, Any, Any], network: Any) -> VectorEnv[Any, Any, Any]:
    if network is SurvivorPolicy:
        return ObserveSurvivors(env)
    return vector.FeedbackHistory(env)


def mean_regret(model: Any, env_id: str, history: bool, rounds: int, **arguments: Any) -> float:
    """The mean regret of a model's most likely actions, with an episode in each sub-environment."""
    env: Any = vector.RecordRegret(
        gym.make_vec(env_id, max(8, CURVE_ROUNDS // max(rounds, 50)), **arguments)
    )
    if history:
        env = _observed(env, type(model.policy))
    observations, _ = env.reset(seed=0)
    state = None
    for _ in range(rounds):
        actions, state = model.predict(observations, state, deterministic=True)
        observations, _, _, _, info = env.step(actions)
    return float(info["regret"].mean())
