"""Whatever was stored with a release opens, whole.

Each folder in releases/ was recorded by that release, and is never rewritten.
"""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import release
from loans import loans
from setlearn_agents import Screener, compare, run_episode
from setlearn_agents.study import open_study
from setlearn_gym import APPLES, SETS, Table

pytestmark = pytest.mark.filterwarnings("ignore:stage 1 of APRIL")
RELEASES = sorted(Path(__file__).with_name("releases").iterdir())
every_release = pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
since_0_2 = pytest.mark.parametrize("folder", RELEASES[1:], ids=lambda folder: folder.name)
since_0_3 = pytest.mark.parametrize("folder", RELEASES[2:], ids=lambda folder: folder.name)
REPLACED = {
    "LeadGuard": ("BalancedGuard", "AlwaysZero()"),
    "ShortfallGuard": ("Handover", "Everything()"),
}


def corrected(folder, agent, delay):
    """Whether a later revision of the agent has corrected what that release played."""
    if folder.name >= "0.3":
        return False
    if agent == "adaptive-logistic":  # its exploration bonus had no bound
        return True
    return agent == "greedy" and bool(delay)  # its warm-up counted accepts, not labels


@every_release
def test_a_saved_model_plays_as_it_did(folder):
    models = json.loads((folder / "models.json").read_text())
    assert len(models) == 4
    for name, env_id, arguments, regret in models:
        runs = compare(env_id, [str(folder / name)], [1], **arguments).runs
        assert runs["regret"][0] == pytest.approx(regret), name


@every_release
def test_a_pickled_agent_finishes_its_episode_as_it_would_have(folder):
    paused = release.load(folder / "agents.npz")
    assert {env_id for _, env_id, *_ in paused} >= {SETS, APPLES}
    for name, env_id, arguments, actions, state, expected in paused:
        env = release.make_env(env_id, arguments)
        env.reset(seed=1)
        observation = [env.step(action)[0] for action in actions][-1]
        agent = pickle.loads(state)
        rewards = release.play(env, agent, observation, len(expected))[1]
        if not corrected(folder, name, arguments.get("delay")):
            assert rewards == expected.tolist(), (name, arguments, len(actions))
        agent.reset(agent.task, 0)


@every_release
def test_a_pickled_table_is_whole(folder):
    old = pickle.loads((folder / "table.pickle").read_bytes())
    new = Table.from_frame(release.FRAME, "y")
    assert (old.digest, old.describe()) == (new.digest, new.describe())
    assert np.array_equal(old.standardised(np.arange(60)), new.standardised(np.arange(60)))
    assert np.array_equal(old.encode(release.FRAME), new.encode(release.FRAME))
    assert compare(APPLES, ["optimistic-logistic"], 1, data=old).failures == 0


@since_0_2
def test_a_pickled_environment_and_its_agent_finish_as_they_would_have(folder):
    games = release.load(folder / "games.npz")
    assert len(games) > 30
    for name, game, regret in games:
        found = release.finish(game)
        if not corrected(folder, name, pickle.loads(game)[0].unwrapped.task.delay):
            assert found == pytest.approx(regret), name


@since_0_3
def test_a_pickled_guard_keeps_its_bound_and_finishes_as_it_would_have(folder):
    guards = release.load(folder / "guards.npz")
    assert len({kind for kind, *_ in guards}) == 5
    for kind, state, bound, regret in guards:
        if kind not in REPLACED:
            # That release's loss budget had a bound that failed 5% of the time.
            assert pickle.loads(state)[2].bound() == bound or kind == "LossBudget"
            assert release.finish_guarded(state) == pytest.approx(regret), kind


@pytest.mark.parametrize("kind", REPLACED)
def test_a_pickle_of_a_replaced_guard_is_the_new_guard_around_its_agent(kind):
    state = next(each[1] for each in release.load(RELEASES[2] / "guards.npz") if each[0] == kind)
    _, env, guarded, _ = pickle.loads(state)
    assert (type(guarded.guard).__name__, repr(guarded.agent)) == REPLACED[kind]
    assert guarded.bound() is None  # the new guard has not seen the first rounds
    assert release.finish_guarded(state) < 100
    assert run_episode(env, guarded, 0).regret < guarded.bound()


@since_0_2
def test_a_stored_study_opens_whole_and_has_nothing_left_to_run(folder, tmp_path):
    kept = Path(shutil.copytree(folder / "study", tmp_path / "study"))
    expected = pd.read_csv(kept / "runs.csv")[["agent", "regret", "seconds"]]
    for study in (open_study(kept), release.study(folder, kept, reuse=True)):
        pd.testing.assert_frame_equal(study.runs[expected.columns], expected)


@since_0_3
def test_a_stored_search_opens_with_its_finds(folder, tmp_path):
    kept = Path(shutil.copytree(folder / "search", tmp_path / "search"))
    columns = ["agent", "regret", "bound", "worst_case"]
    then = pd.read_csv(folder / "search.csv")
    pd.testing.assert_frame_equal(open_study(kept).summary[columns], then[columns])
    again = release.search(kept).summary  # the runs stand, and today's search replaces the old
    pd.testing.assert_frame_equal(again[columns[:3]], then[columns[:3]])
    assert again["worst_case"].between(then["worst_case_low"], then["worst_case_high"]).all()
    pd.testing.assert_frame_equal(again, release.search(tmp_path / "fresh").summary)


@since_0_3
def test_a_screener_keeps_its_corrections(folder, tmp_path):
    screener = Screener(shutil.copy(folder / "corrected.db", tmp_path))
    then = pd.read_csv(folder / "corrected.csv", dtype={"loan": str, "good": "boolean"})
    assert then["overridden"].sum() == 9
    now = screener.decisions().reset_index()
    pd.testing.assert_frame_equal(now[then.columns], then, check_dtype=False)
    assert len(screener.decide(loans(4000, 10))) == 10


@since_0_2
def test_a_screener_keeps_its_decisions_and_goes_on(folder, tmp_path):
    screener = Screener(shutil.copy(folder / "screener.db", tmp_path))
    then = pd.read_csv(folder / "decisions.csv")
    now = screener.decisions()
    assert now["accept"].tolist() == then["accept"].tolist()
    assert now["chance"].tolist() == pytest.approx(then["chance"].tolist())
    assert now["good"].count() == then["good"].count() == 20
    assert screener.record(loans(1000, 60)[then["accept"]]) == then["accept"].sum() - 20
    assert len(screener.decide(loans(2000, 10))) == 10
