"""`rollouts`: play an agent, and keep each round."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import Any

import gymnasium as gym
import numpy as np

from setlearn_agents.core.batches import batch_view, stack
from setlearn_agents.core.coins import coin_of
from setlearn_agents.core.driver import Driver, Env
from setlearn_agents.core.env_wrappers import Remembering, Wrapper, read_wrappers, split_views, wrap
from setlearn_agents.core.lockstep import Lockstep, batch_size, copies_of
from setlearn_agents.core.policy_agent import PolicyAgent
from setlearn_agents.core.traits import Traits
from setlearn_agents.datasets.arrays import PATIENCE, Rollouts, each_array
from setlearn_agents.output.progress import progress_bar
from setlearn_agents.study.agent_spec import AgentSpec
from setlearn_agents.study.environment_spec import check_names, find_environment
from setlearn_agents.study.plan import read_seeds
from setlearn_gym import InputError
from setlearn_gym.core.single import Step
from setlearn_gym.limits import check_limit
from setlearn_gym.wrappers import Episode
from setlearn_gym.wrappers.inner import single_env
from setlearn_gym.wrappers.layers import planned_rounds
from setlearn_gym.wrappers.tape import Tape

MAX_BYTES = 4_000_000_000
Stated = list[tuple[Any, Any]]  # for each round, the agent's probabilities and what it drew
Played = tuple[Tape, Stated, Episode]


def rollouts(
    env_id: str,
    agent: Any,
    seeds: int | Iterable[int],
    *,
    wrappers: Iterable[Wrapper | str] = (),
    **arguments: Any,
) -> Rollouts:
    """Play an agent, and return its episodes as arrays: a teacher's data for imitation learning.

    A seed gives the same episode as in `run_episode` and `compare`. Work that takes more than two
    seconds shows a progress bar.

    Args:
        env_id: A registered id, or `module:Id-v0`.
        agent: A name, any agent, or the path of a saved Stable-Baselines3 model.
        seeds: A number N, for the seeds 0..N-1, or a list of distinct seeds.
        wrappers: The wrappers through which the observations are recorded, the innermost first.
            A built-in agent, or one with wrappers of its own, still gets the plain observations.
        **arguments: The environment's arguments.

    Returns:
        The episodes. They can be saved as an `.npz`, or as a Minari data set.

    Raises:
        InputError: If an argument is wrong, the agent cannot play this environment or runs its own
            loop, or a wrapper makes the episodes differ in length.
        LimitError: If the arrays would take more than 4 GB, or there are over 1,000,000 seeds.

    Example:
        >>> lessons = rollouts("AppleTasting-v0", "bayes", 3, n_items=4, horizon=10)
        >>> lessons.observations["item"].shape, lessons.actions.shape, lessons.regrets.shape
        ((3, 10), (3, 10), (3,))
    """
    chosen = read_seeds(seeds)
    check_names(find_environment(env_id), arguments)
    env = gym.make(env_id, disable_env_checker=True, **arguments)
    recorder = _Recorder(env, AgentSpec.of(agent), read_wrappers(wrappers or ()))
    recorder.check_size(len(chosen))
    arrays: dict[str, Any] = {}
    with progress_bar("episodes", PATIENCE) as advance:
        for place, played in enumerate(recorder.play(chosen)):
            arrays = _entered(_arrays_of(*played), arrays, place, len(chosen))
            advance(place + 1, len(chosen))
    observations = recorder.viewed(arrays["observations"], *arrays["rewards"].shape)
    shown = recorder.shown
    return Rollouts(
        each_array(lambda part: part[:, :-1], observations),
        arrays["actions"].astype(shown.action_space.dtype, copy=False),
        arrays["rewards"],
        arrays["infos"],
        arrays.get("probabilities"),
        arrays["regret"],
        np.array(chosen),
        each_array(lambda part: part[:, -1], observations),
        arrays["terminated"],
        shown.observation_space,
        shown.action_space,
        shown.spec,
        recorder.inner.game.blank_info(),
        recorder.name,
    )


class _Recorder:
    """An agent's environments, each with a `Tape` where the observations are to be recorded."""

    def __init__(self, env: Env, spec: AgentSpec, wrappers: list[Wrapper]) -> None:
        self.env = env
        self.inner = single_env(env, "rollouts")
        self.name = spec.description.name
        self.agent = spec.build()
        traits = Traits(self.agent)
        if traits.runs_own_loop:
            raise InputError(f"rollouts cannot record {self.name}, which runs its own loop")
        self.shown = wrap(env, wrappers)
        self.wrappers = wrappers
        self.hidden: list[Wrapper] = []  # those that the agent does not see through
        if spec.needs_plain_spaces or traits.wrap_env(env) is not env:
            self.wrappers, self.hidden = split_views(env, wrappers)
        if self.hidden and self.shown.action_space != env.action_space:
            raise InputError(
                f"{self.name} plays {env.action_space}, which cannot be recorded as the wrappers' "
                f"{self.shown.action_space}; leave out the wrapper that changes the actions"
            )
        # One of the usual wrappers is much quicker on all the episodes at once, afterwards.
        self.views_later = len(wrappers) == len(self.hidden) == 1
        self.views_later &= batch_view(self.shown, 1) is not None

    def check_size(self, episodes: int) -> None:
        sizes: list[int] = []
        for space in (self.shown.observation_space, self.shown.action_space):
            each_array(lambda part: sizes.append(np.asarray(part).nbytes), space.sample())
        if isinstance(self.agent, PolicyAgent):
            sizes.append(8 * gym.spaces.flatdim(self.shown.action_space))
        rounds = episodes * planned_rounds(self.shown, self.inner.task.horizon)
        size = rounds * (sum(sizes) + 40)  # with a reward, an info and a coin
        check_limit(size, MAX_BYTES, "the rollouts' size in bytes", "use fewer seeds at a time")

    def play(self, seeds: Sequence[int]) -> Iterator[Played]:
        size = batch_size(self.env, self.agent)
        if size > 1:
            for start in range(0, len(seeds), size):
                yield from self._together(seeds[start : start + size])
        else:
            env, tape = self._taped(self.env)
            yield from (self._alone(env, tape, seed) for seed in seeds)

    def viewed(self, observations: Any, episodes: int, rounds: int) -> Any:
        view = batch_view(self.shown, episodes) if self.views_later else None
        if view is None:
            return observations
        space: Any = self.shown.observation_space
        viewed = np.empty((episodes, rounds + 1, *space.shape), space.dtype)
        for now in range(rounds + 1):
            viewed[:, now] = view(each_array(lambda part, now=now: part[:, now], observations))
        return viewed

    def _taped(self, env: Env) -> tuple[Env, Tape]:
        """The environment for the agent, and the tape in it."""
        env = wrap(env, self.wrappers)
        if self.views_later or not self.hidden:
            tape = Tape(env)
            return tape, tape
        plain = Remembering(env)
        tape = Tape(wrap(plain, self.hidden))
        return _Plain(tape, plain), tape

    def _alone(self, env: Env, tape: Tape, seed: int) -> Played:
        agent = self.agent
        driver = Driver(env, agent, seed)
        is_policy = isinstance(agent, PolicyAgent)
        stated = []
        while not driver.over:
            action = driver.act()
            driver.step(action)
            coin = coin_of(agent)
            if coin:
                stated.append(((1 - coin.probability, coin.probability), coin.accept))
            elif is_policy:
                stated.append((agent._batch_probabilities[0], action))
        return tape, stated, driver.recorder.so_far()

    def _together(self, seeds: Sequence[int]) -> Iterator[Played]:
        envs, tapes = zip(*map(self._taped, copies_of(self.env, len(seeds))), strict=True)
        episodes = Lockstep(envs, self.agent, seeds)
        stated: list[Stated] = [[] for _ in seeds]
        while episodes.running:
            running = episodes.running
            actions = episodes.step()
            probabilities = self.agent._batch_probabilities
            if probabilities is not None:
                for at in running:
                    stated[at].append((probabilities[at], actions[at]))
        return zip(tapes, stated, episodes.finish(), strict=True)


