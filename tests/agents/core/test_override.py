"""Agents whose action is changed on its way to the environment."""

import copy

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

from players import PLAYERS, begin, build, every_agent, game, play
from setlearn_agents import (
    APRIL,
    EXP4AT,
    AdaptiveLogistic,
    Agent,
    AppleAgent,
    Census,
    FunctionAgent,
    Probe,
    Repeat,
    SetAgent,
    compare,
    run_episode,
)
from setlearn_agents.core.driver import Driver
from setlearn_gym import APPLES, GRAPHS, SETS, InputError, Table
from setlearn_gym.wrappers import HypothesisActions

pytestmark = pytest.mark.filterwarnings("ignore:stage 1 of APRIL")
# Their updates need their own probabilities.
ALSO_SKIP = ("exp4at-cover", "thinned-hedge", "auto")
SKIPPERS = {
    "exp4at": "log_weights",
    "exp3": "log_weights",
    "balanced": "log_weights",
    "reinforce": "weights",
    "exp4g": "losses",
}


def overruled(env, agent, instead, seed=0):
    """The episode in which `instead(round, action)` is played, unless that is None."""
    driver, now = Driver(env, agent, seed), 0
    while not driver.over:
        action = driver.act()
        if (other := instead(now, action)) is not None:
            agent.override(action := other)
        driver.step(action)
        now += 1
    return driver.recorder.so_far()


@pytest.mark.parametrize(
    ("name", "env_id"), [p for p in PLAYERS if p[0] not in (*SKIPPERS, *ALSO_SKIP)]
)
def test_an_override_to_the_agents_own_action_changes_nothing(name, env_id):
    env, agent = game(name, env_id), build(name)
    told = overruled(env, agent, lambda now, action: copy.copy(action))
    assert agent.overridden == (name == "random")
    assert np.array_equal(told.regret_curve, run_episode(env, agent, 0).regret_curve)


@every_agent
def test_every_agent_plays_on_under_random_overrides(name, env_id):
    env, agent, rng = game(name, env_id), build(name), np.random.default_rng(0)
    task = env.unwrapped.task
    overruled(env, agent, lambda now, action: task.random_action(rng) if now % 3 else None)
    assert agent.overridden
    agent.reset(task)
    assert not agent.overridden


@every_agent
def test_an_override_out_of_turn_or_outside_the_space_is_refused(name, env_id):
    env, agent = game(name, env_id), build(name)
    legal = env.unwrapped.task.random_action(np.random.default_rng(0))

    def refused(action, cause):
        speaker = vars(agent).get("agent", agent) if name == "auto" else agent
        with pytest.raises(InputError, match=rf"{type(speaker).__name__}\.override.*{cause}"):
            agent.override(action)

    refused(legal, "out of turn")
    observation = begin(env, agent)
    refused(legal, "out of turn")
    observation, _ = play(env, agent, observation, 1)
    refused(legal, "out of turn")
    agent.act(observation)
    for illegal in (-1, 0.5, "1", None, [[1], [1, 0]], np.full(np.shape(legal), 9)):
        refused(illegal, "must be in the action space")
    begin(env, agent)
    refused(legal, "out of turn")


def test_the_space_is_that_of_the_agents_own_wrappers():
    agent = FunctionAgent(lambda observation: 0, wrappers=[HypothesisActions])
    Driver(gym.make(SETS, n_items=3), agent).act()
    agent.override(4)
    with pytest.raises(InputError, match="Discrete"):
        agent.override([1, 0, 1])


def test_an_agent_that_keeps_no_track_of_its_turns_can_be_overridden():
    class Plain(Agent):
        def act(self, observation):
            return 1

    class Bare(Plain):
        def reset(self, task, seed=None):
            pass

    for agent in (Plain(), Bare()):
        episode = overruled(gym.make(APPLES, stream=([0, 1], [0, 0])), agent, lambda *_: np.False_)
        assert episode.mistakes == 0
    with pytest.raises(InputError, match="out of turn"):
        Plain().override(0)


@pytest.mark.parametrize(("name", "state"), SKIPPERS.items())
def test_an_update_that_needs_its_own_probability_is_skipped(name, state):
    env_id = {"exp4at": APPLES, "balanced": APPLES, "exp4g": GRAPHS}.get(name, SETS)
    env, agent = game(name, env_id), build(name)
    rng = np.random.default_rng(0)
    overruled(env, agent, lambda now, action: env.unwrapped.task.random_action(rng))
    assert np.ptp(getattr(agent, state)) == 0
    run_episode(env, agent, 0)
    assert np.ptp(getattr(agent, state)) > 0


class Diary(AppleAgent):
    def start(self):
        self.entries = []

    def decide(self, item):
        return item < 2

    def update(self, item, label):
        self.entries.append((item, label))

    def skip(self, item):
        self.entries.append((item, None))


class Flips(gym.ActionWrapper):
    def __init__(self, env, rounds):
        super().__init__(env)
        self.rounds = rounds

    def action(self, action):
        return 1 - action if self.unwrapped.round in self.rounds else action


