import json

import gymnasium as gym
import numpy as np
import pytest

from cases import OracleOnly, small_table
from setlearn_agents import AgentWrapper, AlwaysZero, AppleAgent, Random, make_agent, run_episode
from setlearn_agents.algorithms.apples.rankings import Rankings
from setlearn_agents.algorithms.sets.instances import Targets
from setlearn_agents.algorithms.target_search import Recipes
from setlearn_agents.core.search_space import SearchSpace
from setlearn_agents.instances import find_worst, worst_case
from setlearn_agents.instances.find import space_of
from setlearn_agents.instances.search import search
from setlearn_agents.instances.trials import Trials
from setlearn_gym import APPLES, GRAPHS, SETS, InputError, make_class
from setlearn_gym.dimensions.trees import TreeSearch

TABLE = small_table(40)
GAMES = [
    (APPLES, {}),
    (APPLES, {"n_items": 1, "horizon": 1}),
    (APPLES, {"hypotheses": "powerset", "n_items": 80, "horizon": 9, "delay": 2}),
    (APPLES, {"n_items": 5, "horizon": 9, "target": [3, 4]}),
    (APPLES, {"n_items": 2, "horizon": 9, "targets": [[0, 1], [1, 1]], "noise": 0}),
    (APPLES, {"n_items": 3, "horizon": 9, "weights": [1, 2, 3]}),
    (APPLES, {"hypotheses": np.eye(5, dtype=int)[:, [3, 1, 4, 0, 2]].cumsum(0), "horizon": 9}),
    (APPLES, {"hypotheses": "intervals", "n_items": 6, "horizon": 9}),
    (APPLES, {"stream": ([0, 1], [0, 1])}),
    (APPLES, {"data": TABLE, "horizon": 30}),
    (APPLES, {"data": TABLE, "order": "file"}),
    (SETS, {"horizon": 9}),
    (SETS, {"n_items": 1, "horizon": 1}),
    (SETS, {"n_items": 9, "horizon": 9, "target": [2, 3]}),
    (SETS, {"n_items": 9, "horizon": 9, "available": [0, 2, 3], "noise": 0}),
    (SETS, {"hypotheses": OracleOnly(np.eye(4, dtype=bool)), "horizon": 9, "target": [1]}),
    (SETS, {"data": TABLE, "horizon": 9}),
]


@pytest.mark.parametrize("realizable", [True, False])
@pytest.mark.parametrize(("env_id", "given"), GAMES)
def test_every_instance_keeps_the_task_and_what_the_caller_fixed(env_id, given, realizable):
    base, rng = gym.make(env_id, **given).unwrapped, np.random.default_rng(0)
    space = space_of(base, given, realizable)
    instance = space.battery(rng)[-1]
    for _ in range(40):
        instance = space.mutate(json.loads(json.dumps(instance)), rng)
        env = gym.make(env_id, **space.arguments(instance))
        episode, inner = run_episode(env, Random(), 0), env.unwrapped
        assert repr(inner.task.hypotheses) == repr(base.task.hypotheses)
        assert (inner.task.horizon, inner.task.delay) == (base.task.horizon, base.task.delay)
        assert space.describe(instance).endswith(".")
        if env_id == APPLES and "data" in given:
            assert inner.game.table.labels.sum() == TABLE.labels.sum()
        elif realizable:
            assert inner.game.realizable(episode.best_score)
        if "available" in given:
            assert np.array_equal(inner.task.available, base.task.available)
        if (realizable or "noise" in given) and (
            targets := given.get("targets", given.get("target"))
        ):
            if env_id == SETS:
                assert np.flatnonzero(inner.target).tolist() == targets
            else:
                assert (base.game.targets[:, inner.items] == inner.labels).all(axis=1).any()


def test_a_table_in_another_order_keeps_each_row_whole():
    costs = (np.arange(1.0, 41), 2)
    found = find_worst(APPLES, "greedy", episodes=12, data=TABLE, costs=costs)
    table, rows = found.arguments["data"], found.arguments["costs"][0].astype(int) - 1
    assert sorted(rows) == list(range(40)) != rows.tolist()
    assert np.array_equal(table.features, TABLE.features[rows])
    assert np.array_equal(table.labels, TABLE.labels[rows])


