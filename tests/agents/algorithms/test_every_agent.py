"""One suite of checks, run on every agent."""

import pickle

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

import setlearn_agents
from players import ON_TABLES, PLAYERS, begin, build, every_agent, game, play
from setlearn_agents import APRIL, Agent, check_agent, make_agent, run_episode
from setlearn_agents.algorithms.registry import AGENTS
from setlearn_gym import APPLES, SETS, InputError, Table
from setlearn_gym.wrappers import FeedbackHistory, HypothesisActions, RecordRegret

pytestmark = pytest.mark.filterwarnings("ignore:stage 1 of APRIL")


@every_agent
def test_check_agent_passes_it_under_noise(name, env_id):
    check_agent(build(name), game(name, env_id))


@pytest.mark.parametrize("name", dict(PLAYERS))
def test_check_agent_finds_a_game_for_it(name):
    check_agent(build(name))


@every_agent
def test_reset_forgets_a_task_of_another_horizon(name, env_id):
    env, veteran = game(name, env_id), build(name)
    run_episode(game(name, env_id, horizon=50), veteran, seed=9)
    curves = [run_episode(env, agent, np.int64(1)).regret_curve for agent in (build(name), veteran)]
    assert np.array_equal(*curves)


@every_agent
@pytest.mark.parametrize("rounds", [0, 7, 70])
def test_a_pickled_agent_goes_on_as_if_it_had_never_stopped(name, env_id, rounds):
    env, agent = game(name, env_id), build(name)
    observation, _ = play(env, agent, begin(env, agent), rounds)
    twins = pickle.loads(pickle.dumps(env)), pickle.loads(pickle.dumps(agent))
    assert np.array_equal(play(env, agent, observation, 50)[1], play(*twins, observation, 50)[1])


@every_agent
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"noise": 0.5},
        {"horizon": 1},
        {"n_items": 1},
        {"target": [], "noise": 0},
        {"hypotheses": [[1, 0, 1, 0, 0, 0, 0, 0]] * 2},
    ],
)
def test_actions_are_legal_even_in_odd_games(name, env_id, changes):
    if name in ON_TABLES:
        changes = {key: changes[key] for key in changes.keys() & {"noise", "horizon"}}
    if env_id == SETS and "n_items" not in changes:
        changes = changes | {"available": range(6)}
    env, agent = game(name, env_id, **changes), build(name)
    _, actions = play(env, agent, begin(env, agent), env.unwrapped.task.horizon)
    assert all(env.action_space.contains(action) for action in actions)
    if env_id == SETS:
        assert not (np.array(actions) > env.unwrapped.task.available).any()


@pytest.mark.parametrize(
    "name", [name for name, env_id in PLAYERS if env_id == APPLES and name != "bayes"]
)
def test_no_agent_beats_a_coin_with_the_environments_own_seed(name):
    rounds, mistakes = 400, 0
    for seed in range(5):
        changes = {"target": [0], "n_items": 2, "noise": 0.5, "horizon": rounds}
        if name in ON_TABLES:
            frame = pd.DataFrame({"x": np.zeros(rounds), "y": np.arange(rounds) % 2})
            changes = {"data": Table.from_frame(frame, "y"), "noise": 0.5, "order": "file"}
        env, agent = RecordRegret(game(name, APPLES, **changes)), build(name)
        play(env, agent, begin(env, agent, seed), rounds)
        mistakes += env.episodes[-1].mistakes
    assert mistakes / (5 * rounds) == pytest.approx(0.5, abs=0.045)  # four standard deviations


def test_an_agents_generator_shares_no_number_with_the_environments():
    agent = make_agent("random")
    agent.reset(gym.make(APPLES).unwrapped.task, 3)
    assert not set(agent.rng.random(1000)) & set(gym.utils.seeding.np_random(3)[0].random(1000))


@pytest.mark.parametrize(
    ("name", "env_id"), [p for p in PLAYERS if p[0] not in ("random", "bayes", "auto")]
)
def test_the_wrong_problem_is_refused_at_reset(name, env_id):
    other = SETS if env_id == APPLES else APPLES
    with pytest.raises(InputError, match=f"plays .*{env_id}.*, not {other}"):
        build(name).reset(gym.make(other).unwrapped.task)


@pytest.mark.parametrize(
    ("name", "env_id", "arguments", "message"),
    [
        *(
            (
                name,
                SETS,
                {"feedback": "recall"},
                "needs feedback='random' or 'both'.*, not 'recall'",
            )
            for name in ("april", "april-printed", "april-search", "probe", "soa-reduction", "exp3")
        ),
        ("repeat-probe", SETS, {"feedback": "both"}, "needs feedback='random'"),
        ("soa", APPLES, {}, "needs feedback='full', not 'apple'"),
        ("constrained-soa", APPLES, {}, "needs feedback='full'"),
        ("counting", APPLES, {}, "Littlestone dimension of at most 1, .* is 5"),
        ("counting", APPLES, {"hypotheses": "intervals", "n_items": 10**5}, "is 2 or more"),
        *((name, APPLES, {}, "give the environment data") for name in ON_TABLES),
    ],
)
def test_a_task_that_the_theorem_does_not_cover_is_refused_at_reset(
    name, env_id, arguments, message
):
    with pytest.raises(InputError, match=message):
        build(name).reset(gym.make(env_id, **arguments).unwrapped.task)


@pytest.mark.parametrize("wrapper", [FeedbackHistory, HypothesisActions])
def test_a_wrapper_meant_for_rl_is_named(wrapper):
    with pytest.raises(InputError, match=f"own observations and actions.*{wrapper.__name__}"):
        run_episode(wrapper(gym.make(SETS)), APRIL())


def test_every_class_is_exported():
    assert all(getattr(setlearn_agents, kind.__name__) is kind for kind in AGENTS.values())


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("apirl", {}, "unknown agent 'apirl'; use one of auto, april, .*dqn, or module:Class"),
        ("ppo", {}, "use compare"),
        ("april", {"alfa": 1}, "'alfa'; it takes alpha, delta, constant, repair"),
        ("april", {"alpha": 2}, r"alpha must be a number in \(0, 1\], not 2"),
        ("exp4at", {"eta": 0.5}, r"eta must be a number in \(0, 0.5\)"),
        ("no_such_module:Agent", {}, "cannot load"),
        ("pathlib:PurePath", {}, "lacks reset, act, learn"),
    ],
)
def test_a_bad_name_or_parameter_is_named(name, params, message):
    with pytest.raises(InputError, match=message):
        make_agent(name, **params)


def test_the_loop_shows_the_agent_each_step_and_nothing_else():
    calls = []

    class Spy(Agent):
        def act(self, observation):
            calls.append(("act", observation))
            return 1

        def learn(self, observation, reward):
            calls.append(("learn", observation, reward))

    episode = run_episode(gym.make(APPLES, stream=([4, 5], [0, 1])), Spy(), seed=0)
    first, second, last = {"item": 4, "label": 2}, {"item": 5, "label": 0}, {"item": 5, "label": 1}
    assert calls == [("act", first), ("learn", second, -1), ("act", second), ("learn", last, 1)]
    assert episode.regret_curve.tolist() == [1, 1]


def test_each_seed_gives_an_agent_coins_of_its_own():
    env = gym.make(APPLES, n_items=1, stream=([0] * 60, [1] * 60))
    curves = {tuple(run_episode(env, make_agent("random"), seed).regret_curve) for seed in range(3)}
    assert len(curves) == 3
