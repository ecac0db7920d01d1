from functools import partial

import gymnasium as gym
import minari
import numpy as np
import pytest
from gymnasium.wrappers import FilterObservation, FlattenObservation, TimeLimit

from policies import by_flags, hopeful, wary
from setlearn_agents import EXP4AT, FunctionAgent, PolicyAgent, make_agent, rollouts, run_episode
from setlearn_agents.core.driver import Driver
from setlearn_agents.core.env_wrappers import wrap
from setlearn_agents.datasets import recording
from setlearn_agents.datasets.arrays import each_array
from setlearn_gym import APPLES, GRAPHS, SETS, InputError, LimitError
from setlearn_gym.wrappers import FeedbackHistory, HypothesisActions

SMALL = {"n_items": 5, "horizon": 8}
SEEDS = [4, 0, 11]
ITEM = partial(FilterObservation, filter_keys=["item"])
SHORT = partial(TimeLimit, max_episode_steps=3)


def same(one, other):
    each_array(partial(np.testing.assert_array_equal, strict=True), one, other)


@pytest.mark.parametrize(
    ("env_id", "agent", "wrappers"),
    [
        (APPLES, "bayes", []),
        (APPLES, "exp4at", [FeedbackHistory]),
        (APPLES, "auto", [FlattenObservation]),
        (APPLES, "bayes", [ITEM, FlattenObservation]),
        (APPLES, "always-1", [SHORT, FeedbackHistory]),
        (APPLES, PolicyAgent(wary), []),
        (APPLES, PolicyAgent(by_flags, wrappers=[FlattenObservation]), [FeedbackHistory]),
        (SETS, "census", [FeedbackHistory]),
        (SETS, PolicyAgent(hopeful, wrappers=[FeedbackHistory]), []),
    ],
)
def test_they_are_the_seeds_episodes_as_the_wrappers_show_them(env_id, agent, wrappers):
    found = rollouts(env_id, agent, SEEDS, wrappers=wrappers, **SMALL)
    player = make_agent(agent) if isinstance(agent, str) else agent
    plain = wrap(gym.make(env_id, **SMALL), [SHORT] * (SHORT in wrappers))
    env = wrap(gym.make(env_id, **SMALL), wrappers)
    for episode, seed in enumerate(SEEDS):
        assert found.regrets[episode] == run_episode(plain, player, seed).regret
        observation, _ = env.reset(seed=seed)
        for now, played in enumerate(Driver(plain, player, seed)):
            at = episode, now
            same(each_array(lambda part, at=at: part[at], found.observations), observation)
            assert np.array_equal(found.actions[at], played.action)
            observation, reward, terminated, _, info = env.step(played.action)
            assert found.rewards[at] == reward
            assert {key: values[at] for key, values in found.infos.items()} == info
        assert found.rewards.shape == (3, now + 1)
        same(each_array(lambda part, at=episode: part[at], found.final_observations), observation)
        assert found.terminated[episode] == terminated


def test_an_agent_without_wrappers_of_its_own_sees_those_that_are_given():
    own = rollouts(APPLES, PolicyAgent(by_flags, wrappers=[FeedbackHistory]), 3, **SMALL)
    given = rollouts(APPLES, PolicyAgent(by_flags), 3, wrappers=["FeedbackHistory"], **SMALL)
    same(own.probabilities, given.probabilities)
    same(given.probabilities[1], by_flags(given.observations[1], None)[0])


def test_probabilities_are_those_that_the_actions_were_drawn_with():
    found = rollouts(APPLES, EXP4AT(0.25), 2, hypotheses=[[0], [1]], horizon=2)
    assert found.probabilities[:, 0].tolist() == [[0.375, 0.625]] * 2
    sets = rollouts(SETS, PolicyAgent(hopeful, wrappers=[FeedbackHistory]), 2, **SMALL)
    assert sets.probabilities[0, 0].tolist() == [0.25] * 5


class Overruled(EXP4AT):
    def decide(self, item):
        return super().decide(item) or item == 0