def test_it_reaches_the_exact_worst_case_of_tiny_games():
    rng, reached = np.random.default_rng(7), []
    for name in ("patient", "version-space", "bayes", "patient", "bayes") * 2:
        rows, horizon = rng.random((4, 3)) < 0.5, int(rng.integers(3, 7))
        found = find_worst(APPLES, name, episodes=400, hypotheses=rows, horizon=horizon)
        exact = worst_case(make_agent(name), rows, horizon).mistakes
        assert found.low == found.regret == found.high <= exact
        reached.append(found.regret == exact)
    assert sum(reached) >= 9


def test_a_find_is_an_instance_that_anyone_can_replay_and_a_seed_repeats_it():
    found, again = (find_worst(APPLES, "bayes", n_items=16, horizon=50) for _ in range(2))
    assert run_episode(gym.make(APPLES, **found.arguments), make_agent("bayes")).regret == 50
    assert (found.regret, found.description) == (50, again.description)


def test_a_few_strays_defeat_min_consistent():
    found = find_worst(
        SETS, "min-consistent", realizable=False, episodes=100, n_items=200, horizon=300
    )
    assert found.low > 0.3 * 300


def test_a_description_says_when_nothing_of_the_target_is_available():
    space = Targets(gym.make(SETS, n_items=20).unwrapped.game, {}, realizable=True)
    empty = set()
    for instance in space.battery(np.random.default_rng(0)):
        for share in (1, 0.1):
            changed = instance | {"available": share}
            lost = len(space.changes(instance | {"available": 1})["target"]) > 0
            lost &= len(space.changes(changed)["target"]) == 0
            assert ("makes it empty" in space.describe(changed)) == lost
            empty.add(lost)
    assert empty == {True, False}


class Tosser(AppleAgent):
    def decide(self, item):
        return self.rng.random() < 0.5


def test_luck_in_the_search_is_not_reported():
    """On every realizable stream a fair coin has an expected regret of T / 2."""
    finds = [
        find_worst(APPLES, Tosser(), episodes=50, seed=seed, n_items=2, horizon=16)
        for seed in range(40)
    ]
    assert sum(found.low <= 8 <= found.high for found in finds) >= 35
    assert np.mean([found.regret for found in finds]) == pytest.approx(8, abs=0.25)


class Quarter(AppleAgent):
    def accept_probability(self, item):
        return 0.25


@pytest.mark.parametrize("delay", [0, 2])
def test_a_stated_probability_is_scored_by_its_expected_loss(delay):
    """A good item costs 3/4 × 5, and a bad one 1/4 × 7."""
    found = find_worst(APPLES, Quarter(), episodes=99, horizon=8, costs=(7, 5), delay=delay)
    assert found.low < found.regret == pytest.approx(8 * 3.75)


class Contrary(AgentWrapper):
    def act(self, observation):
        return 1 - super().act(observation)


def test_a_coin_that_is_overruled_leaves_the_mean_as_it_is():
    game = {"n_items": 1, "stream": ([0] * 8, [1] * 8)}
    env = gym.wrappers.TransformAction(gym.make(APPLES, **game), lambda action: 1 - action, None)
    trials = Trials(space_of(env, game, True), lambda given: env, Quarter())
    expected = [trials.regrets(env, seed).expected for seed in range(400)]
    assert np.mean(expected) == pytest.approx(2, abs=0.35)
    trials.agent = Contrary(Quarter())
    assert len(set(trials.regrets(gym.make(APPLES, **game), 0))) == 1


def shuffled(name, n_items):
    rng = np.random.default_rng(0)
    return rng.permutation(rng.permutation(make_class(name, n_items).matrix()), axis=1)


@pytest.mark.parametrize(("name", "n_items"), [("thresholds", 32), ("intervals", 14)])
def test_the_search_needs_no_help_from_the_numbers(name, n_items):
    """With an empty target, `version-space` can be made to accept each item once."""
    rows = shuffled(name, n_items)
    found = find_worst(APPLES, "version-space", episodes=500, hypotheses=rows, horizon=40)
    assert found.regret == n_items


def test_peeling_takes_the_bad_item_that_the_fewest_survivors_call_good():
    rows = np.random.default_rng(0).random((40, 20)) < 0.25
    rankings = Rankings(make_class(rows))
    for target in rows:
        items, count = rankings.peeling(target)
        assert sorted(items) == list(range(20))
        alive = rows
        for item in items[:count]:
            support = alive.sum(axis=0) * ~target
            assert support[item] == support[support > 0].min()
            alive = alive[~alive[:, item]]
        assert not (alive & ~target).any()


