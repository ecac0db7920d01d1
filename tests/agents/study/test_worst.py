"""Studies that search for each agent's worst case."""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from matplotlib.figure import Figure

import own_agents
from cases import small_table
from setlearn_agents import (
    EXP4AT,
    AlwaysZero,
    AppleAgent,
    Bayes,
    Guarded,
    LineUp,
    SearchSpace,
    compare,
)
from setlearn_agents.core.search_space import panel
from setlearn_agents.study import open_study, read_study_file, run_study, worst, worst_steps
from setlearn_agents.study.report.paper import regret_pdf
from setlearn_agents.study.report.worst_page import _panel
from setlearn_agents.study.store.finds import WorstRow
from setlearn_gym import APPLES, GRAPHS, SETS, InputError, make_class
from setlearn_gym.envs import AppleTastingEnv

SMALL = {"n_items": 4, "horizon": 12, "worst_episodes": 60}
FOUND = ["worst_case", "worst_case_low", "worst_case_high"]
MODEL = Path(__file__).parents[2] / f"releases/0.2/itemwise-{APPLES}.zip"


def found(study):
    return study.summary.set_index("agent")["worst_case"]


def test_the_summary_and_the_report_set_the_worst_case_beside_the_mean(tmp_path):
    agents = {"greedy <b>": "version-space", "shy": "always-0"}
    study = compare(APPLES, agents, 3, out=tmp_path, worst="realizable", guard=True, **SMALL)
    # Thresholds on 4 items: AL_1 and the minimax value at T = 12 are both 4.
    assert found(study).to_dict() == {
        **dict.fromkeys(["greedy <b>", "guarded greedy <b>"], 4),
        **dict.fromkeys(["shy", "always-1"], 12),
    }
    assert study.summary["worst"].max() <= 12
    page = (tmp_path / "report.html").read_text()
    assert "Instance 1, found against greedy &lt;b&gt;" in page
    assert "No deterministic agent can guarantee less than 4.00" in page
    assert page.count("<img") == 2 + len(study.worst[APPLES].finds)
    assert all("lower bound" in text for text in (page, str(study), study.to_latex()))
    assert open_study(tmp_path).summary.equals(study.summary)
    assert not {*FOUND} & {*compare(APPLES, agents, 1, out=tmp_path, horizon=5).summary}
    assert not open_study(tmp_path).worst


def test_an_instance_is_drawn_with_fractions_on_an_axis_only_if_its_values_have_them():
    def ticks(heights):
        axes = Figure().add_subplot()
        _panel(axes, panel("round", "item", {"discarded": [[1, 2, 3], heights]}, joined=False))
        low, high = axes.get_ylim()
        return [tick for tick in axes.get_yticks() if low <= tick <= high]

    assert ticks([0, 0, 0]) == [0]
    assert len(ticks([0, 0.1, 0.2])) >= 3


class Particular(AppleAgent):
    """It is right on a stream of zeros, unless the items come as 0, 1, 2, 3, 0, 1, ..."""

    def start(self):
        self.seen = []

    def decide(self, item):
        self.seen.append(item)
        return len(self.seen) > 4 and self.seen[:4] == [0, 1, 2, 3]


def test_an_agent_meets_the_finds_of_the_others(monkeypatch):
    def chosen(self):
        blocks = [{"low": 0, "high": 3, "kind": "", "flip": 0, "by": "", "rounds": 12}]
        order = "cycling up" if self.job.agent.name == "always-1" else "cycling down"
        instance = {"target": ["listed", 0], "seed": 0, "blocks": [blocks[0] | {"order": order}]}
        return {"instance": instance, "panels": [], "raised": ""}

    monkeypatch.setattr(worst_steps._Steps, "search", chosen)
    study = compare(APPLES, [Particular], 1, worst="realizable", target=[], **SMALL)
    row = study.worst[APPLES].rows["Particular"]
    assert (row.means, row.place, row.regret) == ([0, 8], 1, 8)


def test_an_agent_that_raises_on_a_find_gets_no_figure_and_keeps_its_mean(setlearn):
    done = setlearn(
        *("compare", APPLES, "--agents", "bayes,version-space", "--n-items", 4, "--horizon", 12),
        *("--worst", "any", "--worst-episodes", 80, "--seeds", 2),
    )
    assert (done.returncode, "bayes has no worst case, since it raised" in done.stdout) == (0, True)
    assert "The bound of version-space does not cover the worst instance found" in done.stdout
    summary = open_study("results").summary.set_index("agent")
    assert summary.loc["bayes", FOUND].isna().all()
    assert summary.loc["bayes", "regret"] >= 0
    assert summary.loc["version-space", "worst_case"] > 4


