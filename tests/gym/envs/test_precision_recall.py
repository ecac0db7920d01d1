from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

from setlearn_gym import SETS

ROUNDS = 6000
PLAY = np.array([0, 0, 1, 1, 1, 1, 1, 0])  # against the target 0..3: precision 2/5, recall 1/2


def play(action, rounds=ROUNDS, **arguments):
    env = gym.make(SETS, n_items=8, horizon=rounds, **arguments)
    env.reset(seed=0)
    return [env.step(action) for _ in range(rounds)]


@pytest.mark.parametrize(
    ("feedback", "recall_share", "precision_share", "mean"),
    [("random", 0.5, 0.5, 0.45), ("both", 1, 1, 0.45), ("recall", 1, 0, 0.5)],
)
def test_frequencies_match_precision_and_recall(feedback, recall_share, precision_share, mean):
    steps = play(PLAY, target=range(4), feedback=feedback)
    assert steps[0][4] == {"precision": 0.4, "recall": 0.5}
    assert np.mean([step[1] for step in steps]) == pytest.approx(mean, abs=0.02)
    for kind, share, items in (
        ("recall", recall_share, range(4)),
        ("precision", precision_share, range(2, 7)),
    ):
        counts = Counter(step[0][f"{kind}_item"] for step in steps)
        assert 1 - counts.pop(8, 0) / ROUNDS == pytest.approx(share, abs=0.02)
        if share:
            assert set(counts) == set(items)
            assert stats.chisquare(list(counts.values())).pvalue > 1e-3


@pytest.mark.parametrize("feedback", ["random", "both", "recall"])
def test_the_label_and_the_reward_follow_from_the_items_shown(feedback):
    for seen, reward, *_ in play(PLAY, 200, target=range(4), feedback=feedback):
        recall, precision = seen["recall_item"], seen["precision_item"]
        assert seen["precision_label"] == (2 if precision == 8 else precision < 4)
        bits = [PLAY[recall]] if recall < 8 else []
        bits += [precision < 4] if precision < 8 else []
        assert len(bits) == (2 if feedback == "both" else 1)
        assert reward == np.mean(bits)


@pytest.mark.parametrize(
    ("target", "action", "info"),
    [
        ([], np.zeros(8), {"precision": 1, "recall": 1}),
        ([], PLAY, {"precision": 0, "recall": 1}),
        ([1], np.zeros(8), {"precision": 1, "recall": 0}),
    ],
)
def test_a_draw_from_an_empty_set_shows_nothing_and_pays_one(target, action, info):
    ((seen, reward, _, _, found),) = play(action, 1, target=target, feedback="both")
    assert (found, reward) == (info, sum(info.values()) / 2)
    assert (seen["recall_item"] == 8, seen["precision_item"] == 8) == (not target, not action.any())


def test_unavailable_items_are_ignored_and_drawn_targets_are_cut():
    steps = play(np.ones(8), 100, targets=[np.ones(8)], available=[1, 2], feedback="both")
    assert steps[0][4] == {"precision": 1, "recall": 1}
    assert {step[0][kind] for step in steps for kind in ("recall_item", "precision_item")} == {1, 2}


def test_noise_flips_memberships_once_at_reset():
    env = gym.make(SETS, n_items=20_000, target=range(10_000), noise=0.1)
    env.reset(seed=0)
    infos = [env.step(np.arange(20_000) < 10_000)[4] for _ in range(2)]
    assert infos[0] == infos[1] == pytest.approx({"precision": 0.9, "recall": 0.9}, abs=0.01)


def test_recall_draws_do_not_depend_on_the_play():
    one, other = (play(action, 300, target=range(4)) for action in (PLAY, np.zeros(8)))
    assert [step[0]["recall_item"] for step in one] == [step[0]["recall_item"] for step in other]


@pytest.mark.parametrize("kind", [bool, np.int8, np.uint8, np.int64, np.float32])
def test_any_dtype_of_zeros_and_ones_is_an_action(kind):
    strided = np.repeat(PLAY.astype(kind), 2)[::2]
    for action in (PLAY.astype(kind), strided, strided.tolist()):
        assert play(action, 1, target=range(4))[0][4] == {"precision": 0.4, "recall": 0.5}


@pytest.mark.parametrize(
    "target", [[1, 3], {3, 1}, np.array([1, 3]), [False, True, False, True], [0, 1, 0, 1]]
)
def test_a_target_is_indices_or_a_mask(target):
    env = gym.make(SETS, n_items=4, target=target)
    env.reset(seed=0)
    assert env.step([0, 1, 0, 1])[4] == {"precision": 1, "recall": 1}


def test_arguments_are_copied():
    target, available = np.array([True, False]), np.array([True, True])
    env = gym.make(SETS, n_items=np.int64(2), target=target, available=available)
    target[:], available[:] = True, False
    env.reset(seed=0)
    assert env.step([1, 1])[4] == {"precision": 0.5, "recall": 1}