def test_the_targets_of_a_matrix_are_counted_by_size():
    recipes = Recipes(gym.make(APPLES, hypotheses=shuffled("thresholds", 9)).unwrapped.game, True)
    assert [recipes.mask(["listed", index]).sum() for index in range(10)] == list(range(10))


def test_only_a_ranking_that_adds_something_is_searched():
    assert Rankings(make_class("thresholds", 9)).names == [""]
    assert Rankings(make_class(shuffled("thresholds", 9))).names == ["", "share"]
    assert Rankings(make_class("intervals", 9)).names == ["", "share", "peeling"]


def test_a_sets_battery_has_the_farthest_stray_whatever_the_numbers():
    rows = shuffled("intervals", 12)
    ends = np.flatnonzero(rows.sum(axis=0) == 12)
    space = Targets(gym.make(SETS, hypotheses=rows).unwrapped.game, {}, realizable=False)
    sizes = []
    for instance in space.battery(np.random.default_rng(0)):
        base = space.recipes.mask(instance["base"])
        if instance.get("far") and instance["available"] == 1 and 0 < base.sum() < 12:
            (stray,) = set(space.changes(instance)["target"]) - set(np.flatnonzero(base))
            assert stray in ends
            sizes.append(base.sum())
    assert min(sizes) == 1


class Line(SearchSpace):
    def battery(self, rng):
        return [{"x": x} for x in range(0, 50, 10)]

    def mutate(self, instance, rng):
        return {"x": instance["x"] + int(rng.integers(-4, 5))}

    def changes(self, instance):
        return instance


@pytest.mark.parametrize(("noise", "reach"), [(0, 0), (4, 1)])
@pytest.mark.parametrize("at_once", [1, 40])
def test_the_search_climbs_through_noise_within_its_episodes(noise, reach, at_once):
    calls = []

    def score(trials):
        calls.extend(trials)
        return [
            -abs(instance["x"] - 77) + noise * np.random.default_rng(seed).normal()
            for instance, seed in trials
        ]

    found = search(Line(None, {}, True), score, 1500, np.random.default_rng(0), at_once)
    assert abs(found["x"] - 77) <= reach
    assert len(calls) <= 1500


@pytest.mark.parametrize("episodes", [1, 2, 5])
def test_even_a_few_episodes_give_a_find(episodes):
    assert find_worst(APPLES, "exp4at", episodes=episodes, horizon=5).high >= 0


def test_instances_on_which_the_agent_raises_are_passed_over_with_a_warning():
    with pytest.warns(UserWarning, match=r"raised in \d+ episodes.*bayes has no hypothesis left"):
        found = find_worst(APPLES, "bayes", realizable=False, episodes=99, n_items=4, horizon=9)
    assert found.regret > 0


class Broken(AppleAgent):
    def decide(self, item):
        return 1 / 0


@pytest.mark.parametrize(
    ("env_id", "agent", "arguments", "cause"),
    [
        (GRAPHS, "exp4g", {}, "FeedbackGraph-v0 has no search for its worst case"),
        (SETS, "exp4at", {}, "EXP4AT plays AppleTasting-v0"),
        (APPLES, AlwaysZero(), {"data": TABLE, "hypotheses": "thresholds"}, "use stumps or boxes"),
        (APPLES, "exp4at", {"episodes": 0}, "episodes must be a whole number"),
        (APPLES, "exp4at", {"realizable": "any"}, "realizable must be true or false"),
        (APPLES, object(), {}, "lacks reset, act, learn"),
    ],
)
def test_what_cannot_be_searched_is_named(env_id, agent, arguments, cause):
    with pytest.raises(InputError, match=cause):
        find_worst(env_id, agent, **arguments)


def test_an_agent_that_always_raises_shows_its_own_error():
    with pytest.raises(ZeroDivisionError):
        find_worst(APPLES, Broken(), horizon=3)


def test_the_instances_of_a_search_share_the_dimensions_of_their_class(monkeypatch):
    made, make = [], TreeSearch.__init__
    monkeypatch.setattr(TreeSearch, "__init__", lambda *given: made.append(make(*given)))
    rows = np.random.default_rng(7).random((9, 7)) < 0.5
    find_worst(APPLES, make_agent("conversion", width=2), hypotheses=rows, horizon=9, episodes=30)
    assert len(made) == 1
