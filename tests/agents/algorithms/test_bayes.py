from fractions import Fraction
from functools import cache
from itertools import product

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cases import matrices
from setlearn_agents import Bayes, run_episode
from setlearn_agents.algorithms.sets.bayes import best_set
from setlearn_agents.claims.lab import rounds
from setlearn_gym import APPLES, SETS, InputError, LimitError


def least_loss(members, horizon, costs, full):
    """A search over all policies: each history of items, actions and labels has a best action."""

    @cache
    def after(history):
        if len(history) == horizon:
            return 0.0
        possible = [m for m in members if all(y is None or m[i] == y for i, _, y in history)]

        def total(item, taste):
            losses = []
            for member in possible:
                label = int(member[item])
                shown = label if taste or full else None
                losses.append(
                    (taste != label) * costs[label] + after((*history, (item, taste, shown)))
                )
            return np.mean(losses)

        return np.mean([min(total(i, 0), total(i, 1)) for i in range(members.shape[1])])

    return after(())


@settings(max_examples=25)
@given(
    matrices(5, 3), st.integers(1, 3), st.sampled_from([(1, 1), (3, 1), (1, 2.5)]), st.booleans()
)
def test_on_apples_no_policy_loses_less_over_all_targets_and_streams(members, horizon, costs, full):
    arguments = {"hypotheses": members, "costs": costs, "feedback": "full" if full else "apple"}
    agent, losses = Bayes(), []
    for member, items in product(members, product(range(members.shape[1]), repeat=horizon)):
        env = gym.make(APPLES, stream=(items, member[list(items)]), **arguments)
        losses.append(run_episode(env, agent, 0).regret)
    least = least_loss(members, horizon, costs, full)
    assert (np.mean(losses), agent.player.value) == pytest.approx((least, least))


def test_on_apples_a_long_game_costs_no_more_than_learning_both_labels():
    # Each of the two items is bad half of the time, and is then accepted once.
    agent = Bayes()
    agent.reset(gym.make(APPLES, hypotheses="powerset", n_items=2, horizon=10**7).unwrapped.task)
    assert agent.player.value == pytest.approx(1)


def chance_of(observation, target, play, feedback):
    """The probability of an observation, from the rules of the game alone."""
    n = len(target)

    def draw(items, item):
        return (
            Fraction(int(item < n and items[item]), int(items.sum())) if items.any() else item == n
        )

    item, label = observation["precision_item"], observation["precision_label"]
    recall = draw(target, observation["recall_item"])
    precision = draw(play, item) * (item == n or target[item] == label)
    if feedback == "random":
        return Fraction(recall * (item == n) + precision * (observation["recall_item"] == n), 2)
    return recall * precision if feedback == "both" else recall


def score(play, target):
    hits = (play & target).sum()
    return sum(hits / part.sum() if part.any() else 1 for part in (play, target)) / 2


@given(
    matrices(8, 5), st.sampled_from(["random", "both", "recall"]), st.integers(0, 99), st.booleans()
)
def test_on_sets_no_play_is_worth_more_given_what_was_seen(members, feedback, seed, cut):
    n = members.shape[1]
    available = np.arange(n) >= (cut and n > 1)
    env = gym.make(SETS, hypotheses=members, available=available, feedback=feedback, horizon=8)
    targets, weights = members & available, [Fraction(1)] * len(members)

    def worth(play):
        return sum(w * score(play, t) for w, t in zip(weights, targets, strict=True)) / sum(weights)

    for step in rounds(env, Bayes(), seed):
        play = step.action.astype(bool)
        plays = (np.array(bits) & available for bits in product((False, True), repeat=n))
        assert worth(play) == pytest.approx(max(map(worth, plays)))
        chances = (chance_of(step.observation, target, play, feedback) for target in targets)
        weights = [weight * chance for weight, chance in zip(weights, chances, strict=True)]


def test_on_sets_the_best_items_depend_on_the_size_of_the_set():
    # No set of the first items by a + b is the best here.
    sets = [{2}, {5}, {1, 3, 4, 5, 7}, {0, 1, 3, 4, 5}]
    members = np.array([[item in member for item in range(8)] for member in sets])
    chances = np.array([1, 5, 4, 2]) / 12

    def worth(play):
        return chances @ [score(np.array(play), member) for member in members]

    most = max(map(worth, product((False, True), repeat=8)))
    assert worth(best_set(members, chances)) == pytest.approx(most)


def test_on_sets_silence_after_an_empty_play_speaks_for_the_empty_target():
    # The probability of {0} halves in each silent round, and {0} is worth twice that probability.
    agent = Bayes()
    agent.reset(gym.make(SETS, hypotheses=[[0], [1]]).unwrapped.task)
    silence = agent.task.silence()
    for _ in range(3):
        assert agent.act(silence).tolist() == [0]
        agent.learn(silence, 1.0)
    assert agent.player.posterior.tolist() == pytest.approx([8 / 9, 1 / 9])


@pytest.mark.parametrize("env_id", [SETS, APPLES])
def test_it_says_when_no_hypothesis_is_left(env_id):
    with pytest.raises(InputError, match="no hypothesis left"):
        run_episode(gym.make(env_id, n_items=8, target=[1, 3, 5, 7], horizon=500), Bayes(), 1)


@pytest.mark.parametrize(
    ("env_id", "arguments", "message"),
    [
        (SETS, {"n_items": 900}, "bayes lists intervals"),
        (SETS, {"n_items": 5000, "hypotheses": "blocks:2"}, "n_items is 5,000"),
        (APPLES, {"hypotheses": "singletons"}, "more than 37,500"),
        (APPLES, {"n_items": 120, "horizon": 5000}, "choices x rounds"),
        (APPLES, {"hypotheses": "powerset"}, "the size of powerset"),
    ],
)
def test_a_game_past_its_budget_is_refused(env_id, arguments, message):
    with pytest.raises(LimitError, match=message):
        Bayes().reset(gym.make(env_id, **arguments).unwrapped.task)
