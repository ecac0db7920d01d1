"""The learners that see the items' features, and what they share."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit
from scipy.stats import poisson

from setlearn_agents import Feedback, Occupancy, Pretrained, Reinforce, run_episode
from setlearn_agents.algorithms.sets import basis
from setlearn_agents.algorithms.sets.basis import Basis
from setlearn_agents.algorithms.sets.logistic import newton
from setlearn_agents.algorithms.sets.occupancy import misfit
from setlearn_agents.algorithms.sets.scores import Scores
from setlearn_gym import SETS, InputError, Table
from setlearn_gym.data.columns import Numbers


def task_of(**arguments):
    return gym.make(SETS, **arguments).unwrapped.task


def table_of(cells, labels):
    return Table(tuple(Numbers(str(i), column) for i, column in enumerate(cells.T)), labels)


def recall(item):
    return Feedback(item, None, False, 0.0, False)


def precision(item, label):
    return Feedback(None, item, label, float(label), False)


def test_the_basis_is_one_then_the_clipped_features_then_the_centred_bumps():
    cells = np.random.default_rng(0).standard_t(2, (60, 3))
    found = Basis(task_of(data=table_of(cells, cells[:, 0] > 0)), np.random.default_rng(0))
    x = ((cells - cells.mean(axis=0)) / cells.std(axis=0)).clip(-3, 3)
    distances = ((x[:, None] - found.centres) ** 2).sum(axis=2)
    bumps = np.exp(-distances / np.median(np.sort(distances)[:, 3]))
    parts = [np.ones((60, 1)), x, bumps - bumps.mean(axis=0)]
    expected = np.hstack([part / np.sqrt((part**2).sum() / 60) for part in parts])
    assert found.rows(np.arange(60)) == pytest.approx(expected, abs=1e-4)
    assert (found.linear.tolist(), found.bumps[:3].tolist()) == ([0, 1, 2, 3], [0, 4, 5])


def test_rows_that_are_not_kept_are_the_same_and_none_is_pickled(monkeypatch):
    whole, weights = Basis(task_of(n_items=500), np.random.default_rng(0)), np.arange(52) / 52
    expected = whole.rows(np.arange(500))
    monkeypatch.setattr(basis, "KEPT_CELLS", 52 * 130)
    monkeypatch.setattr(basis, "BLOCK_CELLS", 52 * 100)
    assert len(pickle.dumps(whole)) < expected.nbytes / 4
    part = pickle.loads(pickle.dumps(whole))
    assert part.times(weights) == pytest.approx(expected @ weights, abs=1e-4)
    assert part.rows(np.array([499, 3])) == pytest.approx(expected[[499, 3]], abs=1e-6)


@pytest.mark.parametrize("shape", [(30, 4), (4, 30)])
@pytest.mark.parametrize("start", [0, 20])
def test_newton_finds_the_ridge_fit_even_from_far_off(shape, start):
    rng = np.random.default_rng(0)
    rows, weights, labels = rng.normal(size=shape), rng.random(shape[0]), np.arange(shape[0]) % 2

    def loss(fit):
        logits = rows @ fit
        return weights @ (np.logaddexp(0, logits) - labels * logits) + 0.1 * fit @ fit

    found = newton(rows, labels, weights, 0.2, np.full(shape[1], float(start)), steps=12)
    assert found == pytest.approx(minimize(loss, np.zeros(shape[1])).x, abs=1e-3)


def test_occupancy_maximises_the_probability_of_the_draws():
    rng = np.random.default_rng(0)
    rows, kinds, weights = rng.normal(size=(4, 2)), np.array([1, 1, 0, -1]), np.array([1, 1, 1, 7])

    def log_chance(fit):
        """The two positives were drawn 2 and 3 times, and the unknown ones never."""
        p, tau = expit(rows @ fit[:2]), np.exp(fit[2])
        chances = [*p[:2] * poisson.pmf([2, 3], tau), 1 - p[2], 1 - p[3] * poisson.sf(0, tau)]
        return weights @ np.log(chances) - 0.25 * fit[0] ** 2 - 0.15 * fit[1] ** 2

    for fit in rng.normal(size=(3, 3)):
        value, gradient = misfit(fit, rows, kinds, weights, 5)
        assert -value - np.log(2 * 6) == pytest.approx(log_chance(fit))
        assert -gradient == pytest.approx(approx_fprime(fit, log_chance), abs=1e-4)


def test_reinforce_credits_the_drawn_item_alone():
    agent = Reinforce(rate=0)
    agent.reset(task_of(n_items=4), 0)
    # Each probability is 1/2. The baseline of a precision draw is 1/2, then (1/2 + 1) / 2.
    for feedback in (recall(0), precision(1, True), precision(2, False)):
        agent.play[:] = [False, True, True, True]
        agent.update(feedback)
    assert agent.offsets.tolist() == [25, 25, -37.5, 0]

    agent = Reinforce(item_rate=0)
    agent.reset(task_of(n_items=4), 0)
    agent.update(recall(3))
    assert agent.weights == pytest.approx(4 * 0.25 * agent.basis.rows(np.array([3]))[0])


def test_the_memory_changes_in_every_round_and_the_counts_are_of_new_items():
    scores = Scores(task_of(n_items=5, available=range(4)), np.random.default_rng(0))
    assert scores.choose(np.array([1.0, 1, 0, 0])).tolist() == [1, 1, 1, 1, 0]
    for feedback in (recall(0), precision(1, False), recall(0), precision(0, True), recall(0)):
        scores.note(feedback)
    assert scores.play.tolist() == [1, 0, 1, 1, 0]
    # K/n; (E/n + 1/2) / (C + 1) with E = C = 2; precision 0 of 1; recall 1 of 1; all unknown in.
    shares = (scores.observe()[1:6] + 1) / 2
    assert shares == pytest.approx([1 / 4, 1 / 3, 1 / 3, 2 / 3, 1])
    assert scores.choose(np.array([-1.0, 1, 0, 0])).tolist() == [1, 0, 0, 0, 0]
    assert (scores.observe()[3] + 1) / 2 == pytest.approx(1 / 2.7)


@pytest.mark.parametrize(("agent", "most"), [(Reinforce, -20), (Occupancy, -40), (Pretrained, -40)])
def test_a_disc_is_learnt_better_than_any_stump_can_play_it(agent, most):
    cells = np.random.default_rng(0).normal(size=(3000, 2))
    env = gym.make(SETS, data=table_of(cells, (cells**2).sum(axis=1) < 0.7), horizon=500)
    assert run_episode(env, agent(), 0).regret < most


@pytest.mark.parametrize("agent", [Reinforce, Occupancy, Pretrained])
def test_a_table_of_equal_rows_is_no_trouble(agent):
    env = gym.make(SETS, data=table_of(np.ones((8, 2)), np.arange(8) < 2), horizon=300)
    assert run_episode(env, agent(), 0).regret < 0  # memory alone beats playing every row


def test_a_fixed_action_is_played_throughout_and_counts_as_untrained():
    env, agent = gym.make(SETS, n_items=10, target=[2, 3]), Pretrained(action=(1, 0, 0, 0))
    assert run_episode(env, agent, 0).regret == pytest.approx(200 * 0.4)  # as `everything`
    assert not hasattr(agent, "training_steps")


def test_bad_weights_or_actions_are_named(tmp_path):
    np.savez(tmp_path / "shape.npz", np.zeros((3, 11)), steps=1)
    np.savez(tmp_path / "nan.npz", np.full((4, 11), np.nan), steps=1)
    np.savez(tmp_path / "code.npz", np.array([print]), steps=1)
    np.savez(tmp_path / "other.npz", x=np.zeros(3))
    (tmp_path / "text.npz").write_text("weights")
    for name in ("shape", "nan", "code", "other", "text", "missing"):
        with pytest.raises(InputError, match=f"cannot read .*{name}.npz"):
            Pretrained(tmp_path / f"{name}.npz")
    with pytest.raises(InputError, match="action must be 4 numbers"):
        Pretrained(action=(1, 2))
    with pytest.raises(InputError, match="not both"):
        Pretrained(b"", (0, 0, 0, 0))
