from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from scipy import stats

from setlearn_gym import APPLES, SETS, InputError
from setlearn_gym.envs.sets.draws import sets_of
from setlearn_gym.wrappers import FeedbackHistory, RecordRegret, vector

modes = pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])


def pair(env_id, mode, copies=3, history=False, **arguments):
    """A native vector environment, and Gymnasium's loop over single ones, both with regret."""
    native = vector.RecordRegret(gym.make_vec(env_id, copies, autoreset_mode=mode, **arguments))
    wrappers = [RecordRegret, *[FeedbackHistory] * history]
    looped = gym.make_vec(env_id, copies, "sync", {"autoreset_mode": mode}, wrappers, **arguments)
    return vector.FeedbackHistory(native) if history else native, looped


def plain(value):
    """Nested lists, in which an int and a NumPy integer are equal."""
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, tuple | list) or np.ndim(value):
        return [plain(part) for part in value]
    return round(float(value), 6)


def run(env, steps, seed=0):
    env.action_space.seed(1)
    return [env.reset(seed=seed), *(env.step(env.action_space.sample()) for _ in range(steps))]


@modes
@pytest.mark.parametrize("history", [False, True])
@pytest.mark.parametrize(
    "arguments",
    [
        {"n_items": 4, "stream": ([0, 3, 1, 3, 2], [1, 1, 0, 0, 1]), "costs": (2, 3)},
        {"n_items": 4, "stream": ([2], [1]), "feedback": "full"},
        {"data": "phishing", "order": "file", "horizon": 5},
    ],
)
def test_on_a_fixed_stream_every_step_equals_the_single_environments(mode, history, arguments):
    native, looped = pair(APPLES, mode, history=history, **arguments)
    assert (native.observation_space, native.action_space) == (
        looped.observation_space,
        looped.action_space,
    )
    ours = run(native, 13)
    assert plain(ours) == plain(run(looped, 13))
    assert all(native.observation_space.contains(step[0]) for step in ours)


