import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from river import forest, linear_model, naive_bayes
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from setlearn_agents import Greedy, compare, make_agent, run_episode
from setlearn_gym import APPLES, InputError, Table

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
MODELS = {
    "ours": None,
    "scikit-learn": LogisticRegression(),
    "its class": LogisticRegression,
    "by name": "sklearn.linear_model:LogisticRegression",
    "an unseeded pipeline": make_pipeline(StandardScaler(), RandomForestClassifier(10)),
    "river": linear_model.LogisticRegression(),
    "river, silent at first": naive_bayes.GaussianNB(),
    "river, unseeded": forest.ARFClassifier(3),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_real_classifier_beats_the_constants_and_repeats_itself(name):
    env = gym.make(APPLES, data="breast-cancer", horizon=300)
    agent = make_agent("greedy", model=MODELS[name])
    first, second = (run_episode(env, agent, 0) for _ in range(2))
    assert first.mistakes < 65  # always-1 makes about 112
    assert first.traces["accepted"][:50].all()
    assert np.array_equal(first.regret_curve, second.regret_curve)
    assert not hasattr(agent.model, "classes_")


class Fixed:
    """It says 0.75, and notes how many rows each fit had."""

    fits = []  # noqa: RUF012

    def fit(self, rows, labels):
        self.fits.append(len(rows))

    def predict_proba(self, rows):
        return np.tile([0.25, 0.75], (len(rows), 1))


@pytest.mark.parametrize(("delay", "vetoes"), [(0, 0), (3, 0), (60, 0), (0, 45)])
def test_the_first_fit_has_all_the_labels_of_the_warm_up(delay, vetoes):
    env = gym.make(APPLES, data="breast-cancer", horizon=200, delay=delay)
    vetoed = gym.wrappers.TransformAction(env, lambda a: a * (env.unwrapped.round >= vetoes), None)
    Fixed.fits.clear()
    episode = run_episode(vetoed, Greedy(Fixed(), warm_up=50), 0)
    assert Fixed.fits[0] == 50
    assert episode.traces["accepted"][vetoes : vetoes + 50 + delay].all()


FRAME = pd.DataFrame({"x": np.arange(16) % 5, "y": np.arange(16) % 2})
TABLE = Table.from_frame(FRAME, "y")


def test_it_refits_when_the_labels_have_grown_by_a_quarter(monkeypatch):
    monkeypatch.setattr(Fixed, "fits", [])
    run_episode(gym.make(APPLES, data=TABLE, order="file"), Greedy(Fixed(), warm_up=4), 0)
    assert Fixed.fits == [4, 5, 7, 9, 12, 15]


def test_with_a_history_it_starts_at_once_and_accepts_where_the_rows_own_costs_pay():
    costs = ([2.9, 3.1] * 8, 1)
    env = gym.make(APPLES, data=TABLE, order="file", history=FRAME, costs=costs)
    assert run_episode(env, Greedy(Fixed()), 0).traces["accepted"].tolist() == [1, 0] * 8


def test_a_model_that_has_learnt_is_refused():
    stepwise = linear_model.LogisticRegression()
    stepwise.learn_one({"x": 1.0}, True)
    for model in (LogisticRegression().fit([[0], [1]], [0, 1]), stepwise):
        with pytest.raises(InputError, match=r"already learnt.* history="):
            run_episode(gym.make(APPLES, data=TABLE), Greedy(model), 0)


def test_a_classifier_stands_for_greedy_in_a_study_and_on_the_command_line(setlearn):
    named = "sklearn.linear_model:LogisticRegression"
    wanted = run_episode(gym.make(APPLES, data="breast-cancer"), Greedy(named), 0).regret
    runs = compare(APPLES, [LogisticRegression()], 1, data="breast-cancer").runs
    assert (runs["agent"][0], runs["regret"][0]) == ("greedy", wanted)
    done = setlearn("compare", APPLES, "--data", "breast-cancer", "--agents", named, "--seeds", 1)
    assert (done.returncode, pd.read_csv("results/runs.csv")["regret"][0]) == (0, wanted)


@pytest.mark.parametrize("model", [StandardScaler(), 5, "os:getcwd"])
def test_what_is_no_classifier_is_named(model):
    with pytest.raises(
        InputError, match=r"model must be a classifier with .* fit and predict_proba"
    ):
        Greedy(model)
