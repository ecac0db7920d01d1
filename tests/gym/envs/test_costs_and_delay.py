"""Apples as a lender meets them: each has its own costs, labels come late, and there is a past."""

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cases import matrices
from setlearn_gym import APPLES, InputError, Table, TableWarning
from setlearn_gym.wrappers import FeedbackHistory, RecordRegret, vector

LOANS = pd.DataFrame(
    {
        "amount": [100, 400, 200, 300],
        "job": ["a", "b", "a", "b"],
        "status": ["good", "bad", "good", "late"],
    }
)
TABLE = Table.from_frame(LOANS, "status", "good", negative=["bad", "late"])


@st.composite
def games(draw):
    members = draw(matrices())
    n, rounds = members.shape[1], draw(st.integers(1, 12))

    def several(values, size):
        return draw(st.lists(values, min_size=size, max_size=size))

    arguments = {
        "hypotheses": members,
        "stream": (several(st.integers(0, n - 1), rounds), several(st.integers(0, 1), rounds)),
        "costs": (several(st.integers(1, 50), n), several(st.integers(1, 50), n)),
        "delay": draw(st.integers(0, rounds + 1)),
        "feedback": draw(st.sampled_from(["apple", "full"])),
    }
    return arguments, several(st.integers(0, 1), rounds)


def played(arguments, actions, batched):
    """Each round's label shown, reward, costs on offer and regret."""
    if batched:
        env = vector.RecordRegret(gym.make_vec(APPLES, 2, **arguments))
    else:
        env = RecordRegret(gym.make(APPLES, **arguments))
    seen, rounds = env.reset(seed=0)[0], []
    for action in actions:
        offered = seen["costs"]
        seen, reward, _, _, info = env.step([1 - action, action] if batched else action)
        parts = seen["label"], reward, offered, info["regret"]
        rounds.append([np.asarray(part[1] if batched else part).tolist() for part in parts])
    return rounds


@pytest.mark.parametrize("batched", [False, True])
@given(games())
def test_each_round_equals_the_definition(batched, game):
    arguments, actions = game
    (items, labels), (bad, missed) = arguments["stream"], arguments["costs"]
    delay, full = arguments["delay"], arguments["feedback"] == "full"

    def loss(choices):
        rounds = zip(items, labels, choices, strict=True)
        return sum((missed[i] if y else bad[i]) for i, y, a in rounds if a != y)

    earned = [
        a * (missed[i] if y else -bad[i]) for i, y, a in zip(items, labels, actions, strict=True)
    ]
    shown = [y if a or full else 2 for y, a in zip(labels, actions, strict=True)]
    paid = ([0] * delay + earned)[: len(items)]
    paid[-1] += sum(earned) - sum(paid)
    best = min(loss(member[items]) for member in arguments["hypotheses"])

    found = list(zip(*played(arguments, actions, batched), strict=True))
    assert list(found[0]) == ([2] * delay + shown)[: len(items)]
    assert list(found[1]) == paid
    assert list(found[2]) == [[bad[i], missed[i]] for i in items]
    assert found[3][-1] == loss(actions) - best


@pytest.mark.parametrize("batched", [False, True])
@given(games(), st.integers(0, 11))
def test_nothing_depends_on_a_label_before_it_is_due(batched, game, now):
    arguments, actions = game
    items, labels = arguments["stream"]
    now %= len(items)
    other = [*labels[:now], 1 - labels[now], *labels[now + 1 :]]
    due = min(now + arguments["delay"], len(items) - 1)
    runs = (played(arguments | {"stream": (items, y)}, actions, batched) for y in (labels, other))
    # As text, so that -0.0 differs from 0.0.
    one, two = (repr([parts[:3] for parts in run[:due]]) for run in runs)
    assert one == two


@pytest.mark.parametrize(
    "costs",
    [
        ("amount", "0.15*amount"),
        (" AMOUNT ", "amount * 15%"),
        "amount,1.5e-1*amount",
        (LOANS["amount"], [15, 60, 30, 45]),
    ],
)
@pytest.mark.parametrize("drop", [[], ["amount"]])
def test_costs_come_from_a_column(costs, drop):
    table = Table.from_frame(LOANS, "status", "good", negative="*", drop=drop)
    env = RecordRegret(gym.make(APPLES, data=table, costs=costs, order="file"))
    assert env.unwrapped.task.costs == (250, 37.5)
    assert env.reset()[0]["costs"].tolist() == [100, 15]
    assert [env.step(action)[1] for action in (1, 1, 0, 0)] == [15, -400, 0, 0]
    episode = env.episodes[0]
    assert (episode.regret, episode.best_score) == (430, 0)  # the rule job = a is never wrong
    assert episode.traces["accepted"].tolist() == [1, 1, 0, 0]
    assert episode.traces["if_accepted"].tolist() == [0, 400, 0, 300]
    assert episode.traces["if_refused"].tolist() == [15, 0, 30, 0]


