"""Agents that state their probabilities, and their exact worst cases."""

import copy
from itertools import product

import gymnasium as gym
import numpy as np
import pytest

from cases import small_table
from setlearn_agents import (
    EXP4AT,
    AdaptiveLogistic,
    AgentWrapper,
    AlwaysOne,
    AppleAgent,
    Bayes,
    Guarded,
    OptimisticLogistic,
    Random,
    VersionSpace,
    check_agent,
    make_agent,
    minimax,
    run_episode,
)
from setlearn_agents.core.coins import branches, coin_of
from setlearn_agents.core.driver import Driver
from setlearn_agents.instances import worst_case
from setlearn_gym import APPLES, SETS, InputError, LimitError, make_class

ROWS = np.array([[0, 0], [0, 1], [1, 1]])
RANDOMIZED = {
    **{name: make_agent(name) for name in ("exp4at", "exp4at-cover", "balanced", "random")},
    "conversion": make_agent("conversion", width=2),
    "balanced guard": Guarded(EXP4AT()),
    "shield": Guarded(Random(), realizable=True),
    "coin shield": Guarded(EXP4AT(), realizable=True, randomized=True),
}


class Stating(AppleAgent):
    def __init__(self, *stated):
        self.stated = stated

    def get_params(self):
        return {}

    def start(self):
        self.left = list(self.stated)

    def accept_probability(self, item):
        return self.left.pop(0) if self.left else 0.25


def test_the_base_class_tosses_the_coin():
    env = gym.make(APPLES, n_items=1, target=[], horizon=4000)
    assert run_episode(env, Stating(), 0).mistakes == pytest.approx(1000, abs=85)
    check_agent(Stating())


@pytest.mark.parametrize("wrong", [1.01, -0.5, np.nan, None, "0.5", np.ones(2)])
def test_what_is_no_probability_names_the_agent_and_the_round(wrong):
    agent = Stating(1, np.float32(0.5), wrong)
    for seed in range(2):
        with pytest.raises(InputError, match=r"Stating's probability .* in round 3 must be"):
            run_episode(gym.make(APPLES), agent, seed)


def test_rounding_past_either_end_is_forgiven():
    env = gym.make(APPLES, n_items=1, stream=([0, 0], [1, 0]))
    assert run_episode(env, Stating(1 + 1e-15, -1e-15), 0).mistakes == 0


def test_an_agent_must_write_one_of_the_two_methods():
    with pytest.raises(InputError, match=r"Mute has no accept_probability; .* that or decide"):
        run_episode(gym.make(APPLES), type("Mute", (AppleAgent,), {})())


class Doubting(VersionSpace):
    def accept_probability(self, item):
        return 0.5 * super().decide(item)


def test_a_probability_counts_also_on_top_of_an_agent_that_decides():
    assert not Doubting().deterministic
    assert worst_case(Doubting(), [[1]], 6).mistakes == 3


@pytest.mark.parametrize("kind", [AdaptiveLogistic, OptimisticLogistic])
@pytest.mark.parametrize("delay", [0, 3])
def test_a_table_learner_accepts_with_the_probability_that_it_states(kind, delay):
    env = gym.make(APPLES, data=small_table(150), costs=(50, 1), delay=delay)
    driver, stated = Driver(env, kind(), 0), set()
    while not driver.over:
        ways = list(branches(lambda: copy.deepcopy(driver.agent).act(driver.observation)))
        action = driver.act()
        coin = coin_of(driver.agent)
        assert sum(way.probability * way.result for way in ways) == coin.probability
        assert coin.accept == action
        stated.add(0 < coin.probability < 1 or coin.probability + 2)
        driver.step(action)
    assert {2, 3} <= stated  # some rows are surely discarded, and some surely accepted
    assert True in stated or kind is AdaptiveLogistic
    with pytest.raises(InputError, match="only once act has seen it"):
        driver.agent.accept_probability(999)


@pytest.mark.parametrize("kind", [AdaptiveLogistic, OptimisticLogistic])
def test_a_table_learners_subclass_can_state_another_probability(kind):
    class Halved(kind):
        def accept_probability(self, item):
            super().accept_probability(item)
            return 0.5

    episode = run_episode(gym.make(APPLES, data=small_table(400), costs=(3, 1)), Halved(), 0)
    assert episode.traces["accepted"].sum() == pytest.approx(200, abs=30)


