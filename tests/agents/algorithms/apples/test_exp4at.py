import copy
import math
from itertools import combinations

import gymnasium as gym
import numpy as np
import pytest

import brute
from setlearn_agents import EXP4AT, EXP4ATCover, run_episode
from setlearn_agents.claims.lab import regrets, rounds
from setlearn_gym import APPLES


def test_a_round_on_paper():
    agent = EXP4AT(eta=0.25)
    agent.reset(gym.make(APPLES, hypotheses=[[0], [1]]).unwrapped.task)
    agent.decide(0)
    assert agent.probability == 0.625  # 3/4 of 1/2, and 1/4 for exploring
    agent.update(0, True)
    agent.decide(0)
    assert agent.probability == pytest.approx(0.25 + 0.75 / (1 + math.exp(-0.25 / 0.625)))


@pytest.mark.parametrize("arguments", [{"n_items": 16}, {"noise": 0.2}, {"data": "phishing"}])
def test_mean_regret_is_within_the_bound(arguments):
    env = gym.make(APPLES, horizon=1000, **arguments)
    size = env.unwrapped.task.hypotheses.size
    assert np.mean(regrets(env, EXP4AT(), 10)) < 3 * math.sqrt(1000 * math.log(size))


def test_the_default_rate_is_the_theorems():
    agent = EXP4AT()
    agent.reset(gym.make(APPLES, hypotheses=[[0, 0], [0, 1]], horizon=50).unwrapped.task)
    agent.decide(0)  # no expert says 1, so all that is left is η = sqrt(ln N / 2T)
    assert agent.probability == pytest.approx(math.sqrt(math.log(2)) / 10)


def test_weights_stay_finite_when_their_ratios_pass_the_range_of_floats():
    agent = EXP4AT(eta=0.1)
    env = gym.make(APPLES, n_items=4, target=[3], noise=0.1, horizon=30_000)
    assert run_episode(env, agent, seed=0).regret < math.log(5) / 0.1 + 2 * 0.1 * 30_000
    assert -np.inf < agent.log_weights.min() < -1000
    assert agent.weights.sum() == pytest.approx(1)


def test_one_expert_is_followed_exactly():
    assert run_episode(gym.make(APPLES, hypotheses=[[0, 1]]), EXP4AT(), seed=0).mistakes == 0


def test_labels_of_discards_are_ignored_under_full_feedback():
    one, other = (
        regrets(gym.make(APPLES, feedback=mode), EXP4AT(), 3) for mode in ("apple", "full")
    )
    assert one == other


def listed_experts(rows, items):
    """Appendix F: SOA on its own predictions, flipped in each set of at most L rounds."""
    for count in range(brute.depth(rows) + 1):
        for flips in combinations(range(len(items)), count):
            alive, said = rows, []
            for now, item in enumerate(items):
                sides = [[row for row in alive if row[item] == label] for label in (0, 1)]
                said.append((brute.depth(sides[1]) > brute.depth(sides[0])) != (now in flips))
                alive = sides[said[-1]]
            yield said


@pytest.mark.parametrize("seed", range(12))
def test_the_cover_gives_the_probabilities_of_exp4at_on_the_listed_experts(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(2, size=(1 + seed, 4))
    items, labels = rng.integers(4, size=9), rng.integers(2, size=9)
    experts = list(listed_experts([tuple(row) for row in matrix.tolist()], items))

    def probabilities(agent, hypotheses, items):
        env = gym.make(APPLES, hypotheses=hypotheses, stream=(items, labels))
        return [agent.probability for _ in rounds(env, agent, seed)]

    expected = probabilities(EXP4AT(), experts, np.arange(9))
    assert probabilities(EXP4ATCover(), matrix, items) == pytest.approx(expected, abs=1e-12)


def test_the_cover_keeps_few_states_for_very_many_experts():
    agent = EXP4ATCover()
    env = gym.make(APPLES, n_items=63, horizon=3000, noise=0.1)
    assert max(len(agent.log_weights) for _ in rounds(env, agent, 0)) <= 64 + 6 + 1
    assert agent.n_experts == sum(math.comb(3000, flips) for flips in range(7))


def test_a_cover_that_release_0_1_pickled_after_its_decision_takes_the_label():
    env, agent = gym.make(APPLES, n_items=3, target=[], horizon=9), EXP4ATCover()
    observation, _ = env.reset(seed=0)
    agent.reset(env.unwrapped.task, seed=0)
    agent.act(observation)
    old = copy.copy(agent)
    old.__setstate__({"log_weights": {(0b1111, 0): 0.0}})
    for each in (agent, old):
        each.update(observation["item"], False)
    assert old.log_weights.tolist() == agent.log_weights.tolist()