def test_one_pair_of_costs_leaves_the_observation_as_it_is():
    assert set(gym.make(APPLES, data=TABLE, costs=("5", 1)).reset()[0]) == {
        "features",
        "item",
        "label",
    }


def test_a_late_label_is_filed_under_its_own_item():
    stream, costs = ([0, 1, 2, 2], [1, 0, 0, 0]), ([1, 2, 4], 3)
    env = FeedbackHistory(gym.make(APPLES, n_items=3, stream=stream, delay=1, costs=costs))
    env.reset()
    seen = [env.step(1)[0].tolist() for _ in range(3)]
    assert [row[:6] for row in seen] == [[0] * 6, [1, 0, 0, 0, 0, 0], [1, 0, 0, 0, 1, 0]]
    assert seen[0][-2:] == [0.5, 1]


def test_the_history_is_coded_as_the_table_and_is_not_scored():
    past = pd.DataFrame({"Status": ["LATE", "Good", None], "job": "b", "amount": [400, 300, 5]})
    with pytest.warns(TableWarning, match=r"history: 1 row without a label"):
        task = gym.make(APPLES, data=TABLE, history=past).unwrapped.task
    assert task.history.features == pytest.approx(TABLE.standardised([1, 3]))
    assert (task.history.labels.tolist(), task.horizon) == ([False, True], 4)


def loans(**columns):
    return Table.from_frame(LOANS.assign(**columns), "status", "good", negative="*")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"costs": ("size", 1)}, "column of numbers is 'size', but the columns are 'amount'"),
        ({"costs": ("job", 1)}, "column of numbers is 'job'"),
        ({"costs": ("-1*amount", 1)}, "is -100 for the table's case 1 and unusable for 3 more"),
        ({"costs": ("amount", 0)}, "costs must be two positive numbers"),
        ({"costs": ([1, 2], 1)}, "one for each of 4 items"),
        ({"costs": "amount"}, "costs must be two"),
        ({"costs": ("amount", 1), "data": None}, "there is no table"),
        (
            {"costs": "amount,1", "data": loans(amount=[1, None, 3, 4])},
            "empty for the table's case 2",
        ),
        ({"costs": "amount,1", "data": loans(amount=[1, 2, 0, 4])}, "is 0 for the table's case 3"),
        ({"delay": -1}, "delay must be a whole number"),
        ({"history": "past.csv"}, "history must be a DataFrame"),
        ({"history": LOANS, "data": None}, "give data too"),
        ({"history": LOANS.drop(columns="job")}, "history: a column of the table is 'job'"),
        ({"history": LOANS.drop(columns="status")}, "history: label is 'status'"),
        (
            {"history": LOANS.assign(status="god")},
            "holds 'god', which could be good, bad or no outcome",
        ),
        ({"history": LOANS[:0]}, "no row with a label"),
    ],
)
def test_what_is_wrong_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        gym.make(APPLES, **{"data": TABLE} | arguments)


def applicants(seed, rows, values):
    """Three columns, of so many values each."""
    rng = np.random.default_rng(seed)
    cells = rng.integers(values, size=(rows, 3)) / 7
    return pd.DataFrame(cells, columns=list("abc")).assign(y=rng.random(rows) < 0.6)


@pytest.mark.parametrize("values", [20, 10_000])
def test_a_history_with_the_tables_own_rows_is_refused(values):
    data = applicants(0, 600, values)
    history = pd.concat([data[:150], applicants(1, 150, values)])
    with pytest.raises(InputError, match=r"history holds 1\d\d of the rows of data"):
        gym.make(APPLES, data=Table.from_frame(data, "y"), history=history)


@pytest.mark.parametrize("values", [2, 5, 8, 20, 100])
@pytest.mark.parametrize(("rows", "earlier"), [(600, 600), (60, 3000), (3000, 60)])
def test_rows_that_repeat_by_chance_are_a_history(values, rows, earlier):
    for seed in range(10):
        table = Table.from_frame(applicants(seed, rows, values), "y")
        env = gym.make(APPLES, data=table, history=applicants(100 + seed, earlier, values))
        assert len(env.unwrapped.task.history.labels) == earlier