@modes
@pytest.mark.parametrize("n_items", [1, 5, 16, 32, 33, 64, 130])
@pytest.mark.parametrize("hypotheses", ["intervals", "powerset"])
def test_set_regret_for_given_actions_equals_the_single_environments(mode, n_items, hypotheses):
    arguments = {
        "target": range(0, n_items, 3),
        "available": {*range(0, n_items, 3), *range(n_items // 2)},
    }
    native, looped = pair(
        SETS, mode, hypotheses=hypotheses, n_items=n_items, horizon=4, **arguments
    )
    for ours, theirs in zip(run(native, 11)[1:], run(looped, 11)[1:], strict=True):
        for step in (ours, theirs):
            step[4].pop("final_obs", None)
        assert plain(ours[2:]) == plain(theirs[2:])
        assert native.observation_space.contains(ours[0])


@pytest.mark.parametrize("feedback", ["random", "both", "recall"])
@pytest.mark.parametrize("action", [[1, 1, 0], [0, 0, 0]])
def test_set_feedback_has_the_single_environments_distribution(feedback, action):
    arguments = {"hypotheses": "thresholds", "n_items": 3, "horizon": 1, "noise": 0.1}
    counts = []
    for mode, copies in (("vector_entry_point", 500), ("sync", 50)):
        env, seen = gym.make_vec(SETS, copies, mode, feedback=feedback, **arguments), Counter()
        env.reset(seed=0)
        for _ in range(40):
            observations, rewards, *_ = env.step(np.tile(action, (copies, 1)))
            seen.update(
                zip(*(observations[key] for key in sorted(observations)), rewards, strict=True)
            )
            env.reset()
        counts.append(seen)
    assert set(counts[0]) == set(counts[1])
    assert stats.chi2_contingency([[c[key] for key in counts[0]] for c in counts]).pvalue > 1e-3


@pytest.mark.parametrize("n_items", [1, 9, 16, 17, 32, 40, 64, 65])
def test_each_roll_draws_the_item_of_its_rank(n_items):
    rng = np.random.default_rng(0)
    ours, others = rng.random((2, 300, n_items)) < np.linspace(0, 1, 300)[:, None]
    rolls = np.append(rng.random(299), np.nextafter(1, 0))
    items, held = sets_of(ours).draw(rolls, sets_of(others))
    for mask, other, roll, item, bit in zip(ours, others, rolls, items, held, strict=True):
        expected = [*np.flatnonzero(mask), n_items][int(roll * mask.sum())]
        assert (item, bit) == (expected, [*other, True][expected])


@pytest.mark.parametrize("n_items", [20, 64])
def test_the_item_drawn_does_not_depend_on_the_coin(n_items):
    target, played = np.arange(n_items) % 3 == 0, np.arange(n_items) % 4 == 1
    env = gym.make_vec(SETS, 50_000, n_items=n_items, target=target, recall_weight=0.3)
    env.reset(seed=0)
    shown = env.step(np.tile(played, (50_000, 1)))[0]
    seen = [np.bincount(shown[kind])[:-1] for kind in ("recall_item", "precision_item")]
    counts = np.concatenate([seen[0][target], seen[1][played]])
    chances = [w / mask.sum() for w, mask in ((0.3, target), (0.7, played)) for _ in mask[mask]]
    assert stats.chisquare(counts, 50_000 * np.array(chances)).pvalue > 1e-3


def test_apples_have_the_closed_form_distribution():
    env = gym.make_vec(APPLES, 20_000, n_items=4, noise=0.1)
    items = env.reset(seed=0)[0]["item"]
    labels = env.step(np.ones(20_000, int))[4]["label"]
    for item in range(4):  # item x is in x + 1 of the 5 thresholds
        assert (items == item).mean() == pytest.approx(0.25, abs=0.01)
        assert labels[items == item].mean() == pytest.approx(0.1 + 0.8 * (item + 1) / 5, abs=0.02)


@pytest.mark.parametrize("env_id", [SETS, APPLES])
def test_each_block_of_many_sub_environments_gets_its_own_comparators(env_id):
    env = vector.RecordRegret(gym.make_vec(env_id, 700, hypotheses="intervals", horizon=600))
    env.reset(seed=0)
    truth = env.unwrapped.truth
    assert np.array_equal(env.best_hypothesis, getattr(truth, "targets", truth))


def test_each_sub_environment_shuffles_a_table_in_its_own_way():
    env = gym.make_vec(APPLES, 2, data="breast-cancer")
    orders = np.array([step[0]["item"] for step in run(env, 568)]).T
    assert (np.sort(orders) == np.arange(569)).all()
    assert (orders[0] != orders[1]).any()


@modes
@pytest.mark.parametrize("env_id", [SETS, APPLES])
def test_equal_seeds_give_equal_runs(mode, env_id):
    first, again, other = (
        plain(run(pair(env_id, mode, horizon=4)[0], 10, seed)) for seed in (7, 7, 8)
    )
    assert first == again != other


@modes
def test_no_step_is_lost_or_counted_twice_at_a_reset(mode):
    env, _ = pair(APPLES, mode, target=range(32), horizon=5)
    env.reset(seed=0)
    for _ in range(18 if mode is AutoresetMode.NEXT_STEP else 15):
        env.step(np.zeros(3, int))
    assert [episode.regret_curve.tolist() for episode in env.episodes] == [[1, 2, 3, 4, 5]] * 9
    assert {(episode.false_negatives, episode.false_positives) for episode in env.episodes} == {
        (5, 0)
    }


@pytest.mark.parametrize("env_id", [SETS, APPLES])
def test_each_sub_environment_is_rendered(env_id):
    env = gym.make_vec(env_id, 2, target=[0], n_items=2, render_mode="ansi")
    run(env, 3)
    assert [frame.splitlines()[1] for frame in env.render()] == ["target #."] * 2


def test_a_list_of_seeds_is_one_seed():
    env = gym.make_vec(APPLES, 2)
    assert data_equivalence(env.reset(seed=[1, 2]), env.reset(seed=[1, 2]))


def test_what_a_vector_environment_cannot_do_is_named():
    with pytest.raises(InputError, match="autoreset_mode must be one of NextStep, SameStep"):
        gym.make_vec(SETS, 2, autoreset_mode=AutoresetMode.DISABLED)
    env = gym.make_vec(APPLES, 3000)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(np.zeros(3000))
    with pytest.raises(InputError, match="reset together"):
        env.reset(options={"reset_mask": np.arange(3000) > 0})
    env.reset(seed=0)
    with pytest.raises(InputError, match=r"actions\[2999\] must be 0 or 1, not -1"):
        env.step(-(np.arange(3000) == 2999).astype(np.int8))
    with pytest.raises(InputError, match=r"setlearn_gym\.wrappers\.vector"):
        RecordRegret(env)