@pytest.mark.parametrize("name", RANDOMIZED)
def test_asking_before_a_round_changes_no_play(name):
    env = gym.make(APPLES, n_items=5, horizon=25)
    asked = Driver(env, copy.deepcopy(RANDOMIZED[name]), 3)
    actions = []
    while not asked.over:
        stated = [asked.agent.accept_probability(item) for item in range(5)]
        ways = branches(lambda: copy.deepcopy(asked.agent).act(asked.observation))
        really = sum(way.probability * way.result for way in ways)
        assert stated[asked.observation["item"]] == pytest.approx(really)
        actions.append(asked.act())
        asked.step(actions[-1])
    assert actions == [each.action for each in Driver(env, RANDOMIZED[name], 3)]


def test_a_guard_states_no_probability_that_it_cannot_know():
    guarded = Guarded(Bayes())
    with pytest.raises(InputError, match="after reset and before act"):
        guarded.accept_probability(0)
    guarded.reset(gym.make(APPLES, n_items=4).unwrapped.task)
    with pytest.raises(InputError, match="Bayes has no accept_probability; give proposal"):
        guarded.accept_probability(0)
    assert guarded.accept_probability(0, proposal=False) < guarded.accept_probability(0, True)
    guarded.reset(gym.make(SETS, n_items=4).unwrapped.task)
    with pytest.raises(InputError, match="is for apples"):
        guarded.accept_probability(0)


class Rigged:
    """A generator whose numbers make each coin fall on the next side, and weigh that."""

    def __init__(self, sides):
        self.sides, self.weight = list(sides), 1.0

    def random(self):
        return self

    def __lt__(self, probability):
        side = self.sides.pop()
        self.weight *= probability if side else 1 - probability
        return side


def by_enumeration(agent, rows, horizon):
    """The largest expected counts, from an episode for each stream and each fall of the coins."""
    coins, means = horizon * (1 + isinstance(agent, Guarded)), []
    for row, items in product(rows, map(list, product(range(rows.shape[1]), repeat=horizon))):
        env = gym.make(APPLES, hypotheses=rows, stream=(items, row[items])).unwrapped
        means.append(np.zeros(3))
        for sides in product((True, False), repeat=coins):
            driver, rigged = Driver(env, agent, 0), Rigged(sides)
            for part in (agent.agent, agent.guard) if isinstance(agent, Guarded) else [agent]:
                part.rng = rigged
            episode = driver.finish()
            counts = np.array([episode.mistakes, episode.false_positives, episode.false_negatives])
            means[-1] += rigged.weight / 2 ** len(rigged.sides) * counts
    return np.max(means, axis=0)


@pytest.mark.parametrize("name", RANDOMIZED)
def test_the_worst_case_is_that_of_plain_enumeration_and_no_less_than_the_value(name):
    agent = RANDOMIZED[name]
    horizon = 2 if isinstance(agent, Guarded) else 3
    worst = worst_case(agent, ROWS, horizon)
    assert worst == pytest.approx(by_enumeration(agent, ROWS, horizon))
    assert worst.mistakes >= minimax(ROWS, horizon, randomized=True) - 1e-7


class Remembers(AppleAgent):
    """It tosses one fair coin, and from then on accepts just the item of that side."""

    def start(self):
        self.side = None

    def accept_probability(self, item):
        return 0.5 if self.side is None else float(item == self.side)

    def update(self, item, label):
        self.side = 1 if self.side is None else self.side

    def skip(self, item):
        self.side = 0 if self.side is None else self.side


def test_the_adversary_does_not_see_the_coins():
    """One that did would make it err in every round but the first."""
    assert worst_case(Remembers(), [[0, 0]], 6).mistakes == 3


def test_a_fair_coin_errs_in_half_the_rounds():
    assert worst_case(Random(), make_class("intervals", 4), 41) == (20.5, 20.5, 20.5)


def test_a_deterministic_agents_counts_are_whole_numbers():
    assert repr(worst_case(Guarded(AlwaysOne(), True), ROWS, 3).mistakes) == "2"


class Audited(AgentWrapper):
    def act(self, observation):
        return super().act(observation) or int(self.rng.random() < 0.01)


def test_a_coin_that_is_not_stated_is_refused_beside_one_that_is():
    with pytest.raises(InputError, match="write accept_probability, or use find_worst"):
        worst_case(Audited(EXP4AT()), ROWS, 3)


def test_a_large_game_is_refused_before_its_round_is_played():
    with pytest.raises(LimitError, match="past the limit of 600,000; use a smaller game"):
        worst_case(EXP4AT(), make_class("thresholds", 600), 50)