def test_a_bound_that_a_find_breaks_is_flagged():
    class Boastful(AlwaysZero):
        def bound(self):
            return 11.5

    study = compare(APPLES, [Boastful], [3], worst="realizable", **SMALL)
    assert "The worst found for Boastful is significantly above its bound, 11.5" in str(study)


def test_workers_find_the_same_and_a_resumed_study_repeats_only_what_it_lacks(
    tmp_path, monkeypatch
):
    def study(agents, **more):
        return compare(APPLES, agents, 2, out=tmp_path, worst="any", **SMALL | more)

    first = study(["exp4at", own_agents.Slow(0)], jobs=2)
    pieces = sorted(tmp_path.glob("finds/*"))
    pieces[0].write_text("{")
    done, real = [], worst_steps._Steps
    monkeypatch.setattr(worst_steps, "_Steps", lambda job: done.append(job.agent.name) or real(job))
    for more, work in (({"reuse": True}, 1), ({}, 2), ({"fresh": True}, 8)):
        done.clear()
        assert study(["exp4at", own_agents.Slow(0)], **more).summary.equals(first.summary)
        assert len(done) == work
    done.clear()
    study(["exp4at", "patient"])
    assert (done[0], done.count("patient")) == ("patient", 2)


def test_online_learners_and_saved_models_take_part():
    agents = {"online": "a2c", "saved": str(MODEL)}
    study = compare(
        APPLES, agents, 1, worst="realizable", guard=True, **SMALL | {"worst_episodes": 4}
    )
    assert found(study).notna().all()
    assert found(study)["guarded saved"] <= 4
    assert "guarded online" not in found(study)
    assert "online gets no guard, since Stable-Baselines3 runs its own loop" in study.remarks


@pytest.mark.parametrize(
    ("env_id", "agents", "arguments"),
    [
        (
            APPLES,
            {'a\n"b': Guarded(EXP4AT(0.1), True), "c": Bayes(), "mine": own_agents.Slow(0)},
            {"hypotheses": np.eye(3, dtype=int), "horizon": 9},
        ),
        (APPLES, ["greedy"], {"data": small_table(30), "costs": (np.arange(1, 31), 2)}),
        (SETS, ["census"], {"data": small_table(30), "horizon": 9}),
        (
            SETS,
            ["census"],
            {"hypotheses": make_class("sparse:2", 9), "wrappers": ["OrderEnforcing"]},
        ),
    ],
)
def test_the_study_file_of_the_finds_runs_them_again(env_id, agents, arguments, tmp_path):
    first = compare(
        env_id, agents, 1, out=tmp_path, worst="realizable", worst_episodes=9, **arguments
    )
    text = (tmp_path / "worst.toml").read_text()
    assert "read back" not in text
    assert ("# mine is not built in" in text) == ("mine" in agents)
    seeds = np.random.default_rng(1).integers(2**31, size=6).tolist()  # those that chose the worst
    again = run_study(read_study_file(tmp_path / "worst.toml", seeds=seeds)).summary
    for agent, row in first.worst[env_id].rows.items():
        means = again[again["agent"] == agent]["regret"].tolist()
        assert means == ([] if agent == "mine" else pytest.approx(row.means))


def test_a_study_file_asks_for_it_at_the_top_or_for_one_environment(tmp_path):
    table = f'[[environments]]\nid = "{APPLES}"\nn_items = 4\nhorizon = 12\n'
    (tmp_path / "s.toml").write_text(
        'seeds = 1\nworst = "realizable"\nworst_episodes = 150\n'
        'agents = [{name = "guarded", label = "safe", agent = "always-0", realizable = true}]\n'
        f'{table}name = "clean"\n{table}name = "dirty"\nworst = "any"\n'
    )
    clean, dirty = found(run_study(read_study_file(tmp_path / "s.toml")))
    assert clean == 4 < dirty


class GoodFirst(SearchSpace):
    def battery(self, rng):
        return [{"good": 1}]

    def mutate(self, instance, rng):
        return {"good": int(rng.integers(5))}

    def changes(self, instance):
        labels = [int(now < instance["good"]) for now in range(6)]
        return {"stream": (labels, labels)}


