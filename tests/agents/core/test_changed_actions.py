"""An agent learns what was really played, and a guard sees what was really shown."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import FlattenObservation, TransformAction, TransformObservation

from setlearn_agents import Agent, FunctionAgent, Guarded, compare, make_agent, run_episode
from setlearn_agents.core.agent import derived_seed
from setlearn_gym import APPLES, SETS, InputError


class Accepts(gym.Wrapper):
    """It keeps the actions that reach the environment."""

    def reset(self, **arguments):
        self.actions = []
        return super().reset(**arguments)

    def step(self, action):
        self.actions.append(int(action))
        return super().step(action)


def actions(agent, seed=0, **arguments):
    env = Accepts(gym.make(APPLES, **arguments))
    run_episode(env, agent, seed)
    return env.actions


class Discarder(Agent):
    problems = (APPLES,)

    def start(self):
        self.told = []

    def act(self, observation):
        return 0

    def override(self, action):
        self.told.append(int(action))


class Scribbler(Discarder):
    """It uses each observation as scratch space."""

    def act(self, observation):
        self.learn(observation, 0)
        return 0

    def learn(self, observation, reward):
        observation["item"] = 0
        observation["label"] = 0


class Flattened(Discarder):
    def wrap_env(self, env):
        return super().wrap_env(FlattenObservation(env))


@pytest.mark.parametrize("realizable", [True, False])
def test_a_guard_plays_the_same_whatever_the_agent_does_to_the_observation(realizable):
    clean = actions(Guarded(Discarder(), realizable), 1, n_items=16)
    assert any(clean)
    assert actions(Guarded(Scribbler(), realizable), 1, n_items=16) == clean


def test_a_guard_tells_an_agent_with_wrappers_of_each_override():
    guarded = Guarded(Flattened())
    accepts = sum(actions(guarded))
    assert accepts
    assert guarded.agent.told == [1] * accepts


def test_a_guards_bound_needs_a_task():
    with pytest.raises(InputError, match="call reset first"):
        Guarded(Discarder()).bound()


def test_an_agent_is_told_of_each_action_that_a_wrapper_changes():
    env = gym.make(APPLES, horizon=7)
    for change, told in ((lambda action: 1, [1] * 7), (lambda action: action, [])):
        agent = Discarder()
        run_episode(TransformAction(env, change, env.action_space), agent, 0)
        assert agent.told == told


def test_a_set_agent_under_a_wrapper_plays_as_one_that_is_told_by_hand():
    def emptied(round_, action):
        return np.zeros_like(action) if round_ % 5 == 0 else action

    env = gym.make(SETS, n_items=12, horizon=60)
    agent = make_agent("census")
    observation, _ = env.reset(seed=0)
    agent.reset(env.unwrapped.task, derived_seed(0))
    by_hand = []
    for round_ in range(60):
        proposal = agent.act(observation)
        action = emptied(round_, proposal)
        if not np.array_equal(action, proposal):
            agent.override(action)
        observation, reward, *_ = env.step(action)
        agent.learn(observation, reward)
        by_hand.append(action.tolist())

    seen = []

    def change(action):
        seen.append(emptied(len(seen), action).tolist())
        return np.array(seen[-1], dtype=action.dtype)

    wrapped = TransformAction(env, change, env.action_space)
    run_episode(wrapped, make_agent("census"), 0)
    assert seen == by_hand


def test_wrappers_that_change_both_sides_are_refused():
    env = gym.make(APPLES, horizon=7)
    env = TransformAction(env, lambda action: 1, env.action_space)
    env = TransformObservation(env, lambda seen: seen | {"item": -1}, env.observation_space)
    with pytest.raises(InputError, match="change both the action and the observation"):
        run_episode(env, Discarder(), 0)


def remembering():
    """A policy that accepts each item the first time that it meets it, and its memory."""
    met = set()

    def policy(observation):
        is_new = observation["item"] not in met
        met.add(observation["item"])
        return int(is_new)

    return policy, met


def test_a_function_with_a_memory_fails_every_run():
    study = compare(APPLES, {"it": FunctionAgent(remembering()[0])}, 4, n_items=4, horizon=30)
    assert study.failures == 4
    assert "forget=" in str(study)


def test_a_function_with_its_own_generator_is_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="forget="):
        run_episode(gym.make(APPLES), FunctionAgent(lambda seen: rng.integers(2)), 0)


def test_forget_gives_each_episode_a_clean_memory():
    policy, met = remembering()
    agent = FunctionAgent(policy, forget=met.clear)
    assert [sum(actions(agent, seed, n_items=4)) for seed in (0, 1)] == [4, 4]