@pytest.mark.parametrize("delay", [0, 2])
@pytest.mark.parametrize("told", [True, False])
def test_an_apple_agent_learns_from_the_round_as_it_was(delay, told):
    stream = ([0, 1, 2, 3] + [3] * delay, [1, 0, 1, 0] + [0] * delay)
    env, agent = gym.make(APPLES, stream=stream, delay=delay), Diary()
    if told:
        overruled(env, agent, lambda now, action: 1 - action if now in (1, 2) else None)
    else:
        run_episode(Flips(env, (1, 2)), agent)
    assert agent.entries == [(0, True), (1, None), (2, True), (3, None)]
    assert agent.overridden


def test_exp4at_takes_no_label_that_its_own_coin_did_not_earn():
    env = gym.make(APPLES, noise=0.2)
    plain, forced = EXP4AT(), EXP4AT()
    run_episode(env, plain, 0)
    run_episode(gym.wrappers.TransformAction(env, lambda action: 1, None), forced, 0)
    assert np.array_equal(plain.log_weights, forced.log_weights)


def bad_start():
    """500 bad rows, and then 2,500 of which nine in ten are good. The features say nothing."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3000, 3)), columns=list("abc"))
    return Table.from_frame(frame.assign(y=(frame.index >= 500) & (rng.random(3000) < 0.9)), "y")


@pytest.mark.parametrize("delay", [0, 10])
def test_one_vetoed_accept_costs_adaptive_logistic_little(delay):
    env = gym.make(APPLES, data=bad_start(), order="file", delay=delay)
    agent, seeds = AdaptiveLogistic(), range(4)
    free = sum(run_episode(env, agent, seed).mistakes for seed in seeds)
    untold = [run_episode(Flips(env, [0]), agent, seed) for seed in seeds]
    told = [overruled(env, agent, lambda now, _: None if now else 0, seed) for seed in seeds]
    for episodes in (untold, told):
        assert not episodes[0].traces["accepted"][0]
        assert sum(episode.mistakes for episode in episodes) < 1.3 * free


@pytest.mark.parametrize("delay", [0, 3])
@pytest.mark.parametrize("told", [True, False])
def test_adaptive_logistic_waits_only_for_labels_that_will_come(delay, told):
    env, agent = game("adaptive-logistic", APPLES, delay=delay), AdaptiveLogistic()
    flipped = range(0, 110, 3)
    if told:
        episode = overruled(env, agent, lambda now, action: 1 - action if now in flipped else None)
    else:
        episode = run_episode(Flips(env, flipped), agent, 0)
    assert agent.rule.pending == episode.traces["accepted"][120 - delay :].sum()


def test_a_vetoed_accept_is_no_exploration():
    never = lambda env: gym.wrappers.TransformAction(env, lambda action: 0, None)  # noqa: E731
    study = compare(APPLES, ["greedy"], 1, data="phishing", horizon=9, wrappers=[never])
    accounts = [run.account for run in study.results.values()]
    assert [account["explored"] for account in accounts if "explored" in account] == [0]


def test_a_set_agent_is_shown_the_set_that_was_played():
    class Watcher(SetAgent):
        def start(self):
            self.play, self.seen = self.nothing(), []

        def update(self, feedback):
            instead = self.played_instead
            self.seen.append((None if instead is None else instead.tolist(), feedback.label))

    env, agent = gym.make(SETS, n_items=2, target=[1], feedback="both", horizon=2), Watcher()
    overruled(env, agent, lambda now, action: None if now else [0, 1])
    assert agent.seen == [([False, True], True), (None, False)]


def test_probe_rules_out_no_item_that_was_not_played():
    env, agent = gym.make(SETS, n_items=3, target=[0], feedback="precision", horizon=9), Probe()
    overruled(env, agent, lambda now, action: [0, 0, 0] if now < 3 else None)
    assert agent.play.tolist() == [True, False, False]


def test_april_counts_no_precision_draw_from_another_set():
    env, agent = gym.make(SETS, n_items=8, target=range(4), feedback="both", horizon=999), APRIL()
    overruled(env, agent, lambda now, action: np.ones(8, np.int8))
    assert (agent.stage, agent.estimates.sizer.precision_draws) == (2, 0)


def test_census_weighs_a_find_by_the_size_of_the_set_that_was_played():
    env, agent = gym.make(SETS, n_items=5, target=[0], feedback="both", horizon=1), Census()
    overruled(env, agent, lambda now, action: [1, 1, 1, 0, 0])
    assert agent.find_sizes == {3: 1}


def test_repeat_rewards_its_agent_for_that_agents_own_set():
    rewards = []

    class Wrong(SetAgent):
        def start(self):
            self.play = np.array([False, True])

        def update(self, feedback):
            rewards.append(feedback.reward)

    env = gym.make(SETS, n_items=2, target=[0], horizon=60)
    overruled(env, Repeat(Wrong()), lambda now, action: [1, 0] if now % 2 else None)
    assert set(rewards) == {0}
