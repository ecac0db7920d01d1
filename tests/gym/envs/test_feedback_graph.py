import pickle
from itertools import combinations, product

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cases import masks
from setlearn_gym import APPLES, GRAPHS, InputError, make_class
from setlearn_gym.dimensions import independence_number, observability, weakly_dominating_set
from setlearn_gym.wrappers import RecordRegret, vector


def labels(shape):
    return arrays(np.int64, shape, elements=st.integers(0, 2))


@given(masks((3, 3)), labels((4, 3)), labels((3, 7)), st.booleans())
def test_feedback_and_regret_equal_brute_force(graph, members, rows, batched):
    items, truths, plays = rows
    game = {"graph": graph, "hypotheses": members, "stream": (items, truths)}
    native = vector.RecordRegret(gym.make_vec(GRAPHS, 1, **game))
    env = native if batched else gym.make_vec(GRAPHS, 1, "sync", wrappers=[RecordRegret], **game)
    seen, _ = env.reset(seed=0)
    for item, truth, play in rows.T:
        assert seen["item"] == item
        seen, reward, _, _, info = env.step([play])
        assert seen["losses"][0].tolist() == [
            int(b != truth) if graph[play, b] else 2 for b in range(3)
        ]
        assert reward == native.unwrapped.task.implied_reward(play, {"losses": seen["losses"][0]})
    best = min((member[items] != truths).sum() for member in members)
    assert info["regret"] == (plays != truths).sum() - best


def test_on_every_graph_a_reward_follows_the_loss_or_is_0_and_shows_nothing_more():
    paying = 0
    for cells in product((0, 1), repeat=9):
        game = gym.make(GRAPHS, graph=np.reshape(cells, (3, 3))).unwrapped.game
        for play, one, other in product(range(3), repeat=3):
            if np.array_equal(game.shown[play, one], game.shown[play, other]):
                assert game.rewards[play, one] == game.rewards[play, other]
        if game.rewards.any():  # loss + reward depends on the label alone
            assert not np.ptp(game.rewards + 1 - np.eye(3), axis=0).any()
            paying += 1
    assert paying == 2**6 + 3 * 2**4


@pytest.mark.parametrize("seed", range(3))
def test_the_apple_graph_gives_apple_tastings_feedback(seed):
    game = {"hypotheses": make_class("intervals", 6).matrix(), "noise": 0.2, "horizon": 40}
    apples = RecordRegret(gym.make(APPLES, **game))
    graph = RecordRegret(gym.make(GRAPHS, graph="apple", **game))
    assert apples.reset(seed=seed)[0]["item"] == graph.reset(seed=seed)[0]["item"]
    for action in np.random.default_rng(seed).integers(2, size=40):
        one, other = apples.step(action), graph.step(action)
        assert (one[0]["item"], one[0]["label"]) == (other[0]["item"], other[0]["losses"][0])
        assert one[1:] == other[1:]


def test_noise_gives_another_label_uniformly():
    env = gym.make_vec(GRAPHS, 9000, noise=0.3)
    env.reset(seed=0, options={"target": [1]})
    shares = np.bincount(env.step([0] * 9000)[4]["label"]) / 9000
    assert shares == pytest.approx([0.15, 0.7, 0.15], abs=0.02)


@given(masks((5, 5)))
def test_a_graphs_numbers_equal_brute_force(graph):
    subsets = [list(chosen) for size in range(6) for chosen in combinations(range(5), size)]
    seen = {b for b in range(5) if any(graph[a, b] for a in range(5))}
    strong = {b for b in range(5) if graph[b, b] or all(graph[a, b] for a in range(5) if a != b)}
    assert observability(graph) == (
        "none" if len(seen) < 5 else "weak" if len(strong) < 5 else "strong"
    )
    apart = [s for s in subsets if not any(graph[a, b] for a in s for b in s if a != b)]
    assert independence_number(graph) == len(apart[-1])
    covers = [s for s in subsets if all(graph[s, b].any() for b in seen - strong)]
    found = np.flatnonzero(weakly_dominating_set(graph)).tolist()
    assert (found in covers, len(found)) == (True, len(covers[0]))


def test_no_label_can_be_reached_from_the_task():
    one, other = (gym.make(GRAPHS, stream=([0], [label])).unwrapped.task for label in (0, 1))
    assert pickle.dumps(one) == pickle.dumps(other)


def test_the_picture_has_the_latest_rounds():
    env = gym.make(GRAPHS, graph="revealing", stream=([0] * 4, [0, 1, 2, 0]), render_mode="ansi")
    env.reset()
    for action in (0, 1, 0):
        env.step(action)
    assert env.render().splitlines() == [
        "round 3 of 4, 3 labels, played 0 for 2",
        "right  ++..",
        "wrong  ..-.",
        "shown  #.#.",
    ]


@pytest.mark.parametrize(
    ("arguments", "action", "message"),
    [
        ({"graph": [[1, 0, 1], [0, 1, 0]]}, 0, "graph must be .* a square 0/1 matrix"),
        ({"graph": [[1, 2], [0, 1]]}, 0, r"graph\[0, 1\] must be 0 or 1"),
        ({"graph": "bandits"}, 0, "graph must be one of full, bandit"),
        ({"graph": "apple", "n_labels": 3}, 0, "n_labels must be 2"),
        ({"n_labels": 1}, 0, "n_labels must be a whole number of at least 2"),
        ({"n_labels": 10**6}, 0, "n_labels is 1,000,000, past the limit"),
        ({"hypotheses": [[0, 3]]}, 0, "hypotheses must be a matrix.* from 0 to 2"),
        ({"stream": ([0], [0.5])}, 0, "stream's labels must be a row of labels"),
        ({"stream": ([1], [0])}, 0, "stream holds the item 1"),
        *(({}, bad, "action must be a whole number from 0 to 2") for bad in (3, -1, 0.5, [1], "a")),
    ],
)
def test_bad_input_is_named(arguments, action, message):
    def play():
        env = gym.make(GRAPHS, disable_env_checker=True, **arguments)
        env.reset()
        env.step(action)

    with pytest.raises(InputError, match=message):
        play()