@pytest.mark.parametrize(
    ("env_id", "agent"),
    [
        (APPLES, "bayes"),
        (APPLES, Overruled()),
        (
            SETS,
            PolicyAgent(lambda _, s: (np.full((2, 18), 1 / 18), s), wrappers=[HypothesisActions]),
        ),
    ],
)
def test_there_are_none_where_they_are_not_those_of_the_recorded_actions(env_id, agent):
    assert rollouts(env_id, agent, 2, n_items=5, horizon=40).probabilities is None


def test_an_agent_that_changes_its_observation_changes_no_record():
    def vandal(observation):
        observation["features"][:] = 0
        return 1

    found = rollouts(APPLES, FunctionAgent(vandal), 1, data="phishing", horizon=3)
    assert found.observations["features"].all()


def test_the_file_holds_every_array(tmp_path):
    found = rollouts(APPLES, "exp4at", SEEDS, **SMALL)
    found.save(tmp_path / "lessons")
    with np.load(tmp_path / "lessons.npz") as stored:
        same(stored["observations/item"], found.observations["item"])
        same(stored["infos/loss"], found.infos["loss"])
        for name in ("actions", "rewards", "probabilities", "regrets", "seeds"):
            same(stored[name], getattr(found, name))


@pytest.mark.parametrize(
    ("env_id", "agent", "arguments"),
    [
        (APPLES, "bayes", SMALL | {"wrappers": [FeedbackHistory]}),
        (APPLES, "exp4at", {"hypotheses": np.eye(3), "horizon": 5, "wrappers": [SHORT]}),
        (SETS, "census", SMALL | {"noise": (0, 0.2)}),
        (GRAPHS, "exp4g", {"horizon": 5}),
    ],
)
def test_minari_loads_the_same_episodes(env_id, agent, arguments, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    found = rollouts(env_id, agent, SEEDS, **arguments)
    found.to_minari("setlearn/teacher-v0")
    loaded = minari.load_dataset("setlearn/teacher-v0")
    assert loaded.total_steps == found.rewards.size
    for at, episode in enumerate(loaded):
        same(episode.rewards, found.rewards[at])
        same(episode.actions, found.actions[at])
        kept = each_array(lambda part: part[:-1], episode.observations)
        same(kept, each_array(lambda part, at=at: part[at], found.observations))
        ends = (episode.terminations.sum(), episode.truncations.sum())
        assert ends == ((0, 1) if agent == "exp4at" else (1, 0))
    if agent != "exp4at":
        assert loaded.recover_environment().observation_space == found.observation_space
    with pytest.raises(InputError, match="already exists"):
        found.to_minari("setlearn/teacher-v0")
    with pytest.raises(InputError, match="Minari cannot store 'no version'"):
        found.to_minari("no version")
    assert not (tmp_path / "no version").exists()


def test_only_long_work_shows_a_progress_bar(capsys, monkeypatch):
    monkeypatch.setattr(recording, "PATIENCE", 1000)
    rollouts(APPLES, "bayes", 3, **SMALL)
    assert not capsys.readouterr().err
    monkeypatch.setattr(recording, "PATIENCE", 0)
    rollouts(APPLES, "bayes", 3, **SMALL)
    assert "3/3" in capsys.readouterr().err


class EndsOnItem0(gym.Wrapper):
    def step(self, action):
        observation, reward, terminated, _, info = self.env.step(action)
        return observation, reward, terminated, observation["item"] == 0, info


def test_what_cannot_be_recorded_is_named():
    with pytest.raises(LimitError, match=r"size in bytes is .* limit of 4,000,000,000; use fewer"):
        rollouts(APPLES, "bayes", 100_000, horizon=10_000)
    for env_id, agent, arguments, cause in (
        (APPLES, "ppo", {}, "runs its own loop"),
        (APPLES, "bayes", {"rounds": 3}, "has no argument 'rounds'"),
        (APPLES, "bayes", {"wrappers": [EndsOnItem0]}, "episodes of one length"),
        (SETS, "census", {"wrappers": [HypothesisActions]}, "wrapper that changes the actions"),
    ):
        with pytest.raises(InputError, match=cause):
            rollouts(env_id, agent, 9, **SMALL | arguments)