class OwnApples(AppleTastingEnv):
    def __init__(self, worst=0, horizon=4, **arguments):
        super().__init__(horizon=horizon + worst, **arguments)


def test_an_environment_with_an_argument_called_worst_still_gets_it(monkeypatch):
    monkeypatch.setitem(gym.registry, "Own-v0", gym.envs.registration.EnvSpec("Own-v0", OwnApples))
    study = compare("Own-v0", ["exp4at"], 1, worst=3)
    assert ("T = 7" in str(study), study.worst) == (True, {})


def test_a_line_up_gives_a_problem_its_own_search(monkeypatch):
    monkeypatch.setattr(
        "setlearn_gym.AppleTask.line_up", LineUp(instances=GoodFirst), raising=False
    )
    study = compare(APPLES, ["always-0"], 1, horizon=6, worst="any", worst_episodes=30)
    assert found(study)["always-0"] == 4
    assert study.worst[APPLES].finds[0].words.startswith("stream=([1, 1, 1, 1, 0, 0]")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((GRAPHS, "--worst", "any"), "FeedbackGraph-v0 has no search for its worst case"),
        ((APPLES, "--worst", "all"), "worst must be one of realizable, any"),
        ((APPLES, "--worst-episodes", 5), "give worst too"),
        ((APPLES, "--guard", "--costs", "2,1"), "unequal costs"),
        ((APPLES, "--guard", "--delay", 2), "cannot play with a delay"),
        ((APPLES, "--agents", "guarded"), "guarded needs the parameter agent"),
    ],
)
def test_what_cannot_be_done_gets_one_line_before_any_run(words, cause, setlearn):
    done = setlearn("compare", *words)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert cause in done.stderr
    assert not Path("results/runs").exists()


def test_a_users_file_is_neither_replaced_nor_removed_and_damage_is_named(tmp_path):
    (mine := tmp_path / "worst.json").write_text("[]")
    compare(APPLES, ["always-0"], 1, out=tmp_path)
    with pytest.raises(InputError, match=r"worst\.json was not written by this command"):
        compare(APPLES, ["always-0"], 1, out=tmp_path, worst="any", **SMALL)
    assert json.loads(mine.read_text()) == []
    mine.unlink()
    compare(APPLES, ["always-0"], 1, out=tmp_path, worst="any", **SMALL)
    mine.write_text(mine.read_text()[:60])
    assert "worst.json is damaged" in str(open_study(tmp_path))


def test_a_sweep_has_the_slopes_of_the_worst_found(tmp_path):
    """On singletons `version-space` errs once on each item, and a fair coin in half the rounds."""
    game = {"hypotheses": "singletons", "n_items": 17, "sweep": {"horizon": [4, 16]}}
    agents = ["version-space", "random"]
    study = compare(APPLES, agents, 2, out=tmp_path, worst="realizable", worst_episodes=60, **game)
    slopes = study.slopes.set_index("agent").filter(like="worst_case_slope")
    assert slopes.loc["version-space"].tolist() == pytest.approx([1, 1, 1])
    slope, low, high = slopes.loc["random"]
    assert low < slope == pytest.approx(1)
    assert high - slope == pytest.approx(slope - low)
    assert open_study(tmp_path).slopes.equals(study.slopes)
    assert "The worst found against horizon" in (tmp_path / "report.html").read_text()
    pdf = regret_pdf(study.sections)
    assert b"/Count 4" in pdf  # two horizons, the mean and the worst
    assert pdf.rstrip().endswith(b"%%EOF")
    assert "worst_case_slope" not in compare(APPLES, agents, 2, **game).slopes


@pytest.mark.parametrize(
    ("regrets", "within", "expected"),
    [((1, 2, 3), np.nan, 4.3027 / 3**0.5), ((2, 2), 0.5, 0.5), ((2, 2), np.nan, np.nan)],
)
def test_trainings_that_differ_give_their_worst_case_an_interval(regrets, within, expected):
    """Student's quantile with two degrees of freedom is 4.3027."""
    rows = [WorstRow.of([0], 0, (each, each - within, each + within), None) for each in regrets]
    assert worst._mean_of(rows).estimate == pytest.approx((2, expected), abs=1e-3, nan_ok=True)
