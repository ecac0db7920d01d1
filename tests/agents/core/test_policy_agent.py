from itertools import product

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.wrappers import FlattenObservation

from policies import hopeful, wary
from setlearn_agents import Guarded, PolicyAgent, check_agent, find_worst, run_episode
from setlearn_agents.core.driver import Driver
from setlearn_agents.instances import worst_case
from setlearn_gym import APPLES, SETS, InputError
from setlearn_gym.wrappers import HypothesisActions


def always(row, **options):
    return PolicyAgent(lambda observations, state: ([row], state), **options)


def test_it_passes_the_checker_and_forgets_its_state():
    check_agent(PolicyAgent(wary), gym.make(APPLES, horizon=40))
    check_agent(PolicyAgent(hopeful, wrappers=["FeedbackHistory"]), gym.make(SETS, horizon=40))


def test_discrete_actions_are_drawn_with_their_probabilities():
    agent = always([0.5, 0, 0.125, 0.375, 0], wrappers=[HypothesisActions])
    env = gym.make(SETS, hypotheses="singletons", n_items=3, horizon=4000)
    counts = np.bincount([each.action for each in Driver(env, agent, 0)], minlength=5)
    assert counts / 4000 == pytest.approx([0.5, 0, 0.125, 0.375, 0], abs=0.025)
    assert counts[1] == counts[4] == 0


def test_the_items_of_a_set_are_drawn_independently():
    env = gym.make(SETS, n_items=4, horizon=4000)
    actions = np.array([each.action for each in Driver(env, always([0, 0.25, 0.5, 1]), 0)])
    assert actions.mean(axis=0) == pytest.approx([0, 0.25, 0.5, 1], abs=0.025)
    assert (actions[:, 1] * actions[:, 2]).mean() == pytest.approx(0.125, abs=0.02)


def test_a_tensor_with_a_gradient_will_do():
    logits = torch.tensor([[-50.0, 50.0]], requires_grad=True)
    agent = PolicyAgent(lambda observations, state: (logits.half().softmax(dim=1), state))
    assert run_episode(gym.make(APPLES, target=[], horizon=9), agent, 0).mistakes == 9


def test_its_exact_worst_case_follows_its_state():
    """Item 0 is bad, and is accepted with 1/4, and then with 1/8 for each bite so far."""
    expected = 0
    for bites in product((0, 1), repeat=3):
        accepts = [1 / 4 / 2 ** sum(bites[:now]) for now in range(3)]
        sides = [p if bite else 1 - p for p, bite in zip(accepts, bites, strict=True)]
        expected += np.prod(sides) * sum(bites)
    assert worst_case(PolicyAgent(wary), [[0]], 3).mistakes == pytest.approx(expected)


def test_it_can_be_guarded_and_searched_in_its_own_wrappers():
    def shy(flat, state):
        return np.tile([0.875, 0.125], (len(flat), 1)), state

    agent = PolicyAgent(shy, wrappers=[FlattenObservation])
    found = find_worst(APPLES, agent, episodes=120, n_items=3, horizon=8)
    assert found.regret == pytest.approx(7)
    guarded = Guarded(agent, realizable=True, randomized=True)
    assert worst_case(guarded, [[0], [1]], 3).mistakes <= 1 - 2**-3 + 1e-9


@pytest.mark.parametrize(
    ("env_id", "row", "cause"),
    [
        (APPLES, 0.5, r"have the shape \(1,\), not \(1, 2\)"),
        (APPLES, [0.2, 0.3, 0.5], r"have the shape \(1, 3\), not \(1, 2\)"),
        (APPLES, [np.nan, 1], "are not finite: one is nan"),
        (APPLES, [0.5, 0.49], "add up to 0.99, not to 1"),
        (APPLES, [-1, 2], "must be from 0 to 1, but one is -1"),
        (APPLES, ["a", "b"], "must be numbers of the shape"),
        (SETS, [0.5] * 3, r"have the shape \(1, 3\), not \(1, 2\).*for each item"),
        (SETS, [0.5, 1.5], "must be from 0 to 1, but one is 1.5"),
    ],
)
def test_wrong_probabilities_get_one_line(env_id, row, cause):
    with pytest.raises(InputError, match=f"^PolicyAgent's probabilities in round 1 {cause}") as got:
        run_episode(gym.make(env_id, n_items=2), always(row))
    assert "\n" not in str(got.value)


def test_other_misuse_is_named():
    env = gym.make(APPLES)
    with pytest.raises(InputError, match="policy must be a function"):
        PolicyAgent("wary")
    with pytest.raises(InputError, match=r"must be \(probabilities, state\)"):
        run_episode(env, PolicyAgent(lambda observations, state: np.array([[0.5, 0.5]])))
    with pytest.raises(InputError, match=r"Discrete or MultiBinary actions.*use FunctionAgent"):
        run_episode(gym.make(SETS), always([1], wrappers=["ScoreActions"]))
    agent = always([0, 1], wrappers=[FlattenObservation])
    agent.reset(env.unwrapped.task)
    with pytest.raises(InputError, match="needs its own wrappers"):
        agent.act(env.reset()[0])
