"""A run on a table as the cost report needs it, in plain JSON."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from setlearn_agents.algorithms.apples.base import TableLearner
from setlearn_agents.core.agent_wrapper import AgentWrapper
from setlearn_gym import Table
from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.columns import Column, Numbers, standard_scale
from setlearn_gym.wrappers import Episode

SPANS = 20
# How many of each an effect is worked out on.
CASES = 50
COLUMNS = 24
LEVELS = 8
Model = Callable[[Array], Array]


def episode_account(game: Any, agent: object, episode: Episode) -> dict[str, Any] | None:
    if not episode.traces:
        return None
    agent = agent.unwrapped if isinstance(agent, AgentWrapper) else agent
    if not isinstance(agent, TableLearner):
        return account(**episode.traces)
    whole = len(agent.explored) == len(episode.regret_curve)  # a wrapper may repeat its actions
    found = account(**episode.traces, explored=np.array(agent.explored, bool) if whole else None)
    return found | {"effects": effects(game.table, agent.probabilities)}


def account(
    accepted: Mask, if_accepted: Array, if_refused: Array, explored: Mask | None = None
) -> dict[str, Any]:
    """From each case's decision and its loss either way.

    Exploring costs what its cases lost beyond what discarding them would have, and so can pay.
    """
    spans = np.array_split(accepted, min(SPANS, len(accepted)))
    found = {
        "lost": float(np.where(accepted, if_accepted, if_refused).sum()),
        "accept_all": float(if_accepted.sum()),
        "refuse_all": float(if_refused.sum()),
        "ends": np.cumsum([len(span) for span in spans]).tolist(),
        "accepts": [int(span.sum()) for span in spans],
        "effects": [],
    }
    if explored is None:
        return found
    explored = explored & accepted  # an accept may have been vetoed
    cost = float((if_accepted - if_refused)[explored].sum())
    return found | {"explored": int(explored.sum()), "exploring_cost": cost}


def effects(table: Table, predict: Model) -> list[dict[str, Any]]:
    """Partial dependence: the mean probability of some cases, with a column set to each value.

    Of a wide table it takes the columns that go most closely with the predicted probabilities.
    """
    many = table.standardised(np.linspace(0, len(table) - 1, 10 * CASES).round().astype(int))
    guesses = predict(many)
    closeness = abs(guesses @ many - guesses.mean() * many.sum(axis=0))
    places = sorted(_places(table), key=lambda place: -closeness[place[1]].max())[:COLUMNS]
    found = []
    for column, features in sorted(places, key=lambda place: place[1].start):
        values, names = _typical(column)
        mean, scale = standard_scale(column)
        rows = np.tile(many[::10], (len(values), 1, 1))
        rows[..., features] = ((replace(column, values=values).dense() - mean) / scale)[:, None]
        means = predict(rows.reshape(-1, rows.shape[-1])).reshape(len(values), -1).mean(axis=1)
        if len(values) > 1:
            found.append(
                {"column": column.name, "values": names, "chances": means.round(4).tolist()}
            )
    return found


def _places(table: Table) -> Iterator[tuple[Column, slice]]:
    """Each column and its features, but for the flags of empty numbers."""
    at = 0
    last = None
    for column in table.columns:
        if column.name != last:
            yield column, slice(at, at + len(column.feature_names))
        at = at + len(column.feature_names)
        last = column.name


def _typical(column: Column) -> tuple[Array, list[Any]]:
    if isinstance(column, Numbers):
        values = np.unique(np.quantile(column.values, np.linspace(0.05, 0.95, 9), method="nearest"))
        return values, values.tolist()
    counts = column.counts()
    codes = np.sort(np.argsort(-counts, kind="stable")[: min(LEVELS, np.count_nonzero(counts))])
    return codes, [column.levels[code] for code in codes]