class _Plain(gym.Wrapper[Any, Any, Any, Any]):
    """It shows what a wrapper further in has seen."""

    def __init__(self, env: Env, plain: Remembering) -> None:
        super().__init__(env)
        self._plain = plain
        self.observation_space = plain.observation_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        _, info = self.env.reset(seed=seed, options=options)
        return self._plain.seen, info

    def step(self, action: Any) -> Step:
        _, reward, terminated, truncated, info = self.env.step(action)
        return self._plain.seen, float(reward), terminated, truncated, info


def _arrays_of(tape: Tape, stated: Stated, episode: Episode) -> dict[str, Any]:
    infos = tape.infos[1:]
    numbers = [key for key, value in infos[0].items() if isinstance(value, Real | np.ndarray)]
    arrays = {
        "observations": stack(tape.observations),
        "actions": np.array(tape.actions),
        "rewards": np.array(tape.rewards, dtype=float),
        "infos": {key: np.array([info[key] for info in infos]) for key in numbers},
        "regret": np.array(episode.regret),
        "terminated": np.array(tape.terminated),
    }
    # They count only if each action is the one that was drawn, which a wrapper may change.
    if stated and np.array_equal([drawn for _, drawn in stated], arrays["actions"]):
        arrays["probabilities"] = np.array([probabilities for probabilities, _ in stated])
    return arrays


def _entered(episode: dict[str, Any], arrays: dict[str, Any], place: int, count: int) -> Any:
    """The arrays of all episodes, with this one in its place."""
    if not arrays:
        arrays = each_array(lambda part: np.empty((count, *part.shape), part.dtype), episode)
    if len(episode["rewards"]) != arrays["rewards"].shape[1]:
        raise InputError(
            f"rollouts need episodes of one length, but under these wrappers one has "
            f"{arrays['rewards'].shape[1]:,} steps and another {len(episode['rewards']):,}"
        )
    if "probabilities" not in episode:
        arrays.pop("probabilities", None)

    def enter(whole: Any, part: Any) -> Any:
        if whole.dtype != part.dtype:  # as where the first episode's numbers were all whole
            whole = whole.astype(np.promote_types(whole.dtype, part.dtype), copy=False)
        whole[place] = part
        return whole

    return each_array(enter, arrays, episode)
