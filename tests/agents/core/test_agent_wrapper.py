import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import FlattenObservation

from players import build, every_agent, game
from setlearn_agents import (
    EXP4AT,
    AdaptiveLogistic,
    AgentWrapper,
    FunctionAgent,
    Pretrained,
    VersionSpace,
    compare,
    run_episode,
)
from setlearn_gym import APPLES, SETS, InputError

pytestmark = pytest.mark.filterwarnings("ignore:stage 1 of APRIL")


@every_agent
def test_a_plain_wrapper_changes_nothing(name, env_id):
    env, bare = game(name, env_id), build(name)
    wrapped = pickle.loads(pickle.dumps(AgentWrapper(AgentWrapper(build(name)))))
    assert np.array_equal(*(run_episode(env, agent, 3).regret_curve for agent in (bare, wrapped)))
    innermost = getattr(bare, "unwrapped", bare)
    assert (wrapped.bound(), type(wrapped.unwrapped)) == (bare.bound(), type(innermost))


class TellsItself(AgentWrapper):
    def act(self, observation):
        super().act(observation)
        self.override(1)
        return 1


class TellsItsAgent(AgentWrapper):
    def act(self, observation):
        self.agent.act(observation)
        self.agent.override(1)
        return 1


class TellsNobody(AgentWrapper):
    def act(self, observation):
        super().act(observation)
        return 1


@pytest.mark.parametrize("kind", [TellsItself, TellsItsAgent, TellsNobody])
def test_the_bound_goes_once_an_action_was_overridden_and_is_back_after_reset(kind):
    agent = AgentWrapper(kind(VersionSpace()))
    for target, bound in (([], None), (range(4), 4)):  # it accepts all of the second by itself
        run_episode(gym.make(APPLES, n_items=4, target=target), agent, 0)
        assert agent.bound() == bound


def test_a_report_keeps_the_inner_agents_bound_plots_and_notes():
    agents = {"bare": AdaptiveLogistic(), "wrapped": AgentWrapper(AdaptiveLogistic())}
    agents |= {"exp4at": EXP4AT(), "wrapped exp4at": AgentWrapper(EXP4AT())}
    study = compare(APPLES, agents, 1, data="phishing", horizon=80)
    runs = {row.agent.name: row.results[0] for row in study.sections[0].rows}
    assert runs["wrapped"].account == runs["bare"].account
    assert runs["wrapped"].account["effects"]
    assert runs["wrapped exp4at"].bound == runs["exp4at"].bound is not None
    assert "trained beforehand" in str(compare(SETS, [AgentWrapper(Pretrained())], 1, horizon=5))


def test_a_bound_for_realizable_streams_is_not_shown_under_noise():
    study = compare(APPLES, [AgentWrapper(VersionSpace())], 1, noise=0.3)
    assert study.runs["bound"].isna().all()


def test_it_sees_the_environment_as_its_agent_must():
    flat = FunctionAgent(lambda seen: int(seen[1]), wrappers=[FlattenObservation])
    assert run_episode(gym.make(APPLES, n_items=2, target=[1]), AgentWrapper(flat)).mistakes == 0
    study = compare(APPLES, [AgentWrapper(VersionSpace())], 1, wrappers=[FlattenObservation])
    assert not study.failures


def test_each_layer_has_coins_of_its_own():
    outer = AgentWrapper(AgentWrapper(EXP4AT()))
    outer.reset(gym.make(APPLES).unwrapped.task, 0)
    assert len({layer.rng.random() for layer in (outer, outer.agent, outer.unwrapped)}) == 3
    assert outer.n_experts == 33


def test_any_object_with_the_three_methods_can_be_wrapped_and_nothing_else():
    class Duck:
        reset = learn = lambda *given: None
        act = lambda *given: 0  # noqa: E731

    agent = TellsItself(Duck())
    assert run_episode(gym.make(APPLES, stream=([0], [1])), agent).mistakes == 0
    assert (agent.overridden, agent.bound()) == (True, None)
    with pytest.raises(InputError, match="must be in the action space"):
        agent.override(2)
    with pytest.raises(InputError, match="the agent in AgentWrapper lacks reset, act, learn"):
        AgentWrapper("exp4at")
