"""Recorded episodes, and the files that they make."""

import io
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from setlearn_agents.output.files import write_atomically
from setlearn_agents.output.progress import progress_bar
from setlearn_gym import InputError
from setlearn_gym.checks import Array, counted
from setlearn_gym.errors import MissingExtraError

PATIENCE = 2  # seconds, after which work shows a progress bar


def each_array(change: Callable[..., Any], *trees: Any) -> Any:
    """The same dictionaries or tuples, with a change made to the arrays in them."""
    first = trees[0]
    if isinstance(first, dict):
        return {key: each_array(change, *(tree[key] for tree in trees)) for key in first}
    if isinstance(first, tuple):
        return tuple(each_array(change, *parts) for parts in zip(*trees, strict=True))
    return change(*trees)


@dataclass(frozen=True, eq=False, repr=False)
class Rollouts:
    """An agent's episodes, as arrays whose first two axes are the episode and the round.

    Attributes:
        observations: What was seen before each action; for a `Dict`, a dictionary of arrays.
        actions: The actions.
        rewards: The rewards.
        infos: A dictionary of the numbers in each round's info. They hold the hidden truth, so
            they must not be a policy's input.
        probabilities: Those with which the agent drew each action, or None if it states none. The
            last axis has one for each action, or for each item of a set. Under a guard they are the
            guard's, given the agent's proposal.
        regrets: The regret of each episode.
        seeds: The seed of each episode.
        final_observations: What was seen after each episode's last action.
        terminated: Whether each episode reached its end, and was not cut short by a wrapper.
        observation_space: The space of one observation.
        action_space: The space of one action.
    """

    observations: Any
    actions: Array
    rewards: Array
    infos: dict[str, Array]
    probabilities: Array | None
    regrets: Array
    seeds: Array
    final_observations: Any
    terminated: Array
    observation_space: gym.Space[Any]
    action_space: gym.Space[Any]
    _spec: EnvSpec | None = None
    _first_info: dict[str, Any] = field(default_factory=dict)
    _agent: str = ""

    def __repr__(self) -> str:
        episodes, rounds = self.rewards.shape
        size = f"{counted(episodes, 'episode')} of {counted(rounds, 'round')}"
        return f"<{size} by {self._agent}, with a mean regret of {self.regrets.mean():.3g}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the arrays to a compressed file that `numpy.load` reads, without any pickle.

        Each array has the name of its attribute. Those of a dictionary have names such as
        `observations/item` and `infos/loss`.

        Args:
            path: The file. `.npz` is added to a name that lacks it.

        Raises:
            InputError: If the file cannot be written.
        """
        arrays: Any = dict(_named("", vars(self)))
        contents = io.BytesIO()
        np.savez_compressed(contents, **arrays)
        name = os.fspath(path)
        write_atomically(Path(name.removesuffix(".npz") + ".npz"), contents.getvalue())

    def to_minari(self, dataset_id: str, **metadata: Any) -> Any:
        """Store the episodes as a local Minari data set, which `minari.load_dataset` then finds.

        As Minari has it, an episode has one more observation and info than actions. The data set
        can recover the environment if all its arguments can be written as JSON.

        Args:
            dataset_id: Its name, such as `"apples/bayes-v0"`.
            **metadata: More arguments of `minari.create_dataset_from_buffers`, such as `author`.

        Returns:
            The `MinariDataset`.

        Raises:
            InputError: If Minari refuses the name, as it does one that is taken.
            MissingExtraError: If the `minari` extra is not installed.
        """
        try:
            import minari
            from minari.data_collector import EpisodeBuffer
            from minari.dataset.minari_dataset import parse_dataset_id
        except ImportError as error:
            raise MissingExtraError.of("minari", "to_minari") from error

        def buffers(advance: Callable[[int, int], None]) -> Iterator[Any]:
            for episode in range(len(self.seeds)):
                yield EpisodeBuffer(id=episode, **self._for_minari(episode))
                advance(episode + 1, len(self.seeds))

        settings = {
            "env": _recoverable(self._spec),
            "observation_space": self.observation_space,
            "action_space": self.action_space,
            "algorithm_name": self._agent,
        }
        with warnings.catch_warnings(), progress_bar("episodes", PATIENCE) as advance:
            warnings.filterwarnings("ignore", ".* is (set to )?None")  # one for each field left out
            try:
                parse_dataset_id(dataset_id)  # before a folder of that name is made
                episodes: Any = buffers(advance)
                return minari.create_dataset_from_buffers(
                    dataset_id, episodes, **settings | metadata
                )
            except (ValueError, TypeError) as error:
                raise InputError(f"Minari cannot store {dataset_id!r}: {error}") from error

    def _for_minari(self, episode: int) -> dict[str, Any]:
        def joined(rounds: Array, final: Array) -> Array:
            return np.concatenate([rounds[episode], final[episode][None]])

        last = np.arange(1, self.rewards.shape[1] + 1) == self.rewards.shape[1]
        return {
            "seed": int(self.seeds[episode]),
            "observations": each_array(joined, self.observations, self.final_observations),
            "actions": self.actions[episode],
            "rewards": self.rewards[episode],
            "terminations": last & self.terminated[episode],
            "truncations": last & ~self.terminated[episode],
            "infos": {
                key: np.insert(values[episode], 0, self._first_info.get(key, 0), axis=0)
                for key, values in self.infos.items()
            },
        }


def _recoverable(spec: EnvSpec | None) -> EnvSpec | None:
    """Minari stores a spec as JSON, and makes the environment from it."""
    with suppress(TypeError, ValueError, gym.error.Error):
        if spec:
            gym.make(EnvSpec.from_json(spec.to_json()))
            return spec
    return None


def _named(prefix: str, tree: Any) -> Iterator[tuple[str, Array]]:
    parts = tree.items() if isinstance(tree, dict) else enumerate(tree)
    for key, part in parts:
        if isinstance(part, np.ndarray):
            yield f"{prefix}{key}", part
        elif isinstance(part, dict | tuple) and not str(key).startswith("_"):
            yield from _named(f"{prefix}{key}/", part)
