"""`check_agent`: what `check_env` is to an environment."""

import copy
import pickle
from collections.abc import Iterator
from itertools import islice
from typing import Any

import gymnasium as gym
from gymnasium.utils.env_checker import data_equivalence

from setlearn_agents.core.agent import ANY_PROBLEM, Agent, check_methods, in_space
from setlearn_agents.core.driver import Driver, Env, copy_of
from setlearn_agents.core.global_generators import seeded, states
from setlearn_agents.core.traits import Traits
from setlearn_gym import APPLES, GRAPHS, SETS, USERS, InputError
from setlearn_gym.checks import wrong

SEEDS = (1, 2, 3)
PAUSES = (0.02, 0.3, 0.7)  # the share of an episode after which it is copied, for each seed
HORIZON = 100
# An agent is checked on the first of a problem's games that it does not refuse.
_GAMES: dict[str, list[dict[str, Any]]] = {
    APPLES: [
        {"n_items": 8},
        {"n_items": 8, "feedback": "full"},
        {"n_items": 8, "hypotheses": "singletons"},
        {"data": "phishing"},
    ],
    SETS: [{"n_items": 8, "feedback": kind} for kind in ("random", "both", "recall", "precision")],
    USERS: [{"n_items": 8}],
    GRAPHS: [{}],
}


def check_agent(agent: Agent, env: Env | None = None) -> None:
    """Raise an error that names the fault, if an agent breaks the rules that studies rely on.

    It runs copies of the agent for a few episodes. It looks for an action outside the action space,
    a draw from a global generator, different actions from the same seed, a `reset` that does not
    forget, and a copy made in mid-episode that acts differently.

    Args:
        agent: Any object with `reset`, `act` and `learn`. It is left as it is.
        env: The environment to check it on. By default that is a small game of each of the agent's
            `problems`, or, if it names none, of the first problem of which it can play a round.

    Raises:
        InputError: For the first fault that it finds, or if `env` is None and the agent can play
            none of the default games.

    Example:
        >>> import random
        >>> class Careless(Agent):
        ...     def act(self, observation):
        ...         return random.randrange(2)
        >>> check_agent(Careless())  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        setlearn_gym.errors.InputError: Careless uses the global generator of random: ...
    """
    if isinstance(agent, str | type):
        raise wrong("agent", agent, "an agent itself, such as make_agent gives")
    check_methods(type(agent).__name__, agent)
    with seeded(0):
        for each in list(_games_of(agent)) if env is None else [env]:
            for seed, pause in zip(SEEDS, PAUSES, strict=True):
                _check_episode(agent, each, seed, pause)


def _check_episode(agent: Agent, env: Env, seed: int, pause: float) -> None:
    name = type(agent).__name__
    before = states()
    first = _actions(Driver(env, _copied(agent, name), seed, record=False))
    used = [module for module, state in states().items() if state != before[module]]
    if used:
        raise InputError(
            f"{name} uses the global generator of {used[0]}: draw from self.rng, or from another "
            "generator that is made from the seed of each episode"
        )

    def compare(actions: list[Any], fault: str) -> None:
        for now, (one, other) in enumerate(zip(first, actions, strict=False), 1):
            if not data_equivalence(one, other, exact=True):
                raise InputError(f"{fault}; the actions first differ in round {now}")

    veteran = _copied(agent, name)
    compare(
        _actions(Driver(env, veteran, seed, record=False)),
        f"{name} acts differently on the same seed: all its randomness must come from that seed",
    )
    _actions(Driver(env, veteran, seed + len(SEEDS), record=False))
    compare(
        _actions(Driver(env, veteran, seed, record=False)),
        f"{name}'s reset does not forget: it plays the same seed differently after other episodes",
    )

    original = Driver(env, _copied(agent, name), seed, record=False)
    opening = _actions(original, int(pause * len(first)))
    twin = _copied(original, f"{name} in mid-episode")
    for driver in (original, twin):
        compare(
            opening + _actions(driver),
            f"a copy of {name} made in mid-episode plays differently: keep all its state on itself",
        )


def _actions(driver: Driver, most: int | None = None) -> list[Any]:
    def checked() -> Iterator[Any]:
        while not driver.over:
            action = driver.act()
            if not in_space(action, space := driver.env.action_space):
                name = type(driver.agent).__name__
                raise wrong(f"{name}'s action", action, f"in the action space, {space}")
            kept = copy.deepcopy(action)
            driver.step(action)
            yield kept

    return list(islice(checked(), most))


def _copied(value: Any, what: str) -> Any:
    try:
        return copy_of(value)
    except (TypeError, copy.Error, pickle.PickleError) as error:
        raise InputError(f"cannot make a copy of {what}: {error}") from error


def _games_of(agent: Agent) -> Iterator[Env]:
    problems = Traits(agent).problems
    if not isinstance(problems, type(ANY_PROBLEM)):
        yield from (_first_playable(agent, [problem]) for problem in problems)
    else:
        yield _first_playable(agent, list(_GAMES))


def _first_playable(agent: Agent, problems: list[str]) -> Env:
    name = type(agent).__name__
    errors = []
    for problem in problems:
        if problem not in _GAMES:
            raise InputError(f"{name} plays {problem}, so give check_agent an env of that problem")
        for arguments in _GAMES[problem]:
            env = gym.make(problem, disable_env_checker=True, horizon=HORIZON, **arguments)
            try:
                _actions(Driver(env, _copied(agent, name), 0, record=False), 1)
            except Exception as error:  # whatever an agent raises on a game that is not its own
                errors.append(error)
            else:
                return env
    raise InputError(
        f"{name} can play none of the default games; give env if it needs another. "
        f"On {problems[0]} it raised {type(errors[0]).__name__}: {errors[0]}"
    ) from errors[0]
