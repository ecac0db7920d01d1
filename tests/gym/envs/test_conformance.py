"""What Gymnasium and its users expect of every environment, mode and wrapper."""

import copy
import inspect
import pickle
import subprocess
import sys
import typing
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from setlearn_gym import APPLES, GRAPHS, SETS, USERS
from setlearn_gym.envs import AppleGame, AppleTastingEnv
from setups import SETUPS, WITH_FUNCTIONS, build

everywhere = pytest.mark.parametrize("setup", SETUPS + WITH_FUNCTIONS)


def transcript(env, steps=None, seed=1):
    env.action_space.seed(seed)
    return [env.step(env.action_space.sample()) for _ in range(steps or env.unwrapped.task.horizon)]


@everywhere
def test_gymnasiums_checker_passes_without_a_warning(setup):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*is different from the unwrapped version")
        env = build(setup)
        check_env(env)
        check_env(env.unwrapped)


@everywhere
def test_an_episode_terminates_at_the_horizon_with_plain_types(setup):
    env = build(setup)
    env.reset(seed=0)
    steps = transcript(env)
    assert env.spec.max_episode_steps is None
    assert [step[2] for step in steps] == [False] * (len(steps) - 1) + [True]
    assert {(type(r), type(end), cut) for _, r, end, cut, _ in steps} == {(float, bool, False)}
    assert len({tuple((k, type(v)) for k, v in step[4].items()) for step in steps}) == 1
    assert all(env.observation_space.contains(step[0]) for step in steps)
    with pytest.raises(gym.error.ResetNeeded, match="after the episode's end"):
        env.step(env.action_space.sample())


@everywhere
def test_a_seed_fixes_the_episode_whatever_came_before_or_the_global_generator_holds(setup):
    fresh, used = build(setup), build(setup)
    used.reset(seed=5)
    transcript(used, steps=7)
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    assert data_equivalence(fresh.reset(seed=3), used.reset(seed=3), exact=True)
    assert data_equivalence(transcript(fresh), transcript(used), exact=True)
    assert np.array_equal(state, np.random.get_state()[1])  # noqa: NPY002


@everywhere
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_episode_continues_identically(setup, clone):
    env = build(setup)
    env.reset(seed=0)
    transcript(env, steps=5)
    twin = clone(env)
    assert data_equivalence(transcript(env, steps=15), transcript(twin, steps=15), exact=True)
    assert data_equivalence(env.reset(), twin.reset(), exact=True)


@pytest.mark.parametrize("setup", SETUPS)
def test_the_spec_rebuilds_the_environment_from_json(setup):
    env = build(setup)
    twin = gym.make(gym.envs.registration.EnvSpec.from_json(env.spec.to_json()))
    assert data_equivalence(env.reset(seed=0), twin.reset(seed=0))
    assert data_equivalence(transcript(env), transcript(twin))


@everywhere
def test_wrappers_pass_on_the_seed_and_the_options(setup, monkeypatch):
    env, calls = build(setup), []
    env.reset()
    reset = env.unwrapped.reset
    monkeypatch.setattr(
        env.unwrapped, "reset", lambda **given: calls.append(given) or reset(**given)
    )
    env.reset(seed=4, options={"target": None})
    assert calls == [{"seed": 4, "options": {"target": None}}]


@pytest.mark.parametrize("env_id", [SETS, APPLES])
def test_seeds_and_later_resets_draw_other_targets(env_id):
    env = gym.make(env_id, render_mode="ansi")
    for seeds in (range(8), [0, *[None] * 7]):
        targets = {(env.reset(seed=seed), env.render())[1].splitlines()[1] for seed in seeds}
        assert len(targets) > 4


def test_the_module_prefix_needs_no_import_and_importing_is_light():
    code = (
        "import sys, gymnasium; gymnasium.make('setlearn_gym:AppleTasting-v0').reset();"
        "import setlearn_agents;"
        "print({'pandas', 'scipy', 'matplotlib', 'torch', 'typer', 'joblib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_text_shows_the_target_the_play_and_the_feedback():
    env = gym.make(APPLES, n_items=4, stream=([0, 2, 3, 1], [0, 1, 1, 0]), render_mode="ansi")
    env.reset(seed=0)
    for action in (1, 1, 0):
        env.step(action)
    assert env.render().splitlines() == [
        "round 3 of 4, 4 items, item 1 on offer",
        "target ..##",
        "play   #.#.",
        "seen 1 ..+.",
        "seen 0 -...",
    ]


@pytest.mark.parametrize("n_items", [1, 32, 100_000])
def test_a_picture_keeps_its_size_and_shows_even_one_item(n_items):
    env = gym.make(SETS, n_items=n_items, target=[0], render_mode="rgb_array")
    env.reset(seed=0)
    before = env.render()
    env.step(np.arange(n_items) == 0)
    after = env.render()
    assert (after.shape, after.dtype) == ((144, 640, 3), np.uint8)
    assert (before[60, 64:] != after[60, 64:]).any()  # the row of the play


@pytest.mark.parametrize("env_id", [SETS, APPLES, USERS, GRAPHS])
def test_an_environment_and_its_vector_twin_show_their_games_arguments(env_id):
    single, batch = gym.make(env_id).unwrapped, gym.make_vec(env_id, 2)
    wanted = inspect.signature(type(single.game)).parameters.items()
    noise = float | tuple[float, float] if env_id in (SETS, APPLES) else float
    for env, own in ((single, 1), (batch, 3)):
        shown = inspect.signature(type(env)).parameters.items()
        assert all(pair in shown for pair in wanted)
        assert len(shown) == len(wanted) + own
        assert typing.get_type_hints(type(env).__init__)["noise"] == noise


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("env_id", [USERS, GRAPHS])
def test_a_vector_environment_keeps_to_its_spaces_and_draws_each_frame(env_id, mode):
    env = gym.make_vec(env_id, 2, horizon=3, autoreset_mode=mode, render_mode="rgb_array")
    assert env.observation_space.contains(env.reset(seed=0)[0])
    for _ in range(8):
        assert env.observation_space.contains(env.step(env.action_space.sample())[0])
        assert [(frame.ndim, frame.dtype) for frame in env.render()] == [(3, np.uint8)] * 2


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
@pytest.mark.parametrize("env_id", [SETS, APPLES, USERS, GRAPHS])
def test_an_unknown_argument_is_refused_under_the_name_of_the_class(env_id, make):
    name = env_id.removesuffix("-v0") + ("Env" if make is gym.make else "Batch")
    with pytest.raises(TypeError, match=rf"{name}.__init__\(\) got an unexpected keyword .*'nois'"):
        make(env_id, horizon=5, nois=0.1)


def test_a_subclass_may_pass_arguments_on_or_make_a_game_from_its_locals():
    class Short(AppleTastingEnv):
        def __init__(self, rounds=7, **arguments):
            super().__init__(horizon=rounds, **arguments)
            self.other = AppleGame.from_arguments(locals() | {"delay": 2})

    env = Short(n_items=5, render_mode="ansi")
    assert (env.task.horizon, env.task.n_items, env.render_mode) == (7, 5, "ansi")
    assert (env.other.task.delay, env.other.task.horizon) == (2, 200)
